"""Bytes by their SHA-256."""

import os
import tempfile
from pathlib import Path

import zstandard

from ..wording import MESSAGES
from .canonical import sha256

_PACKED = ".zst"
_NO_BASE = bytes(32)
_HEADER = 1 + len(_NO_BASE)
_LONGEST_CHAIN = 15
"""Reading an object unpacks every base behind it, so chains are kept short."""


class Folder:
    """Files that appear whole or not at all, and are on disk once written."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def has(self, key: str) -> bool:
        return Path(self._path(key)).exists()

    def keys(self) -> list[str]:
        return sorted(path.name for path in self._root.glob("??/[0-9a-f]*"))

    def read(self, key: str) -> bytes | None:
        try:
            # A diff reads hundreds of small objects, and pathlib would take half of its time.
            with open(self._path(key), "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes) -> None:
        path = Path(self._path(key))
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            _sync(self._root)
        write_durably(path, data)

    def _path(self, key: str) -> str:
        return f"{self._root}/{key[:2]}/{key}"


def write_durably(path: Path, data: bytes) -> None:
    """Replace a file whole. Only its owner may read it."""
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    _sync(path.parent)


def _sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


class Objects:
    """An object is kept as it is, or packed: its chain's length, its base's digest, then zstd."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def has(self, digest: str) -> bool:
        return self._folder.has(digest) or self._folder.has(digest + _PACKED)

    def put(self, data: bytes, *, packed: bool = False, base: str | None = None) -> str:
        """Store bytes. With a `base` that is much like them, little but the difference is kept."""
        digest = sha256(data)
        try:
            if self.has(digest):
                return digest
            if packed or base:
                self._folder.write(digest + _PACKED, self._pack(data, base))
            else:
                self._folder.write(digest, data)
        except OSError as error:
            raise MESSAGES.error("disk_failed", cause=error.strerror or str(error)) from error
        return digest

    def get(self, digest: str) -> bytes:
        stored = self._folder.read(digest + _PACKED)
        data = self._unpack(stored) if stored else self._folder.read(digest)
        if data is None or sha256(data) != digest:
            raise MESSAGES.error("object_damaged", digest=digest)
        return data

    def _pack(self, data: bytes, base: str | None) -> bytes:
        stored_base = self._folder.read(base + _PACKED) if base else None
        chain = stored_base[0] + 1 if stored_base else 1
        if base is None or chain > _LONGEST_CHAIN:
            return b"\0" + _NO_BASE + zstandard.compress(data, 3)
        earlier = self.get(base)
        window = min(max(len(earlier) + len(data), 1024).bit_length(), 27)
        parameters = zstandard.ZstdCompressionParameters.from_level(
            9, window_log=window, enable_ldm=True, write_content_size=True
        )
        compressor = zstandard.ZstdCompressor(
            dict_data=_dictionary(earlier), compression_params=parameters
        )
        return bytes([chain]) + bytes.fromhex(base) + compressor.compress(data)

    def _unpack(self, stored: bytes) -> bytes | None:
        base = stored[1:_HEADER]
        earlier = None if base == _NO_BASE else _dictionary(self.get(base.hex()))
        try:
            return zstandard.ZstdDecompressor(dict_data=earlier).decompress(stored[_HEADER:])
        except zstandard.ZstdError:
            return None


def _dictionary(data: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(data, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
