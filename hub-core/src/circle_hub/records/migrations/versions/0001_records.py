"""Records, accounts, pointers, and the indexes of sources, runs and passages."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _records()
    _accounts()
    _indexes()
    if op.get_bind().dialect.name == "sqlite":
        _sqlite()
    else:
        _postgresql()


def _text(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=nullable) for name in names]


def _key(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]


def _records() -> None:
    op.create_table(
        "records",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_text("id", "kind", "digest"),
        *_text("subject", nullable=True),
        sa.Column("canonical", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("records_by_digest", "records", ["digest"])
    op.create_index("records_by_subject", "records", ["kind", "subject", "seq"])
    op.create_table("pointers", *_key("name"), *_text("value"))


def _accounts() -> None:
    op.create_table(
        "users",
        *_key("id"),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("admin", sa.Boolean, nullable=False),
        sa.Column("disabled", sa.Boolean, nullable=False),
        *_text("created_at"),
    )
    op.create_table("assignments", *_key("user_id", "pack"))
    op.create_table(
        "tokens",
        *_key("id"),
        *_text("user_id", "created_at"),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("revoked", sa.Boolean, nullable=False),
    )


def _indexes() -> None:
    op.create_table("sources", *_key("user_id", "digest"), *_text("name", "origin", "document_id"))
    op.create_index("sources_by_digest", "sources", ["digest"])
    op.create_table(
        "runs",
        *_key("id"),
        *_text("record", "owner", "task", "title", "lineage", "family", "pack_digest"),
        *_text("created_at", "state"),
        *_text("next_task", "target", "takes", "block", nullable=True),
        *_text("latest", "result", "outcome", "successor", nullable=True),
        sa.Column("turn", sa.Integer, nullable=False),
        sa.Column("changed", sa.BigInteger, nullable=False),
    )
    for column in ("owner", "lineage", "takes", "family", "target"):
        op.create_index(f"runs_by_{column}", "runs", [column])
    op.create_table("shares", *_key("user_id", "run"))
    op.create_table(
        "reads",
        *_text("run", "session"),
        *(
            sa.Column(name, sa.Integer, nullable=False)
            for name in ("characters", "from_item", "from_part", "to_item", "to_part")
        ),
    )
    op.create_index("reads_by_run", "reads", ["run", "session", "characters"])
    op.create_table("indexed_documents", *_key("document"))


def _sqlite() -> None:
    for change in ("UPDATE", "DELETE"):
        op.execute(
            f"CREATE TRIGGER records_refuse_{change.lower()} BEFORE {change} ON records "
            "BEGIN SELECT RAISE(ABORT, 'records are append-only'); END"
        )
    op.execute(
        "CREATE VIRTUAL TABLE passages USING fts5"
        "(document, heading, terms, place UNINDEXED, title UNINDEXED, tokenize='ascii')"
    )


def _postgresql() -> None:
    op.execute(
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE EXCEPTION 'records are append-only'; END $$"
    )
    op.execute(
        "CREATE TRIGGER records_refuse_change BEFORE UPDATE OR DELETE OR TRUNCATE ON records "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
    )
    op.execute(
        "CREATE TABLE passages (rowid bigserial PRIMARY KEY, document text NOT NULL, "
        "place text NOT NULL, title text NOT NULL, heading text NOT NULL, body text NOT NULL, "
        "terms tsvector GENERATED ALWAYS AS (array_to_tsvector(array_remove("
        "string_to_array(heading || ' ' || body, ' '), ''))) STORED)"
    )
    op.execute("CREATE INDEX passages_by_document ON passages (document)")
    op.execute("CREATE INDEX passages_by_terms ON passages USING gin (terms)")
