"""The join of the ports of a reader's snapshots. No other project takes part, so none can show in an answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import partial
from typing import TYPE_CHECKING

from codewitness.graph.attachments import decode_whole
from codewitness.graph.gaps import Gap
from codewitness.graph.links.libraries import Libraries, LibraryEdge
from codewitness.graph.links.system import System
from codewitness.graph.ports import Ports
from codewitness.graph.unresolved import CallPlace
from codewitness.snapshot.network import JoinedEdge

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_LINK_CAUSES = ("runtime_value", "ambiguous_link")
_LINK_FACTS = frozenset({"REQUESTS", "PUBLISHES", "CONSUMES"})


def system_of(reader: SnapshotReader) -> System:
    def load() -> System:
        projects = (snapshot.project for snapshot in reader.snapshots)
        return System({project: decode_whole(reader.attachment(project, "ports"), Ports) for project in projects})

    return reader.cached("system", load)


def _libraries(reader: SnapshotReader) -> Libraries:
    system = system_of(reader)
    return reader.cached("libraries", lambda: Libraries(system.ports, system.dependencies, partial(_symbols, reader)))


def library_edges(reader: SnapshotReader) -> list[LibraryEdge]:
    return reader.cached("library edges", lambda: list(_libraries(reader).edges()))


def _symbols(reader: SnapshotReader, project: str) -> dict[str, bytes]:
    return decode_whole(reader.attachment(project, "symbols"), dict[str, bytes])


def joined_edges(reader: SnapshotReader) -> Iterator[JoinedEdge]:
    """A link within one project is among them, since another project's settings may be what gives its address."""
    lines: dict[JoinedEdge, set[int]] = defaultdict(set)
    for link in system_of(reader).links:
        source, target, line = link.edge
        lines[JoinedEdge(link.relationship, source, target, (), link.stand_in or None)].add(line)
    stand_ins: dict[JoinedEdge, str] = {}
    for edge in library_edges(reader):
        joined = JoinedEdge(edge.relationship, edge.source, edge.target)
        lines[joined].add(edge.use.line)
        if edge.stand_in:
            stand_ins.setdefault(joined, edge.stand_in)
    for joined, numbers in lines.items():
        yield joined._replace(lines=tuple(sorted(numbers)), stand_in=stand_ins.get(joined, joined.stand_in))


def library_calls(reader: SnapshotReader, project: str) -> Container[CallPlace]:
    """The calls that a project leaves unresolved, and that prove to be of a library's methods."""

    def by_project() -> dict[str, set[CallPlace]]:
        sites = defaultdict(set)
        for edge in library_edges(reader):
            if edge.use.steps and not edge.is_inferred:
                sites[edge.source[0]].add((edge.path, edge.use.line, edge.use.steps[-1]))
        return sites

    return reader.cached("library calls", by_project).get(project, ())


def users_of(reader: SnapshotReader, project: str) -> set[str]:
    """The other projects that depend on a package of this one."""
    return {each.consumer for each in system_of(reader).dependencies if each.provider == project}


def joined_gaps(reader: SnapshotReader, project: str, stored: list[Gap]) -> list[Gap]:
    """A project's gaps among other projects, which settle some of its links and put others in doubt."""

    def by_project() -> tuple[dict[str, list[Gap]], set[tuple[str, str, int]]]:
        system = system_of(reader)
        doubts = defaultdict(list)
        for doubt in (*system.doubts, *_libraries(reader).doubts()):
            doubts[doubt.project].append(doubt.gap)
        places = [(link.sender, link.sent_at) for link in system.links]
        places += [(party.unit, party.message.place) for party in system.parties]
        return dict(doubts), {(unit.project, place.path, place.line) for unit, place in places}

    def is_judged_anew(gap: Gap) -> bool:
        is_of_a_link = gap.cause in _LINK_CAUSES and not _LINK_FACTS.isdisjoint(gap.hides)
        return gap.cause == "unread_link" or (is_of_a_link and (project, gap.path, gap.line) in joined)

    doubts, joined = reader.cached("joined gaps", by_project)
    return list(dict.fromkeys([*(gap for gap in stored if not is_judged_anew(gap)), *doubts.get(project, ())]))
