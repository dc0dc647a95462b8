"""Finds a text in the indexed files, for what is no symbol: a message, a key, or a member of a library's object."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.symbols import Symbol
from codewitness.snapshot.network import network_of
from codewitness.source.project_file import PROJECT_FILE

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_DECORATOR = re.compile(r"\s*(?:@[\w.]+(?:\(.*\))?|\[[A-Z].*\])\s*")


class Occurrence(NamedTuple):
    project: str
    path: str
    line: int
    holder_line: int
    """The line itself, or for a decorator that of the definition under it."""
    text: str = ""


def occurrences(reader: SnapshotReader, text: str) -> Iterator[Occurrence]:
    """The lines that hold the text, but not as a part of a longer word. A rule would find itself, so none is read."""
    pattern = re.compile(rf"(?:(?<!\w)|(?!\w)){re.escape(text)}(?:(?!\w)|(?<!\w))")
    for project in (each.project for each in reader.snapshots):
        for path, content in reader.texts(project, [each for each in reader.paths(project) if each != PROJECT_FILE]):
            lines = content.split("\n") if text in content else []
            for index in (index for index, line in enumerate(lines) if pattern.search(line)):
                below = (at for at in range(index, len(lines)) if not _DECORATOR.fullmatch(lines[at]))
                yield Occurrence(project, path, index + 1, next(below, index) + 1, lines[index])


def holders(reader: SnapshotReader, found: Iterable[Occurrence], labels: Collection[str]) -> dict[Occurrence, Symbol]:
    """The innermost symbol of these labels around each occurrence that has one."""
    network, by_file = network_of(reader), defaultdict(list)
    for each in found:
        by_file[each.project, each.path].append(each)
    around = []
    for number, vertex in enumerate(network.vertices):
        if vertex.label in labels and vertex.start_line and vertex.end_line:
            for each in by_file.get((network.project(number), vertex.path or ""), ()):
                if vertex.start_line <= each.holder_line <= vertex.end_line:
                    around.append((vertex.label != "Module", vertex.start_line - vertex.end_line, number, each))
    return {each: Symbol.from_vertex(network, number) for *_, number, each in sorted(around)}
