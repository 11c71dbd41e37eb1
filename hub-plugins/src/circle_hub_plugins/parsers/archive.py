"""Zip archives, whose members are documents. Nothing is extracted to disk."""

from contextlib import suppress
from typing import NamedTuple
from zipfile import ZipInfo

from circle_hub_contracts import Code, Document, HubError, Problem, Text

from ..wording import MESSAGES
from .formats import ZIP, media_type_of, parse
from .original import PIECES_TO_A_NODE, Original
from .packages import Package

UNREADABLE = b"unreadable: "
"""Begins the comment of an entry whose file could not be opened when its folder was packed."""
LEFT_OUT = b"left out"
"""The comment of an entry that is stored by name only, such as a link."""
_NEVER_EMPTY = (".xlsx", ".xlsm", ".xls", ".ods", ".docx", ".xmind", ".km", ".mm")
"""No program saves these with no bytes, so an empty one has lost its content."""
_UTF8_NAME = 0x800
_LITTER = frozenset(("__MACOSX", ".DS_Store", ".git", "Thumbs.db"))


class Packed(NamedTuple):
    name: str
    data: bytes
    problem: Problem | None = None
    """Why its bytes are missing."""


def read(original: Original) -> Document:
    limits = original.limits
    members: dict[str, Document] = {}
    unreadable: dict[str, Text] = {}
    nodes = 0
    for name, data, problem in unpacked(original):
        if problem:
            unreadable[name] = problem.message
            continue
        try:
            members[name] = parse(Original(data, name, media_type_of(name), limits))
        except HubError as error:
            if error.code == Code.LIMIT_EXCEEDED:
                raise
            unreadable[name] = error.problems[0].message
        else:
            nodes += node_count(members[name])
            limits.hold("nodes", nodes)
    if not members:
        cause = next(iter(unreadable.values()), "")
        raise original.failed("parse_no_member", cause=cause)
    return Document(media_type=ZIP, members=members, unreadable=unreadable)


def unpacked(original: Original) -> list[Packed]:
    """The zip's files, grouped by folder, whatever their order in the zip."""
    original.limits.hold("file", len(original.data))
    if not original.data:
        raise original.failed("parse_empty")
    package, files = Package(original), {}
    size = package.unpacked_size
    for entry in package.entries.values():
        name = _name_of(entry)
        if is_litter(name):
            continue
        data, problem = package.unpack(entry), None
        if entry.comment.startswith(UNREADABLE):
            cause = entry.comment.removeprefix(UNREADABLE).decode(errors="replace")[:200]
            problem = MESSAGES.problem("parse_not_opened", name=name, cause=cause)
        elif media_type_of(name) == ZIP:
            problem = MESSAGES.problem("parse_nested_archive", name=name)
        elif not data and entry.comment != LEFT_OUT and name.lower().endswith(_NEVER_EMPTY):
            problem = Original(data, name, ZIP, original.limits).failed("parse_empty").problems[0]
        elif data.startswith(b"PK\x03\x04"):
            # Workbooks and maps are zips themselves, and count with what they unpack to.
            size += _unpacked_size(Original(data, name, ZIP, original.limits))
            original.limits.hold("unpacked", size)
        files[name] = Packed(name, data, problem)
    return sorted(files.values(), key=lambda each: _order(each.name))


def is_litter(name: str) -> bool:
    """Whether this is a file that programs leave behind, such as Office's `~$` lock files."""
    parts = name.split("/")
    return parts[-1].startswith(("~$", "._", ".~lock.")) or not _LITTER.isdisjoint(parts)


def node_count(document: Document) -> int:
    if document.table:
        return document.table.row_count
    lines = document.prose.text.count("\n") if document.prose else 0
    return max(len(document.outline or ()), lines // PIECES_TO_A_NODE)


def _unpacked_size(member: Original) -> int:
    try:
        return Package(member).unpacked_size
    except HubError as error:
        if error.code == Code.LIMIT_EXCEEDED:
            raise
        return 0  # The member's own parser will report the damage.


def _order(name: str) -> tuple[list[str], str]:
    *folders, file = name.split("/")
    return folders, file


def _name_of(entry: ZipInfo) -> str:
    """Chinese Windows writes names in GB18030, and macOS in UTF-8, without saying so."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME and not name.isascii():
        for encoding in ("gb18030", "utf-8"):
            with suppress(UnicodeError):
                name = entry.filename.encode("cp437").decode(encoding)
    return "/".join(each for each in name.replace("\\", "/").split("/") if each not in ("", "."))
