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
_NO_CHANGE = re.compile(r"index [0-9a-f]+\.\.[0-9a-f]+( \d+)?|(dis)?similarity index \d+%")
_HEADER = re.compile(
    r"(old|new|new file|deleted file) mode \d+|(rename|copy) (from|to) .+|Binary files .+ differ"
    f"|GIT binary patch|{_NO_CHANGE.pattern}"
)
_BINARY_DATA = re.compile(r"(literal|delta) \d+|[A-Za-z]([!-~]{5}){1,13}|")
_NOTICE = re.compile(
    r"Submodule (.+) (?:[0-9a-f]+\.\.\.?[0-9a-f]+.*|contains \w+ content)"
    r"|(?:Binary files|Files|Symbolic links) .+ and (.+) differ|Only in (.+)|\* Unmerged path (.+)"
)
"""A change that git or diff reports in a sentence, with no header and no hunk."""
_LONGEST_NOTICE = 1_000
_SUBMODULE_COMMIT = re.compile(r"  [<>] .*")
_QUOTED_LAST = re.compile(r' ("(?:[^"\\]|\\.)*")$')


@dataclass(frozen=True, slots=True)
class Hunk:
    first: int
    last: int
    """`first` and `last` are line numbers, from 1. The first is the `@@` line."""


@dataclass(frozen=True, slots=True)
class ChangedFile:
    name: str
    first: int
    last: int
    change: tuple[str, ...]
    """Git's own lines on a rename, a deletion, a mode or a binary file."""
    hunks: tuple[Hunk, ...]
    head: range
    """The numbers of the header lines that `name` and `change` come from."""


def read_diff(data: bytes, media_type: str, limits: Limits) -> Document:
    # A diff may mix its files' encodings, and every byte counts, a carriage return too.
    text = data.decode("utf-8-sig", "backslashreplace").replace("\0", "\\x00")
    files = changed_files(text.removesuffix("\n").split("\n"))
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


def changed_files(lines: Sequence[str]) -> list[ChangedFile]:
    """In the order of the diff."""
    files = [file for stretch in _stretches(lines) for file in _files_in(lines, *stretch)]
    return sorted([*files, *_notices(lines, files)], key=lambda file: file.first)


def unexplained(lines: Sequence[str], files: Sequence[ChangedFile]) -> list[int]:
    """The numbers of the lines that are neither blank, nor a file's header, nor in a hunk."""
    known = {number for file in files for number in file.head}
    known.update(n for file in files for h in file.hunks for n in range(h.first, h.last + 1))
    return [n for n, line in enumerate(lines, 1) if n not in known and line.strip()]


def _files_in(lines: Sequence[str], start: int, stop: int) -> Iterator[ChangedFile]:
    """Parse git's headers here and the rest with unidiff, so that no hunk is skipped."""
    offset, head = start, []
    if lines[start].startswith(_GIT):
        offset = _past(_HEADER, lines, start + 1, stop)
        head = [line.rstrip("\r") for line in lines[start:offset]]
        if head[-1] == "GIT binary patch":
            offset = _past(_BINARY_DATA, lines, offset, stop)
    patched = _patched(lines[offset:stop], offset)
    if head:
        hunks: tuple[Hunk, ...] = ()
        if patched and patched[0][1][0].first == offset + 3:
            hunks = patched.pop(0)[1]
            names = (line[4:].rstrip("\t\r") for line in lines[offset : offset + 2])
            offset += 2 * all(name == "/dev/null" or name in head[0] for name in names)
        change = tuple(line for line in head[1:] if not _NO_CHANGE.fullmatch(line))
        last = hunks[-1].last if hunks else offset
        yield ChangedFile(_name(head), start + 1, last, change, hunks, range(start + 1, offset + 1))
    for name, hunks in patched:
        first = hunks[0].first - 2
        is_named = lines[first - 1].startswith("--- ") and lines[first].startswith("+++ ")
        names_at = range(first, first + 2 * is_named)
        yield ChangedFile(name, first, hunks[-1].last, (), hunks, names_at)


def _notices(lines: Sequence[str], files: Sequence[ChangedFile]) -> Iterator[ChangedFile]:
    inside = {number for file in files for number in range(file.first, file.last + 1)}
    for number, line in enumerate(lines, 1):
        if number not in inside and (notice := _NOTICE.fullmatch(line[:_LONGEST_NOTICE].rstrip())):
            last = _past(_SUBMODULE_COMMIT, lines, number, len(lines))
            name, said = "".join(notice.groups("")), tuple(lines[number - 1 : last])
            yield ChangedFile(name, number, last, said, (), range(number, last + 1))


def _past(pattern: re.Pattern[str], lines: Sequence[str], start: int, stop: int) -> int:
    """The index of the first line from `start` on that does not match."""
    others = (at for at in range(start, stop) if not pattern.fullmatch(lines[at].rstrip("\r")))
    return next(others, stop)


def _stretches(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The ranges from each git header to the next, without a mailbox's commit messages."""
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
            # unidiff adds blank lines after a hunk to that hunk, with no line type.
            hunks.append(Hunk(first, first + sum(bool(line.line_type) for line in hunk)))
        if hunks:
            found.append((file.path.strip(), tuple(hunks)))
    return found


def _name(head: Sequence[str]) -> str:
    for line in head:
        if line.startswith(("rename to ", "copy to ")):
            return _unquoted(line.split(" ", 2)[2])
    both = head[0].removeprefix(_GIT)
    # Without a rename both names are equal, so split in the middle even if they contain spaces.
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
