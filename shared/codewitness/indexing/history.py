"""Graphs of other commits than the published one, for replay and for comparing revisions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from codewitness.graph.model import Graph
from codewitness.indexing.building import build
from codewitness.indexing.sources import Sources, is_wanted, kept_text, origin_of
from codewitness.records import snapshots
from codewitness.source.scanning import Scanner

if TYPE_CHECKING:
    from codewitness.records.projects import Project
    from codewitness.stores.backends import Backends


def graph_of(backends: Backends, snapshot: snapshots.Snapshot) -> Graph:
    """A snapshot's graph, made from its stored source."""
    return _graph_from(backends, Sources.from_snapshot(backends.db, snapshot))


def graph_at(
    backends: Backends, project: Project, revision: str, *, own_history: bool = False
) -> tuple[str, Graph, Callable[[str], str]]:
    """The commit, its graph and a reader of its files. `revision` is a stored snapshot's commit or a git revision."""
    if snapshot := snapshots.find(backends.db, project.name, revision, [project.id]):
        sources = Sources.from_snapshot(backends.db, snapshot)
    else:
        scanner = Scanner(backends.settings, is_wanted, kept_text=kept_text)
        scan = origin_of(backends, project).scan_revision(scanner, revision, own_history=own_history)
        sources = Sources.from_scan(backends.db, project.name, scan)
    return sources.commit, _graph_from(backends, sources), sources.read


def _graph_from(backends: Backends, sources: Sources) -> Graph:
    # A file that timed out when the snapshot was made must stay out, even if it would be parsed in time now.
    files = {path: digest for path, digest in sources.files.items() if path not in sources.skipped}
    return build(replace(sources, files=files), backends.settings, lambda stage, done, total: None).graph.unpacked()
