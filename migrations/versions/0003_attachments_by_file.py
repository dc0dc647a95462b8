"""Snapshots share the attachments of unchanged files. Attachments are derived, so the old ones are dropped."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_table("attachments")
    op.create_table(
        "attachments",
        sa.Column("project_id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("path", sa.Text(), primary_key=True),
        sa.Column("since", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("until", sa.BigInteger()),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
