"""The rule `sections`: a case is a heading, or a whole file, with labelled steps or results."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...cases import Case, Step
from ...cases.spelling import narrow
from ...vocabulary import Column
from ..filling import Filler
from ..names import BODY, WEAK, Aside, Names, is_verdict
from ..numbering import Entry, split_list
from ..scripts import script_lines
from ..tables.headers import header_at
from ..tables.rows import add_body
from .lines import Line
from .parts import Part, trimmed

_CASE_PREFIX = re.compile(
    r"(?:tc-(?P<priority>p\d)|tc|case|title|test case|scenario|测试用例|用例)"
    r" ?[:：]\s*",
    re.IGNORECASE,
)
_ID_PREFIX = re.compile(
    r"(?:(?:Test [Cc]ase|用例) ?)?\[?(?P<id>[A-Z]{1,10}(?:[-_][A-Z]{1,12}){0,3}[-_]?\d{1,9}"
    r"(?:[-_.]\d{1,9})*)(?:\]:?|\s?[:：]| [-–—|]|(?P<bare> ))\s*(?=\S)"
)
_ITEM = re.compile(
    r"(\s*)(?:\\?[-*+•]\s+(?:\[[ xX]\] +)?|(\d{1,3})(?:\\?[.)]\s+|[、．）]|\.(?=[^\d\s])))"
)
_ACTION_PREFIX = re.compile(r"\A\*{0,2}(?:Action|操作)\*{0,2}[:：]\*{0,2}\s*")
_RESULT_PREFIX = re.compile(
    r"[*_]{0,2}(?:exp|expected(?: results?)?|预期(?:结果)?|期望(?:结果)?)"
    r"[*_]{0,2}[:：][*_]{0,2}\s*",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Section:
    heading: Part
    above: "Section | None"
    parts: list[Part] = field(default_factory=list)
    has_cases_below: bool = False

    @property
    def preface(self) -> list[Line]:
        """The lines that belong to no label: those below the heading, or below a one-line field."""
        below_fields = (line for part in self.parts if _is_one_line(part) for line in part.lines)
        return [*self.heading.lines, *below_fields]

    @property
    def has_body(self) -> bool:
        return _lists_steps(self.preface) or any(
            part.meaning and part.role in BODY and (part.meaning.rank > WEAK or part.style[1])
            for part in self.parts
        )

    @property
    def last(self) -> int:
        return (self.parts[-1] if self.parts else self.heading).last

    def ancestors(self) -> "list[Section]":
        """The sections above this one, outermost first."""
        found, section = [], self.above
        while section:
            found.append(section)
            section = section.above
        return found[::-1]


def _is_one_line(part: Part) -> bool:
    return bool(part.value) and part.role in (Column.TITLE, Column.AUTOID, Column.PRIORITY)


def _lists_steps(lines: list[Line]) -> bool:
    """A numbered list whose items have `Expected:` below them needs no label."""
    is_numbered = False
    for line in lines:
        item = None if line.is_code else _ITEM.match(line.text)
        if item and not item[1]:
            is_numbered = bool(item[2])
        elif is_numbered and _RESULT_PREFIX.match(line.text[item.end() if item else 0 :].lstrip()):
            return True
    return False


def sections_of(parts: list[Part]) -> list[Section]:
    """Each heading that is no label, with the labels that belong to it."""
    sections = [current := Section(parts[0], None)]
    roles: set[Column | Aside | None] = set()
    for at, part in enumerate(parts[1:], 1):
        level = current.heading.level
        if part.level and _is_a_title(part, parts[at + 1 : at + 2], current):
            part.meaning = part.role = None
            above: Section | None = current
            while above and above.heading.level >= part.level:
                above = above.above
            sections.append(current := Section(part, above))
            roles.clear()
            continue
        if (
            part.role in (Column.TITLE, Column.AUTOID)
            and part.role in roles
            and not roles.isdisjoint(BODY)
        ):
            # Labels alone begin a further case below the same heading.
            above = current if current.heading.name and not current.heading.meaning else None
            heading = Part(part.first, part.first, "", None, level)
            sections.append(current := Section(heading, current.above if above else None))
            roles.clear()
        current.parts.append(part)
        roles.add(part.role)
    return sections


def _is_a_title(heading: Part, following: list[Part], current: Section) -> bool:
    """Whether a heading starts a section, rather than labelling a part of the current case.

    `Notes` beside `Steps` is a part of the case, while `Data` above cases is a module.
    """
    is_below = heading.level > current.heading.level and bool(current.heading.level)
    holds_more = any(part.level > heading.level for part in following)
    if heading.role in BODY:
        return False
    holds_labels = any(part.role in BODY and not part.level for part in following)
    if heading.meaning and heading.role in (Column.PRECONDITION, Column.DESCRIPTION, Column.DATA):
        return holds_more and any(part.meaning is None for part in following)
    if holds_more or holds_labels or named_by(heading.name).autoid:
        return True
    beside_labels = any(part.level == heading.level for part in current.parts[-20:])
    if heading.meaning or beside_labels:
        return not is_below and not beside_labels and bool(current.heading.level)
    return not (is_below and any(part.role in BODY for part in following))


@dataclass(frozen=True, slots=True)
class Named:
    title: str
    autoid: str = ""
    priority: str = ""
    is_marked: bool = False


def named_by(heading: str) -> Named:
    """`TC-12: Log in` has an id, and `tc-P1: Log in` a priority."""
    if prefix := _CASE_PREFIX.match(heading):
        return Named(heading[prefix.end() :], "", (prefix["priority"] or "").upper(), True)
    # `IPV6 routes` and `SHA-256 is used` begin with no id.
    if (prefix := _ID_PREFIX.match(plain := narrow(heading))) and (
        not prefix["bare"] or plain.startswith("TC")
    ):
        return Named(heading[prefix.end() :], prefix["id"])
    return Named(heading)


def fill(
    case: Case, section: Section, named: list[tuple[str, str]], names: Names
) -> Mapping[str, Column | Aside]:
    """Fill a case from its section. `named` has the front matter and the inherited fields."""
    filler = Filler(case)
    has_results = any(part.role is Column.EXPECTED for part in section.parts)
    has_steps = any(part.role is Column.STEPS for part in section.parts)
    preface = [line for line in section.preface if not _is_a_forms_header(line)]
    steps: list[Step] = []
    by_step = is_a_caption = False
    if not has_steps:
        at = next((at for at, line in enumerate(preface) if _ITEM.match(line.text)), len(preface))
        steps = _steps(preface[at:], filler, has_results=has_results)
        preface = preface[:at]
    described = "\n".join(line.text for line in preface)
    for part in section.parts:
        if (
            part.role in BODY
            and part.meaning
            and part.meaning.rank == WEAK
            and not part.style[1]
            and part.role is Column.EXPECTED
            and case.has_result
        ):
            named.append((part.name, part.text()))
            continue
        if part.role is Column.STEPS:
            if _has_own_results(steps) or part.header:
                filler.pair(steps, ())
                steps = []
            by_step = bool(part.meaning and part.meaning.step is not None)
            added = _part_steps(part, filler, names, has_results=has_results)
            if is_a_caption and by_step and steps and added and steps[-1].number == added[0].number:
                # `Step 1 from TC-4: Log in` only heads the shared steps `Step 1.1` and so on.
                added[0].text = f"{steps.pop().text}\n{added[0].text}".strip()
            steps, is_a_caption = steps + added, by_step and not part.lines
        elif part.role is Column.EXPECTED and not _is_noted(part):
            _add_results(part, steps, filler, by_step=by_step)
            steps = []
        elif _is_one_line(part):
            named.append((part.name, part.value.strip("`")))
        else:
            named.append((part.name or "notes", _listed(part)))
    filler.pair(steps, ())
    filler.add(Column.DESCRIPTION, "", described.strip())
    roles = filler.add_named(named, names)
    filler.finish()
    return roles


def _is_a_forms_header(line: Line) -> bool:
    """Whether the line is a header such as `| Field | Value |`."""
    return line.begins_table and len(line.cells or ()) == 2


def _has_own_results(steps: list[Step]) -> bool:
    return bool(steps and steps[-1].expected)


def _is_noted(part: Part) -> bool:
    """Whether the part records a test run's verdict, such as `Result: Pass`."""
    return bool(part.meaning and part.meaning.rank == WEAK and is_verdict(part.text()))


def _listed(part: Part) -> str:
    """The part's text, with a list's marks taken off."""
    if not part.lines:
        return part.value
    texts = (text for _, text, _ in _items(part.lines, keep_nested=True))
    return "\n".join([part.value, *texts]).strip()


def _items(
    lines: list[Line], *, keep_nested: bool = False
) -> Iterator[tuple[int | None, str, list[str]]]:
    """The number, text and inner items of each outer item, and of each line outside a list."""
    number, texts, indent = None, list[str](), None
    inner: list[list[str]] = []
    for line in lines:
        item = None if line.is_code else _ITEM.match(line.text)
        is_outer = item and (indent is None or len(item[1]) <= indent)
        if item and is_outer and number is not None and not item[2]:
            is_outer = False  # Bullets straight below a numbered step belong to it.
        goes_on = (
            indent is not None or line.is_code or line.cells is not None or line.text[0] == " "
        )
        if is_outer or not texts or (not item and not goes_on):
            if texts:
                yield number, trimmed("\n".join(texts)), ["\n".join(each) for each in inner]
            number = int(item[2]) if item and item[2] else None
            texts, inner = [line.text[item.end() if item else 0 :].strip()], []
            indent = len(item[1]) if item else None
            continue
        said = line.text[item.end() if item else 0 :].strip()
        if not keep_nested and not line.is_code and (item or _RESULT_PREFIX.match(said)):
            inner.append([said])
        else:
            (inner[-1] if inner else texts).append(line.text if line.is_code else line.text.strip())
    if texts:
        yield number, trimmed("\n".join(texts)), ["\n".join(each) for each in inner]


def _steps(lines: list[Line], filler: Filler, *, has_results: bool) -> list[Step]:
    """Items below a step are its results, unless the case has its results elsewhere."""
    items = list(_items(lines))
    has_results |= any(_RESULT_PREFIX.match(each) for _, _, inner in items for each in inner)
    steps: list[Step] = []
    for number, text, inner in items:
        if steps and (prefix := _RESULT_PREFIX.match(text)):
            filler.add_result(steps[-1].expected, text[prefix.end() :])
        else:
            text, *results = _RESULT_PREFIX.split(_ACTION_PREFIX.sub("", text))
            steps.append(Step(text.rstrip(" -–—→>\n") if results else text, results, number))
        step, details, in_results = steps[-1], [], not has_results
        for each in inner:
            prefix = _RESULT_PREFIX.match(each)
            if in_results := in_results or bool(prefix):
                filler.add_result(step.expected, each[prefix.end() if prefix else 0 :].strip())
            else:
                details.append(f"- {each}")
        step.text = "\n".join([step.text, *details])
    return steps


def _part_steps(part: Part, filler: Filler, names: Names, *, has_results: bool) -> list[Step]:
    if part.header:
        rows = [part.header, *(line.cells or [] for line in part.lines)]
        header = header_at(rows, 0, names)
        for cells in rows[1:]:
            cells = cells + [""] * (len(header.roles) - len(cells))
            add_body(filler, header, cells)
            for name, role, text in zip(header.names, header.roles, cells, strict=True):
                if role in (Aside.UNKNOWN, Aside.REMARK, Column.DESCRIPTION):
                    filler.add(Aside.REMARK, name, text)
        return []
    if part.meaning and part.meaning.step is not None:
        return [Step(part.text(), [], part.meaning.step)]
    if (
        not has_results
        and not _ITEM.match(text := part.text())
        and (script := script_lines(text.strip("`~").removeprefix("gherkin").strip()))
    ):
        filler.add_script(script)
        return []
    steps = [Step(text, [], number) for number, text in split_list(part.value)]
    listed = _steps(part.lines, filler, has_results=has_results)
    # Markdown lets every item of a list be numbered 1.
    if len(listed) > 1 and all(step.number == 1 for step in listed):
        for number, step in enumerate(listed, 1):
            step.number = number
    return steps + listed


def _add_results(part: Part, steps: list[Step], filler: Filler, *, by_step: bool) -> None:
    """Add results to `steps`, those since the last results. `by_step`: each had its own label."""
    case, results = filler.case, split_list(part.value)
    is_list = all(_ITEM.match(line.text) or line.text[0] == " " for line in part.lines if line.text)
    if by_step and not is_list:
        results = [Entry(None, part.text())]
    else:
        results += (Entry(n, text) for n, text, _ in _items(part.lines, keep_nested=True))
    numbers, known = [number for number, _ in results], {step.number for step in steps} - {None}
    if not by_step and len(steps) > 1 and known.issuperset(numbers) and numbers != [1]:
        filler.pair(steps, results)
        return
    follows_a_step = by_step or len(steps) == 1 or bool(case.steps)
    filler.pair(steps, ())
    owner = case.steps[-1].expected if follows_a_step and case.steps else case.expected
    if part.meaning and part.meaning.step is not None:
        named = (each for each in reversed(case.steps[-99:]) if each.number == part.meaning.step)
        owner = next((step.expected for step in named), owner)
    for number, text in results:
        filler.add_result(owner, text, may_repeat=by_step and number is not None)
