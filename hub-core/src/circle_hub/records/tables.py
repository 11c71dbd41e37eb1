"""The tables as the code uses them. Only migrations create or change them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class SafeText(TypeDecorator[str]):
    """Replaces NUL, which PostgreSQL refuses. These columns are for search; records keep it."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


metadata = MetaData()

records = Table(
    "records",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text),
    Column("kind", Text),
    Column("digest", Text),
    Column("subject", SafeText),
    Column("canonical", LargeBinary),
)

# Tables whose rows may change.

users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", SafeText),
    Column("admin", Boolean),
    Column("disabled", Boolean),
    Column("created_at", Text),
)
assignments = Table(
    "assignments",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("pack", SafeText, primary_key=True),
)
tokens = Table(
    "tokens",
    metadata,
    Column("id", SafeText, primary_key=True),
    Column("user_id", Text),
    Column("digest", Text),
    Column("revoked", Boolean),
    Column("created_at", Text),
    Column("expires_at", Text),
)
pointers = Table(
    "pointers", metadata, Column("name", SafeText, primary_key=True), Column("value", Text)
)
jobs = Table(
    "jobs",
    metadata,
    Column("name", SafeText, primary_key=True),
    Column("action", Text),
    Column("arguments", Text),
    Column("timing", Text),
    Column("next_at", Text),
    Column("last_at", Text),
    Column("problem", Text),
)

# Indexes: each row is derived from a record, and can be rebuilt from it.

sources = Table(
    "sources",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("name", SafeText),
    Column("origin", Text),
    Column("document_id", SafeText),
)
runs = Table(
    "runs",
    metadata,
    Column("id", SafeText, primary_key=True),
    Column("record", Text),
    Column("owner", Text),
    Column("task", SafeText),
    Column("next_task", SafeText),
    Column("title", SafeText),
    Column("target", Text),
    Column("lineage", Text),
    Column("takes", Text),
    Column("family", Text),
    Column("block", SafeText),
    Column("pack_digest", Text),
    Column("created_at", Text),
    Column("state", Text),
    Column("turn", Integer),
    Column("latest", Text),
    Column("changed", BigInteger),
    Column("result", Text),
    Column("outcome", Text),
    Column("successor", Text),
)
shares = Table(
    "shares",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("run", SafeText, primary_key=True),
)
run_tags = Table(
    "run_tags",
    metadata,
    Column("tag", SafeText, primary_key=True),
    Column("run", Text, primary_key=True),
)

reads = Table(
    "reads",
    metadata,
    Column("run", Text),
    Column("session", SafeText),
    Column("characters", Integer),
    Column("from_item", Integer),
    Column("from_part", Integer),
    Column("to_item", Integer),
    Column("to_part", Integer),
)
indexed_documents = Table("indexed_documents", metadata, Column("document", Text, primary_key=True))
