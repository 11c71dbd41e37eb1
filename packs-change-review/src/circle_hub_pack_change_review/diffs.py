"""A unified diff, from `git diff`, `git format-patch` or `diff -u`, as files and hunks."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from circle_hub_contracts import Document, Limits, Outline, Prose

from .wording import MESSAGES

_MAIL = re.compile(r"From [0-9a-f]{40,64} ")
_GIT = "diff --git "
_BODY = ("--- ", "GIT binary patch", "-- ")
_NO_CHANGE = ("index ", "similarity index", "dissimilarity index")
_QUOTED_LAST = re.compile(r' ("(?:[^"\\]|\\.)*")$')


@dataclass(frozen=True, slots=True)
class Hunk:
    first: int
    last: int
    """Line numbers, from 1. The first is the `@@` line."""


@dataclass(frozen=True, slots=True)
class ChangedFile:
    name: str
    first: int
    last: int
    change: tuple[str, ...]
    """Git's own lines on a rename, a deletion, a mode or a binary file."""
    hunks: tuple[Hunk, ...]


def read_diff(data: bytes, media_type: str, limits: Limits) -> Document:
    # A diff may mix its files' encodings, and every byte counts, a carriage return too.
    text = data.decode("utf-8-sig", "backslashreplace").replace("\0", "\\x00")
    files = list(changed_files(text.removesuffix("\n").split("\n")))
    if not files:
        raise MESSAGES.error("no_diff")
    limits.hold("nodes", sum(1 + len(file.hunks) for file in files))
    sections = Outline(
        parents=[-1] * len(files),
        texts=[file.name for file in files],
        ids=[""] * len(files),
        lines=[file.first for file in files],
        last_lines=[file.last for file in files],
    )
    subject = re.search(r"^Subject: (?:\[.*?\] )?([^=\n].*)", text, re.MULTILINE)
    title = subject[1] if subject and _MAIL.match(text) else ", ".join(f.name for f in files[:3])
    return Document(media_type=media_type, title=title, prose=Prose(text=text, sections=sections))


def changed_files(lines: Sequence[str]) -> Iterator[ChangedFile]:
    """Git's headers are read here, and everything else by unidiff, so no hunk is passed over."""
    for start, stop in _stretches(lines):
        head = []
        if lines[start].startswith(_GIT):
            body = (at for at in range(start, stop) if lines[at].startswith(_BODY))
            head = [line.rstrip("\r") for line in lines[start : next(body, stop)]]
        offset = start + len(head)
        is_binary = bool(head) and offset < stop and lines[offset].startswith("GIT binary")
        patched = _patched(lines[offset + is_binary : stop], offset + is_binary)
        if head:
            hunks = patched.pop(0)[1] if patched else ()
            change = (line for line in head[1:] if line and not line.startswith(_NO_CHANGE))
            last = hunks[-1].last if hunks else stop if is_binary else offset
            yield ChangedFile(
                _name(head), start + 1, last, (*change, *lines[offset:stop][:is_binary]), hunks
            )
        for name, hunks in patched:
            yield ChangedFile(name, hunks[0].first - 2, hunks[-1].last, (), hunks)


def _stretches(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """From each git header to the next, without the commit messages of a mailbox."""
    start: int | None = 0
    for at, line in enumerate(lines):
        if start is None:
            # A message may quote a diff. git am would apply it, so it is read as one.
            start = at if line.rstrip("\r") == "---" or line.startswith(_GIT) else None
        elif line.startswith(("diff --cc ", "diff --combined ")):
            raise MESSAGES.error("combined_diff", line=at + 1)
        elif line.startswith(_GIT) or _MAIL.match(line):
            if at > start:
                yield start, at
            start = at if line.startswith(_GIT) else None
    if start is not None and start < len(lines):
        yield start, len(lines)


def _patched(lines: Sequence[str], offset: int) -> list[tuple[str, tuple[Hunk, ...]]]:
    try:
        files = PatchSet(f"{line}\n" for line in lines)
    except (UnidiffParseError, ValueError) as error:
        raise MESSAGES.error("diff_damaged", line=offset + 1, cause=str(error)[:200]) from None
    found = []
    for file in files:
        hunks = []
        for hunk in filter(None, file):
            first = offset + (hunk[0].diff_line_no or 0) - 1
            # Blank lines after a hunk are given to it, with no line type.
            hunks.append(Hunk(first, first + sum(bool(line.line_type) for line in hunk)))
        if hunks:
            found.append((file.path.strip(), tuple(hunks)))
    return found


def _name(head: Sequence[str]) -> str:
    for line in head:
        if line.startswith(("rename to ", "copy to ")):
            return _unquoted(line.split(" ", 2)[2])
    both = head[0].removeprefix(_GIT)
    # Without a rename both names are the same, so a space in them is no doubt.
    old, new = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    quoted = _QUOTED_LAST.search(both)
    name = _unquoted(quoted[1] if quoted else new)
    return name if old == new else name.partition("/")[2] or name


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    try:
        return codecs.escape_decode(name[1:-1].encode())[0].decode(errors="backslashreplace")
    except ValueError:
        return name
