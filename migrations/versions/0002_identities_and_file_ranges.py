"""Projects get identities, snapshots share their lists of files, and replays name their originals."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _change_tables()
    _give_identities()
    _link_replays()
    for (project_id,) in _run("SELECT DISTINCT project_id FROM snapshots").all():
        _share_files(project_id)
    op.drop_table("snapshot_files")


def _run(statement: str, rows: Sequence[dict[str, Any]] | None = None, **values: Any) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement), rows or values)


def _change_tables() -> None:
    op.drop_table("outlines")
    op.drop_column("snapshots", "unresolved")
    op.add_column("projects", sa.Column("id", sa.Text(), nullable=False, server_default=""))
    op.add_column("projects", sa.Column("failed_job", sa.Text()))
    op.add_column("projects", sa.Column("writes", sa.BigInteger(), nullable=False, server_default="2"))
    op.add_column("snapshots", sa.Column("project_id", sa.Text(), nullable=False, server_default=""))
    op.add_column("snapshots", sa.Column("number", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("project_ids", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("jobs", sa.Column("replay_of", sa.Text()))
    op.add_column("api_keys", sa.Column("project_ids", sa.Text()))
    op.add_column("audit_projects", sa.Column("project_id", sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_snapshots_project_id_number", "snapshots", ["project_id", "number"])
    op.create_index("ix_jobs_replay_of", "jobs", ["replay_of"])
    op.create_table(
        "retired_names",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("times", sa.Integer(), nullable=False),
    )
    op.create_table(
        "files",
        sa.Column("project_id", sa.Text(), primary_key=True),
        sa.Column("path", sa.Text(), primary_key=True),
        sa.Column("since", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("until", sa.BigInteger()),
        sa.Column("digest", sa.Text(), sa.ForeignKey("blobs.digest"), nullable=False, index=True),
    )
    op.create_table(
        "attachments",
        sa.Column("snapshot_id", sa.Text(), sa.ForeignKey("snapshots.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "long_records",
        sa.Column("job_id", sa.Text(), sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )


def _identity(name: str, earlier: int) -> str:
    return f"{name}#{earlier}" if earlier else name


def _give_identities() -> None:
    """The log says when each project of a name was made and deleted, even where its text was erased."""
    _run("UPDATE projects SET id = name")
    _run("UPDATE snapshots SET project_id = project")
    _run("UPDATE jobs SET project_ids = projects")
    _run("UPDATE audit_projects SET project_id = project")
    made: dict[str, list[tuple[int, float]]] = defaultdict(list)
    deleted: dict[str, list[float]] = defaultdict(list)
    for name, outcome, seq, at in _run(
        "SELECT subject, outcome, seq, at FROM audit_events WHERE kind = 'project' ORDER BY seq"
    ).all():
        if outcome == "created":
            made[name].append((seq, at))
        elif outcome == "deleted" and len(deleted[name]) < len(made[name]):
            deleted[name].append(at)
    living = set(_run("SELECT name FROM projects").scalars())
    for name, births in made.items():
        if times := len(births) - (name in living):
            _run("INSERT INTO retired_names VALUES (:name, :times)", name=name, times=times)
        for earlier, (seq, at) in enumerate(births[1:], 1):
            _refile_since(name, _identity(name, earlier), seq, at)
    for key, names, at in _run("SELECT id, projects, created_at FROM api_keys WHERE projects IS NOT NULL").all():
        ids = [_identity(name, bisect_right(deleted[name], at)) for name in json.loads(names)]
        _run("UPDATE api_keys SET project_ids = :ids WHERE id = :key", ids=json.dumps(ids), key=key)


def _refile_since(name: str, project_id: str, seq: int, at: float) -> None:
    """Give what came after the making of a project, which took a used name, to that project."""
    values = {"name": name, "id": project_id, "seq": seq, "at": at}
    _run("UPDATE projects SET id = :id WHERE name = :name", None, **values)
    _run("UPDATE snapshots SET project_id = :id WHERE project = :name AND created_at >= :at", None, **values)
    _run("UPDATE audit_projects SET project_id = :id WHERE project = :name AND seq >= :seq", None, **values)
    # An event's time is rounded to a millisecond.
    later = "created_at >= :at - 0.001"
    for names, ids in _run(f"SELECT DISTINCT projects, project_ids FROM jobs WHERE {later}", at=at).all():
        if name in json.loads(names):
            new = [project_id if each.partition("#")[0] == name else each for each in json.loads(ids)]
            update = f"UPDATE jobs SET project_ids = :new WHERE project_ids = :ids AND {later}"
            _run(update, new=json.dumps(new), ids=ids, at=at)


def _link_replays() -> None:
    """A replay holds its original's text and rows, so it belongs to the original's projects, whenever it ran."""
    for job, seq in _run("SELECT id, event_seq FROM jobs WHERE kind = 'replay' ORDER BY created_at").all():
        request = _run("SELECT request FROM jobs WHERE id = :job", job=job).scalar()
        payload = _run("SELECT payload FROM audit_events WHERE seq = :seq", seq=seq).scalar()
        if not (request or payload):
            continue
        original = (json.loads(request) if request else json.loads(payload)["request"])["replay_of"]
        ids = _run("SELECT project_ids FROM jobs WHERE id = :job", job=original).scalar_one()
        _run(
            "UPDATE jobs SET replay_of = :original, project_ids = :ids WHERE id = :job",
            original=original,
            ids=ids,
            job=job,
        )
        for project_id in json.loads(ids):
            refile = "UPDATE audit_projects SET project_id = :id WHERE seq = :seq AND project = :name"
            _run(refile, id=project_id, seq=seq, name=project_id.partition("#")[0])


def _share_files(project_id: str) -> None:
    """Number a project's snapshots, the published one last, and keep a file once for each run of them that has it."""
    in_order = """
        SELECT snapshots.id FROM snapshots LEFT JOIN projects ON projects.snapshot_id = snapshots.id
        WHERE snapshots.project_id = :id ORDER BY projects.name IS NOT NULL, snapshots.created_at"""
    close = "UPDATE files SET until = :number WHERE project_id = :id AND path = :path AND until IS NULL"
    add = "INSERT INTO files VALUES (:id, :path, :number, NULL, :digest)"
    before: set[tuple[str, str]] = set()
    for number, snapshot in enumerate(_run(in_order, id=project_id).scalars().all(), 1):
        _run("UPDATE snapshots SET number = :number WHERE id = :snapshot", number=number, snapshot=snapshot)
        listed = _run("SELECT path, digest FROM snapshot_files WHERE snapshot_id = :snapshot", snapshot=snapshot)
        now = {(path, digest) for path, digest in listed}
        for statement, entries in ((close, before - now), (add, now - before)):
            rows = [{"id": project_id, "number": number, "path": path, "digest": digest} for path, digest in entries]
            if rows:
                _run(statement, rows)
        before = now
