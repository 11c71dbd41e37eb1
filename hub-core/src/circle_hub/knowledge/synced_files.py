"""The files of a sync. Each is read from its system once, and after that from the objects."""

from dataclasses import dataclass, field

from circle_hub_contracts import PlannedFile, Shape

from ..connectors import Connectors, Fetched
from ..records import Provenance, Store, digest_of, pointers, sha256
from .importing import Incoming


class _Kept(Shape):
    version: str
    digest: str


@dataclass
class SyncedFiles:
    store: Store
    connectors: Connectors
    by: Provenance
    _fetched: dict[PlannedFile, Fetched] = field(default_factory=dict)

    def kept(self, file: PlannedFile) -> str | None:
        """The digest of this version's bytes, if they have been read."""
        with self.store.read() as connection:
            value = pointers.get(connection, _pointer(file))
        kept = _Kept.model_validate(value) if value else None
        return kept.digest if kept and kept.version == file.version else None

    def digest(self, file: PlannedFile) -> str:
        """A document's digest. It is fetched again unless its version shows it is unchanged."""
        if file.version and (kept := self.kept(file)):
            return kept
        digest = sha256(self._fetch(file))
        self.keep()
        return digest

    def incoming(self, file: PlannedFile, *, afresh: bool = False) -> Incoming:
        def read() -> bytes:
            kept = None if afresh else self.kept(file)
            return self.store.objects.get(kept) if kept else self._fetch(file)

        return Incoming(file.name, read)

    def keep(self) -> None:
        """Store the fetched files. Call it after the import, which stores catalogs as deltas."""
        while self._fetched:
            file, fetched = self._fetched.popitem()
            kept = _Kept(version=file.version, digest=self.connectors.keep(fetched, self.by))
            with self.store.write() as connection:
                pointers.put(connection, _pointer(file), kept.model_dump())

    def _fetch(self, file: PlannedFile) -> bytes:
        self._fetched[file] = self.connectors.fetch(file.id)
        return self._fetched[file].data


def _pointer(file: PlannedFile) -> str:
    return f"sync/file/{digest_of(file.id)}"
