"""A node of the graph as the analyses see it, and its row, place and evidence."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from codewitness.answer import Evidence, Row

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_PROPERTIES = ("id", "project", "name", "qualified_name", "kind", "path", "start_line", "end_line")


class Symbol(msgspec.Struct, frozen=True):
    """A definition, module, folder or external."""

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
        return cls(**values)

    @property
    def identity(self) -> tuple[str, str, str]:
        """What the overloads of one owner share."""
        return self.project, self.path or "", self.qualified_name

    @property
    def place(self) -> str:
        """`path:line`, or as much of it as there is."""
        if self.path is None:
            return "outside the project"
        return self.path if self.start_line is None else f"{self.path}:{self.start_line}"

    def row(self) -> Row:
        """The columns that every row of an analysis begins with."""
        names = ("name", "qualified_name", "kind", "path", "start_line", "end_line", "project")
        return {name: getattr(self, name) for name in names}


def symbol_columns(variable: str, prefix: str = "") -> str:
    """The items of a RETURN clause from which `Symbol.from_row` makes a symbol."""
    columns = [f"{variable}.{name} AS {prefix}{name}" for name in _PROPERTIES]
    return ", ".join([*columns, f"labels({variable})[0] AS {prefix}label"])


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


def site_evidence(reader: SnapshotReader, holder: Symbol, lines: Iterable[int]) -> list[Evidence]:
    """The lines of calls, imports or references inside `holder`."""
    return [reader.evidence(holder.project, holder.path, line) for line in lines] if holder.path else []


def counted(number: int, noun: str) -> str:
    """Such as `1 class` and `2 classes`."""
    return f"{number} {noun}" if number == 1 else f"{number} {plural(noun)}"


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def listed(items: Iterable[str], most: int = 10) -> str:
    """The first items with commas between them, and how many more there are."""
    every = list(items)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more
