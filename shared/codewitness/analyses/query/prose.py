"""The sentences of an answer to a logical form. Each line cites `path:line`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codewitness.analyses.query.form import Form
from codewitness.analyses.query.plan import Link, Selection
from codewitness.analyses.query.to_cypher import MEASURES
from codewitness.analyses.query.wording import Wording
from codewitness.analyses.symbols import listed
from codewitness.analyses.walking import Hop
from codewitness.answer import Row

Identity = tuple[str, str, str]
Support = dict[Identity, list[Hop]]

_MOST_LINES = 20
_MOST_SITES = 5
_ACTS = {"CALLS": "calls", "INSTANTIATES": "instantiates", "REFERENCES": "mentions", "IMPORTS": "imports"}
_DONE = {"CALLS": "called", "INSTANTIATES": "instantiated", "REFERENCES": "mentioned", "IMPORTS": "imported"}


def identity(row: Row) -> Identity:
    return row["project"], row["path"] or "", row["qualified_name"]


def compose(
    form: Form, wording: Wording, selection: Selection, rows: Sequence[Row], total: int, is_cut: bool, support: Support
) -> str:
    if form.symbol and not form.where:
        places = listed(symbol.place for symbol in selection.named)
        return f"The {selection.named[0].kind} {wording.things(form)} is defined at {places}."
    lines = [f"- {_line(form, row, support[identity(row)])}" for row in rows[:_MOST_LINES]]
    if len(rows) > _MOST_LINES and not form.count:
        lines.append(f"- and {len(rows) - _MOST_LINES} more in the rows")
    if is_cut and not form.count:
        lines.append(
            f"Only the first {len(rows)} are in the rows. Narrow the question, or raise CODEWITNESS_MAX_RESULT_ROWS."
        )
    return "\n".join([_opening(form, wording, rows, total), *lines, *_left_out(selection)])


def _opening(form: Form, wording: Wording, rows: Sequence[Row], total: int) -> str:
    if form.symbol:
        return f"Yes, {wording.claim(form)}:" if rows else f"No, the index does not show that {wording.claim(form)}."
    if not total:
        return f"Found no {wording.things(form)}."
    if form.order:
        return wording.question(form.but(limit=len(rows))).removesuffix(".") + ":"
    ending = ", among them:" if form.count and len(rows) > _MOST_LINES else ":"
    if form.count == "sites":
        return f"Found {total} {'line' if total == 1 else 'lines'} in {wording.things(form)}{ending}"
    return f"Found {total} {wording.things(form, is_one=total == 1)}{ending}"


def _line(form: Form, row: Row, hops: Sequence[Hop]) -> str:
    place = f"{row['path']}:{row['start_line']}" if row["path"] else "outside the project"
    text = f"`{row['qualified_name']}` ({place})"
    if form.order:
        column = MEASURES.get(form.order.by, "count")
        return f"{text}, {column}: {row[column]}"
    sites = list(dict.fromkeys(_site(hop) for hop in hops if hop.lines and _touches(row, hop)))
    through = f", through its base `{row['through']}`" if row.get("through") else ""
    return f"{text} {listed(sites, _MOST_SITES)}{through}" if sites else text


def _touches(row: Row, hop: Hop) -> bool:
    """Whether the edge ends at the row's symbol, or at something inside it."""
    reached = hop.reached
    is_inside = row["kind"] == "module" or reached.qualified_name.startswith(row["qualified_name"])
    return reached.path == row["path"] and is_inside


def _site(hop: Hop) -> str:
    places = listed((f"{hop.source.path}:{line}" for line in hop.lines), _MOST_SITES)
    if hop.backwards:
        return f"{_ACTS[hop.type]} `{hop.target.name}` at {places}"
    return f"is {_DONE[hop.type]} by `{hop.source.name}` at {places}"


def _left_out(selection: Selection) -> Iterator[str]:
    """Name what the same edges reach, but the rows leave out: externals, and code outside any function."""
    link = selection.tests[0] if len(selection.tests) == 1 else None
    if not isinstance(link, Link) or link.types == ("DEFINES",):
        return
    others = [symbol for symbol in link.nearest if symbol.label not in selection.labels]
    if outside := sorted({f"`{each.qualified_name}`" for each in others if each.label == "External"}):
        yield f"Outside the project: {listed(outside, _MOST_LINES)}."
    if selection.labels == ("Function",) and not link.backwards:
        hops = [link.nearest[symbol][0] for symbol in others]
        if places := [f"{hop.source.path}:{line}" for hop in hops for line in hop.lines]:
            yield f"Also outside any function, at {listed(places)}."
