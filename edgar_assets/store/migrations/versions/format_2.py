"""Record each unit's output, the rows that are retracted, and what has been lost to damage."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("units", sa.Column("output", sa.Text))
    op.add_column("units", sa.Column("lost", sa.Text))
    is_lost = sa.text("lost is not null")
    op.create_index("ix_units_lost", "units", ["stage", "lost"], sqlite_where=is_lost, postgresql_where=is_lost)
    op.add_column("extracts", sa.Column("lost_at", sa.DateTime))
    op.create_table(
        "retracted",
        sa.Column("batch_id", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("accession", sa.Text, primary_key=True),
    )
    # In format 1 `reprocess --all` kept no digest of what it read, and so the next reading would pass for a revision.
    op.execute(
        """
        update units set digest = (
            select fetched.digest from units as fetched
            where fetched.stage = 'raw_filings' and fetched.key = units.key and fetched.seq <= units.basis
        )
        where stage = 'parsed_filings' and digest is null
        """
    )
