"""Joins the files' parts into a graph. Each step that adds to them is repeated only if its inputs have changed."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from codewitness.graph.model import CallCounts, Graph, Node
from codewitness.graph.packing import Homes, Packed
from codewitness.resolve.builder import GraphBuilder, Layer, Part
from codewitness.resolve.extension import Extension
from codewitness.resolve.flow.binding import Solution, bind_calls, solution_of
from codewitness.resolve.flow.summary import Hints
from codewitness.resolve.nodes import add_folder

_encode = msgspec.msgpack.Encoder().encode
_decode_node = msgspec.msgpack.Decoder(Node).decode


class Step(msgspec.Struct, array_like=True, gc=False):
    key: bytes
    """A hash of its inputs."""
    layer: Layer


class Steps(msgspec.Struct, array_like=True):
    """What one join hands on to the next."""

    crossings: Step | None = None
    """The edges that one file gives to another's node, as when a Go type has a method there."""
    extensions: dict[int, Step] = {}
    """By the extension's place."""
    solution: Solution = msgspec.field(default_factory=Solution)
    bindings: dict[str, Step] = {}
    """The calls that the solution binds, by path."""


class Join:
    """Where two steps, or a step and a file, add the same node or edge, the first stands."""

    def __init__(self, project: str, manifests: Mapping[str, str], parts: Mapping[str, Part], earlier: Steps) -> None:
        """`parts` is in the order of the paths."""
        self._parts = parts
        self._earlier = earlier
        self._pieces = {path: part.piece for path, part in parts.items()}
        self._graph = GraphBuilder(project, manifests, Homes(self._pieces))
        self._layers: list[Layer] = []
        self.steps = Steps()

    def run(self, commit: str, finishes: Sequence[Layer], extensions: Sequence[Extension], hints: Hints) -> Packed:
        graph = self._graph
        graph.node("Project", "", graph.project, commit=commit)
        self._include_files()
        for layer in finishes:
            self._include(layer)
        setting = _hash((graph.project, graph.manifests, sorted(graph.folders)))
        for place, extension in enumerate(extensions):
            self._extend(place, extension, setting)
        self._bind_flows(hints)
        return self._packed()

    def _include_files(self) -> None:
        graph = self._graph
        for path in self._parts:
            graph.edge("CONTAINS", add_folder(graph, path.rpartition("/")[0]), f"Module:{path}")
        graph.folders = {"", *(node.properties["path"] for node in graph.nodes.values() if node.label == "Folder")}
        shared = dict.fromkeys(chain.from_iterable(part.nodes for part in self._parts.values()))
        graph.include(map(_decode_node, shared), ())
        edges = [edge for part in self._parts.values() for edge in part.edges]
        self.steps.crossings = self._step(edges, lambda step: step.include((), edges), self._earlier.crossings)

    def _include(self, layer: Layer) -> None:
        self._layers.append(layer)
        self._graph.include(layer.nodes, layer.edges)
        self._graph.ports = layer.ports or self._graph.ports

    def _extend(self, place: int, extension: Extension, setting: bytes) -> None:
        findings = [part.findings[place] for part in self._parts.values() if place in part.findings]

        def join(graph: GraphBuilder) -> None:
            listed: Any = list[extension.finding]  # type: ignore[name-defined]
            decode = msgspec.msgpack.Decoder(listed).decode
            extension.join(graph, list(chain.from_iterable(map(decode, findings))))

        if extension.joins_in_place:
            join(self._graph)
            return
        inputs = setting, self._graph.ports.services, findings
        self.steps.extensions[place] = self._step(inputs, join, self._earlier.extensions.get(place))

    def _bind_flows(self, hints: Hints) -> None:
        summaries = {path: part.summary for path, part in self._parts.items() if part.summary}
        self.steps.solution = solution_of(summaries, hints, self._earlier.solution)
        for path, answers in sorted(self.steps.solution.targets.items()):
            sites = summaries[path].sites
            bind = partial(bind_calls, path=path, sites=sites, answers=answers)
            self.steps.bindings[path] = self._step((sites, answers), bind, self._earlier.bindings.get(path))

    def _step(self, inputs: object, add: Callable[[GraphBuilder], None], step: Step | None) -> Step:
        key = _hash(inputs)
        if step is None or step.key != key or not self._graph.would_answer(step.layer.asked):
            graph = self._graph.for_step()
            add(graph)
            step = Step(key, graph.layer())
        self._include(step.layer)
        return step

    def _packed(self) -> Packed:
        graph, layers = self._graph, self._layers
        sources: list[Part | Layer] = [*self._parts.values(), *layers]
        calls = CallCounts(
            bound=sum(each.calls.bound for each in sources),
            external=sum(each.calls.external for each in sources),
            unknown=sum(each.calls.unknown for each in sources),
        )
        gaps = sorted(graph.gaps.union(*(each.gaps for each in sources)))
        ports = replace(graph.ports, inherited_calls=[call for layer in layers for call in layer.inherited_calls])
        loose = Graph(graph.project, [*graph.nodes.values()], [*graph.edges.values()], [], calls, gaps, ports)
        return Packed(loose, self._pieces, [layer.additions for layer in layers])


def _hash(value: object) -> bytes:
    return hashlib.sha256(_encode(value)).digest()[:16]
