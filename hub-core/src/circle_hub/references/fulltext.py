"""The full-text index: FTS5 on SQLite, `tsvector` on PostgreSQL.

Terms hold only letters and digits, so nothing in a query can become syntax on either.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, text

_MOST_POSITIONS = 16_383
_SHORTEST_PREFIX = 4
"""From this length a word also finds its longer forms: `timeout` finds `timeouts`."""


@dataclass(frozen=True, slots=True)
class Entry:
    place: str
    """The reference without its document: empty, or `#` and selectors."""
    title: str
    heading: Sequence[str]
    terms: Sequence[str]


@dataclass(frozen=True, slots=True)
class Found:
    document: str
    place: str
    title: str


def add(connection: Connection, document: str, entries: Sequence[Entry]) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            "INSERT INTO passages (document, heading, terms, place, title) VALUES (?, ?, ?, ?, ?)",
            [(document, " ".join(e.heading), " ".join(e.terms), e.place, e.title) for e in entries],
        )
        return
    rows = json.dumps([[entry.place, entry.title, _vector(entry)] for entry in entries])
    connection.execute(
        text(
            "INSERT INTO passages (document, place, title, terms) "
            "SELECT :document, row ->> 0, row ->> 1, CAST(row ->> 2 AS tsvector) "
            "FROM jsonb_array_elements(CAST(:rows AS jsonb)) AS row"
        ),
        {"document": document, "rows": rows},
    )


def find(
    connection: Connection, documents: Sequence[str], terms: Sequence[str], *, every: bool
) -> list[Found]:
    """The passages with every term, or with any, best first."""
    if connection.dialect.name == "sqlite":
        wanted = (" AND " if every else " OR ").join(
            f'"{term}"' + "*" * _is_prefix(term) for term in terms
        )
        among = " OR ".join(f'"{document}"' for document in documents)
        rows = connection.execute(
            text(
                "SELECT document, place, title FROM passages WHERE passages MATCH :query "
                "ORDER BY bm25(passages, 0, 8, 1), rowid"
            ),
            {"query": f"document:({among}) AND {{heading terms}}:({wanted})"},
        )
    else:
        wanted = (" & " if every else " | ").join(
            f"'{term}'" + ":*" * _is_prefix(term) for term in terms
        )
        rows = connection.execute(
            text(
                "SELECT document, place, title FROM passages, CAST(:query AS tsquery) AS query "
                "WHERE document = ANY(:documents) AND terms @@ query "
                "ORDER BY ts_rank(terms, query, 1) DESC, rowid"
            ),
            {"query": wanted, "documents": list(documents)},
        )
    return [Found(*row) for row in rows]


def _is_prefix(term: str) -> bool:
    return len(term) >= _SHORTEST_PREFIX and term.isalpha()


def _vector(entry: Entry) -> str:
    weighted = [(term, "A") for term in entry.heading] + [(term, "") for term in entry.terms]
    return " ".join(
        f"'{term}':{min(position, _MOST_POSITIONS)}{weight}"
        for position, (term, weight) in enumerate(weighted, 1)
    )
