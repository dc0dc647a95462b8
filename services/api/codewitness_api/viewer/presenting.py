"""An answer's prose, and the addresses of the places and symbols that it names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from codewitness.answer import Record, Row
from codewitness.records import snapshots
from codewitness_api.context import caller, service
from codewitness_api.viewer.addresses import Span, source_url, symbol_url
from codewitness_api.viewer.site import pages

_CODE = re.compile(r"`([^`\n]+)`")
_BULLET = re.compile(r"\s*[-*] ")
_FENCE = re.compile(r"^```.*\n((?:.*\n)*?)```$", re.MULTILINE)
_QUOTING_ANALYSES = ("source", "read_file")
_LONGEST_RECITAL = 200
_RECITAL = re.compile(r"Found (more than )?[0-9]+ rows?(?=[:.])")
_ADMISSION = re.compile(r" This may not be all: .*")
_HOW_TO_SET_A_MODEL = re.compile(r" To have other questions turned into Cypher, .*")

PLACE_LINK = Markup('<a class="place" href="{}">{}</a>')

Home = tuple[str, str]
"""A project and a commit."""


class Block(NamedTuple):
    kind: str
    """`text`, `list` or `code`."""
    lines: Sequence[Markup | str]


@pages.app_template_filter()
def ticks(text: str) -> Markup:
    """Text with its `backticked` parts set as code."""
    parts = _CODE.split(text)
    return Markup("").join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


class Presenter:
    """Links only files that the record's evidence names, so that nothing a model wrote can pass for a citation."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.projects = [each.project for each in record.snapshots]
        self.is_composed = any(step["stage"] == "compose" and step["by"] == "model" for step in record.steps)
        """Whether a model wrote the prose."""
        self._homes: dict[str, set[Home]] = defaultdict(set)
        self._starts: dict[tuple[str, int | None], set[Home]] = defaultdict(set)
        for each in record.evidence:
            if each.path:
                self._homes[each.path].add((each.project, each.commit))
                self._starts[each.path, each.start_line].add((each.project, each.commit))

    def url_of(self, row: Row, stem: str = "") -> str | None:
        """The source page of a row's place. `stem` begins the names of its columns, as in `to_path`."""
        first, last = row.get(f"{stem}start_line") or row.get(f"{stem}line"), row.get(f"{stem}end_line")
        spans = [(first, last if isinstance(last, int) else first)] if isinstance(first, int) else []
        return self._source_url(row, stem, spans)

    def url_of_lines(self, row: Row, lines: Iterable[int]) -> str | None:
        return self._source_url(row, "", [(line, line) for line in lines])

    def url_of_edge(self, edge: Row) -> str | None:
        return self.url_of({"project": edge["project"], "path": edge["path"], "line": edge["line"]})

    def _source_url(self, row: Row, stem: str, spans: list[Span]) -> str | None:
        """None if the file is not cited, could lie in either of two snapshots, or is not stored."""
        path, project = row.get(f"{stem}path"), row.get(f"{stem}project") or row.get("project")
        if not isinstance(path, str):
            return None
        candidates = self._starts.get((path, spans[0][0] if spans else None), set()), self._homes.get(path, set())
        own = ([home for home in homes if project in (None, home[0])] for homes in candidates)
        chosen = next(filter(None, own), [])
        if len(chosen) > 1 and "change" in row:
            chosen = [home for home in chosen if home[1] == self._revision_of(row)]
        if len(chosen) != 1 or chosen[0] not in self._stored:
            return None
        return source_url(*chosen[0], path, spans, self.record.id)

    def _revision_of(self, row: Row) -> str | None:
        """The commit in which a row of a review has its lines."""
        call = self.record.analysis
        return call.arguments.get("base" if row["change"] == "removed" else "head") if call else None

    @cached_property
    def _stored(self) -> set[Home]:
        """A review also cites commits that were never indexed."""
        read = {(each.project, each.commit) for each in self.record.snapshots}
        others = {home for homes in self._homes.values() for home in homes} - read
        return read | {home for home in others if snapshots.find(service().db, *home, caller().project_ids)}

    def page_of(self, row: Row) -> str | None:
        """The page of a row's symbol. A user's Cypher can put anything in these columns."""
        texts = {name: value for name, value in row.items() if isinstance(value, str)}
        if not (texts.get("qualified_name") or (texts.get("name") and (texts.get("path") or texts.get("label")))):
            return None
        is_of_review = "change" in row and self.record.analysis is not None
        if is_of_review and all(each.commit != self._revision_of(row) for each in self.record.snapshots):
            return None
        return symbol_url({"kind": texts.get("label", "").lower(), **texts}, self.projects)

    def prose(self, *, is_beside_gaps: bool = False) -> list[Block]:
        text, analysis = self.record.answer or "", self.record.analysis
        if analysis and analysis.name in _QUOTING_ANALYSES and self.record.outcome == "answered":
            return [Block("code", [text])]
        if len(text) > _LONGEST_RECITAL and not self.is_composed and (opening := _RECITAL.match(text)):
            # The rest only recites the rows, which the table shows better.
            return [Block("text", [f"{opening[0]}."])]
        if is_beside_gaps and self.record.complete is False and not self.is_composed:
            text = _ADMISSION.sub("", text, count=1)
        if self.record.outcome == "unanswerable":
            text = _HOW_TO_SET_A_MODEL.sub("", text)
        blocks = []
        for at, part in enumerate(_FENCE.split(text)):
            blocks += [Block("code", [part])] if at % 2 else self._paragraphs(part)
        # The candidates stand below as buttons.
        return [block for block in blocks if not (block.kind == "list" and self.record.candidates)]

    def _paragraphs(self, text: str) -> list[Block]:
        blocks = []
        for is_list, lines in groupby(filter(str.strip, text.split("\n")), lambda line: bool(_BULLET.match(line))):
            bare = (_BULLET.sub("", line, count=1) if is_list else line for line in lines)
            blocks.append(Block("list" if is_list else "text", [self._with_places(line) for line in bare]))
        return blocks

    @cached_property
    def _place(self) -> re.Pattern[str]:
        paths = "|".join(re.escape(path) for path in sorted(self._homes, key=len, reverse=True)) or "(?!)"
        return re.compile(rf"`?(?<![\w/.-])({paths}):([0-9]{{1,9}})(?:-([0-9]{{1,9}}))?`?")

    def _with_places(self, line: str) -> Markup:
        parts, position = [], 0
        for found in self._place.finditer(line):
            url = self.url_of({"path": found[1], "start_line": int(found[2]), "end_line": int(found[3] or found[2])})
            if url and found[0].count("`") != 1:
                parts += [
                    self._with_symbols(line[position : found.start()]),
                    PLACE_LINK.format(url, found[0].strip("`")),
                ]
                position = found.end()
        return Markup("").join([*parts, self._with_symbols(line[position:])])

    @cached_property
    def _namesakes(self) -> dict[str, list[Row]]:
        by_name = defaultdict(list)
        for row in self.record.rows:
            by_name[str(row.get("qualified_name"))].append(row)
        return by_name

    def _with_symbols(self, text: str) -> Markup:
        """Like `ticks`, and the qualified name of one row leads to its page."""
        parts: list[str] = _CODE.split(text)
        for at in range(1, len(parts), 2):
            rows = self._namesakes.get(parts[at], [])
            url = self.page_of(rows[0]) if len(rows) == 1 else None
            code = Markup("<code>{}</code>").format(parts[at])
            parts[at] = Markup('<a class="subtle" href="{}">{}</a>').format(url, code) if url else code
        return Markup("").join(parts)
