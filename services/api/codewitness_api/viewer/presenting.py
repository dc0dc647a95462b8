"""An answer's prose and rows, with each place that they name linked to its source."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple, get_args

from markupsafe import Markup

from codewitness.answer import Notice, Record, Row
from codewitness.graph.gaps import Cause
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.sources import source_url

_CODE = re.compile(r"`([^`\n]+)`")
_BULLET = re.compile(r"\s*[-*] ")
_FENCE = re.compile(r"^```.*\n((?:.*\n)*?)```$", re.MULTILINE)
_LINK = Markup('<a class="place" href="{}">{}</a>')
_QUOTING_ANALYSES = ("source", "read_file")
_LONG_TEXT = 32
_LONGEST_RECITAL = 200
_RECITAL = re.compile(r"Found (more than )?[0-9]+ rows?(?=[:.])")
_SITE = re.compile(r"(?<= )([^\s`,]+):([0-9]{1,9})")


class Block(NamedTuple):
    kind: str
    """`text`, `list` or `code`."""
    lines: Sequence[Markup | str]


class Cell(NamedTuple):
    text: str
    style: str = ""
    url: str | None = None
    whole: Any = None
    """A value that the text only sums up."""


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]


@pages.app_template_filter()
def ticks(text: str) -> Markup:
    """Text with its `backticked` parts set as code."""
    parts = _CODE.split(text)
    return Markup("").join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


class Presenter:
    """Links only files that the record's evidence names, so that nothing a model wrote can pass for a citation."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._homes: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._starts: dict[tuple[str, int | None], set[tuple[str, str]]] = defaultdict(set)
        for each in record.evidence:
            if each.path:
                self._homes[each.path].add((each.project, each.commit))
                self._starts[each.path, each.start_line].add((each.project, each.commit))
        paths = "|".join(re.escape(path) for path in sorted(self._homes, key=len, reverse=True)) or "(?!)"
        self._place = re.compile(rf"`?(?<![\w/.-])({paths}):([0-9]{{1,9}})(?:-([0-9]{{1,9}}))?`?")

    def url_of(self, row: Row, stem: str = "") -> str | None:
        """The source page of a row's place, unless it is uncited or could lie in either of two snapshots."""
        path, first, last = (row.get(stem + column) for column in ("path", "start_line", "end_line"))
        if not isinstance(path, str):
            return None
        first = first if isinstance(first, int) else None
        homes = self._starts.get((path, first)) or self._homes.get(path, set())
        chosen = [home for home in homes if row.get("project") in (None, home[0])]
        if len(chosen) > 1 and self._record.analysis and "change" in row:
            commit = self._record.analysis.arguments.get("base" if row["change"] == "removed" else "head")
            chosen = [home for home in chosen if home[1] == commit]
        if len(chosen) != 1:
            return None
        spans = [(first, last if isinstance(last, int) else first)] if first else []
        project, commit = chosen[0]
        return source_url(project, commit, path, spans, self._record.id)

    def prose(self) -> list[Block]:
        text, analysis = self._record.answer or "", self._record.analysis
        if analysis and analysis.name in _QUOTING_ANALYSES and self._record.outcome == "answered":
            return [Block("code", [text])]
        is_composed = any(step["stage"] == "compose" and step["by"] == "model" for step in self._record.steps)
        if len(text) > _LONGEST_RECITAL and not is_composed and (opening := _RECITAL.match(text)):
            # The rest only recites the rows, which the table shows better.
            return [Block("text", [f"{opening[0]}."])]
        blocks = []
        for at, part in enumerate(_FENCE.split(text)):
            blocks += [Block("code", [part])] if at % 2 else self._paragraphs(part)
        # The candidates stand below as buttons.
        return [block for block in blocks if not (block.kind == "list" and self._record.candidates)]

    def _paragraphs(self, text: str) -> list[Block]:
        blocks = []
        for is_list, lines in groupby(filter(str.strip, text.split("\n")), lambda line: bool(_BULLET.match(line))):
            bare = (_BULLET.sub("", line, count=1) if is_list else line for line in lines)
            blocks.append(Block("list" if is_list else "text", [self._linked(line) for line in bare]))
        return blocks

    def caveat(self, caveat: Notice) -> Markup:
        """A gap is no evidence, but the reader will want to look at it."""
        if caveat.code not in get_args(Cause) or len(self._record.snapshots) != 1:
            return ticks(caveat.message)
        home, (opening, *rest) = self._record.snapshots[0], _SITE.split(caveat.message)
        parts = [ticks(opening)]
        for path, line, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            url = source_url(home.project, home.commit, path, [(int(line), int(line))], self._record.id)
            parts += [_LINK.format(url, f"{path}:{line}"), ticks(following)]
        return Markup("").join(parts)

    def _linked(self, line: str) -> Markup:
        parts, position = [], 0
        for found in self._place.finditer(line):
            url = self.url_of({"path": found[1], "start_line": int(found[2]), "end_line": int(found[3] or found[2])})
            if url and found[0].count("`") != 1:
                parts += [ticks(line[position : found.start()]), _LINK.format(url, found[0].strip("`"))]
                position = found.end()
        return Markup("").join([*parts, ticks(line[position:])])

    def table(self, rows: Sequence[Row], *, is_linked: bool = True) -> Table:
        """An analysis's rows are tidied. Those of a Cypher query keep the columns that it asked for."""
        columns = list(dict.fromkeys(column for row in rows for column in row))
        is_tidied = self._record.route in ("analysis", "search") and "qualified_name" in columns
        if is_tidied:
            hidden = {"name", "start_line", "end_line"}
            if len(self._record.snapshots) == 1:
                hidden.add("project")
            columns = [
                each for each in columns if each not in hidden and any(row.get(each) is not None for row in rows)
            ]
        cells = [[self._cell(row, column, is_tidied) for column in columns] for row in rows]
        return Table(columns, cells if is_linked else [[cell._replace(url=None) for cell in row] for row in cells])

    def _cell(self, row: Row, column: str, is_tidied: bool) -> Cell:
        value = row.get(column)
        if isinstance(value, dict):
            return Cell(_summary(value), "mono", self.url_of(value), value)
        if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            return Cell(f"list of {len(value)}", "mono", None, value)
        if isinstance(value, list):
            return Cell(", ".join(map(str, value)), "mono")
        if not isinstance(value, str):
            return Cell("–", "muted") if value is None else Cell(json.dumps(value), "number")
        wrapping = " long" if len(value) > _LONG_TEXT else ""
        if column.endswith("path"):
            line = row.get("start_line") if is_tidied and column == "path" else None
            url = self.url_of(row, column.removesuffix("path"))
            return Cell(f"{value}:{line}" if line else value, f"mono{wrapping}", url)
        return Cell(value, f"mono{wrapping}" if column.endswith("name") else wrapping)


def _summary(value: Row) -> str:
    if "relationships" in value and isinstance(nodes := value.get("nodes"), list):
        return " – ".join(str(node.get("name")) for node in nodes if isinstance(node, dict)) or "path"
    name = value.get("qualified_name") or value.get("name") or value.get("label")
    return str(name) if name else f"map of {len(value)}"
