"""Links again only what a change can affect. The graph is the one that linking everything would give."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

import msgspec

from codewitness.graph import facts
from codewitness.graph.model import Graph
from codewitness.graph.packing import Packed
from codewitness.resolve.builder import Part
from codewitness.resolve.flow.binding import Solution
from codewitness.resolve.incremental.invalidation import affected, is_few
from codewitness.resolve.incremental.shards import Helpers, Result, Share, split
from codewitness.resolve.linker import Linker, Source
from codewitness.resolve.model import File
from codewitness.resolve.policy import Policy

_encode = msgspec.msgpack.Encoder().encode
_decode_part = msgspec.msgpack.Decoder(Part).decode


class Encoded(NamedTuple):
    key: str
    """Changes whenever the facts do."""
    facts: bytes


class Linked(NamedTuple):
    packed: Packed
    state: bytes
    """For the next update by this version of the indexer."""
    syntax_errors: list[str]
    relinked: list[str]

    @property
    def graph(self) -> Graph:
        return self.packed.unpacked()


class _FileState(msgspec.Struct, array_like=True):
    key: str
    is_generated: bool
    part: msgspec.Raw


class _Family(msgspec.Struct, array_like=True):
    files: dict[str, _FileState]
    finish: msgspec.Raw
    layout: str | None
    """None where files cannot be linked again one by one."""
    reached: list[str]


class _State(msgspec.Struct, array_like=True):
    setting: str
    """A hash of the project's name and manifests."""
    families: dict[str, _Family]
    solution: Solution


class Update:
    def __init__(
        self,
        linker: Linker,
        encoded: Mapping[str, Encoded],
        earlier: Callable[[str], bytes | None],
        helpers: Helpers | None,
    ) -> None:
        self._helpers = helpers
        self._linker = linker
        self._encoded = encoded
        self._earlier = earlier
        self._relinked: set[str] = set()

    def run(self, commit: str, sources: Mapping[str, Source], previous: bytes | None) -> Linked:
        setting = hashlib.sha256(_encode((self._linker.project, self._linker.manifests))).hexdigest()
        before, families = self._state_in(previous, setting), {}
        self._linker.solution = before.solution
        for family in self._linker.families(sources):
            name = next(iter(family.values())).policy.__qualname__
            families[name] = self._update(family, before.families.get(name))
            self._linker.close()
        files = {path: state for family in families.values() for path, state in family.files.items()}
        parts = {path: _decode_part(files[path].part) for path in sorted(files)}
        graph = self._linker.join(commit, parts, [_decode_part(family.finish) for family in families.values()])
        broken = [path for path, part in parts.items() if part.has_errors]
        state = _State(setting, families, self._linker.solution)
        return Linked(graph, _encode(state), broken, sorted(self._relinked))

    @staticmethod
    def _state_in(previous: bytes | None, setting: str) -> _State:
        empty = _State(setting, {}, Solution())
        try:
            state = msgspec.msgpack.decode(previous or b"", type=_State)
        except msgspec.DecodeError:
            return empty
        return state if state.setting == setting else empty

    def _update(self, family: Mapping[str, Source], before: _Family | None) -> _Family:
        if before is not None and before.files.keys() == family.keys():
            now = {path: (self._encoded[path].key, path in self._linker.generated) for path in family}
            changed = [path for path, old in before.files.items() if (old.key, old.is_generated) != now[path]]
            if not changed:
                return before
            if before.layout is not None and (patched := self._patch(family, before, changed)):
                return patched
            self._linker.close()
        if shared := self._share(family):
            return shared
        self._linker.close()
        policy = self._linker.open(family)
        return self._family(policy, {path: self._link(file) for path, file in policy.files.items()}, ())

    def _share(self, family: Mapping[str, Source]) -> _Family | None:
        """Links all of a family with helpers, where there are any and the graph is sure to be the same."""
        linker, encoded = self._linker, {path: self._encoded[path].facts for path in family}
        helpers = self._helpers(sum(map(len, encoded.values()))) if self._helpers else ()
        if not helpers or next(iter(family.values())).policy.layout is Policy.layout:
            return None
        own, *others = split({path: len(data) for path, data in encoded.items()}, len(helpers) + 1)
        shares = (Share(linker.project, linker.manifests, linker.generated, encoded, paths) for paths in others)
        waits = [helper(_encode(share)) for helper, share in zip(helpers, shares, strict=True)]
        policy = linker.open(family, lazily=True)
        files = {path: self._link(policy.files[path]) for path in own}
        for paths, wait in zip(others, waits, strict=True):
            if (reply := wait()) is None:
                files |= {path: self._link(policy.files[path]) for path in paths}
                continue
            result = msgspec.msgpack.decode(reply, type=Result)
            files |= {path: self._state(path, part) for path, part in result.parts.items()}
            self._relinked.update(paths)
            policy.reached |= result.reached
            policy.went_too_deep |= result.went_too_deep
        return None if policy.went_too_deep else self._family(policy, files, ())

    def _patch(self, family: Mapping[str, Source], before: _Family, changed: list[str]) -> _Family | None:
        if not is_few(len(changed), len(family)):
            return None
        policy = self._linker.open(family, lazily=True)
        paths = self._affected(policy, family, before, changed) if policy.layout() == before.layout else None
        if paths is None:
            return None
        files = before.files | {path: self._link(policy.files[path]) for path in sorted(paths)}
        patched = self._family(policy, files, before.reached)
        return None if patched.layout is None else patched

    def _affected(
        self, policy: Policy, family: Mapping[str, Source], before: _Family, changed: list[str]
    ) -> set[str] | None:
        reached = policy.reached.union(before.reached)
        if reached.isdisjoint(changed):
            return set(changed)
        earlier = dict(family)
        for path in changed:
            if (data := self._earlier(before.files[path].key)) is None:
                return None
            earlier[path] = family[path]._replace(read=partial(facts.decode, data))
        encoded = {path: self._encoded[path].facts for path in family}
        return affected(changed, self._linker.open(earlier, lazily=True), policy, encoded, reached)

    def _link(self, file: File) -> _FileState:
        self._relinked.add(file.path)
        return self._state(file.path, msgspec.Raw(_encode(self._linker.link(file))))

    def _state(self, path: str, part: msgspec.Raw) -> _FileState:
        return _FileState(self._encoded[path].key, path in self._linker.generated, part)

    def _family(self, policy: Policy, files: dict[str, _FileState], reached: Iterable[str]) -> _Family:
        finish = msgspec.Raw(_encode(self._linker.finish(policy)))
        layout = None if policy.went_too_deep else policy.layout()
        return _Family(files, finish, layout, sorted(policy.reached.union(reached)))
