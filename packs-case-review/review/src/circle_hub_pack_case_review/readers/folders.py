"""The cases of a folder: each file is read alone, and then they are put one after another."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from circle_hub_contracts import Document, HubError, Member, Problem, offsets_of, selector

from ..cases import Branch, Place, Reading, remember
from ..cases.spelling import folded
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


def as_text(reading: Reading | None) -> str | None:
    """Serialise a file's reading, for the Hub to cache."""
    if reading is None:
        return None
    for case in reading.cases:
        remember(case)
    columns = to_json(reading.columns)
    reading.columns.clear()
    return (columns + b"\n" + _readings().dump_json(reading, exclude_defaults=True)).decode()


def read_members(members: Sequence[Member]) -> Reading:
    columns: dict[str, None] = {}  # Most files have the same, so each kind is decoded once.

    def found(member: Member) -> Reading | Problem | None:
        if not member.reading:
            return member.problem
        own, _, cases = member.reading.partition("\n")
        columns[own] = None
        return _readings().validate_json(cases)

    whole = _joined([(each.name, each.extent, found(each)) for each in members])
    for each in columns:
        whole.columns.update(from_json(each))
    return whole


def read_folder(document: Document, read: Callable[[str, Document], Reading | None]) -> Reading:
    """Read a folder that was parsed as one document."""

    def found(name: str, member: Document) -> Reading | Problem | None:
        try:
            return read(name, member)
        except HubError as error:
            return error.problems[0]

    return _joined([(name, m.extent, found(name, m)) for name, m in document.members.items()])


def _joined(files: Sequence[tuple[str, tuple[int, int], Reading | Problem | None]]) -> Reading:
    whole, rules = Reading(CaseRule.AUTO, []), Counter[CaseRule]()
    above: tuple[tuple[int, str], ...] = ()
    offsets = offsets_of(extent for _, extent, _ in files)
    for (name, (first, _), found), offset in zip(files, offsets, strict=True):
        if isinstance(found, Reading):
            above = _starts(above, name.split("/"), offset + first)
            _add(whole, found, name, offset, above)
            rules[found.rule] += len(found.cases)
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


def _add(
    whole: Reading, reading: Reading, name: str, offset: int, starts: tuple[tuple[int, str], ...]
) -> None:
    entry, folders = selector("entry", name), name.split("/")[:-1]

    def moved(places: Iterable[Place]) -> list[Place]:
        return [Place(f"{entry}&{each.selector}", each.text) for each in places]

    def below_folders(branch: Branch) -> Branch:
        own = [(offset + position, text) for position, text in branch.starts]
        return Branch((*folders, *branch.path), (*starts, *own), branch.tags, branch.preconditions)

    for case in reading.cases:
        case.file, case.key, case.selector = name, f"{name}:{case.key}", f"{entry}&{case.selector}"
        case.first, case.last = case.first + offset, case.last + offset
        case.branch = below_folders(case.branch)
        if case.repeated_results or case.blank_results:
            case.repeated_results = tuple(moved(case.repeated_results))
            case.blank_results = tuple(moved(case.blank_results))
    whole.cases.extend(reading.cases)
    if reading.ignored or reading.outside or reading.untitled:
        whole.ignored.extend(moved(reading.ignored))
        whole.outside.extend(moved(reading.outside))
        whole.untitled.extend(moved(reading.untitled))
    whole.columns.update(reading.columns)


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
