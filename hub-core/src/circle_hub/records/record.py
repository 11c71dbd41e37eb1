"""An append-only record."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Connection, Row, select

from circle_hub_contracts import Scheme, Shape, Term, short_ref

from ..wording import MESSAGES
from .canonical import sha256
from .tables import records

_AT_A_TIME = 2_000
_AFTER_BODY = b',"created_at":"'
"""Keys are sorted, so the body comes first, and the few short fields follow it from here."""


class Kind(Term):
    SOURCE_ARTIFACT = "source_artifact", "来源文件", "source artifact"
    RUN = "run", "运行", "run"
    SUBMISSION = "submission", "提交", "submission"
    CLAIM = "claim", "判断", "claims of a result"
    VALIDATION_RESULT = "validation_result", "校验结果", "validation result"
    PACK_VERSION = "pack_version", "插件包版本", "pack version"
    TREE_NODE = "tree_node", "知识树节点", "tree node"
    TREE_ROOT = "tree_root", "知识树根", "tree root"
    ROOT_POINTER = "root_pointer", "根指针", "root pointer"
    AUTHORIZATION = "authorization", "授权", "authorization"
    ACTION = "action", "操作", "action"
    EFFECT = "effect", "效果", "effect"
    REQUEST = "request", "请求", "request"
    CALL_LOG = "call_log", "调用日志", "call log"


class Provenance(Shape):
    """Who made a record. The server sets it; a client can only declare the session."""

    user: str | None = None
    """The user's id."""
    session: str | None = None
    subject: str | None = None
    """What the record is about, such as a run's id. Records are found by kind and subject."""


@dataclass(frozen=True, slots=True)
class Record:
    seq: int
    id: str
    kind: Kind
    schema: str
    digest: str
    provenance: Provenance
    created_at: str
    body: Any
    """JSON. The module that owns the kind reads it into its own shape."""

    @classmethod
    def from_row(cls, row: Row[Any]) -> Self:
        """Refuses a row that was changed, so damage is never served."""
        if not is_intact(row):
            raise MESSAGES.error("record_changed", id=row.id)
        content = json.loads(row.canonical)
        return cls(
            seq=row.seq,
            id=row.id,
            kind=Kind(content["kind"]),
            schema=content["schema"],
            digest=row.digest,
            provenance=Provenance.model_validate(content["provenance"]),
            created_at=content["created_at"],
            body=content["body"],
        )

    @property
    def ref(self) -> str:
        return short_ref(Scheme.RECORD, self.digest)


def is_intact(row: Row[Any]) -> bool:
    """Whether a row's content has its digest, and the kind and subject that it is found by."""
    kind, digest, subject, content = row.kind, row.digest, row.subject, row.canonical
    # SQLite lets a hand edit put a value of any type into a column of bytes.
    if not isinstance(content, bytes) or sha256(content) != digest:
        return False
    try:
        rest = json.loads("{" + content[content.rindex(_AFTER_BODY) + 1 :].decode())
        about = rest["provenance"].get("subject")
        return bool(kind == rest["kind"] and subject == (about and about.replace("\0", "\ufffd")))
    except (ValueError, KeyError, AttributeError):
        return False


def in_batches(connection: Connection) -> Iterator[Sequence[Row[Any]]]:
    """Every row of the records table, in order, without holding them all in memory."""
    some = select(records).order_by(records.c.seq).limit(_AT_A_TIME)
    rows = connection.execute(some).all()
    while rows:
        yield rows
        rows = connection.execute(some.where(records.c.seq > rows[-1].seq)).all()
