"""The cases of a text: the rows of its tables of cases, and its sections with steps or results."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from circle_hub_contracts import Document, Outline, lines_selector

from ...cases import Branch, Case, Place, Reading
from ...cases.spelling import narrow
from ...parameters import CaseParameters
from ...vocabulary import CaseRule, Column
from ..filling import branch_after, path_of
from ..names import BODY, OTHER, Aside, Names, names_with, served
from ..tables.headers import find_header
from ..tables.rows import Grid
from ..tables.sheets import doubted, has_body, names_cases, read_grid
from .front_matter import front_matter
from .lines import Line, lines_of
from .parts import parts_of
from .sections import Section, fill, named_by, sections_of

_RULES = (CaseRule.AUTO, CaseRule.TABLE, CaseRule.SECTIONS)
_IS_AN_OUTLINE = re.compile(
    r"^ *(?:[-*+]|\d+\.) +\**(?:tc(?:-p\d)?|case|用例|pc|pre|rc)\**[:：]"
    r"|^\**(?:tc(?:-p\d)?|case|用例|pc|pre|rc|tag)\**[:：]",
    re.IGNORECASE | re.MULTILINE,
)
"""The short prefixes of a mind map, which the rule `labelled` reads."""
_HANDED_DOWN = (Column.PRECONDITION, Column.TAGS, Column.REQUIREMENTS)
_OF_THE_PATH = frozenset((Column.PATH, Aside.SUBGROUP))
_FOLDERS = frozenset(("folder", "directory", "component", "components", "area", "category"))


def read_text(document: Document, parameters: CaseParameters) -> Reading | None:
    prose, rule = document.prose, parameters.case_rule
    is_markdown = document.media_type == "text/markdown"
    if prose is None or rule not in _RULES or (document.outline is not None and not is_markdown):
        return None
    names = names_with(parameters.columns)
    front = front_matter(prose.text if is_markdown else "")
    lines = lines_of(prose, front.lines, is_markdown=is_markdown)
    reading = Reading(CaseRule.TABLE, [])
    if rule is not CaseRule.SECTIONS and "|" in prose.text:
        lines = _read_tables(lines, prose.sections, reading, parameters)
    is_outline = rule is CaseRule.AUTO and is_markdown and not front.fields
    if is_outline and (parameters.prefixes or _IS_AN_OUTLINE.search(prose.text)):
        return None
    if rule is CaseRule.TABLE:
        return reading if reading.cases else None
    key = partial(_key, document.outline)
    written = read_sections(lines, front.fields, names, lines_selector, key)
    if not reading.cases:
        return written if written.cases else None
    rows = [case.first for case in reading.cases]
    for case in written.cases:
        if bisect_left(rows, case.first) == bisect_left(rows, case.last + 1):
            reading.cases.append(case)
    reading.cases.sort(key=lambda case: case.first)
    return reading


def _key(outline: Outline | None, line: int) -> str:
    """The key of the heading's node, the same as the rules for outlines would give it."""
    if outline is not None:
        node = bisect_left(outline.lines, line)
        if node < len(outline) and outline.lines[node] == line:
            return f"@{outline.path(node)}"
    return f"@line.{line}"


def _tables(lines: list[Line]) -> Iterator[list[Line]]:
    table: list[Line] = []
    for line in lines:
        # Only the line of dashes below the header may be missing between two rows.
        is_apart = table and line.number - table[-1].number > 1 + (len(table) == 1)
        if table and (line.cells is None or line.begins_table or is_apart):
            yield table
            table = []
        if line.cells is not None:
            table.append(line)
    if table:
        yield table


def _read_tables(
    lines: list[Line], headings: Outline, reading: Reading, parameters: CaseParameters
) -> list[Line]:
    """Reads the tables whose rows are cases, and returns the other lines."""
    names, taken = names_with(parameters.columns), set[int]()
    for table in _tables(lines):
        start = table[0].number
        rows: list[list[str]] = [[] for _ in range(start, table[-1].number + 1)]
        for line in table:
            rows[line.number - start] = line.cells or []
        header = find_header(rows, names)
        if not header or header.row > 1 or not names_cases(header, parameters):
            continue
        if not header.has(Column.TITLE) and not _has_ids(rows, header.first(Column.AUTOID)):
            continue
        if not has_body(header) and not (doubted(rows, header) and _says_test(header.written)):
            continue
        node = bisect_left(headings.lines, start) - 1
        above = [*headings.ancestors(node), node] if node >= 0 else []
        path = tuple(name for each in above if (name := headings.texts[each].strip()))
        key = partial(_row_key, start)
        read_grid(Grid(rows, start, _line_selector, key, path), header, reading, parameters)
        taken.update(line.number for line in table)
    return [line for line in lines if line.number not in taken]


def _says_test(names: Sequence[str]) -> bool:
    return bool(re.search("test|case|title|用例|标题", " ".join(names), re.IGNORECASE))


def _has_ids(rows: list[list[str]], at: int | None) -> bool:
    """Whether a column holds case ids. In a table of steps, `ID` is only a step number."""
    ids = [cells[at] for cells in rows[1:] if at is not None and at < len(cells)]
    return any(each and not each.isdecimal() for each in ids)


def _line_selector(line: int) -> str:
    return lines_selector(line, line)


def _row_key(start: int, row: int) -> str:
    return f"@line.{start + row}"


def read_sections(
    lines: list[Line],
    front: list[tuple[str, str]],
    names: Names,
    selector: Callable[[int, int], str],
    key: Callable[[int], str],
) -> Reading:
    """With front matter and no more than one section that has steps, the file is one case."""
    sections = sections_of(parts_of(lines, names))
    reading = Reading(CaseRule.SECTIONS, [])
    bodies = [section for section in sections if section.has_body]
    is_one = bool(front) and len(bodies) == 1
    front_roles = set() if bodies else {names(name).role for name, text in front if text}
    if Column.TITLE in front_roles:
        is_one = not front_roles.isdisjoint(BODY) or {Column.AUTOID, Column.PRIORITY} <= front_roles
    if is_one:
        chosen = [_whole(sections, bodies)]
    else:
        for section in bodies:
            for above in section.ancestors():
                above.has_cases_below = True
        chosen = [section for section in sections if _is_case(section, bool(bodies))]
        front = [each for each in front if names(each[0]).role in _HANDED_DOWN]
    branch, folders = Branch(), {name for name, _ in front if name.lower() in _FOLDERS}
    shared = {
        id(section): [(p.name, p.text()) for p in section.parts if p.role in _HANDED_DOWN]
        for section in sections
        if section.has_cases_below and not section.has_body
    }
    for section in chosen:
        heading, ancestors = section.heading, section.ancestors()
        first, last = (1, max(section.last, 1)) if is_one else (heading.first, section.last)
        case = Case(key(heading.first), selector(first, last), first, last, 1, branch, "")
        named = [each for each in front if each[0] not in folders]
        named += (each for above in ancestors for each in shared.get(id(above), ()))
        roles = fill(case, section, named, names)
        # A folder named in the front matter stays out of the path, which has the real folder.
        case.other |= {name: text for name, text in front if name in folders and text}
        path = [above.heading.name for above in ancestors if above.heading.name]
        for name, text in () if _OF_THE_PATH.isdisjoint(roles.values()) else named:
            if roles[name] in _OF_THE_PATH and text not in path:
                path += path_of(text, name)
        _name(case, section)
        branch = case.branch = branch_after(branch, path, first, first)
        reading.columns.update({n: served(roles[n]) if n in roles else OTHER for n, _ in front})
        reading.cases.append(case)
    if not any(map(_is_more_than_a_recipe, reading.cases)):
        return Reading(CaseRule.SECTIONS, [])
    taken = set(map(id, chosen))
    reading.outside.extend(
        Place(selector(section.heading.first, section.last), section.heading.name)
        for section in (() if is_one else sections)
        if section.heading.name and id(section) not in taken and not section.has_cases_below
    )
    return reading


def _is_more_than_a_recipe(case: Case) -> bool:
    """Whether it has a result, an id or a priority. Steps alone could be a how-to guide."""
    return case.has_result or bool(case.autoid or case.priority)


def _is_case(section: Section, beside_cases: bool) -> bool:
    if section.has_body:
        return True
    named = named_by(section.heading.name)
    return beside_cases and not section.has_cases_below and bool(named.is_marked or named.autoid)


def _whole(sections: list[Section], bodies: list[Section]) -> Section:
    """One section that holds all the others, as its parts."""
    main = bodies[0] if bodies else sections[min(1, len(sections) - 1)]
    whole = Section(main.heading, None)
    for section in sections:
        if section is not main and section.heading.lines:
            whole.parts.append(section.heading)
        whole.parts += section.parts
    if whole.parts:
        whole.parts[-1].last = sections[-1].last
    return whole


def _name(case: Case, section: Section) -> None:
    """Take from the heading whatever no label has given."""
    heading = section.heading.name
    if case.autoid and narrow(heading).startswith(case.autoid):
        heading = heading[len(case.autoid) :].lstrip(" :：-–—.")
    named = named_by(heading)
    case.autoid, case.priority = case.autoid or named.autoid, case.priority or named.priority
    if not case.title:
        case.title = named.title
    if not case.title:
        case.title, _, case.description = case.description.partition("\n")
    case.title = case.title or case.autoid
