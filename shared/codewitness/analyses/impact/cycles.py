"""Import cycles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from codewitness.analyses.impact.reach import Reach, Step
from codewitness.analyses.impact.results import Hit, answer_with, fair_share
from codewitness.analyses.impact.web import Web, webs_of
from codewitness.analyses.symbols import counted
from codewitness.answer import Answer, Notice

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_EVERY_IMPORT = Notice("deferred_imports", "Imports inside functions, and those for type checking only, count too.")


def import_cycles(reader: SnapshotReader) -> Answer:
    knots = [(web, knot) for web in webs_of(reader) for knot in _knots(web)]
    knots.sort(key=lambda each: (-len(each[1]), min(each[1])))
    members = [(number, node) for number, (_, knot) in enumerate(knots) for node in sorted(knot)]
    hits: list[Hit] = []
    lines: dict[int, str] = {}
    for number, node in fair_share(members, lambda each: each[0], reader.settings.max_result_rows):
        web, knot = knots[number]
        steps = _shortest_loop(web, knot, node)
        paths = [str(web.places[step.node].path) for step in steps]
        evidence = [reader.evidence(web.project, path, step.line or 1) for path, step in zip(paths, steps, strict=True)]
        hits.append(Hit(web.symbol(node), {"cycle": number + 1, "via": " -> ".join([*paths, paths[0]])}, evidence))
        sites = " -> ".join(f"{each.path}:{each.start_line}" for each in evidence)
        lines.setdefault(number, f"- {counted(len(knot), 'module')}, as in {sites} -> {paths[0]}")
    if not knots:
        return answer_with(reader, [], 0, "No module imports itself, directly or through others.", [])
    heading = f"Groups of modules that import one another: {len(knots)}."
    return answer_with(reader, hits, len(members), "\n".join([heading, *list(lines.values())[:10]]), [_EVERY_IMPORT])


def _knots(web: Web) -> Iterator[set[int]]:
    """The strongly connected components with more than one module, by Kosaraju's two passes."""
    placed: set[int] = set()
    for root in reversed(_by_finishing_time(web)):
        if root not in placed:
            knot = [root]
            placed.add(root)
            for node in knot:
                importers = [link.other for link in web.sources(node, "IMPORTS") if link.other not in placed]
                placed.update(importers)
                knot += importers
            if len(knot) > 1:
                yield set(knot)


def _by_finishing_time(web: Web) -> list[int]:
    finished: list[int] = []
    seen: set[int] = set()
    stack = [(node, False) for node, place in enumerate(web.places) if place.label == "Module"]
    while stack:
        node, is_done = stack.pop()
        if is_done:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((link.other, False) for link in web.targets(node, "IMPORTS"))]
    return finished


def _shortest_loop(web: Web, knot: set[int], start: int) -> list[Step]:
    def importers(node: int) -> list[Step]:
        links = web.sources(node, "IMPORTS")
        return [Step(link.other, "imports", node, link.line) for link in links if link.other in knot]

    reach = Reach(web, [start]).spread(importers)
    first = next(step for node in reach.steps for step in importers(node) if step.node == start)
    return [first, *reach.way_from(first.towards)]
