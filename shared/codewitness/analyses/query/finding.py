"""Answers a logical form: its rows, the lines behind them, and what they may lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from codewitness.analyses import caveats
from codewitness.analyses.lookup import names
from codewitness.analyses.query import prose
from codewitness.analyses.query.form import MEANINGS, Form
from codewitness.analyses.query.plan import Link, Selection, links_of, own_links
from codewitness.analyses.query.planner import Planner
from codewitness.analyses.query.to_cypher import MEASURES, Compiler, Statement, site_link
from codewitness.analyses.query.wording import Wording
from codewitness.analyses.symbols import Symbol, definition_evidence, listed, site_evidence
from codewitness.analyses.walking import Hop, step
from codewitness.answer import Answer, Evidence, Notice, Row
from codewitness.errors import InvalidInput

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_SITES_CITED = 1000


def find(reader: SnapshotReader, form: Form) -> Answer:
    planner = Planner(reader)
    selection = planner.plan(form)
    cap = reader.settings.max_result_rows
    limit = min(form.limit or cap, cap)
    query = Compiler(reader).rows(selection, form.order, limit)
    fetched = reader.query(query.cypher, query.parameters | {"limit": limit + 1})
    rows = fetched[:limit]
    is_cut = len(fetched) > limit and form.limit != limit
    total = len(rows)
    if form.count or (is_cut and not form.order):
        counting = _counting(reader, form, selection)
        total = reader.query(counting.cypher, counting.parameters)[0]["count"]
        query = counting if form.count else query
    support = _support(selection, rows)
    hops = list(dict.fromkeys(hop for each in support.values() for hop in each))
    wording = Wording(planner.titles)
    notices = [
        *planner.caveats,
        *_unresolved(reader, form, selection, rows),
        *_tie(form, fetched, limit),
        *_dispatch(reader, selection),
    ]
    return Answer(
        outcome="answered",
        interpretation=wording.question(form),
        answer=prose.compose(form, wording, selection, rows, total, is_cut, support),
        cypher=query.cypher,
        parameters=query.parameters,
        rows=[{"count": total}] if form.count else rows,
        truncated=is_cut and not form.count,
        evidence=_evidence(reader, selection, rows, hops),
        caveats=list(dict.fromkeys(notices)),
    )


def _counting(reader: SnapshotReader, form: Form, selection: Selection) -> Statement:
    if form.count != "sites":
        return Compiler(reader).count(selection)
    if site_link(selection) is None:
        raise InvalidInput("Sites can be counted only for a direct call, construction or import of something named.")
    return Compiler(reader).count_sites(selection)


def _support(selection: Selection, rows: Sequence[Row]) -> prose.Support:
    """For each row, the edges that put it there: its own, and those that lead on to the symbol asked about."""
    support: prose.Support = {prose.identity(row): [] for row in rows}
    files = {key[:2]: key for key in support} if selection.labels == ("Module",) else {}
    for link in own_links(selection):
        for symbol in link.nearest:
            key = files.get(symbol.identity[:2], symbol.identity)
            if key in support:
                support[key] += _way_back(link, symbol)
    return support


def _way_back(link: Link, symbol: Symbol) -> Iterator[Hop]:
    for hop in link.nearest.get(symbol, ()):
        yield hop
        while hop.depth > 1:
            hop = link.nearest[hop.origin][0]
            yield hop
        for further in own_links(link.far):
            yield from _way_back(further, hop.origin)


def _evidence(reader: SnapshotReader, selection: Selection, rows: Sequence[Row], hops: Sequence[Hop]) -> list[Evidence]:
    named = [symbol for link, _ in links_of(selection) for symbol in link.far.named]
    definitions = [*rows, *(symbol.row() for symbol in (*selection.named * bool(rows), *named))]
    sites = [cited for hop in hops for cited in site_evidence(reader, hop.source, hop.lines)]
    found = list(dict.fromkeys([*definition_evidence(reader, definitions), *sites[:_MOST_SITES_CITED]]))
    return found or [Evidence(snapshot.project, snapshot.commit) for snapshot in reader.snapshots]


def _unresolved(reader: SnapshotReader, form: Form, selection: Selection, rows: Sequence[Row]) -> list[Notice]:
    """Unbound calls of whatever is asked about as a callee, and inside whatever is asked about as a caller."""
    callees: list[Symbol] = []
    callers: list[Symbol] = []
    open_ended = [MEANINGS[form.order.by].backwards] if form.order and form.order.by in ("calls", "called_by") else []
    for link, _ in links_of(selection):
        if not {"CALLS", "INSTANTIATES"} & set(link.types):
            continue
        if not (link.origins or link.far.tests):
            open_ended.append(link.backwards)
        (callers if link.backwards else callees).extend(link.walked)
    if open_ended:
        wanted = {prose.identity(row) for row in rows}
        found = names.look_up(reader, {row["name"] for row in rows}).values()
        shown = [symbol for each in found for symbol in each if symbol.identity in wanted]
        callees += shown * any(open_ended)
        callers += shown * (not all(open_ended))
    return [*caveats.unresolved_calls_of(reader, callees), *caveats.unresolved_calls_in(reader, callers)]


def _tie(form: Form, fetched: Sequence[Row], limit: int) -> Iterator[Notice]:
    if form.order and len(fetched) > limit:
        column = MEASURES.get(form.order.by, "count")
        if fetched[limit][column] == fetched[limit - 1][column]:
            yield Notice("tie", f"`{fetched[limit]['qualified_name']}` ties with the last row, and is left out.")


def _dispatch(reader: SnapshotReader, selection: Selection) -> Iterator[Notice]:
    for link, _ in links_of(selection):
        if called := sorted({hop.origin.qualified_name for hop in link.hops if hop.origin in link.bases}):
            bases = ", ".join(f"`{name}`" for name in called)
            yield Notice("through_base", f"Calls of {bases} are counted too, since they may run the override.")
        passed = set(link.walked) - set(link.origins) if link.relation == "calls" else ()
        if overriding := sorted({hop.origin.qualified_name for hop in step(reader, passed, ("OVERRIDES",))}):
            methods = listed(f"`{name}`" for name in overriding)
            message = f"Calls that reach {methods} through a base class are not followed. `blast_radius` follows them."
            yield Notice("overrides_not_followed", message)
