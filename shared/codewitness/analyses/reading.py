"""Analyses that show source, as it was at the snapshot's commit."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import AboutSymbol, Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with
from codewitness.analyses.lookup.linking import DEFINITIONS, link
from codewitness.analyses.query.form import Positive, Text
from codewitness.analyses.symbols import Symbol
from codewitness.answer import Answer, Notice, Row
from codewitness.errors import InvalidInput, NotFound
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_LINES = 400
_MOST_CHARACTERS = 100_000
_FILTERED_OUT = "The filter leaves it out."


class Lines(Arguments, frozen=True):
    path: Annotated[Text, Meta(description="The file's path from the project's root.")]
    start_line: Annotated[Positive, Meta(description="The default is the first.")] = 1
    end_line: Annotated[Positive | None, Meta(description=f"At most {_MOST_LINES} lines are shown.")] = None


def source(reader: SnapshotReader, arguments: AboutSymbol) -> Answer:
    target, only = link(reader, arguments.symbol, DEFINITIONS), Filter(reader, arguments.only)
    symbols = list(filter(only.keeps_symbol, target.symbols))
    shown = symbols[: reader.row_limit]
    prose, cuts = source_of(reader, shown)
    hits = [Hit(symbol, _value_of(reader, symbol)) for symbol in shown]
    answer = answer_with(reader, hits, len(symbols), prose or _FILTERED_OUT, [*target.caveats, *only.caveats, *cuts])
    answer.complete = True
    return answer


def _value_of(reader: SnapshotReader, symbol: Symbol) -> Row:
    """A variable has nothing to show but its source, so its row holds that."""
    if symbol.label != "Variable":
        return {}
    return {"source": _excerpt(reader, symbol.project, symbol.path or "", symbol.start_line or 1, symbol.end_line)[0]}


def source_of(reader: SnapshotReader, symbols: list[Symbol]) -> tuple[str, list[Notice]]:
    """Each one's lines under its place, and a caveat for each that was cut."""
    parts, caveats = [], []
    for each in symbols:
        text, last, cut = _excerpt(reader, each.project, each.path or "", each.start_line or 1, each.end_line)
        parts.append(f"{each.place}-{last}\n{text}")
        caveats += cut
    return "\n\n".join(parts), caveats


def read_file(reader: SnapshotReader, arguments: Lines) -> Answer:
    path, first = posixpath.normpath(arguments.path.replace("\\", "/")), arguments.start_line
    holders = [each.project for each in reader.snapshots if path in reader.paths(each.project)]
    if not holders:
        raise NotFound(f"{path!r} is not an indexed file. Give its path from the project's root.")
    if arguments.only:
        only, network = Filter(reader, arguments.only), network_of(reader)
        modules = {project: network.number(project, f"Module:{path}") for project in holders}
        holders = [project for project, module in modules.items() if module is not None and only.keeps(module)]
    if not holders:
        return Answer(outcome="answered", answer=_FILTERED_OUT, total=0, complete=True)
    if len(holders) > 1:
        raise InvalidInput(f"{path} is in several projects: {', '.join(holders)}. Name one.")
    text, last, caveats = _excerpt(reader, holders[0], path, first, arguments.end_line)
    if last < first:
        raise InvalidInput(f"{path} has no such lines.")
    row = {"name": posixpath.basename(path), "qualified_name": path, "path": path, "start_line": first}
    return Answer(
        outcome="answered",
        answer=f"{path}:{first}-{last}\n{text}",
        rows=[{**row, "end_line": last, "project": holders[0]}],
        total=1,
        complete=True,
        evidence=[reader.evidence(holders[0], path, first, last)],
        caveats=caveats,
    )


def _excerpt(
    reader: SnapshotReader, project: str, path: str, first: int, last: int | None
) -> tuple[str, int, list[Notice]]:
    """The text, the number of its last line, and a caveat if it was cut."""
    wanted = reader.read_file(project, path).removesuffix("\n").split("\n")[first - 1 : last]
    text = "\n".join(wanted[:_MOST_LINES])[:_MOST_CHARACTERS]
    end = first + text.count("\n") if wanted else first - 1
    if text == "\n".join(wanted):
        return text, end, []
    return text, end, [Notice("source_cut", f"{path} is shown up to line {end}. `read_file` gives the rest.")]


SOURCE = Analysis(
    "source", "A symbol's source.", AboutSymbol, source, lambda asked: f"Show the source of `{asked.symbol}`."
)
READ_FILE = Analysis(
    "read_file",
    "Lines of an indexed file.",
    Lines,
    read_file,
    lambda asked: f"Show the source of `{asked.path}`.",
    by_name_only=True,
)
