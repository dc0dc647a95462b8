"""A node of the graph as the analyses see it, and its row, place and evidence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec

from codewitness.answer import Evidence, Row
from codewitness.graph.vocabulary import LABELS

if TYPE_CHECKING:
    from codewitness.snapshot.network import Network
    from codewitness.snapshot.reader import SnapshotReader

SYMBOL_COLUMNS = ("name", "qualified_name", "kind", "path", "start_line", "end_line", "project")
_PROPERTIES = ("id", *SYMBOL_COLUMNS)


class Symbol(msgspec.Struct, frozen=True):
    """A node of any label."""

    id: str
    project: str
    label: str
    name: str
    qualified_name: str
    kind: str
    path: str | None = None
    start_line: int | None = None
    end_line: int | None = None

    @classmethod
    def from_row(cls, row: Row, prefix: str = "") -> Symbol:
        """Read what `symbol_columns` returned."""
        values = {name: row[prefix + name] for name in (*_PROPERTIES, "label")}
        values["kind"] = values["kind"] or values["label"].lower()
        values["qualified_name"] = values["qualified_name"] or values["name"]
        values["end_line"] = values["end_line"] or values["start_line"]
        return cls(**values)

    @classmethod
    def from_vertex(cls, network: Network, number: int) -> Symbol:
        vertex = network.vertices[number]
        return cls(
            id=vertex.id,
            project=network.project(number),
            label=vertex.label,
            name=vertex.name,
            qualified_name=vertex.qualified_name,
            kind=vertex.kind,
            path=vertex.path,
            start_line=vertex.start_line,
            end_line=vertex.end_line,
        )

    @property
    def identity(self) -> tuple[str, str, str]:
        """What the overloads of one owner share."""
        return self.project, self.path or "", self.qualified_name

    @property
    def place(self) -> str:
        """`path:line`, or as much of it as there is."""
        if self.path is None:
            return "outside the project" if self.label == "External" else f"in {self.project}"
        return self.path if self.start_line is None else f"{self.path}:{self.start_line}"

    def row(self) -> Row:
        """The columns that every row of an analysis begins with."""
        return {name: getattr(self, name) for name in SYMBOL_COLUMNS}


def symbol_columns(variable: str, prefix: str = "") -> str:
    """The items of a RETURN clause from which `Symbol.from_row` makes a symbol."""
    columns = [f"{variable}.{name} AS {prefix}{name}" for name in _PROPERTIES]
    return ", ".join([*columns, f"labels({variable})[0] AS {prefix}label"])


def column_values(labels: Sequence[str], node: str = "n") -> dict[str, str]:
    """A Cypher expression for each column of a row but `project`, on a node of any of these labels."""

    def value(name: str, otherwise: str) -> str:
        holders = [label for label in labels if name in LABELS[label].properties]
        if not holders:
            return otherwise
        is_enough = len(holders) == len(labels) or otherwise == "null"
        return f"{node}.{name}" if is_enough else f"coalesce({node}.{name}, {otherwise})"

    label = f"'{labels[0].lower()}'" if len(labels) == 1 else f"toLower(labels({node})[0])"
    start_line = value("start_line", "null")
    return {
        "name": f"{node}.name",
        "qualified_name": value("qualified_name", f"{node}.name"),
        "kind": value("kind", label),
        "path": value("path", "null"),
        "start_line": start_line,
        "end_line": value("end_line", start_line),
    }


def vertices_of(network: Network, symbols: Iterable[Symbol]) -> list[int]:
    numbers = (network.number(symbol.project, symbol.id) for symbol in symbols)
    return [number for number in numbers if number is not None]


def in_order(symbols: Iterable[Symbol]) -> list[Symbol]:
    """Each symbol once, by project, path and line."""
    return sorted(set(symbols), key=lambda each: (each.project, each.path or "", each.start_line or 0, each.id))


def definition_evidence(reader: SnapshotReader, rows: Iterable[Row]) -> list[Evidence]:
    """The lines of each row that has some. Rows need `project`, `path`, `start_line` and `end_line`."""
    return [
        reader.evidence(row["project"], row["path"], row["start_line"], row["end_line"])
        for row in rows
        if row["path"] and row["start_line"]
    ]


def counted(number: int, noun: str) -> str:
    """Such as `1 class` and `2 classes`."""
    return f"{number} {noun}" if number == 1 else f"{number} {plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith("middleware"):
        return noun
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun.removesuffix("y") + "ies"
    return noun + ("es" if noun.endswith(("s", "sh", "ch")) else "s")


def listed(items: Iterable[str], most: int = 10) -> str:
    """The first items with commas between them, and how many more there are."""
    every = list(items)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more
