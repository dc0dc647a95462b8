"""The shapes of values and failures that every engine's reads share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from codewitness.errors import QueryTimeout, SnapshotGone
from codewitness.graph.model import SCOPE_PROPERTY, Edge, Graph, GraphRef, Node


def plain(value: Any, convert: Callable[[Any], Any]) -> Any:
    """`value` as plain JSON. `convert` is first given each part, to replace the engine's own types."""
    value = convert(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [plain(item, convert) for item in value]
    if isinstance(value, dict):
        return {key: plain(value[key], convert) for key in sorted(value) if key != SCOPE_PROPERTY}
    return str(value)


def graph_from(
    project: str,
    nodes: Iterable[tuple[str, Mapping[str, Any]]],
    edges: Iterable[tuple[str, str, str, dict[str, Any]]],
) -> Graph:
    """A graph of (label, stored properties) and (label, source, target, properties)."""
    return Graph(
        project,
        [
            Node(stored["id"], label, {key: stored[key] for key in stored if key not in ("id", SCOPE_PROPERTY)})
            for label, stored in nodes
        ],
        [Edge(*edge) for edge in edges],
    )


def timed_out(timeout: float) -> QueryTimeout:
    return QueryTimeout(
        f"The query was stopped after {timeout:g} s. Narrow it, bound its paths as in [:CALLS*1..4], "
        "or raise CODEWITNESS_QUERY_TIMEOUT."
    )


def gone(ref: GraphRef) -> SnapshotGone:
    return SnapshotGone(f"The graph of {ref.project!r} is missing or was replaced. Ask again, or index it again.")
