"""Zip containers, read in memory and within the limits."""

import lzma
import posixpath
import zlib
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from .original import Original

_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)
_HEADER_SIZE = 30
_ENCRYPTED = 0x1
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Related(NamedTuple):
    kind: str
    """The last word of the relationship's type, such as `styles`."""
    part: str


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

    def related(self, part: str) -> dict[str, Related]:
        """The parts that an Office file's part names, by id. The file itself is the part ""."""
        from .elements import load_xml

        folder, name = posixpath.split(part)
        # Part names ignore letter case.
        names = {each.lower().replace("\\", "/"): each for each in self.entries}
        listing = names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        found = {}
        for each in load_xml(self.part(listing)) if listing else ():
            path = posixpath.normpath(posixpath.join("/", folder, each.get("Target", "")))
            path = path.lstrip("/").lower()
            if target := names.get(path) or names.get(unquote(path)):
                found[each.get("Id", "")] = Related(each.get("Type", "").rpartition("/")[2], target)
        return found

    def part_of_kind(self, source: str, kind: str, usual: str) -> str | None:
        """The part that `source` names for a purpose, or else the one with the usual name."""
        named = (each.part for each in self.related(source).values() if each.kind == kind)
        return next(named, usual if usual in self.entries else None)

    def main_part(self, usual: str) -> str:
        return self.part_of_kind("", "officeDocument", usual) or usual

    def _stored(self, entry: ZipInfo) -> bytes | None:
        """A fast path for uncompressed entries.

        It returns None if `zipfile` should read the entry.
        """
        whole, head = self._original.data, entry.header_offset
        start = head + _HEADER_SIZE + int.from_bytes(whole[head + 26 : head + 28], "little")
        data = whole[start : start + entry.file_size]
        is_whole = len(data) == entry.file_size and zlib.crc32(data) == entry.CRC
        return data if is_whole else None

    def unpack(self, entry: ZipInfo) -> bytes:
        if entry.flag_bits & _ENCRYPTED:
            raise self._original.failed("parse_encrypted")
        # Only these two are unpacked piece by piece, so that a false size can't exhaust memory.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self._original.failed("parse_compression", part=entry.filename)
        if entry.compress_type == ZIP_STORED and (data := self._stored(entry)) is not None:
            return data
        try:
            with self._zip.open(entry) as member:
                return member.read(entry.file_size + 1)
        except _DAMAGE as error:
            raise self._original.failed("parse_damaged", cause=error) from None
