"""Which templates some code or a template uses, and what uses a template."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import basename
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import first_rows
from codewitness.analyses.lookup import texts
from codewitness.analyses.lookup.linking import DEFINITIONS, Unlinked, link
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import Symbol, counted, definition_evidence, listed, vertices_of
from codewitness.analyses.walking import step
from codewitness.answer import Answer, Notice
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader
    from codewitness.snapshot.templates import Mention, Templates

_BY_TEXT = "Templates are found by their names in the text, so one whose name is computed is missed."


How = Annotated[Literal["renders", "includes", "extends"] | None, Meta(description="Only such uses.")]


class Rendered(Arguments, frozen=True):
    symbol: Annotated[Text, Meta(description="A template's name or path.")]
    how: How = None


class Renderer(Arguments, frozen=True):
    symbol: Annotated[
        Text | None, Meta(description="A function, class, route or template. With none, all are listed.")
    ] = None
    how: How = None


def templates(reader: SnapshotReader, asked: Renderer) -> Answer:
    known = _templates_of(reader)
    if asked.symbol is None:
        return _all(reader, known, Filter(reader, asked.only))
    if not asked.symbol.isidentifier() and (found := _one_template(known, asked.symbol)):
        project, paths = found
        mentions = known[project].mentions_in(paths)
    else:
        target = link(reader, asked.symbol, (*DEFINITIONS, "Route"))
        project, code = target.first.project, _with_its_names(reader, list(target.symbols))
        mentions = [
            each
            for each in known[project].mentions_in(symbol.path or "" for symbol in code)
            if any(one.path == each.path and (one.start_line or 0) <= each.line <= (one.end_line or 0) for one in code)
        ]
    return _answer(reader, asked, [(_file(project, each.template, known[project]), each) for each in mentions])


def template_users(reader: SnapshotReader, asked: Rendered) -> Answer:
    known = _templates_of(reader)
    found = _one_template(known, asked.symbol)
    sought = [found] if found else [(project, [asked.symbol]) for project in known]
    uses = [use for project, paths in sought for use in _uses(reader, project, known[project], paths)]
    if not (found or uses):
        raise Unlinked("unanswerable", asked.symbol, f"No template of the project is named `{asked.symbol}`.")
    return _answer(reader, asked, uses)


def _all(reader: SnapshotReader, known: dict[str, Templates], only: Filter) -> Answer:
    files = (_file(project, path, own) for project, own in known.items() for path in sorted(own.paths))
    rows = [each.row() for each in files if only.keeps_symbol(each)]
    shown, paths = first_rows(reader, rows), listed(row["path"] for row in rows)
    prose = f"{counted(len(rows), 'template')}: {paths}." if rows else "No template was found."
    answer = Answer(outcome="answered", answer=prose, rows=shown, total=len(rows), truncated=len(shown) < len(rows))
    answer.complete, answer.evidence = True, definition_evidence(reader, shown)
    return answer


def _uses(reader: SnapshotReader, project: str, known: Templates, paths: list[str]) -> Iterator[tuple[Symbol, Mention]]:
    places = {texts.Occurrence(project, each.path, each.line, each.line): each for each in known.mentions_of(paths)}
    holders = texts.holders(reader, places, DEFINITIONS)
    for place, mention in places.items():
        if place.path in known.paths:
            yield _file(project, place.path, known), mention
        elif place in holders and not _is_test(reader, holders[place]):
            yield from ((user, mention) for user in _users(reader, holders[place]))


def _templates_of(reader: SnapshotReader) -> dict[str, Templates]:
    from codewitness.snapshot.templates import templates_of

    return templates_of(reader)


def _one_template(known: dict[str, Templates], name: str) -> tuple[str, list[str]] | None:
    """Its project and its files, of which Rails has one for each format. Raises `Unlinked` for namesakes."""
    found = [(project, path) for project, own in known.items() for path in own.named(name)]
    if not found:
        return None
    exact = [each for each in found if each[1].endswith((f"templates/{name}", f"views/{name}"))] or found
    if len({(project, path.partition(".")[0]) for project, path in exact}) > 1:
        candidates = [{"name": basename(path), "symbol": path} for _, path in exact]
        raise Unlinked("ambiguous", name, f"`{name}` fits {listed(f'`{path}`' for _, path in exact)}.", candidates)
    return exact[0][0], [path for _, path in exact]


def _is_test(reader: SnapshotReader, symbol: Symbol) -> bool:
    """A test names a template to check that it was used."""
    network = network_of(reader)
    return any(network.vertices[each].is_test for each in vertices_of(network, [symbol]))


def _with_its_names(reader: SnapshotReader, subjects: list[Symbol]) -> list[Symbol]:
    """The code that may hold a template's name: a route's handler, the constants that it uses, a view's own field."""
    code = [*subjects, *(hop.reached for hop in step(reader, subjects, ("HANDLES",), backwards=True))]
    owners = [hop.reached for hop in step(reader, code, ("DEFINES",), backwards=True) if hop.reached.label == "Class"]
    fields = [hop.reached for hop in step(reader, owners, ("DEFINES",)) if hop.reached.name == "template_name"]
    members = [hop.reached for hop in step(reader, code, ("DEFINES",))]
    used = [hop.reached for hop in step(reader, [*code, *members], ("REFERENCES",)) if hop.reached.label == "Variable"]
    return [each for each in (*code, *fields, *used) if each.label != "Route"]


def _users(reader: SnapshotReader, holder: Symbol) -> list[Symbol]:
    """A constant stands for the code that uses it, and a field such as `template_name` for its class."""
    if holder.label != "Variable":
        return [holder]
    users = step(reader, [holder], ("REFERENCES",), backwards=True) if holder.name.isupper() else []
    return [hop.reached for hop in users or step(reader, [holder], ("DEFINES",), backwards=True)]


def _file(project: str, path: str, known: Templates) -> Symbol:
    """A library's template has no place."""
    place = (path, 1, 1) if path in known.paths else (None, None, None)
    return Symbol(f"Module:{path}", project, "Module", basename(path), path, "template", *place)


def _answer(reader: SnapshotReader, asked: Rendered | Renderer, uses: list[tuple[Symbol, Mention]]) -> Answer:
    """A row for each symbol, with the first place that puts it there."""
    only = Filter(reader, asked.only)
    kept = [(symbol, each) for symbol, each in uses if asked.how in (None, each.how) and only.keeps_symbol(symbol)]
    first = dict(reversed(kept))
    rows = [
        {**symbol.row(), "how": first[symbol].how, "at_path": first[symbol].path, "at_lines": [first[symbol].line]}
        for symbol in dict(kept)
    ]
    shown = first_rows(reader, rows)
    found = listed((f"`{row['qualified_name']}` ({row['at_path']}:{row['at_lines'][0]})" for row in rows), 20)
    verb = asked.how or "uses"
    sought = f"nothing that {verb} `{asked.symbol}`"
    if isinstance(asked, Renderer):
        sought = f"no template that `{asked.symbol}` {verb}"
    return Answer(
        outcome="answered",
        answer=f"Found {found or sought}.\n{_BY_TEXT}",
        rows=shown,
        total=len(rows),
        truncated=len(shown) < len(rows),
        complete=False,
        evidence=[reader.evidence(row["project"], row["at_path"], row["at_lines"][0]) for row in shown],
        caveats=[Notice("by_text", _BY_TEXT), *only.caveats],
    )


TEMPLATES = Analysis(
    "templates",
    "The templates that code renders, or that a template includes or extends.",
    Renderer,
    templates,
    lambda asked: (
        f"Which templates does `{asked.symbol}` {(asked.how or 'uses')[:-1]}?"
        if asked.symbol
        else "List the templates."
    ),
)
TEMPLATE_USERS = Analysis(
    "template_users",
    "What renders, includes or extends a template.",
    Rendered,
    template_users,
    lambda asked: f"What {asked.how or 'uses'} the template `{asked.symbol}`?",
)
