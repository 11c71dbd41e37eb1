"""Zip containers, read in memory and within the limits."""

import lzma
import zlib
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from .original import Original

_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)
_ENCRYPTED = 0x1
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Package:
    def __init__(self, original: Original) -> None:
        self._original = original
        if original.data.startswith(_OLE_SIGNATURE):
            raise original.failed("parse_encrypted_or_old")
        try:
            self._zip = ZipFile(BytesIO(original.data))
        except _DAMAGE as error:
            raise original.failed("parse_damaged", cause=error) from None
        self.entries = {
            entry.filename: entry
            for entry in self._zip.infolist()
            if not entry.filename.endswith("/")
        }
        self.unpacked_size = sum(entry.file_size for entry in self.entries.values())
        original.limits.hold("members", len(self.entries))
        original.limits.hold("unpacked", self.unpacked_size)

    def part(self, name: str) -> Original:
        """A member that the format requires."""
        if name not in self.entries:
            raise self._original.failed("parse_part_missing", part=name)
        data = self.unpack(self.entries[name])
        return replace(self._original, data=data, name=f"{self._original.name}/{name}")

    def unpack(self, entry: ZipInfo) -> bytes:
        if entry.flag_bits & _ENCRYPTED:
            raise self._original.failed("parse_encrypted")
        # Only these two are unpacked piece by piece, so that a false size can't exhaust memory.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self._original.failed("parse_compression", part=entry.filename)
        try:
            with self._zip.open(entry) as member:
                return member.read(entry.file_size + 1)
        except _DAMAGE as error:
            raise self._original.failed("parse_damaged", cause=error) from None
