"""Analyses that follow the ways in which one symbol is reached: blast radius, call path and tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from codewitness.analyses.caveats import unresolved_calls_of
from codewitness.analyses.impact import reach as ways
from codewitness.analyses.impact.reach import Reach
from codewitness.analyses.impact.results import Hit, answer_with, fair_share, hit_of
from codewitness.analyses.impact.web import Web, web_of
from codewitness.analyses.lookup.linking import Target, link
from codewitness.analyses.symbols import counted, listed, site_evidence
from codewitness.answer import Answer, Notice
from codewitness.graph.vocabulary import FULLY_READ

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

DEFAULT_DEPTH = 5

Found = tuple[Reach, int]


def blast_radius(reader: SnapshotReader, symbol: str, depth: int = DEFAULT_DEPTH) -> Answer:
    target = link(reader, symbol)
    reaches = [ways.blast(web, origins, depth) for web, origins in _origins(reader, target)]
    found = _nearest_first((reach, node) for reach in reaches for node in reach.steps)
    caveats = [*target.caveats, *blind_spots(reader, reaches)]
    if any(reach.is_cut for reach in reaches):
        caveats.append(Notice("depth_limit", f"More is affected beyond {counted(depth, 'step')}. Ask for more levels."))
    if found:
        places = [reach.web.places[node] for reach, node in found]
        direct = [reach.web.symbol(node) for reach, node in found if reach.depths[node] == 1]
        routes = sum(place.label == "Route" for place in places)
        prose = (
            f"A change to `{target.title}` may affect {counted(len(found), 'symbol')} in "
            f"{counted(len({place.path for place in places}), 'file')} within {counted(depth, 'step')}, among them "
            f"{counted(routes, 'route')} and {sum(place.is_test for place in places)} in tests. "
            f"Directly: {listed(f'`{each.name}` ({each.place})' for each in direct)}."
        )
    else:
        prose = f"Nothing in the indexed code depends on `{target.title}` ({target.first.place})."
    hits = [hit_of(reader, reach, node) for reach, node in found[: reader.settings.max_result_rows]]
    return answer_with(reader, hits, len(found), prose, caveats)


def tests(reader: SnapshotReader, symbol: str) -> Answer:
    target = link(reader, symbol)
    reaches = [ways.tests_of(web, origins) for web, origins in _origins(reader, target)]
    found = _nearest_first((each, node) for each in reaches for node in each.steps if ways.is_test_case(each.web, node))
    caveats = [*target.caveats, *blind_spots(reader, reaches)]
    files = Counter(reach.web.places[node].path for reach, node in found)
    if found:
        shares = listed((f"{path} ({count})" for path, count in files.items()), 200)
        prose = f"{counted(len(found), 'test')} in {counted(len(files), 'file')} may run `{target.title}`: {shares}."
        caveats.append(Notice("static_reach", "Each test has a way to the code. A run may not take that branch."))
    else:
        prose = f"No test was found that reaches `{target.title}` ({target.first.place})."
    shown = fair_share(found, lambda each: each[0].web.places[each[1]].path, reader.settings.max_result_rows)
    return answer_with(reader, [hit_of(reader, *each) for each in shown], len(found), prose, caveats)


def call_path(reader: SnapshotReader, symbol: str, target: str) -> Answer:
    start, end = link(reader, symbol), link(reader, target)
    web = web_of(reader, start.first.project)
    starts = set(ways.with_contents(web, web.find(start.symbols)))
    ends = ways.with_contents(web, web.find(end.symbols))
    reach = Reach(web, ends).spread(partial(ways.invokers, web))
    # The first step is looked for apart, so that a way from a function back to itself is found too.
    first = next((step for node in reach.depths for step in ways.invokers(web, node) if step.node in starts), None)
    caveats = [*start.caveats, *end.caveats]
    if first is None:
        prose = f"No chain of calls leads from `{start.title}` to `{end.title}`."
        caveats += [*_indirect_way(web, starts, ends), *blind_spots(reader, [reach])]
        return answer_with(reader, [], 0, prose, caveats)
    steps = [first, *reach.way_from(first.towards)]
    hits, sentences = [], []
    for number, step in enumerate(steps):
        holder = web.symbol(step.node)
        line = step.line or holder.start_line or 1
        then = f"{step.relation} {ways.short_name(web, step.towards)}"
        hits.append(Hit(holder, {"step": number, "next": then}, site_evidence(reader, holder, [line])))
        sentences.append(f"- `{ways.short_name(web, step.node)}` {then} ({holder.path}:{line})")
    hits.append(Hit(web.symbol(steps[-1].towards), {"step": len(steps), "next": ""}))
    heading = f"A shortest way from `{start.title}` to `{end.title}` has {counted(len(steps), 'step')}:"
    return answer_with(reader, hits, len(hits), "\n".join([heading, *sentences]), caveats)


def _indirect_way(web: Web, starts: set[int], ends: list[int]) -> list[Notice]:
    """With no chain of calls, a callback or a decorator may still lead there."""
    reach = Reach(web, ends).spread(partial(ways.runners, web))
    node = next((node for node in reach.steps if node in starts), None)
    return [] if node is None else [Notice("indirect_way", f"It may still run it: {reach.describe(node)}.")]


def _origins(reader: SnapshotReader, target: Target) -> list[tuple[Web, list[int]]]:
    webs = [web_of(reader, project) for project in sorted({symbol.project for symbol in target.symbols})]
    return [(web, ways.with_contents(web, web.find(target.symbols))) for web in webs]


def _nearest_first(found: Iterable[Found]) -> list[Found]:
    def rank(each: Found) -> tuple[int, bool, str, int]:
        place = each[0].web.places[each[1]]
        return each[0].depths[each[1]], place.is_test, place.path or "", place.start_line or 0

    return sorted(found, key=rank)


def blind_spots(reader: SnapshotReader, reaches: Sequence[Reach]) -> list[Notice]:
    """Further ways in: a call that could not be bound, of any name on the way, or a language that is read in part."""
    symbols = [
        reach.web.symbol(node)
        for reach in reaches
        for node in reach.depths
        if reach.web.places[node].name in reader.unresolved(reach.web.project)
    ]
    caveats = unresolved_calls_of(reader, symbols)
    languages = {reach.web.places[node].language or "" for reach in reaches for node in reach.depths}
    if partly_read := sorted(languages - FULLY_READ - {""}):
        message = f"In {listed(partly_read)}, callbacks are not followed and overrides may be missed."
        caveats.append(Notice("partial_language", message))
    return caveats
