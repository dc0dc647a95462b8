"""The two revisions of a comparison: which they are, their graphs and their text."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from codewitness.errors import NotFound, SourceError
from codewitness.graph.vertices import Vertex
from codewitness.indexing import history
from codewitness.indexing.sources import Sources, origin_of
from codewitness.languages.unread import code_in, unread_type
from codewitness.records import snapshots
from codewitness.snapshot import revisions
from codewitness.snapshot.dependency_changes import declares_dependencies
from codewitness.snapshot.network import Network, network_of
from codewitness.source.comparing import ChangedFile, Comparison, Span
from codewitness.source.project_file import PROJECT_FILE

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

RESOURCES = ("Route", "Topic", "Table")


class Revision:
    """One project at one commit, in a network with the published snapshots of the reader's other projects."""

    def __init__(self, published: SnapshotReader, sources: Sources) -> None:
        self.reader = revisions.reader_of(published, sources)
        self.published, self.sources = published, sources
        self.project, self.commit = sources.project, sources.commit
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def network(self) -> Network:
        return network_of(self.reader)

    @cached_property
    def modules(self) -> dict[str, int]:
        """By path."""
        return self.network.vertices.modules(self.project)

    @cached_property
    def resources(self) -> list[int]:
        return list(filter(self.is_own, self.network.labelled(*RESOURCES)))

    @cached_property
    def templates(self) -> set[str]:
        """Their paths."""
        types = ((path, unread_type(path)) for path in self.reader.paths(self.project))
        return {path for path, found in types if found and found.kind == "template"}

    def code_in(self, template: str) -> str:
        return code_in(template, self.sources.read(template))

    def vertex(self, number: int) -> Vertex:
        return self.network.vertices[number]

    def number(self, node_id: str) -> int | None:
        return self.network.number(self.project, node_id)

    def in_file(self, path: str) -> range:
        return self.network.vertices.in_file(self.project, path)

    def differing_from(self, other: Revision) -> list[int]:
        """The code of its files that the other lacks, has with another text, or could not parse."""
        paths = {path for path, _ in self.sources.files.items() - other.sources.files.items()}
        paths |= self.modules.keys() - other.modules.keys()
        return [number for path in sorted(paths) for number in self.in_file(path)]

    def is_own(self, number: int) -> bool:
        return number in self.network.span(self.project)

    def members(self, number: int) -> list[int]:
        return list(self.network.ends("DEFINES").get(number, ()))

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self.sources.read(path).split("\n") if path in self.sources.files else []
        return self._lines[path]

    def line(self, path: str, number: int) -> str:
        return "".join(self.lines(path)[number - 1 : number]).strip()

    def text(self, number: int) -> str:
        vertex = self.vertex(number)
        return "\n".join(self.lines(vertex.path or "")[(vertex.start_line or 1) - 1 : vertex.end_line])

    def own_lines(self, number: int) -> dict[int, str]:
        """A symbol's lines without those of the symbols inside it, and without the blank ones between those."""
        vertex = self.vertex(number)
        own = set(self.span(vertex))
        # A Go method lies in its file, though its type defines it.
        inside = self.in_file(vertex.path or "") if vertex.label == "Module" else self.members(number)
        for inner in (self.vertex(each) for each in inside if each != number):
            if inner.path == vertex.path and (inner.start_line != vertex.start_line or vertex.label == "Module"):
                own.difference_update(self.span(inner))
        text = self.lines(vertex.path or "")
        lines = {at: text[at - 1] for at in sorted(own) if at <= len(text)}
        if vertex.label in ("Module", "Class"):
            return {at: line.rstrip() for at, line in lines.items() if line.strip()}
        return lines

    def span(self, vertex: Vertex) -> range:
        """A symbol's lines. In Python its decorators stand above them."""
        start, text = vertex.start_line or 1, self.lines(vertex.path or "")
        if vertex.language == "python" and vertex.decorators and start <= len(text):
            indent = text[start - 1].removesuffix(text[start - 1].lstrip())
            for above in range(start - 1, 0, -1):
                if text[above - 1].startswith(f"{indent}@"):
                    start = above
                elif text[above - 1].removeprefix(indent)[:1].isalpha():
                    break
        return range(start, (vertex.end_line or 0) + 1)


@dataclass(frozen=True)
class Pair:
    old: Revision
    new: Revision
    base_tip: str
    files: dict[str, ChangedFile] | None
    """Every file that differs, indexed or not. None where only stored snapshots could be compared."""
    is_of_working_tree: bool
    stale: frozenset[str]
    """The files that were edited after they were indexed."""

    def project_file_at(self, revision: str) -> tuple[str, str]:
        """A revision's commit, and its `.codewitness.toml`, which is empty if it has none."""
        old = self.old
        sources = old.sources if revision == old.commit else revisions.sources_at(old.published, old.project, revision)
        return sources.commit, sources.read(PROJECT_FILE) if PROJECT_FILE in sources.files else ""


def open_pair(reader: SnapshotReader, project: str, span: Span) -> Pair:
    backends, snapshot, known = reader.backends, reader.snapshot(project), revisions.registered(reader, project)
    try:
        if known is None:
            raise NotFound(f"The project {project!r} was deleted, and its history with it.")
        origin = origin_of(backends, known)
        with reader.steps.step("compare", base=span.base, head=span.head):
            compared = origin.compare(span, declares_dependencies, own_history=reader.limited)
    except (NotFound, SourceError):
        # A snapshot of uncommitted edits is no commit of git's, and a force push may have taken one away.
        is_stored = snapshots.find(backends.db, project, span.head, [snapshot.project_id])
        if span.from_merge_base or span.base is None or not is_stored:
            raise
        compared = Comparison(span.base, span.base, span.head, None)
    new = Revision(reader, revisions.sources_at(reader, project, compared.head or snapshot.commit))
    old = Revision(reader, revisions.sources_at(reader, project, compared.base))
    stale: set[str] = set()
    if compared.head is None and known:
        stale = {path for path, _ in history.sources_now(backends, known).files.items() ^ new.sources.files.items()}
    return Pair(old, new, compared.base_tip, compared.files, compared.head is None, frozenset(stale))
