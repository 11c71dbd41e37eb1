"""Indexes that keep one call as quick after years of runs as on the first day."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_index("runs_by_change", "runs", ["changed"])
    if op.get_bind().dialect.name == "postgresql":
        # Only in byte order do the names with one beginning lie side by side.
        op.execute('CREATE INDEX pointers_by_bytes ON pointers (name COLLATE "C")')
