"""Clears this machine's caches of all that the database no longer holds."""

from __future__ import annotations

from contextlib import closing

from codewitness.indexing.cache import FactCache, ProjectCache
from codewitness.records import blobs, identities, projects
from codewitness.records.callers import SCHEDULER
from codewitness.records.database import Database
from codewitness.search.cache import forget_embeddings
from codewitness.source.mirror import delete_mirror


def sweep_caches(db: Database) -> None:
    """Run after an erasure or a deletion. At worst it costs a run that is under way some time."""
    settings = db.settings
    living = projects.visible(db, SCHEDULER)
    for name in identities.retired(db) - {project.name for project in living}:
        ProjectCache(settings, name).delete()
        delete_mirror(settings, name)
        forget_embeddings(settings, name)
    for project in living:
        cache = ProjectCache(settings, project.name)
        if cache.commit() == project.commit:
            cache.compact()
        else:
            cache.delete()
    with closing(FactCache(settings)) as facts:
        facts.keep_only(blobs.digests(db))
