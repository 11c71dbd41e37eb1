"""A zip, whose members are documents. Nothing is written out."""

from contextlib import suppress
from zipfile import ZipInfo

from circle_hub_contracts import Code, Document, HubError, Text

from ..wording import MESSAGES
from .formats import ZIP, media_type_of, parse
from .original import PIECES_TO_A_NODE, Original
from .packages import Package

_UTF8_NAME = 0x800


def read(original: Original) -> Document:
    package = Package(original)
    limits = original.limits
    members: dict[str, Document] = {}
    unreadable: dict[str, Text] = {}
    nodes, unpacked = 0, package.unpacked_size
    for entry in package.entries.values():
        name = _name_of(entry)
        if name.startswith("__MACOSX/") or name.endswith(".DS_Store"):
            continue
        member = Original(package.unpack(entry), name, media_type_of(name), limits)
        if member.media_type == ZIP:
            unreadable[name] = MESSAGES.text("parse_nested_archive", name=name)
            continue
        try:
            # Workbooks and maps are zips themselves, and count with what they unpack to.
            if member.data.startswith(b"PK\x03\x04"):
                unpacked += Package(member).unpacked_size
                limits.hold("unpacked", unpacked)
            members[name] = parse(member)
        except HubError as error:
            if error.code == Code.LIMIT_EXCEEDED:
                raise
            unreadable[name] = error.problems[0].message
        else:
            nodes += _node_count(members[name])
            limits.hold("nodes", nodes)
    if not members:
        cause = next(iter(unreadable.values()), "")
        raise original.failed("parse_no_member", cause=cause)
    return Document(media_type=ZIP, members=members, unreadable=unreadable)


def _name_of(entry: ZipInfo) -> str:
    """Chinese Windows writes names in GB18030, and macOS in UTF-8, without saying so."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        for encoding in ("gb18030", "utf-8"):
            with suppress(UnicodeError):
                name = entry.filename.encode("cp437").decode(encoding)
    return name.replace("\\", "/")


def _node_count(document: Document) -> int:
    if document.table:
        return document.table.row_count
    lines = document.prose.text.count("\n") if document.prose else 0
    return max(len(document.outline or ()), lines // PIECES_TO_A_NODE)
