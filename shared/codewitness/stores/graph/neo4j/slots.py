"""A slot is one copy of a project's graph: the nodes of one scope, and a node that describes them.

The describing nodes have no scope property, so no query that the gate has confined can match them.
A slot has a stamp only while it is whole, and never the same stamp twice.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from codewitness.errors import LeaseLost
from codewitness.graph.model import SCOPE_PROPERTY
from codewitness.graph.vocabulary import SCHEMA
from codewitness.stores.graph.changes import Contents, Digest, Patch, decode_digest, encode_digest
from codewitness.stores.graph.neo4j.connection import Connection

FORMAT = 3
"""Raise this with any change to what a slot holds."""
FENCE = "_CodewitnessFence"
SLOT = "_CodewitnessSlot"

# Incrementing takes the node's lock, which the transaction then holds, before the condition is read.
_LOCKED = "SET {0}.locks = coalesce({0}.locks, 0) + 1 WITH {0}"
_HELD = f"MATCH (slot:{SLOT} {{scope: $scope}}) {_LOCKED.format('slot')} WHERE slot.writer = $writer"
_TAKE = "SET slot.writer = $writer, slot.stamp = null, slot.taken = timestamp()"
_BATCH = 5000

T = TypeVar("T")


class SlotWriter:
    """Each of its transactions first checks that no later writer has taken the slot, or raises `LeaseLost`."""

    def __init__(self, connection: Connection, scope: str) -> None:
        self._connection = connection
        self._scope = scope
        self._writer = os.urandom(8).hex()

    def take(self, project: str, fence: int | None) -> None:
        """Take the slot, unless the project has seen a higher fence. A graph written aside has none."""
        fenced = f"""
            MERGE (fence:{FENCE} {{project: $project}}) {_LOCKED.format("fence")}
            WHERE coalesce(fence.value, $fence) <= $fence SET fence.value = $fence"""
        statement = f"""{"" if fence is None else fenced}
            MERGE (slot:{SLOT} {{scope: $scope}}) ON CREATE SET slot.project = $project, slot.empty = true
            {_TAKE} RETURN true"""
        self._run(statement, project=project, fence=fence)

    def remove(self, stamp: str | None = None) -> None:
        """Delete the slot and its graph. With a stamp, only if that is still the graph that it holds."""
        statement = f"""
            MATCH (slot:{SLOT} {{scope: $scope}}) {_LOCKED.format("slot")}
            WHERE $stamp IS NULL OR slot.stamp = $stamp {_TAKE}, slot.digest = null RETURN true"""
        try:
            self._run(statement, stamp=stamp)
            self._clear()
            self._run(f"{_HELD} DELETE slot RETURN true")
        except LeaseLost:
            return

    def fill(self, contents: Contents) -> str:
        """Make the slot hold this graph, and return its new stamp."""
        old = self._take_digest()
        if old is None:
            self._clear()
        self._apply(contents.patch_from(old or Digest()), is_empty=old in (None, Digest()))
        stamp = os.urandom(8).hex()
        digest = encode_digest(contents.digest)
        statement = f"{_HELD} SET slot.stamp = $stamp, slot.digest = $digest, slot.format = {FORMAT} RETURN true"
        self._run(statement, stamp=stamp, digest=digest)
        return stamp

    def _take_digest(self) -> Digest | None:
        """None if the slot holds the remains of a write that was cut short, or another format."""
        empty, format, digest = self._run(
            f"""{_HELD} WITH slot, [slot.empty, slot.format, slot.digest] AS found
            REMOVE slot.empty, slot.digest RETURN found"""
        )
        if empty:
            return Digest()
        return decode_digest(digest) if digest and format == FORMAT else None

    def _clear(self) -> None:
        for label in SCHEMA.nodes:
            statement = f"MATCH (n:{label} {{{SCOPE_PROPERTY}: $scope}}) WITH n LIMIT {_BATCH} DETACH DELETE n"
            while self._change(statement) == _BATCH:
                pass

    def _apply(self, patch: Patch, *, is_empty: bool) -> None:
        for label, ids in patch.removed.items():
            for batch in _batches(ids):
                self._change(f"UNWIND $ids AS id {_match(label)} DETACH DELETE n", ids=batch)
        elements = {} if is_empty else self._elements_of(patch)
        rows = [
            (change.node.label, {**change.node.properties, "id": change.node.id, SCOPE_PROPERTY: self._scope})
            for change in patch.changed
        ]
        for pairs in _batches([(elements[row["id"]], row) for _, row in rows if row["id"] in elements]):
            self._change(
                """UNWIND $pairs AS pair MATCH (n) WHERE elementId(n) = pair[0] SET n = pair[1]
                WITH n MATCH (n)-[leaving]->() DELETE leaving""",
                pairs=pairs,
            )
        for label, new in _grouped((label, row) for label, row in rows if row["id"] not in elements):
            statement = f"UNWIND $rows AS row CREATE (n:{label}) SET n = row"
            created = self._change(statement, "collect(elementId(n))", rows=new)
            elements.update(zip((row["id"] for row in new), created, strict=True))
        self._add_edges(patch, elements)

    def _elements_of(self, patch: Patch) -> dict[str, str]:
        """Neo4j's own ids of the nodes that the patch names and the slot already holds."""
        named = {(change.node.label, change.node.id) for change in patch.changed}
        named.update((link.target_label, link.target) for change in patch.changed for link in change.links)
        elements: dict[str, str] = {}
        finds = " UNION ALL ".join(f"UNWIND $ids.{label} AS id {_match(label)} RETURN id, n" for label in SCHEMA.nodes)
        for batch in _batches(list(named)):
            elements.update(self._change(f"CALL {{ {finds} }}", "collect([id, elementId(n)])", ids=_by_label(batch)))
        return elements

    def _add_edges(self, patch: Patch, elements: dict[str, str]) -> None:
        edges = [
            (link.label, (elements[change.node.id], elements[link.target], link.properties))
            for change in patch.changed
            for link in change.links
        ]
        # One statement serves all types: a small patch's time goes into its commits.
        creations = " ".join(
            f"""CALL {{ UNWIND $rows.{label} AS row
                MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1]
                CREATE (a)-[edge:{label}]->(b) SET edge = row[2] }}"""
            for label in SCHEMA.relationships
        )
        for batch in _batches(edges):
            self._change(creations, rows=_by_label(batch))

    def _change(self, body: str, result: str = "count(*)", **parameters: Any) -> Any:
        return self._run(f"{_HELD} CALL {{ {body} RETURN {result} AS result }} RETURN result", **parameters)

    def _run(self, statement: str, **parameters: Any) -> Any:
        records = self._connection.write(statement, scope=self._scope, writer=self._writer, **parameters)
        if not records:
            raise LeaseLost("A later job is writing this project's graph, or the project was deleted.")
        return records[0][0]


def _match(label: str) -> str:
    # Without the hint, a plan made while the server was nearly empty may scan the scope for every id.
    return f"MATCH (n:{label} {{{SCOPE_PROPERTY}: $scope, id: id}}) USING INDEX n:{label}({SCOPE_PROPERTY}, id)"


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def _by_label(labelled: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups: defaultdict[str, list[T]] = defaultdict(list)
    for label, item in labelled:
        groups[label].append(item)
    return groups


def _grouped(labelled: Iterable[tuple[str, T]]) -> Iterator[tuple[str, Sequence[T]]]:
    """Batches of one label each."""
    return ((label, batch) for label, items in _by_label(labelled).items() for batch in _batches(items))
