"""Other revisions of a project than the published one, read as if they were published."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from codewitness.errors import UnknownProject
from codewitness.graph.attachments import ENCODERS, ByPath, Difference
from codewitness.graph.model import GraphRef
from codewitness.graph.packing import Packed
from codewitness.records import projects
from codewitness.records.snapshots import Snapshot
from codewitness.snapshot.reader import SnapshotReader

if TYPE_CHECKING:
    from codewitness.indexing.sources import Sources

T = TypeVar("T")

_NOWHERE = GraphRef("", "")


class RevisionReader(SnapshotReader):
    """A reader's snapshots, with one project at another revision. No store holds its graph: see `queryable`."""

    def __init__(self, published: SnapshotReader, sources: Sources, graph: Packed, ref: GraphRef | None = None) -> None:
        def at_revision(snapshot: Snapshot) -> Snapshot:
            skipped = [{"path": path, "reason": reason} for path, reason in sources.skipped.items()]
            summary = {**snapshot.summary, "skipped": skipped}
            return msgspec.structs.replace(snapshot, commit=sources.commit, summary=summary, graph=ref or _NOWHERE)

        snapshots = [at_revision(each) if each.project == sources.project else each for each in published.snapshots]
        super().__init__(
            published.backends, snapshots, published.steps, published.settings, row_limit=published.row_limit
        )
        self.published, self.sources, self.graph = published, sources, graph
        self._values: dict[Hashable, Any] = {}

    def attachment(self, project: str, name: str) -> ByPath:
        published = self.published.attachment(project, name)
        if project != self.sources.project:
            return published
        changed, kept = self._difference
        unchanged = {path: data for path, data in published.items() if path in kept}
        return {**unchanged, **ENCODERS[name](self.graph, changed)}

    @cached_property
    def _difference(self) -> Difference:
        return Difference.of(self.graph, self.published.attachment(self.sources.project, "keys"))

    def read_file(self, project: str, path: str) -> str:
        return self.sources.read(path) if project == self.sources.project else super().read_file(project, path)

    def texts(self, project: str, only: Iterable[str] | None = None) -> Iterator[tuple[str, str]]:
        if project != self.sources.project:
            return super().texts(project, only)
        files = self._chosen_files(project, only)
        self.sources.fetch(files.values())
        return ((path, self.sources.read(path)) for path in files)

    def _files(self, project: str) -> Mapping[str, str]:
        return self.sources.files if project == self.sources.project else super()._files(project)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = make()
        return cast(T, self._values[key])


def registered(reader: SnapshotReader, project: str) -> projects.Project | None:
    """None once the project is deleted, even if another has taken its name."""
    found = projects.find(reader.backends.db, project)
    return found if found and found.id == reader.snapshot(project).project_id else None


def sources_at(reader: SnapshotReader, project: str, revision: str) -> Sources:
    from codewitness.indexing import history
    from codewitness.records import snapshots

    known = registered(reader, project)
    if known is None:
        known = projects.Project(project, "", id=reader.snapshot(project).project_id)
        if not snapshots.find(reader.backends.db, project, revision, [known.id]):
            raise UnknownProject(f"The project {project!r} was deleted, and its history with it.")
    return history.sources_at(reader.backends, known, revision, own_history=reader.limited)


def reader_of(reader: SnapshotReader, sources: Sources) -> SnapshotReader:
    """The reader itself, if these are the sources of its snapshot."""
    from codewitness.indexing import history

    if sources.commit == reader.snapshot(sources.project).commit:
        return reader
    with reader.steps.step("revision", project=sources.project, name=sources.commit):
        return RevisionReader(reader, sources, history.graph_from(reader.backends, sources))


@contextmanager
def queryable(reader: SnapshotReader, project: str) -> Iterator[SnapshotReader]:
    """A reader of that project alone, which can run Cypher."""
    if not isinstance(reader, RevisionReader):
        yield reader.about(project)
        return
    aside = reader.backends.graph.write_aside(reader.graph.unpacked())
    try:
        yield RevisionReader(reader.published.about(project), reader.sources, reader.graph, aside)
    finally:
        reader.backends.graph.drop(aside)


def packages_of(reader: SnapshotReader, project: str) -> dict[str, str]:
    """The package that supplies each outside name, by the id of its node."""
    if isinstance(reader, RevisionReader):
        return {node.id: node.properties["package"] for node in reader.graph.loose.nodes if node.label == "External"}
    rows = reader.about(project).query("MATCH (e:External) RETURN e.id AS id, e.package AS package")
    return {row["id"]: row["package"] or "" for row in rows}
