"""What an answer must say of other projects: that some which use its own were left out, or pin another version."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from codewitness import indexing
from codewitness.answer import Answer, Notice
from codewitness.errors import SnapshotGone
from codewitness.records import keys, snapshots
from codewitness.records.encoding import to_json
from codewitness.records.jobs import Job
from codewitness.snapshot.reader import SnapshotReader

_WITHIN_PROJECT = frozenset(
    """
    callees check definition dependency_users dependents entry_points env_vars import_cycles landmarks longest
    members most_complex occurrences outline overview package_map read_file requirements routes source tables
    """.split()  # noqa: SIM905
)
"""The analyses to whose rows no user of a project can add."""
# It gives no name and no count: an auditor of this project alone may read the record.
_LEFT_OUT = Notice(
    "other_projects",
    "Other projects use this code and were not looked at. Ask with --all-projects, or name the project `*`.",
)
_NOT_LOOKED_FOR = Notice("other_projects", "Only this project was read. Any others that use it are not listed.")


def caveats(reader: SnapshotReader, job: Job, answer: Answer) -> Iterator[Notice]:
    if answer.outcome != "answered" or not _may_cross(answer):
        return
    if job.is_about_a_project:
        # Every key of the project reads this record, so it must not tell whether there are others.
        yield _NOT_LOOKED_FOR
        return
    if len(reader.snapshots) > 1:
        yield from _other_versions(reader)
    if any(each.code == "other_users" for each in answer.caveats):
        return  # A review has already said that other projects were left out.
    # A project that is published anew meanwhile is not worth answering again for.
    with suppress(SnapshotGone):
        if _is_used_by_others(reader, job):
            yield _LEFT_OUT


def _may_cross(answer: Answer) -> bool:
    """Whether it follows edges, and so could have gone on into another project."""
    if answer.analysis is None:
        return answer.route != "search"
    if answer.analysis.name == "find":
        return '"relation"' in to_json(answer.analysis.arguments)
    return answer.analysis.name not in _WITHIN_PROJECT


def _other_versions(reader: SnapshotReader) -> Iterator[Notice]:
    from codewitness.graph.links.versions import rules_out
    from codewitness.snapshot.links import system_of

    for consumer, required, provider, provided in system_of(reader).dependencies:
        if rules_out(required, provided):
            yield Notice(
                "other_version",
                f"{consumer} requires {required.name} {required.version} ({required.path}), "
                f"but was joined to {provided.version}, which is what {provider} has.",
            )


def _is_used_by_others(reader: SnapshotReader, job: Job) -> bool:
    asked = {snapshot.project for snapshot in reader.snapshots}
    others = [each for each in _visible(reader, job) if each.project not in asked]
    if not others:
        return False
    from codewitness.snapshot.links import system_of

    system = system_of(SnapshotReader(reader.backends, [*reader.snapshots, *others]))
    pairs = {(each.consumer, each.provider) for each in system.dependencies}
    for link in system.links:
        pairs.add((link.sender.project, link.receiver.project))
        if link.via == "queue":
            pairs.add((link.receiver.project, link.sender.project))
    return any(user not in asked and used in asked for user, used in pairs)


def _visible(reader: SnapshotReader, job: Job) -> list[snapshots.Snapshot]:
    """The published snapshots that the job's caller may read, as this version of the indexer wrote them."""
    db = reader.backends.db
    found = [each for each in snapshots.all_live(db) if each.indexer == indexing.indexer_version()]
    if not job.request["limited"]:
        return found
    key = keys.find_live(db, job.caller.removeprefix("key:"))
    return [each for each in found if key and key.caller.covers([each.project_id])]
