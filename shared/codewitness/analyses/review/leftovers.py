"""Who still uses what was removed, or uses it by its former name or place."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codewitness.analyses.review.matching import Matching
from codewitness.graph.vertices import Vertex
from codewitness.graph.vocabulary import USES
from codewitness.snapshot.comparison import RESOURCES, Revision
from codewitness.snapshot.network import Arc
from codewitness.text.names import NAME

_NOT_NAMED = (*RESOURCES, "Module")
"""Code asks for these by a string or a path, so a use is known by its whole line."""
_USING = tuple(dict.fromkeys((*USES, "IMPORTS", "REQUESTS", "READS", "WRITES", "PUBLISHES")))


class Leftover(NamedTuple):
    user: int
    """In the new revision."""
    name: str
    lines: tuple[int, ...]


def leftovers(old: Revision, new: Revision, matching: Matching) -> Iterator[Leftover]:
    for gone in sorted(matching.removed | matching.later.keys()):
        for arc in old.network.incoming(gone, *_USING):
            user = matching.in_new(arc.source)
            if user is not None and (lines := _remaining_lines(old, new, arc, user)):
                yield Leftover(user, old.network.short_name(gone), lines)
        yield from _importers(old, new, matching, gone)
    yield from _consumers(old, new, matching)


def _remaining_lines(old: Revision, new: Revision, arc: Arc, user: int) -> tuple[int, ...]:
    """The user's lines that still ask for the arc's target, and now reach nothing."""
    gone = old.vertex(arc.target)
    # A stand-in for another project's symbol is there whether or not that symbol is.
    now = [each for each in new.network.outgoing(user, *_USING) if each.joined or not arc.joined]
    lines = _asking_lines(old, new, arc, user)
    if gone.label in _NOT_NAMED:
        others = (each for each in now if _is_another(new.vertex(each.target), gone))
        return tuple(sorted(lines - {line for each in others for line in each.lines}))
    return () if any(_is_namesake(new.vertex(each.target), gone) for each in now) else tuple(sorted(lines))


def _asking_lines(old: Revision, new: Revision, arc: Arc, user: int) -> set[int]:
    gone, source = old.vertex(arc.target), old.vertex(arc.source)
    if not new.is_own(user):
        return set(arc.lines or [source.start_line or 1])
    if gone.label in _NOT_NAMED:
        written = {old.line(source.path or "", line) for line in arc.lines}
        return {at for at, line in new.own_lines(user).items() if line.strip() in written}
    return {at for at, line in new.own_lines(user).items() if gone.name in NAME.findall(line)}


def _is_another(target: Vertex, gone: Vertex) -> bool:
    return target.label == gone.label and target.id != gone.id


def _is_namesake(target: Vertex, gone: Vertex) -> bool:
    """A name from a module that is gone is taken for a library's, and is no namesake."""
    return target.name == gone.name and (target.label != "External" or target.qualified_name != gone.qualified_name)


def _importers(old: Revision, new: Revision, matching: Matching, gone: int) -> Iterator[Leftover]:
    """An import of a name has an edge only to the name's module."""
    name, owner = old.vertex(gone).name, old.network.owner(gone)
    module = None if owner is None or old.vertex(owner).label != "Module" else matching.in_new(owner)
    if module is None or name in NAME.findall(new.text(module)):
        return
    for arc in new.network.incoming(module, "IMPORTS"):
        path = new.vertex(arc.source).path or ""
        lines = tuple(at for at in arc.lines if new.is_own(arc.source) and name in NAME.findall(new.line(path, at)))
        if lines and name != new.vertex(module).name:
            yield Leftover(arc.source, name, lines)


def _consumers(old: Revision, new: Revision, matching: Matching) -> Iterator[Leftover]:
    """Those that wait on a topic to which the project published, and nothing does now."""
    for topic in old.network.labelled("Topic"):
        later = matching.in_new(topic)
        was_fed = any(old.is_own(arc.source) for arc in old.network.incoming(topic, "PUBLISHES"))
        if was_fed and later is not None and not any(new.network.incoming(later, "PUBLISHES")):
            for arc in new.network.incoming(later, "CONSUMES"):
                yield Leftover(arc.source, old.vertex(topic).name, arc.lines)
