"""The cases of a folder: each file is read alone, and then they are put one after another."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from circle_hub_contracts import Document, HubError, Member, Problem, offsets_of, selector

from ..cases import Branch, Case, Place, Reading, remember
from ..cases.spelling import folded
from ..cases.storing import StoredCase, as_lines
from ..parameters import CaseParameters
from ..vocabulary import CaseRule
from ..wording import MESSAGES
from .absence import HOLDS_NO_CASES, UNFIT_SETTING

_MAPS = (".km", ".xmind", ".mm", ".opml")
"""A mind map in a folder of cases is meant to hold cases, so it is not skipped if unmarked."""
_SELDOM_CASES = (".pdf", ".zip", ".html", ".htm", ".txt")
_ABOUT_THE_FOLDER = re.compile(
    r"(?:^|/)(?:readme|license|changelog|contributing|说明)[^/]*$", re.IGNORECASE
)
_NEED_NO_MARK = (CaseRule.DEPTH, CaseRule.LEAVES)
_NAMED = 5

_Found = tuple[Reading, Sequence[Case]] | Problem | None
"""A file's reading with its cases, or why it has none."""


def fitted(
    name: str,
    document: Document,
    parameters: CaseParameters,
    read: Callable[[Document, CaseParameters], Reading],
) -> Reading | None:
    """Read one file with those parameters that fit it. A folder's files share one set of them."""
    for each in _fewer(name, document, parameters):
        try:
            return read(document, each)
        except HubError as error:
            if error.reason not in (HOLDS_NO_CASES, UNFIT_SETTING):
                raise
            last = error
    if name.lower().endswith(_MAPS):
        raise last
    return None


def _fewer(name: str, document: Document, parameters: CaseParameters) -> Iterator[CaseParameters]:
    if parameters.columns and document.table:
        cells = {folded(c) for s in document.table.sheets for row in s.rows[:100] for c in row}
        present = {k: v for k, v in parameters.columns.items() if folded(v) in cells}
        parameters = parameters.model_copy(update={"columns": present})
    rule = parameters.case_rule
    if rule is CaseRule.AUTO:
        yield parameters
        return
    auto = parameters.model_copy(update={"case_rule": CaseRule.AUTO})
    if rule in _NEED_NO_MARK and not name.lower().endswith(_MAPS):
        # These rules would find cases in any outline, even a README, so try `auto` first.
        yield auto
        if document.media_type == "text/markdown" and not _ABOUT_THE_FOLDER.search(name):
            yield parameters
    else:
        yield from (parameters, auto)


@cache
def _readings() -> TypeAdapter[Reading]:
    return TypeAdapter(Reading)


def as_text(name: str, reading: Reading | None) -> str | None:
    """A file's reading, for the Hub to cache: a line for all but its cases, and two for each."""
    if reading is None:
        return None
    for case in reading.cases:
        remember(case)
    _put_in_folder(reading, name)
    lines = [line for case in reading.cases for line in as_lines(case)]
    reading.cases.clear()
    return "\n".join([_readings().dump_json(reading).decode(), *lines])


def read_members(members: Sequence[Member]) -> Reading:
    without_cases = cache(_readings().validate_json)  # It is the same for most files.

    def found(member: Member) -> _Found:
        if not member.reading:
            return member.problem
        lines = member.reading.split("\n")
        return without_cases(lines[0]), [*map(StoredCase, lines[1::2], lines[2::2])]

    return _joined([(each.name, each.extent, found(each)) for each in members])


def read_folder(document: Document, read: Callable[[str, Document], Reading | None]) -> Reading:
    """Read a folder that was parsed as one document."""

    def found(name: str, member: Document) -> _Found:
        try:
            reading = read(name, member)
        except HubError as error:
            return error.problems[0]
        if reading is None:
            return None
        _put_in_folder(reading, name)
        return reading, reading.cases

    return _joined([(name, m.extent, found(name, m)) for name, m in document.members.items()])


def _put_in_folder(reading: Reading, name: str) -> None:
    """Add the file's name to each key, place and path of its reading."""
    entry, folders = selector("entry", name), name.split("/")[:-1]

    def moved(places: Iterable[Place]) -> list[Place]:
        return [Place(f"{entry}&{each.selector}", each.text) for each in places]

    for case in reading.cases:
        case.file, case.key, case.selector = name, f"{name}:{case.key}", f"{entry}&{case.selector}"
        own = case.branch
        case.branch = Branch((*folders, *own.path), own.starts, own.tags, own.preconditions)
        if case.repeated_results or case.blank_results:
            case.repeated_results = tuple(moved(case.repeated_results))
            case.blank_results = tuple(moved(case.blank_results))
    for places in filter(None, (reading.ignored, reading.outside, reading.untitled)):
        places[:] = moved(places)


def _joined(files: Sequence[tuple[str, tuple[int, int], _Found]]) -> Reading:
    whole, rules = Reading(CaseRule.AUTO, []), Counter[CaseRule]()
    above: tuple[tuple[int, str], ...] = ()
    offsets = offsets_of(extent for _, extent, _ in files)
    for (name, (first, _), found), offset in zip(files, offsets, strict=True):
        if isinstance(found, tuple):
            reading, cases = found
            above = _starts(above, name.split("/"), offset + first)
            for case in cases:
                _shift(case, offset, above)
            whole.cases.extend(cases)
            whole.ignored.extend(reading.ignored)
            whole.outside.extend(reading.outside)
            whole.untitled.extend(reading.untitled)
            whole.columns.update(reading.columns)
            rules[reading.rule] += len(cases)
        elif found and not (found.code == "PARSE_FAILED" and name.lower().endswith(_SELDOM_CASES)):
            whole.unreadable[name] = found
        else:
            whole.skipped.append(name)
    if not whole.cases:
        raise _no_cases(whole)
    return replace(whole, rule=rules.most_common(1)[0][0])


def _starts(
    before: tuple[tuple[int, str], ...], names: list[str], position: int
) -> tuple[tuple[int, str], ...]:
    """Where each folder above a file begins, and the file itself."""
    shared = 0
    while shared < min(len(before), len(names)) - 1 and before[shared][1] == names[shared]:
        shared += 1
    return (*before[:shared], *((position, name) for name in names[shared:]))


def _shift(case: Case, offset: int, above: tuple[tuple[int, str], ...]) -> None:
    """Turn its positions in its file into positions in the folder."""
    case.first, case.last, own = case.first + offset, case.last + offset, case.branch
    starts = above + tuple([(offset + position, text) for position, text in own.starts])
    case.branch = Branch(own.path, starts, own.tags, own.preconditions)


def _no_cases(folder: Reading) -> HubError:
    """The error for a folder with no cases. Its files' errors come first: they say what to set."""
    causes = (
        MESSAGES.problem("folder_file_failed", name=name, cause=each.message, fix=each.fix)
        for name, each in [*folder.unreadable.items()][:_NAMED]
    )
    names = ", ".join(folder.skipped[:_NAMED]) + ", …" * (len(folder.skipped) > _NAMED)
    count = len(folder.skipped) + len(folder.unreadable)
    return HubError(
        *causes, MESSAGES.problem("folder_without_cases", count=count, names=names or "-")
    )
