"""The sentences of an answer to a logical form. Each line cites `path:line`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codewitness.analyses.query.form import Form
from codewitness.analyses.query.plan import Link, Selection
from codewitness.analyses.query.to_cypher import MEASURES
from codewitness.analyses.query.wording import Wording
from codewitness.analyses.symbols import Symbol, counted, listed, plural
from codewitness.answer import Row
from codewitness.graph.vocabulary import CODE, RELATIONSHIPS
from codewitness.snapshot.network import Network
from codewitness.snapshot.traversal import Step

Identity = tuple[str, str, str]
Support = dict[Identity, list[Step]]

_MOST_LINES = 20
_MOST_SITES = 5


def identity(row: Row) -> Identity:
    return row["project"], row["path"] or "", row["qualified_name"]


def compose(
    network: Network,
    form: Form,
    wording: Wording,
    selection: Selection,
    rows: Sequence[Row],
    total: int,
    support: Support,
    *,
    at_least: bool,
) -> str:
    """`total` is of the things counted, or of the rows before their limit."""
    if form.symbol and not form.where and not form.order:
        places = listed(symbol.place for symbol in selection.named)
        at = "at " if selection.named[0].path else ""
        return f"The {selection.named[0].kind} {wording.things(form)} is defined {at}{places}."
    lines = [f"- {_line(network, form, row, support[identity(row)])}" for row in rows[:_MOST_LINES]]
    if len(rows) > _MOST_LINES and not form.count:
        lines.append(f"- and {len(rows) - _MOST_LINES} more in the rows")
    return "\n".join([_opening(form, wording, rows, total, at_least), *lines, *_left_out(network, selection)])


def compose_groups(form: Form, wording: Wording, groups: Sequence[Row]) -> str:
    if not groups:
        return f"Found no {wording.things(form)}."
    columns = {"file": "path", "folder": "path", "class": "qualified_name", "package": "name", "service": "name"}
    column = columns.get(str(form.per), str(form.per))
    sizes = listed((f"`{group[column] or './'}` ({group['count']})" for group in groups), _MOST_LINES)
    return f"{wording.question(form).removesuffix('.')}, in {counted(len(groups), str(form.per))}: {sizes}."


def _opening(form: Form, wording: Wording, rows: Sequence[Row], total: int, at_least: bool) -> str:
    if form.symbol and form.where:
        return f"Yes, {wording.claim(form)}:" if rows else f"No, the index does not show that {wording.claim(form)}."
    if not total:
        return f"The index shows no {wording.things(form)}." if at_least else f"Found no {wording.things(form)}."
    if form.order:
        return wording.question(form if form.per else form.but(limit=len(rows))).removesuffix(".") + ":"
    ending = ", among them:" if form.count and len(rows) > _MOST_LINES else ":"
    found = f"Found at least {total}" if at_least else f"Found {total}"
    if form.count == "sites":
        return f"{found} {'line' if total == 1 else 'lines'} in {wording.things(form)}{ending}"
    return f"{found} {wording.things(form, is_one=total == 1)}{ending}"


def _line(network: Network, form: Form, row: Row, steps: Sequence[Step]) -> str:
    text = f"`{row['qualified_name']}`"
    if row["path"]:
        text += f" ({row['path']}:{row['start_line']})" if row["start_line"] else f" ({row['path']})"
    elif row["kind"] == "external":
        text += " (outside the project)"
    if form.order:
        column = MEASURES.get(form.order.by, "count")
        return f"{text}, {column}: {row[column]}"
    own = (step for step in steps if step.arcs[-1].lines and _touches(network, row, step))
    sites = list(dict.fromkeys(_site(network, step) for step in own))
    through = f", through its base `{row['through']}`" if row.get("through") else ""
    return f"{text} {listed(sites, _MOST_SITES)}{through}" if sites else text


def _touches(network: Network, row: Row, step: Step) -> bool:
    """Whether the step ends at the row's symbol, or at something inside it."""
    reached = network.vertices[step.reached]
    is_inside = row["kind"] == "module" or reached.qualified_name.startswith(row["qualified_name"])
    return reached.path == row["path"] and is_inside


def _site(network: Network, step: Step) -> str:
    arc = step.arcs[-1]
    source, target, words = network.vertices[arc.source], network.vertices[arc.target], RELATIONSHIPS[arc.type]
    places = listed((f"{source.path}:{line}" for line in arc.lines), _MOST_SITES)
    if arc.target == step.reached != arc.source:
        return f"is {words.passive} `{source.name}` at {places}"
    verb, space, rest = words.verbs[0].partition(" ")
    return f"{plural(verb)}{space}{rest} `{target.name}` at {places}"


def _left_out(network: Network, selection: Selection) -> Iterator[str]:
    """Name what the same edges reach, but the rows leave out: externals, and code outside any function."""
    link = selection.tests[0] if len(selection.tests) == 1 else None
    if isinstance(link, Link) and link.types != ("DEFINES",) and link.scope == "any":
        yield from _of_other_labels(network, selection, link)


def _of_other_labels(network: Network, selection: Selection, link: Link) -> Iterator[str]:
    others = {Symbol.from_vertex(network, vertex): ways[0][-1].arcs[-1] for vertex, ways in link.ways.items()}
    others = {symbol: arc for symbol, arc in others.items() if symbol.label not in selection.labels}
    if outside := sorted({f"`{each.qualified_name}`" for each in others if each.label == "External"}):
        yield f"Outside the project: {listed(outside, _MOST_LINES)}."
    places = [f"{each.path}:{line}" for each, arc in others.items() if each.label in CODE for line in arc.lines]
    if places and selection.labels == ("Function",) and not link.backwards:
        yield f"Also outside any function, at {listed(places)}."
