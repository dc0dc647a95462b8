"""The jobs that change a project's data: index, rebuild, scrub and delete."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from codewitness import search
from codewitness.errors import CodewitnessError, DamagedSource, UnknownProject
from codewitness.indexing import publishing
from codewitness.indexing.building import Built, build
from codewitness.indexing.by_content import scanner_for
from codewitness.indexing.cache import ProjectCache
from codewitness.indexing.history import graph_of
from codewitness.indexing.manifests import manifest_warnings
from codewitness.indexing.pool import Pool
from codewitness.indexing.sources import Sources, origin_of
from codewitness.indexing.summary import IndexSummary, Progress, SkippedFile
from codewitness.indexing.version import indexer_version, is_current
from codewitness.languages.unread import count_unread
from codewitness.records import projects, snapshots
from codewitness.search.cache import forget_embeddings
from codewitness.source.mirror import delete_mirror
from codewitness.source.origins import Origin
from codewitness.source.scanning import digest_of

if TYPE_CHECKING:
    from codewitness.records.projects import Project
    from codewitness.stores.backends import Backends

_PROGRESS_SECONDS = 0.1
_STAMP = "source_stamp"
"""The key, in a stored summary, of a hash of all that chose the snapshot's files, apart from the commit."""


def index_project(backends: Backends, project: Project, *, fence: int, progress: Progress) -> IndexSummary:
    """Bring a project's graph and keyword vectors up to date with its source."""
    progress = _throttled(progress)
    progress("fetch", 0, 1)
    origin = origin_of(backends, project)
    live = snapshots.live(backends.db, project.name)
    stamp = _source_stamp(backends, project)
    if live is None:
        return _index_anew(backends, project, origin, stamp, fence, progress)
    has_same_rules = live.summary.get(_STAMP) == stamp
    if has_same_rules and (commit := origin.peek()) and live.commit.startswith(commit) and is_current(backends, live):
        return _unchanged(backends, live, _summary_of(live))

    stored = Sources.from_snapshot(backends.db, live)
    sources = _scan(backends, project, origin, stored, progress)
    unparsable = {path: reason for path, reason in stored.skipped.items() if path in stored.files}
    is_same = (stored.commit, stored.files) == (sources.commit, sources.files)
    # Under other rules, such as a longer timeout, a file that could not be parsed gets another chance.
    if not (is_same and is_current(backends, live)) or (unparsable and not has_same_rules):
        try:
            return _index(backends, sources, live, stamp, fence, progress)
        except DamagedSource:
            # Reading every file from the source stores each text again.
            return _index(backends, _scan(backends, project, origin, None, progress), live, stamp, fence, progress)
    summary = msgspec.structs.replace(_summary_of(live), skipped=_listed(sources.skipped | unparsable))
    if _stored_form(summary, stamp) != live.summary:
        snapshots.set_summary(backends.db, live.id, _stored_form(summary, stamp))
    return _unchanged(backends, live, summary)


def rebuild(backends: Backends, project: Project, *, fence: int, progress: Progress) -> IndexSummary:
    """Make again, from stored source, whichever of the published snapshot's graph and vectors is stale or lost."""
    live = snapshots.live(backends.db, project.name)
    if live is None:
        raise UnknownProject(f"The project {project.name!r} has not been indexed yet.")
    if is_current(backends, live):
        return _unchanged(backends, live, _summary_of(live))
    return _index(
        backends, _stored_sources(backends, live), live, live.summary.get(_STAMP), fence, _throttled(progress)
    )


def scrub(backends: Backends, project: Project, *, fence: int, progress: Progress) -> None:
    """Write a project's graph and vectors into new files. An update leaves what it removed in the old ones."""
    if live := snapshots.live(backends.db, project.name):
        ProjectCache(backends.settings, project.name).delete()
        # It keeps the commits that a force push removed.
        delete_mirror(backends.settings, project.name)
        backends.vectors.drop(project.name)
        sources, stamp = _stored_sources(backends, live), live.summary.get(_STAMP)
        _index(backends, sources, live, stamp, fence, _throttled(progress), afresh=True)
    else:
        delete_project_data(backends, project.name)
    projects.mark_scrubbed(backends.db, project)


def delete_project_data(backends: Backends, project_name: str) -> None:
    """Remove a project's graphs, vectors, mirror and own caches. Safe to run twice."""
    ProjectCache(backends.settings, project_name).delete()
    delete_mirror(backends.settings, project_name)
    forget_embeddings(backends.settings, project_name)
    backends.graph.prune(project_name, ())
    backends.vectors.drop(project_name)


def _stored_sources(backends: Backends, snapshot: snapshots.Snapshot) -> Sources:
    """Files that could not be parsed get another chance."""
    stored = Sources.from_snapshot(backends.db, snapshot)
    return replace(stored, skipped={path: why for path, why in stored.skipped.items() if path not in stored.files})


def _scan(backends: Backends, project: Project, origin: Origin, stored: Sources | None, progress: Progress) -> Sources:
    cache = ProjectCache(backends.settings, project.name)
    known, digests = cache.memory(), set(stored.files.values() if stored else ())
    scan = origin.scan(scanner_for(backends.settings, known, digests, partial(progress, "read")))
    if scan.memory != known:
        cache.keep_memory(scan.memory)
    return Sources.from_scan(backends.db, project.name, scan)


def _index_anew(
    backends: Backends, project: Project, origin: Origin, stamp: str, fence: int, progress: Progress
) -> IndexSummary:
    """All files will have to be parsed, so the engine and the parsers start while they are read."""
    backends.graph.expect_write(live=None, fence=fence)
    with closing(Pool(backends.settings)) as pool:

        def report(stage: str, done: int, total: int) -> None:
            pool.expect(files=total)
            progress(stage, done, total)

        return _index(backends, _scan(backends, project, origin, None, report), None, stamp, fence, progress, pool=pool)


def _index(
    backends: Backends,
    sources: Sources,
    live: snapshots.Snapshot | None,
    stamp: str | None,
    fence: int,
    progress: Progress,
    *,
    afresh: bool = False,
    pool: Pool | None = None,
) -> IndexSummary:
    projects.count_write(backends.db, sources.project)
    # Another indexer's database may lack some of today's types.
    afresh = afresh or (live is not None and live.indexer != indexer_version())
    # Neo4j must know the live slot, to leave it alone. The embedded store only uses the live graph to save work.
    base = live.graph if live and not (afresh and backends.graph.dialect == "arcadedb") else None
    backends.graph.expect_write(live=base, fence=fence)
    on_pieces = None if base else partial(backends.graph.expect_pieces, sources.project, fence=fence)
    built = build(sources, backends.settings, progress, pool=pool, on_pieces=on_pieces)
    with ThreadPoolExecutor(1, "indexing") as spare:
        spare.submit(built.keep)
        summary = _summarise(sources, built, live.commit if live else None)
        stored = _stored_form(summary, stamp)
        warnings = publishing.publish(backends, sources, built.graph, stored, base, fence=fence, progress=progress)
        del built
    return msgspec.structs.replace(summary, warnings=summary.warnings + warnings)


def _unchanged(backends: Backends, live: snapshots.Snapshot, summary: IndexSummary) -> IndexSummary:
    warnings = summary.warnings + _mend_vectors(backends, live)
    return msgspec.structs.replace(summary, previous_commit=live.commit, unchanged=True, parsed=0, warnings=warnings)


def _mend_vectors(backends: Backends, live: snapshots.Snapshot) -> list[str]:
    try:
        if search.is_indexed(backends, live.project, live.commit):
            return []
    except CodewitnessError as error:
        return [publishing.vector_warning(error)]
    return publishing.update_vectors(backends, Sources.from_snapshot(backends.db, live), graph_of(backends, live))


def _summarise(sources: Sources, built: Built, previous_commit: str | None) -> IndexSummary:
    pieces = built.graph.pieces.values()
    languages = Counter(piece.language for piece in pieces)
    skipped = _listed(sources.skipped | built.unparsable)
    others = [path for path in sources.files if path not in built.graph.pieces]
    return IndexSummary(
        project=sources.project,
        commit=sources.commit,
        previous_commit=previous_commit,
        files=languages.total(),
        parsed=built.parsed,
        symbols=sum(piece.count - 1 for piece in pieces),
        languages=dict(languages.most_common()),
        unread=count_unread(others),
        calls=built.graph.loose.calls,
        skipped=skipped,
        syntax_errors=built.syntax_errors,
        warnings=manifest_warnings(sources, others) if languages else [_empty_warning(sources.project)],
    )


def _empty_warning(project: str) -> str:
    return f"{project} is empty: it has no source file in a supported language that is not ignored or skipped."


def _listed(skipped: Mapping[str, str]) -> list[SkippedFile]:
    return [SkippedFile(path, reason) for path, reason in sorted(skipped.items())]


def _stored_form(summary: IndexSummary, stamp: str | None) -> dict[str, Any]:
    return {**msgspec.to_builtins(summary), _STAMP: stamp}


def _summary_of(snapshot: snapshots.Snapshot) -> IndexSummary:
    return msgspec.convert(snapshot.summary, IndexSummary)


def _source_stamp(backends: Backends, project: Project) -> str:
    settings = backends.settings
    choices = project.source, project.ref, settings.include_vendored, settings.max_file_bytes
    return digest_of(ascii((*choices, float(settings.parse_timeout), indexer_version())))[:16]


def _throttled(progress: Progress) -> Progress:
    """Pass on the start and end of a stage, and little between: a report may cost a database write."""
    last = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last
        if done in (0, total) or time.monotonic() - last > _PROGRESS_SECONDS:
            last = time.monotonic()
            progress(stage, done, total)

    return report
