"""Where a run starts, and the hooks: code that a framework or a language uses without any mention of it."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from codewitness.frameworks.entry_points import conventions, declared, hooks
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File


class Start(msgspec.Struct, array_like=True):
    node: str
    role: str


def _find(graph: GraphBuilder, file: File) -> Iterator[Start]:
    if file.policy.is_test_file(file):
        return
    for node, role in [*conventions.starts(file), *((each.id, conventions.HOOK) for each in hooks.hooks_in(file))]:
        if role == conventions.HOOK:
            graph.nodes[node].properties["is_hook"] = True
        else:
            yield Start(node, role)
    yield from (Start(node, "task") for node in conventions.scheduled(file))


def _join(graph: GraphBuilder, found: list[Start]) -> None:
    """A symbol has one role: the first that it is given."""
    for start in [*(Start(*each) for each in declared.starts(graph)), *found]:
        key = "STARTS", graph.project_id, start.node
        graph.edge(*key)
        graph.edges[key].properties.setdefault("role", start.role)


EXTENSION = Extension(Start, _find, _join)
