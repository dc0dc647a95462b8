"""Links again only what a change can affect. The graph is the one that linking everything would give."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from posixpath import dirname
from typing import NamedTuple

import msgspec

from codewitness.graph.model import Graph
from codewitness.graph.packing import OnPieces, Packed
from codewitness.resolve.incremental.invalidation import Invalidation, is_few
from codewitness.resolve.incremental.look_ups import look_up
from codewitness.resolve.incremental.shards import Helpers, Result, Share
from codewitness.resolve.incremental.state import EncodedState, Family, State, Version
from codewitness.resolve.joining import Step
from codewitness.resolve.linker import LinkedFile, Linker, Source, policy_of
from codewitness.resolve.model import Reader
from codewitness.resolve.policy import Policy


class Facts(NamedTuple):
    """How an update comes by encoded facts. It reads those of few files."""

    keys: Mapping[str, str]
    """By path. A key changes whenever the facts do."""
    of_file: Callable[[str], bytes]
    earlier: Callable[[str], bytes | None]
    """Those that had some key, if they are still at hand."""


class Linked(NamedTuple):
    packed: Packed
    state: EncodedState
    """For the next update by this version of the indexer."""
    syntax_errors: list[str]
    relinked: list[str]

    @property
    def graph(self) -> Graph:
        return self.packed.unpacked()


class Update:
    def __init__(self, linker: Linker, facts: Facts, helpers: Helpers | None) -> None:
        self._helpers = helpers
        self._linker = linker
        self._facts = facts
        self._relinked: set[str] = set()

    def run(
        self, commit: str, source_of: Callable[[str], Source], previous: EncodedState | None, on_pieces: OnPieces | None
    ) -> Linked:
        state = State(previous)
        families = self._untouched(state.families, source_of)
        others = self._facts.keys.keys() - {path for family in families.values() for path in family.versions}
        for family in self._linker.families({path: source_of(path) for path in others}):
            name = policy_of(family).__qualname__
            families[name] = self._update(family, state.families.get(name))
            self._linker.close()
        state.families = dict(sorted(families.items()))
        if on_pieces:
            on_pieces({path: file.part.piece for path, file in state.files.items()})
        finishes = [family.finish for family in state.families.values()]
        graph, state.steps = self._linker.join(commit, state.files, finishes, state.steps)
        broken = sorted(path for path, file in state.files.items() if file.has_errors)
        return Linked(graph, state.encode(), broken, sorted(self._relinked))

    def _untouched(self, before: Mapping[str, Family], source_of: Callable[[str], Source]) -> dict[str, Family]:
        """The families that are as they were. Their languages need not even be imported."""
        same = {path for family in before.values() for path in family.versions if self._is_as_before(path, family)}
        touched = {source_of(path).policy.__qualname__ for path in self._facts.keys.keys() - same}
        return {
            name: family
            for name, family in before.items()
            if name not in touched
            and same.issuperset(family.versions)
            and family.manifests == self._linker.manifests_with(family.manifest_endings)
        }

    def _is_as_before(self, path: str, before: Family) -> bool:
        version = before.versions.get(path)
        now = self._facts.keys.get(path), path in self._linker.generated
        return version is not None and (version.key, version.is_generated) == now

    def _update(self, family: Mapping[str, Source], before: Family | None) -> Family:
        if before is not None and before.can_be_patched:
            changed = {path for path in family.keys() | before.versions if not self._is_as_before(path, before)}
            if patched := self._patch(family, before, changed):
                return patched
            self._linker.close()
        if shared := self._share(family, list(family)):
            policy = self._linker.open(family, shared.files)
            policy.reached |= shared.reached
            return self._family(policy, family, shared.files)
        policy = self._linker.open(family)
        return self._family(policy, family, self._link(policy, family))

    def _versions(self, family: Mapping[str, Source]) -> dict[str, Version]:
        return {
            path: Version(self._facts.keys[path], source.language, path in self._linker.generated)
            for path, source in family.items()
        }

    def _share(self, family: Mapping[str, Source], paths: list[str]) -> Result | None:
        """Has helpers link these files, where there are any and the graph is sure to be the same."""
        if self._helpers is None or not policy_of(family).links_files_apart:
            return None
        linker, encoded = self._linker, {path: self._facts.of_file(path) for path in family}
        replies = self._helpers(Share(linker.project, linker.manifests, linker.generated, encoded, paths))
        results = [msgspec.msgpack.decode(reply, type=Result) for reply in replies]
        if not results or any(result.went_too_deep for result in results):
            return None
        self._relinked.update(paths)
        files = {path: file for result in results for path, file in result.files.items()}
        return Result(files, set().union(*(result.reached for result in results)), went_too_deep=False)

    def _patch(self, family: Mapping[str, Source], before: Family, changed: set[str]) -> Family | None:
        if not is_few(len(changed), len(family)):
            return None
        kept = {path: file for path, file in before.files.items() if path not in changed}
        policy = self._linker.open(family, kept)
        policy.reached.update(before.reached)
        earlier = {path: self._facts.earlier(before.versions[path].key) for path in changed.intersection(before.files)}
        known = {path: data for path, data in earlier.items() if data is not None}
        paths = self._affected(policy, family, before, changed, known) if known == earlier else None
        if paths is None:
            return None
        touched = [*known.values(), *(self._facts.of_file(path) for path in paths if path in family)]
        for path in kept.keys() - paths:
            if any(not word or _spells(data, word) for word in kept[path].look_ups.questions.words for data in touched):
                paths.add(path)
        stale = sorted(paths.intersection(family))
        if not is_few(len(stale), len(family)) and (shared := self._share(family, stale)):
            policy.reached |= shared.reached
            files = kept | shared.files
        else:
            files = kept | self._link(policy, stale)
        patched = self._family(policy, family, files, before.finish)
        return patched if patched.can_be_patched else None

    def _affected(
        self, new: Policy, family: Mapping[str, Source], before: Family, changed: set[str], earlier: dict[str, bytes]
    ) -> set[str] | None:
        askers = self._askers_nearby(new, before, changed)
        asked = family.keys() - changed if askers is None else askers
        edited = changed | {path for path in asked if self._is_told_otherwise(new, before, path)}
        if askers is not None and new.reached.isdisjoint(edited):
            return edited
        sources = {path: family[path] for path in before.files if path not in changed}
        for path in earlier:
            sources[path] = Source(
                Reader.of(partial(earlier.__getitem__, path)), before.versions[path].language, type(new)
            )
        old = self._linker.open({path: sources[path] for path in before.files}, before.files, before.manifests)
        has_same_layout = askers is not None and before.ground is not None
        return Invalidation(old, new, before.files, new.reached).affected(edited, has_same_layout=has_same_layout)

    def _askers_nearby(self, policy: Policy, before: Family, changed: set[str]) -> set[str] | None:
        """The other files whose look-ups may now be answered otherwise. None if the layout may differ for any."""
        if not policy.has_outlines or policy.manifests != before.manifests or _ground_of(policy) != before.ground:
            return None
        moved = {path for path in changed if not self._keeps_outline(policy, before, path)}
        if not moved:
            return set()
        places = {policy.place_of(path) for path in moved if path not in before.files or path not in policy.files}
        if before.ground is None or not policy.reached.isdisjoint(places):
            return None
        folders = {dirname(path) for path in moved if policy.place_of(path) is None}
        return {path for path, file in before.files.items() if not folders.isdisjoint(file.look_ups.sight)} - changed

    @staticmethod
    def _keeps_outline(policy: Policy, before: Family, path: str) -> bool:
        is_edited = path in before.files and path in policy.files
        return is_edited and policy.files[path].outline == before.files[path].outline

    @staticmethod
    def _is_told_otherwise(policy: Policy, before: Family, path: str) -> bool:
        look_ups = before.files[path].look_ups
        return look_up(policy.files[path], look_ups.questions) != look_ups

    def _link(self, policy: Policy, paths: Iterable[str]) -> dict[str, LinkedFile]:
        files = {path: self._linker.link(policy.files[path]) for path in paths}
        self._relinked.update(files)
        return files

    def _family(
        self, policy: Policy, family: Mapping[str, Source], linked: dict[str, LinkedFile], earlier: Step | None = None
    ) -> Family:
        files = {path: linked[path] for path in family}
        return Family(
            versions=self._versions(family),
            manifest_endings=policy.manifest_endings,
            manifests=dict(policy.manifests),
            files=files,
            finish=self._linker.finish(policy, files, earlier),
            can_be_patched=policy.links_files_apart and not policy.went_too_deep,
            reached=sorted(policy.reached),
            was_patched=earlier is not None,
            ground=_ground_of(policy),
        )


def _ground_of(policy: Policy) -> bytes | None:
    ground = policy.ground()
    return None if ground is None else hashlib.sha256(msgspec.msgpack.encode(ground, order="deterministic")).digest()


def _spells(encoded: bytes, word: str) -> bool:
    """Whether encoded facts may have this word, alone or in a dotted name."""
    plain = word.encode(errors="replace")
    forms = msgspec.msgpack.encode(word), b"." + plain, plain + b".", b":" + plain
    return plain in encoded and any(form in encoded for form in forms)
