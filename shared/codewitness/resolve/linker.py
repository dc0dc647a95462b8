"""Runs each language's policy over its files and joins the parts into a graph."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec

from codewitness.graph.model import Graph
from codewitness.graph.packing import Homes, Packed
from codewitness.resolve.builder import GraphBuilder, Part
from codewitness.resolve.extension import Extension
from codewitness.resolve.files import link_file
from codewitness.resolve.flow.summary import Hints
from codewitness.resolve.incremental.look_ups import LookUps, Questions, look_up
from codewitness.resolve.incremental.uses import vocabulary_of
from codewitness.resolve.joining import Join, Step, Steps
from codewitness.resolve.model import File, Outline, Reader, UnreadFile
from codewitness.resolve.policy import Policy


class Source(NamedTuple):
    reader: Reader
    language: str
    policy: type[Policy]


def policy_of(family: Mapping[str, Source]) -> type[Policy]:
    return next(iter(family.values())).policy


class LinkedFile(msgspec.Struct, array_like=True):
    part: Part
    contribution: bytes
    has_errors: bool
    outline: Outline
    look_ups: LookUps
    vocabulary: bytes


class Linker:
    """Everything runs in the order of the paths, so the graph does not depend on the order given."""

    def __init__(
        self,
        project: str,
        manifests: Mapping[str, str],
        all_manifests: Mapping[str, str],
        generated: Collection[str],
        extensions: Sequence[Extension],
        hints: Hints,
    ) -> None:
        self.project = project
        self.manifests = dict(sorted(manifests.items()))
        """As much of them as linking a file needs."""
        self._all_manifests = dict(sorted(all_manifests.items()))
        """Only `join` sees them."""
        self.generated = set(generated)
        self.extensions = extensions
        self._hints = hints
        self._policies: list[Policy] = []

    @staticmethod
    def families(sources: Mapping[str, Source]) -> list[dict[str, Source]]:
        """The files by policy. No family can see another."""
        found: dict[type[Policy], dict[str, Source]] = {}
        for path in sorted(sources):
            found.setdefault(sources[path].policy, {})[path] = sources[path]
        return [found[policy] for policy in sorted(found, key=attrgetter("__qualname__"))]

    def manifests_with(self, endings: tuple[str, ...]) -> dict[str, str]:
        return {path: text for path, text in self.manifests.items() if path.endswith(endings)}

    def open(
        self,
        family: Mapping[str, Source],
        linked: Mapping[str, LinkedFile] | None = None,
        manifests: Mapping[str, str] | None = None,
    ) -> Policy:
        """`linked` has the outlines of files that are still as they were. The `manifests` are today's by default."""
        kind = policy_of(family)
        policy = kind(self.manifests_with(kind.manifest_endings) if manifests is None else manifests)
        self._policies.append(policy)
        for path, (reader, language, _) in family.items():
            policy.files[path] = UnreadFile(path, reader, language, policy)
            if linked and path in linked:
                policy.files[path].outline = linked[path].outline
                policy.vocabularies[path] = linked[path].vocabulary
        policy.prepare()
        policy.attach_members()
        for file in policy.files.values():
            if not isinstance(file, UnreadFile):
                file.name_symbols()
        return policy

    def link(self, file: File) -> LinkedFile:
        graph, policy = GraphBuilder(self.project, file.policy.manifests), file.policy
        policy.start_file()
        policy.sought, policy.watched, policy.mentions = set(), set(), set()
        namers = (each.name_functions for each in self.extensions if each.name_functions)
        with file.naming({function: name for namer in namers for function, name in namer(file).items()}):
            link_file(graph, file, file.path in self.generated)
            found = enumerate(list(each.find(graph, file)) for each in self.extensions)
            findings = {place: msgspec.msgpack.encode(listed) for place, listed in found if listed}
            part = graph.part(file, findings, policy.summarise(file))
        externals = [node.id.partition(":")[2] for node in graph.nodes.values() if node.label == "External"]
        look_ups = look_up(
            file, Questions(sorted(policy.sought), externals, sorted(policy.watched), sorted(policy.mentions))
        )
        linked = LinkedFile(
            part, policy.contribute(file), file.facts.has_errors, file.outline, look_ups, vocabulary_of(file)
        )
        if file.path not in policy.reached:
            file.shelve()
        return linked

    def finish(self, policy: Policy, files: Mapping[str, LinkedFile], earlier: Step | None = None) -> Step:
        """What a language adds for its files as a whole."""
        contributions = {path: file.contribution for path, file in files.items() if file.contribution}
        key = hashlib.sha256(msgspec.msgpack.encode(contributions)).digest()
        if earlier is not None and earlier.key == key:
            return earlier
        homes = Homes({path: file.part.piece for path, file in files.items()})
        graph = GraphBuilder(self.project, policy.manifests, homes)
        policy.finish(graph, contributions)
        return Step(key, graph.layer())

    def join(
        self, commit: str, files: Mapping[str, LinkedFile], finishes: Sequence[Step], earlier: Steps
    ) -> tuple[Packed, Steps]:
        join = Join(self.project, self._all_manifests, {path: files[path].part for path in sorted(files)}, earlier)
        return join.run(commit, [each.layer for each in finishes], self.extensions, self._hints), join.steps

    def close(self) -> None:
        """Breaks the cycles among the resolver's objects, so that their memory is free at once."""
        for policy in self._policies:
            for file in policy.files.values():
                vars(file).clear()
            vars(policy).clear()
        self._policies.clear()

    def link_all(self, commit: str, sources: Mapping[str, Source]) -> Graph:
        linked: dict[str, LinkedFile] = {}
        finishes = []
        for family in self.families(sources):
            policy = self.open(family)
            files = {path: self.link(file) for path, file in policy.files.items()}
            linked |= files
            finishes.append(self.finish(policy, files))
            self.close()
        packed, _ = self.join(commit, linked, finishes, Steps())
        return packed.unpacked()
