"""Packs a folder or several files into one zip. The same files always give the same bytes."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from struct import Struct
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from circle_hub_contracts import Limits

from ..parsers import has_a_parser
from ..parsers.archive import LEFT_OUT, UNREADABLE, is_litter
from ..wording import MESSAGES
from .project_file import PROJECT_FILE

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SNIFFED = 8_000
_NO_TEXT = re.compile("[\ud800-\udfff]")
_ENTRY, _PLACE, _END = Struct("<5H3L2H"), Struct("<3H2L"), Struct("<4H2LH")
_UTF8, _FIRST_DAY, _READABLE_FILE = 0x800, 0x21, 0o100644 << 16
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")

_Content = bytes | OSError | None
"""A file's bytes, the reason why it could not be opened, or None if it is left out."""


class Upload(NamedTuple):
    name: str
    data: bytes


class _Ignores(NamedTuple):
    """One `.gitignore`. To match a name against it, strip `below` and prepend `above`."""

    spec: "GitIgnoreSpec"
    below: str = ""
    above: str = ""


def pack_folder(folder: Path, limits: Limits, suffixes: Collection[str] = ()) -> Upload:
    """Zip a folder without its hidden files and those that `.gitignore` names.

    Links are not followed. A link, or a binary file that no parser reads, is stored by name only.
    `suffixes` are those that packs read, beside the built-in ones.
    """
    folder, own = folder.expanduser().resolve(), tuple(suffixes)
    entries = ((name, _content(entry, own, limits)) for name, entry in _walk(folder, limits))
    return Upload(_printable(f"{folder.name or 'folder'}.zip"), _zipped(entries, limits))


def pack_files(files: Iterable[tuple[str, bytes]], limits: Limits) -> Upload:
    """Zip files with their paths, as a browser sends them. Their common folder names the upload."""
    listed = [([p for p in name.replace("\\", "/").split("/") if p], data) for name, data in files]
    tops = {parts[0] if len(parts) > 1 else "" for parts, _ in listed}
    top = tops.pop() if len(tops) == 1 else ""
    named: dict[str, bytes] = {}
    for parts, data in listed:
        name = "/".join(parts[bool(top) :]) or "file"
        if name in named:
            raise MESSAGES.error("folder_name_repeated", name=name[:200])
        named[name] = data
    ignores = [
        _Ignores(_spec(data.decode("utf-8-sig", "replace")), name.removesuffix(".gitignore"))
        for name, data in sorted(named.items(), key=lambda each: each[0].count("/"))
        if name.rpartition("/")[2] == ".gitignore"
    ]

    def is_wanted(name: str) -> bool:
        parts = name.split("/")
        ways = [*accumulate(f"{part}/" for part in parts[:-1]), name]
        return not any(map(_is_hidden, parts)) and not any(
            _is_ignored(way, [i for i in ignores if way.startswith(i.below) and way != i.below])
            for way in ways
        )

    wanted = sorted(each for each in named.items() if is_wanted(each[0]))
    return Upload(f"{top or 'files'}.zip", _zipped(wanted, limits))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == PROJECT_FILE or is_litter(name)


def _zipped(entries: Iterable[tuple[str, _Content]], limits: Limits) -> bytes:
    """Not compressed, since another zlib would give other bytes. `zipfile` is five times slower."""
    files, directory, size = list[bytes](), list[bytes](), 0
    for name, content in entries:
        limits.hold("members", len(directory) + 1)
        data, comment = (content, b"") if isinstance(content, bytes) else (b"", _cause(content))
        path = _printable(name).encode()
        limits.hold("file", size + len(data))
        shared = _ENTRY.pack(
            20, _UTF8, 0, 0, _FIRST_DAY, crc32(data), len(data), len(data), len(path), 0
        )
        files += (b"PK\3\4" + shared + path, data)
        place = _PLACE.pack(len(comment), 0, 0, _READABLE_FILE, size)
        directory.append(b"PK\1\2\x14\3" + shared + place + path + comment)
        size += len(files[-2]) + len(data)
    # Zip readers rely on the directory's size, so the count can be capped at its maximum.
    listing, count = b"".join(directory), min(len(directory), 0xFFFF)
    return b"".join(
        (*files, listing, b"PK\5\6", _END.pack(0, 0, count, count, len(listing), size, 0))
    )


def _cause(error: OSError | None) -> bytes:
    return UNREADABLE + (error.strerror or "").encode() if error else LEFT_OUT


def _content(entry: os.DirEntry[str], suffixes: tuple[str, ...], limits: Limits) -> _Content:
    try:
        if not entry.is_file(follow_symlinks=False):
            return None
        # A file object for each of thousands of small files would double the time.
        file = os.open(entry, os.O_RDONLY | os.O_NOFOLLOW)
        try:
            pieces = [start := os.read(file, _SNIFFED)]
            is_binary = b"\0" in start and not start.startswith(_UTF16_MARKS)
            if is_binary and not (
                has_a_parser(entry.name) or entry.name.lower().endswith(suffixes)
            ):
                return None
            size = len(start)
            while size <= limits.file and (piece := os.read(file, size + _SNIFFED)):
                pieces.append(piece)
                size += len(piece)
            return b"".join(pieces)
        finally:
            os.close(file)
    except OSError as error:
        return error


def _walk(folder: Path, limits: Limits) -> Iterator[tuple[str, os.DirEntry[str]]]:
    waiting = [("", _ignores_above(folder))]
    while waiting:
        prefix, ignores = waiting.pop()
        limits.hold("depth", prefix.count("/"))
        try:
            entries = sorted(os.scandir(folder / prefix), key=lambda each: each.name)
        except OSError as error:
            # Skipping an unreadable folder would make a partial upload look complete.
            path = _printable(str(folder / prefix))
            raise MESSAGES.error("folder_unreadable", path=path, cause=error.strerror) from None
        if any(each.name == ".gitignore" for each in entries):
            ignores = [*ignores, *_read_ignores(folder / prefix, below=prefix)]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            name = prefix + entry.name + "/" * is_folder
            if _is_hidden(entry.name) or _is_ignored(name, ignores):
                continue
            if is_folder:
                waiting.append((name, ignores))
            else:
                yield name, entry


def _is_ignored(name: str, ignores: list[_Ignores]) -> bool:
    """Whether the name is ignored. The nearest `.gitignore` with a matching pattern decides."""
    for spec, below, above in reversed(ignores):
        if (said := spec.check_file(above + name.removeprefix(below)).include) is not None:
            return said
    return False


def _ignores_above(folder: Path) -> list[_Ignores]:
    """The `.gitignore` files above the folder, except any that ignores the folder itself."""
    found: list[_Ignores] = []
    for each in (folder, *folder.parents):
        if each != folder:
            above = f"{folder.relative_to(each).as_posix()}/"
            found[:0] = (i for i in _read_ignores(each, above=above) if not _is_ignored("", [i]))
        if os.path.lexists(each / ".git"):
            return found
    return []


def _read_ignores(folder: Path, below: str = "", above: str = "") -> list[_Ignores]:
    file = folder / ".gitignore"
    try:
        if file.is_symlink() or not file.is_file():
            return []
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        path = _printable(str(file))
        raise MESSAGES.error("folder_unreadable", path=path, cause=error.strerror) from None
    return [_Ignores(_spec(text), below, above)]


def _spec(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        """Git skips a pattern that it can't parse."""
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, text.splitlines()))


def _printable(name: str) -> str:
    """Percent-encode the bytes of a file name that are not valid text."""
    return _NO_TEXT.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", name)
