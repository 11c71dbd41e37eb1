"""Parsed documents: stored once, and opened when they are needed."""

import re
from collections.abc import Sequence

from circle_hub_contracts import MIB, Document, Scheme, short_ref
from circle_hub_plugins.parsers import media_type_of
from circle_hub_plugins.worker import format_of

from ..packs import Packs, PackVersion, Parsed
from ..records import Recent, Store, pointers
from ..references import Content, DocumentHandle

_UNREAD_PAGES = re.compile(rb'"unread_pages":\[\d')
_KEPT_OPEN = 48 * MIB
"""Cache size, counted as JSON. Open documents take about five times as much memory."""


class Documents:
    def __init__(self, store: Store, packs: Packs) -> None:
        self._store = store
        self._packs = packs
        self._open: Recent[Content] = Recent(_KEPT_OPEN)
        self._has_unread: Recent[bool] = Recent(1_000)

    def parse(
        self, digest: str, name: str, pack: PackVersion | None = None, like: str | None = None
    ) -> DocumentHandle:
        """The document in stored bytes. Each parser reads the same bytes only once.

        `like` is the key of a document that is much like it, against which it is compressed.
        """
        own = pack and format_of(pack.manifest.formats, name)
        parser = pack.digest if pack and own else self._packs.parsers_digest
        kind = name.rpartition(".")[2].lower() if own else media_type_of(name)
        memo = f"parsed/{parser[:16]}/{kind}/{digest}"
        with self._store.read() as connection:
            key: str | None = pointers.get(connection, memo)
        if key is None:
            data = self._store.objects.get(digest)
            key = self.keep(self._packs.parse(pack if own else None, name, data), like)
            with self._store.write() as connection:
                pointers.put(connection, memo, key)
        return self.handle(digest, name, key)

    def parse_extended(
        self, digest: str, name: str, pack: PackVersion, extensions: Sequence[PackVersion]
    ) -> DocumentHandle:
        """Parse with the first extension whose format reads the file, or else as `parse` does."""
        for each in extensions:
            if parsed := self._packs.parse_as(each, name, self._store.objects.get(digest)):
                return self.handle(digest, name, self.keep(parsed))
        return self.parse(digest, name, pack)

    def keep(self, parsed: Parsed, like: str | None = None) -> str:
        """Store a parsed document, and give its key."""
        key = self._store.objects.put(parsed.document_json, packed=True, base=like)
        if parsed.is_open:
            self._open.keep(key, Content(parsed.document), len(parsed.document_json))
        else:  # A folder is asked this at once, and is slow to load again.
            self._has_unread.keep(key, _UNREAD_PAGES.search(parsed.document_json) is not None, 1)
        return key

    def has_unread_pages(self, key: str) -> bool:
        """Search the stored JSON, since opening a folder of thousands of files is slow."""
        return self._has_unread.get(
            key, lambda: (_UNREAD_PAGES.search(self._store.objects.get(key)) is not None, 1)
        )

    def handle(self, digest: str, name: str, key: str) -> DocumentHandle:
        """A document that was parsed and stored before."""

        def load() -> tuple[Content, int]:
            stored = self._store.objects.get(key)
            return Content(Document.model_validate_json(stored)), len(stored)

        ref = short_ref(Scheme.SOURCE, digest)
        return DocumentHandle(ref, digest, name, key, lambda: self._open.get(key, load))
