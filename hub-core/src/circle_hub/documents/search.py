"""Ranked search among documents that the caller may read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from sqlalchemy import select

from circle_hub_contracts import Reference, Scheme

from ..records import Store, insert_new, tables
from ..references import DocumentHandle, Place, locate, passages, splits_a_word, terms, words
from ..wording import MESSAGES
from . import fulltext

_MOST_TERMS = 64
_TERMS_OF_A_ROW = 8_000
_REREAD = 60
"""This many top hits are reread, to rank those with the exact phrase first."""
_SHOWN = 1_600


@dataclass(frozen=True, slots=True)
class SearchHit:
    handle: DocumentHandle
    ref: str
    title: str

    def place(self) -> Place:
        return locate(self.handle, Reference.parse(self.ref))

    def text(self, query: str) -> str:
        """Text of the passage that can be quoted as it is: it lies in one node or cell."""
        place, wanted = self.place(), terms(query, of_query=True)
        flat = place.content.flat
        last = place.last if place.document.prose else place.first
        texts = [flat.units[unit] for unit in flat.units_in(place.first, last)]
        if place.document.prose:
            texts = ["\n".join(texts)]
        text = max(texts, key=lambda each: sum(term in each.casefold() for term in wanted))
        return _window(text.strip(), wanted)


class Search:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, documents: Sequence[DocumentHandle], query: str) -> list[SearchHit]:
        """Passages with all of the query's terms or, where there is none, with some."""
        wanted = list(dict.fromkeys(terms(query, of_query=True)))[:_MOST_TERMS]
        if not wanted:
            raise MESSAGES.error("query_empty", "/query")
        by_key = {handle.key: handle for handle in documents}
        if not by_key:
            return []
        self.index(list(by_key.values()))
        with self._store.read() as connection:
            found = fulltext.find(connection, list(by_key), wanted, every=True)
            found = found or fulltext.find(connection, list(by_key), wanted, every=False)
        hits = [
            SearchHit(by_key[each.document], by_key[each.document].ref + each.place, each.title)
            for each in dict.fromkeys(found)
        ]
        return _ranked(hits, query)

    def index(self, documents: Sequence[DocumentHandle]) -> None:
        """Index the documents that are not indexed yet. All users share a document's index."""
        done = tables.indexed_documents.c.document
        with self._store.read() as connection:
            keys = [handle.key for handle in documents]
            indexed = set(connection.scalars(select(done).where(done.in_(keys))))
        for handle in documents:
            if handle.key not in indexed:
                entries = _entries(handle)
                with self._store.write() as connection:
                    is_first = insert_new(connection, tables.indexed_documents, document=handle.key)
                    if is_first and entries:
                        fulltext.add(connection, handle.key, entries)


def _entries(handle: DocumentHandle) -> list[fulltext.SearchEntry]:
    entries = []
    for passage in passages(Place.whole(handle)):
        place, found = passage.place.ref.removeprefix(handle.ref), terms(passage.text)
        entries += [
            fulltext.SearchEntry(
                place, passage.title, terms(passage.heading[:200]), found[at : at + _TERMS_OF_A_ROW]
            )
            for at in range(0, len(found), _TERMS_OF_A_ROW)
        ]
    return entries


def _ranked(hits: list[SearchHit], query: str) -> list[SearchHit]:
    """Sections that the query names, then passages with the phrase, then the rest in order."""
    phrase = words(query)

    def naming(hit: SearchHit) -> int:
        title = words(hit.title)
        names = (title, list(dropwhile(str.isdigit, title)))
        if phrase in names:
            # A manual says more of a command than the catalog's entry of the same name.
            return 1 if hit.ref.startswith(Scheme.TREE) else 0
        return 2 if any(name[: len(phrase)] == phrase for name in names) else 3

    def lacks_phrase(hit: SearchHit) -> bool:
        return " ".join(phrase) not in " ".join(words(hit.text(query)))

    hits = sorted(hits, key=naming)
    return sorted(hits[:_REREAD], key=lambda hit: (naming(hit), lacks_phrase(hit))) + hits[_REREAD:]


def _window(text: str, wanted: list[str]) -> str:
    if len(text) <= _SHOWN:
        return text
    found = re.search("|".join(map(re.escape, wanted)), text, re.IGNORECASE)
    start = max((found.start() if found else 0) - _SHOWN // 4, 0)
    end = min(start + _SHOWN, len(text))
    start = next((at for at in range(start, start + 100) if not splits_a_word(text, at)), start)
    end = next((at for at in range(end, end - 100, -1) if not splits_a_word(text, at)), end)
    return text[start:end].strip()
