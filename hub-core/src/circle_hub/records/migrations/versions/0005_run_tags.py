"""An index for finding a document's earlier rounds. The Hub fills it from the records."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "run_tags",
        sa.Column("tag", sa.Text, primary_key=True),
        sa.Column("run", sa.Text, primary_key=True),
    )
