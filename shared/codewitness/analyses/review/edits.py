"""The symbols, routes, topics and tables that were added, altered, renamed, moved or removed."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.analyses.review.findings import Finding
from codewitness.analyses.review.matching import Matching
from codewitness.graph.vocabulary import USES
from codewitness.snapshot.comparison import Revision

_PROVIDING = ("HANDLES", "MAPS_TO", "PUBLISHES", "CONSUMES")


def edits(old: Revision, new: Revision, matching: Matching) -> list[Finding]:
    found = [Finding.of("removed", old, number) for number in sorted(matching.removed)]
    found += [Finding.of("added", new, number) for number in sorted(matching.added)]
    for earlier in old.differing_from(new):
        if (later := matching.in_new(earlier)) is not None:
            found += _code_edit(old, new, matching, earlier, later)
    reshaped = _reshaped_classes(old, new, matching, found)
    found = [each for each in found if each.change != "affected" or each.vertex not in reshaped]
    found += [Finding.of("altered", new, number, "its fields changed") for number in sorted(reshaped)]
    changed = {each.vertex for each in found if each.revision is new and each.change in ("altered", "added")}
    return [*found, *_altered_resources(old, new, matching, changed)]


def _reshaped_classes(old: Revision, new: Revision, matching: Matching, found: list[Finding]) -> set[int]:
    """A constructor, a query or a serialiser may depend on a field without naming it."""
    owners = set()
    for edit in found:
        if edit.symbol.label == "Variable" and edit.vertex is not None:
            owner = edit.revision.network.owner(edit.vertex)
            if owner is not None and edit.revision.vertex(owner).label == "Class":
                owners.add(matching.in_new(owner) if edit.revision is old else owner)
    owners -= {each.vertex for each in found if each.revision is new and each.change != "affected"}
    return {owner for owner in owners if owner is not None}


def _code_edit(old: Revision, new: Revision, matching: Matching, earlier: int, later: int) -> Iterator[Finding]:
    before, after = old.vertex(earlier), new.vertex(later)
    lines = (line.replace(before.name, after.name) for line in old.own_lines(earlier).values())
    is_altered = list(lines) != list(new.own_lines(later).values())
    if earlier in matching.displaced:
        was = before.path if before.label == "Module" else f"{before.qualified_name} in {before.path}"
        detail = f"was {was}, and was edited too" if is_altered else f"was {was}"
        yield Finding.of("moved" if before.name == after.name else "renamed", new, later, detail)
    elif is_altered:
        yield Finding.of("altered", new, later)
    elif after.label in ("Module", "Class") and _is_reordered(old, new, matching, earlier, later):
        yield Finding.of("altered", new, later, "its parts are in another order")
    elif _uses(old, earlier, matching) != _uses(new, later):
        # Its lines are the same, but an import or a definition beside it gave its names another meaning.
        yield Finding.of("affected", new, later)


def _is_reordered(old: Revision, new: Revision, matching: Matching, earlier: int, later: int) -> bool:
    """The order of fields and of registrations can matter."""
    before = [
        matching.in_new(each) for each in sorted(old.members(earlier), key=lambda n: old.vertex(n).start_line or 0)
    ]
    after = sorted(new.members(later), key=lambda each: new.vertex(each).start_line or 0)
    kept = set(before) & set(after)
    return [each for each in before if each in kept] != [each for each in after if each in kept]


def _uses(revision: Revision, number: int, matching: Matching | None = None) -> set[int | None]:
    """As numbers of the new revision. An old one needs the matching."""
    targets = (arc.target for arc in revision.network.outgoing(number, *USES, "HANDLES") if not arc.joined)
    return set(map(matching.in_new, targets) if matching else targets)


def _altered_resources(old: Revision, new: Revision, matching: Matching, changed: set[int | None]) -> Iterator[Finding]:
    """One is altered with its handler, its model, or its publishers and consumers."""
    for earlier in old.resources:
        if earlier not in matching.removed and (later := matching.in_new(earlier)) is not None:
            before = {(kind, matching.in_new(source)) for kind, source in _providers(old, earlier)}
            after = _providers(new, later)
            if before != after or any(source in changed for _, source in after):
                yield Finding.of("altered", new, later)


def _providers(revision: Revision, number: int) -> set[tuple[str, int]]:
    arcs = revision.network.incoming(number, *_PROVIDING)
    own = (arc for arc in arcs if not arc.joined and revision.vertex(arc.source).label != "Module")
    return {(arc.type, arc.source) for arc in own if not revision.vertex(arc.source).is_test}
