"""Graphs of other commits than the published one, for replay and for comparing revisions."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from codewitness.graph.model import Graph
from codewitness.graph.packing import Packed
from codewitness.indexing.building import build
from codewitness.indexing.by_content import scanner_for
from codewitness.indexing.cache import ProjectCache
from codewitness.indexing.sources import Sources, origin_of
from codewitness.records import snapshots
from codewitness.source.scanning import Memory, Scanner

if TYPE_CHECKING:
    from codewitness.records.projects import Project
    from codewitness.stores.backends import Backends


def graph_of(backends: Backends, snapshot: snapshots.Snapshot) -> Graph:
    """A snapshot's graph, made from its stored source."""
    return graph_from(backends, Sources.from_snapshot(backends.db, snapshot)).unpacked()


def sources_at(backends: Backends, project: Project, revision: str, *, own_history: bool = False) -> Sources:
    """`revision` is a stored snapshot's commit or a git revision."""
    if snapshot := snapshots.find(backends.db, project.name, revision, [project.id]):
        return Sources.from_snapshot(backends.db, snapshot)
    seen = ProjectCache(backends.settings, project.name).memory().sightings
    by_blob = Memory({path: msgspec.structs.replace(each, stamp=each.blob) for path, each in seen.items()})
    scanner = _scanner(backends, project, by_blob)
    scan = origin_of(backends, project).scan_revision(scanner, revision, own_history=own_history)
    return Sources.from_scan(backends.db, project.name, scan)


def sources_now(backends: Backends, project: Project) -> Sources:
    """What indexing would read now."""
    scanner = _scanner(backends, project, ProjectCache(backends.settings, project.name).memory())
    return Sources.from_scan(backends.db, project.name, origin_of(backends, project).scan(scanner))


def graph_from(backends: Backends, sources: Sources) -> Packed:
    """Files that cannot be parsed are added to `sources.skipped`."""
    # A file that timed out when the snapshot was made must stay out, even if it would be parsed in time now.
    files = {path: digest for path, digest in sources.files.items() if path not in sources.skipped}
    built = build(replace(sources, files=files), backends.settings, lambda stage, done, total: None)
    sources.skipped.update(built.unparsable)
    return built.graph


def _scanner(backends: Backends, project: Project, known: Memory) -> Scanner:
    """It does not read again the files that the published snapshot stores."""
    live = snapshots.live(backends.db, project.name)
    stored = set(snapshots.files(backends.db, live.id).values()) if live else set()
    return scanner_for(backends.settings, known, stored)
