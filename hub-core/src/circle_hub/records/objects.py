"""Bytes by their SHA-256."""

from typing import Protocol

import zstandard

from ..wording import MESSAGES
from .canonical import sha256

_PACKED = ".zst"
_NO_BASE = bytes(32)
_ALONE = b"\0" + _NO_BASE
_HEADER = len(_ALONE)
_LONGEST_CHAIN = 15
"""Reading an object unpacks every base behind it, so chains are kept short."""


class ObjectBackend(Protocol):
    """Where objects are kept: a `Folder` or a `Bucket`."""

    def has(self, key: str) -> bool: ...
    def keys(self) -> list[str]: ...
    def read(self, key: str) -> bytes | None: ...
    def write(self, key: str, data: bytes, *, durable: bool = True) -> None: ...


class Objects:
    """An object is kept as it is, or packed: its chain's length, its base's digest, then zstd."""

    def __init__(self, place: ObjectBackend) -> None:
        self.place = place

    def has(self, digest: str) -> bool:
        return self.place.has(digest + _PACKED) or self.place.has(digest)

    def put(self, data: bytes, *, packed: bool = False, base: str | None = None) -> str:
        """Store bytes, or repair a damaged copy of them.

        With a `base` that is much like them, little but the difference is kept.
        """
        digest = sha256(data)
        stored = self.place.read(digest + _PACKED)
        if self._content(digest, stored) == data:
            return digest
        if packed or base or stored:
            self.place.write(digest + _PACKED, self._pack(data, base))
        else:
            self.place.write(digest, data)
        return digest

    def put_cached(self, data: bytes) -> str:
        """Store bytes that can be made again. A power cut may damage them, which `find` sees."""
        digest = sha256(data)
        if self.find(digest) is None:
            self.place.write(digest + _PACKED, _ALONE + zstandard.compress(data, 1), durable=False)
        return digest

    def get(self, digest: str) -> bytes:
        data = self.find(digest)
        if data is None:
            raise MESSAGES.error("object_damaged", digest=digest)
        return data

    def find(self, digest: str) -> bytes | None:
        """`None` if the object is missing or damaged. Raises if the store does not answer."""
        data = self._content(digest, self.place.read(digest + _PACKED))
        return data if data is not None and sha256(data) == digest else None

    def _content(self, digest: str, packed: bytes | None) -> bytes | None:
        return self._unpack(packed) if packed else self.place.read(digest)

    def _pack(self, data: bytes, base: str | None) -> bytes:
        stored_base = self.place.read(base + _PACKED) if base else None
        chain = stored_base[0] + 1 if stored_base else 1
        if base is None or chain > _LONGEST_CHAIN or (earlier := self.find(base)) is None:
            return _ALONE + zstandard.compress(data, 3)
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
        earlier = None
        if base != _NO_BASE:
            if len(base) < len(_NO_BASE) or (found := self.find(base.hex())) is None:
                return None
            earlier = _dictionary(found)
        try:
            return zstandard.ZstdDecompressor(dict_data=earlier).decompress(stored[_HEADER:])
        except (zstandard.ZstdError, MemoryError):  # A damaged header may claim any size.
            return None


def _dictionary(data: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(data, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
