"""The full-text index: FTS5 on SQLite, `tsvector` on PostgreSQL.

Terms hold only letters and digits, so nothing in a query can become syntax on either.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, text

_USUAL_TERMS = 200
_SHORTEST_PREFIX = 4
"""From this length a word also finds its longer forms: `timeout` finds `timeouts`."""


@dataclass(frozen=True, slots=True)
class SearchEntry:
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


_Matched = tuple[Found, str, str]
"""A passage with the terms of its heading and of its text, each between spaces."""


def add(connection: Connection, document: str, entries: Sequence[SearchEntry]) -> None:
    rows = [(document, e.place, e.title, " ".join(e.heading), " ".join(e.terms)) for e in entries]
    if connection.dialect.name == "sqlite":
        values = "terms) VALUES (?, ?, ?, ?, ?)"
    else:
        values = "body) VALUES (%s, %s, %s, %s, %s)"
    connection.exec_driver_sql(
        f"INSERT INTO passages (document, place, title, heading, {values}", rows
    )


def find(
    connection: Connection, documents: Sequence[str], terms: Sequence[str], *, every: bool
) -> list[Found]:
    """The passages with every term, or with any, best first.

    FTS5's own rank counts words over the whole index, and so would let the order of one user's
    hits tell of another's documents. Only the passages found are weighed here.
    """
    matching = _in_sqlite if connection.dialect.name == "sqlite" else _in_postgresql
    order = {document: at for at, document in enumerate(documents)}
    rows = sorted(matching(connection, documents, terms, every), key=lambda r: order[r[0].document])
    counts = [[body.count(_needle(term)) for term in terms] for _, _, body in rows]
    rarity = [
        math.log(1 + len(rows) / (1 + sum(each[at] > 0 for each in counts)))
        for at in range(len(terms))
    ]

    def score(row: int) -> float:
        _, heading, body = rows[row]
        damping = 0.5 + body.count(" ") / _USUAL_TERMS
        return sum(
            weight * (count / (count + damping) + (_needle(term) in heading))
            for term, weight, count in zip(terms, rarity, counts[row], strict=True)
        )

    return [rows[row][0] for row in sorted(range(len(rows)), key=score, reverse=True)]


def _in_sqlite(
    connection: Connection, documents: Sequence[str], terms: Sequence[str], every: bool
) -> list[_Matched]:
    wanted = (" AND " if every else " OR ").join(f'"{t}"' + "*" * _is_prefix(t) for t in terms)
    among = " OR ".join(f'"{document}"' for document in documents)
    rows = connection.execute(
        text(
            "SELECT document, place, title, heading, terms FROM passages "
            "WHERE passages MATCH :query ORDER BY rowid"
        ),
        {"query": f"document:({among}) AND {{heading terms}}:({wanted})"},
    )
    return _matched(rows)


def _in_postgresql(
    connection: Connection, documents: Sequence[str], terms: Sequence[str], every: bool
) -> list[_Matched]:
    wanted = (" & " if every else " | ").join(f"'{t}'" + ":*" * _is_prefix(t) for t in terms)
    rows = connection.execute(
        text(
            "SELECT document, place, title, heading, body FROM passages "
            "WHERE document = ANY(:documents) AND terms @@ CAST(:query AS tsquery) ORDER BY rowid"
        ),
        {"query": wanted, "documents": list(documents)},
    )
    return _matched(rows)


def _matched(rows: Iterable[Sequence[str]]) -> list[_Matched]:
    return [(Found(*row[:3]), f" {row[3]} ", f" {row[4]} ") for row in rows]


def _needle(term: str) -> str:
    return f" {term}" if _is_prefix(term) else f" {term} "


def _is_prefix(term: str) -> bool:
    return len(term) >= _SHORTEST_PREFIX and term.isalpha()
