"""Reading a folder in batches of files, of which only the changed ones are read again."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING

from pydantic_core import to_json

from circle_hub_contracts import MIB, Limits, Shape, Text
from circle_hub_plugins.parsers import ZIP, Original

from ..records import Store, pointers
from ..wiring import wired
from .hooks import ReadMembers

if TYPE_CHECKING:
    from circle_hub_plugins.parsers.archive import Packed

_EMPTY = re.compile(rb".\s*.")
_FORM = b"batch@1"
_USUAL_BATCH = 64
_LARGEST_BATCH = 4 * MIB
_BATCHES_TO_A_WORKER = 10
"""Fewer batches than this are read in less time than another worker takes to start."""

FILES_READ: ContextVar[Callable[[int, int], None] | None] = ContextVar("files_read", default=None)
"""An optional progress callback, called with the number of files done and the total."""


class Summary(Shape):
    files: int
    nodes: int
    unparsed: dict[str, Text]


@dataclass(frozen=True, slots=True)
class Batch:
    """Some files, parsed and read. They stay JSON, since the Hub only passes them on."""

    summary: Summary
    members_json: bytes | memoryview
    """A JSON array."""
    documents_json: bytes | memoryview
    """A JSON object, keyed by file name."""

    @classmethod
    def of(cls, read: ReadMembers) -> "Batch":
        from circle_hub_plugins.parsers.archive import node_count

        documents, members = read.documents, read.members
        unparsed = {
            m.name: m.problem.message for m in members if m.problem and m.name not in documents
        }
        nodes = sum(map(node_count, documents.values()))
        summary = Summary(files=len(members), nodes=nodes, unparsed=unparsed)
        return cls(summary, read.members_json, read.documents_json)


@wired
class BatchMemo:
    """A cache of batches, keyed by a digest of their files and of the code that read them."""

    store: Store

    def digests(self, keys: Iterable[str]) -> dict[str, str]:
        """Those of the batches that were kept."""
        with self.store.read() as connection:
            return {
                key: found for key in keys if (found := pointers.get(connection, f"batch/{key}"))
            }

    def load(self, digest: str) -> Batch | None:
        if not (stored := self.store.objects.find(digest)):
            return None
        first = stored.index(b"\n")
        second, view = stored.index(b"\n", first + 1), memoryview(stored)
        summary = Summary.model_validate_json(stored[:first])
        return Batch(summary, view[first + 1 : second], view[second + 1 :])

    def keep(self, batches: Mapping[str, Batch]) -> None:
        def put(batch: Batch) -> str:
            members = bytes(batch.members_json).replace(b"\n", b"")  # In JSON it is white space.
            data = b"\n".join((to_json(batch.summary), members, batch.documents_json))
            return self.store.objects.put_cached(data)

        digests = {key: put(batch) for key, batch in batches.items()}
        with self.store.write() as connection:
            for key, digest in digests.items():
                pointers.put(connection, f"batch/{key}", digest)


@wired
class FolderReading:
    limits: Limits
    read_batch: "Callable[[Sequence[Packed]], Batch]"
    readers: bytes
    """Identifies everything that affects how a file is read."""
    memo: BatchMemo | None
    _new: dict[str, Batch] = field(default_factory=dict)

    def read(self, name: str, data: bytes) -> list[Batch]:
        from circle_hub_plugins.parsers.archive import unpacked

        files = unpacked(Original(data, name, ZIP, self.limits))
        wanted = {self._key(each): each for each in _batches(files)}
        kept = self.memo.digests(wanted) if self.memo else {}
        unread = [key for key in wanted if key not in kept]
        workers = min(os.cpu_count() or 1, 3, 1 + len(unread) // _BATCHES_TO_A_WORKER)
        threads = ThreadPoolExecutor(workers, thread_name_prefix="folder")
        batches, tell, done, nodes = {}, FILES_READ.get(), 0, 0
        try:
            # The workers read while this thread loads the known batches.
            reading = {key: threads.submit(self.read_batch, wanted[key]) for key in unread}
            for key in (*kept, *unread):
                batch = self.memo.load(kept[key]) if self.memo and key in kept else None
                if batch is None:
                    future = reading.get(key) or threads.submit(self.read_batch, wanted[key])
                    batch = self._new[key] = future.result()
                batches[key] = batch
                done, nodes = done + batch.summary.files, nodes + batch.summary.nodes
                self.limits.hold("nodes", nodes)
                if tell and key in self._new:
                    tell(done, len(files))
        finally:
            threads.shutdown(cancel_futures=True)
        return [batches[key] for key in wanted]

    def keep(self) -> None:
        """Cache the batches that had to be read."""
        if self.memo and self._new:
            self.memo.keep(self._new)

    def _key(self, files: "Sequence[Packed]") -> str:
        digest = sha256(_FORM + self.readers)
        digest.update(to_json([(name, len(data), problem) for name, data, problem in files]))
        for each in files:
            digest.update(each.data)
        return digest.hexdigest()


def _batches(files: "Sequence[Packed]") -> "Iterator[Sequence[Packed]]":
    """Split files into batches at boundaries set by their names, so a new file changes only one."""
    start, size = 0, 0
    for end, each in enumerate(files, 1):
        size += len(each.data)
        is_last = zlib.crc32(each.name.encode()) % _USUAL_BATCH == 0
        if is_last or size > _LARGEST_BATCH or end in (len(files), start + 2 * _USUAL_BATCH):
            yield files[start:end]
            start, size = end, 0


def members_json(batches: Sequence[Batch]) -> bytes:
    return b"".join((b"[", *_entries(each.members_json for each in batches), b"]"))


def document_json(batches: Sequence[Batch]) -> bytes:
    """The whole folder's `Document`."""
    unreadable = {name: cause for each in batches for name, cause in each.summary.unparsed.items()}
    start = b'{"media_type":%b,"members":{' % to_json(ZIP)
    end = b'},"unreadable":%b}' % to_json(unreadable)
    return b"".join((start, *_entries(each.documents_json for each in batches), end))


def _entries(containers: Iterable[bytes | memoryview]) -> list[bytes | memoryview]:
    """The entries of JSON arrays or objects, with commas. Parsing them would take seconds."""
    filled = (memoryview(each)[1:-1] for each in containers if not _EMPTY.fullmatch(each))
    return [piece for each in filled for piece in (b",", each)][1:]
