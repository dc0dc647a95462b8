"""The tables. Times are seconds since the epoch. A change here needs a migration."""

from __future__ import annotations

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0003"
"""The newest migration. Knowing it here spares a start the import of Alembic."""
GENESIS = "0" * 64
"""The hash that the audit chain starts from."""

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

installation = Table(
    "installation",
    metadata,
    Column("id", Text, primary_key=True),
    # Fencing tokens come from one counter, so they keep growing when a project is deleted and made again.
    Column("last_fence", BigInteger, nullable=False),
)

projects = Table(
    "projects",
    metadata,
    Column("name", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("ref", Text),
    Column("schedule", Text),
    Column("next_run_at", Double),
    Column("credential", Text),
    Column("webhook_secret", Text),
    Column("snapshot_id", Text, ForeignKey("snapshots.id")),
    Column("fence", BigInteger, nullable=False),
    Column("deleting", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("checked_at", Double),
    Column("id", Text, nullable=False),
    # The last index job, if it did not succeed.
    Column("failed_job", Text),
    # How often the graph and vectors were written since they were empty. Each write may leave old text in their files.
    Column("writes", BigInteger, nullable=False),
)

retired_names = Table(
    "retired_names",
    metadata,
    Column("name", Text, primary_key=True),
    Column("times", Integer, nullable=False),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False, index=True),
    Column("commit", Text, nullable=False),
    Column("indexer", Text, nullable=False),
    Column("location", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("project_id", Text, nullable=False),
    # Counts the project's snapshots. The published one has the highest.
    Column("number", BigInteger, nullable=False),
    Index(None, "project_id", "number"),
)

blobs = Table(
    "blobs",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# A file belongs to the snapshots numbered from `since` up to, but not including, `until`. So an edit adds one row.
files = Table(
    "files",
    metadata,
    Column("project_id", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("since", BigInteger, primary_key=True, autoincrement=False),
    Column("until", BigInteger),
    Column("digest", Text, ForeignKey("blobs.digest"), nullable=False, index=True),
)

# Shared between snapshots as files are. They are kept only for the snapshots whose graphs can still be read.
attachments = Table(
    "attachments",
    metadata,
    Column("project_id", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("since", BigInteger, primary_key=True, autoincrement=False),
    Column("until", BigInteger),
    Column("data", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("caller", Text, nullable=False),
    Column("projects", Text, nullable=False),
    # Cleared when the job ends: from then on its text stands once, in the audit event, where it can be erased.
    Column("request", Text),
    Column("progress", Text),
    Column("attempts", Integer, nullable=False),
    Column("lease_owner", Text),
    Column("lease_until", Double),
    Column("fence", BigInteger),
    # These two unique columns allow one waiting and one running job a project.
    Column("waiting_key", Text, unique=True),
    Column("running_key", Text, unique=True),
    Column("idempotency_key", Text, unique=True),
    Column("created_at", Double, nullable=False),
    Column("enqueued_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("event_seq", BigInteger),
    Column("project_ids", Text, nullable=False),
    Column("replay_of", Text, index=True),
    Index(None, "status", "created_at"),
    Index(None, "caller", "created_at"),
)

job_snapshots = Table(
    "job_snapshots",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("snapshot_id", Text, ForeignKey("snapshots.id"), primary_key=True, index=True),
)

long_records = Table(
    "long_records",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("data", LargeBinary, nullable=False),
    Column("expires_at", Double, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("digest", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("projects", Text),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
    Column("project_ids", Text),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key_id", Text, ForeignKey("api_keys.id"), nullable=False),
    Column("expires_at", Double, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("project", Text, ForeignKey("projects.name", ondelete="CASCADE"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("job_id", Text),
    Column("received_at", Double, nullable=False),
)

health = Table(
    "health",
    metadata,
    Column("component", Text, primary_key=True),
    Column("problem", Text),
    Column("checked_at", Double, nullable=False),
)

audit_head = Table(
    "audit_head",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("hash", Text, nullable=False),
)

audit_events = Table(
    "audit_events",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("caller", Text, nullable=False),
    Column("subject", Text, nullable=False, index=True),
    Column("projects", Text, nullable=False),
    Column("route", Text),
    Column("outcome", Text, nullable=False),
    Column("duration_ms", BigInteger, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    # Erasure sets these three to null. The chain holds only their digest.
    Column("summary", Text),
    Column("payload", Text),
    Column("salt", Text),
    Column("digest", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index(None, "kind", "seq"),
    Index(None, "caller", "seq"),
    Index(None, "route", "seq"),
    Index(None, "outcome", "seq"),
)

audit_projects = Table(
    "audit_projects",
    metadata,
    Column("project", Text, primary_key=True),
    Column("seq", BigInteger, ForeignKey("audit_events.seq"), primary_key=True, index=True),
    Column("project_id", Text, nullable=False),
)
