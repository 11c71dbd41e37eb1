"""A text cut at its headings and at the labels of a case's parts, such as `**Steps**`."""

import re
from dataclasses import dataclass, field

from ...vocabulary import Column
from ..names import BODY, PLAIN, WEAK, Aside, Meaning, Names, is_verdict
from .lines import Line, unemphasised

_CORE = (*BODY, Column.PRECONDITION)
_NAMES_A_CASE = (Column.TITLE, Column.AUTOID)
_LABEL = re.compile(
    r"(?P<lead>(?:[-*+] +|> *)?)(?P<bold>\*\*|__)?(?P<name>[^:：*`\n]{1,40}?)"
    r"(?:(?(bold)(?P=bold)?) ?(?P<colon>[:：])(?(bold)(?P=bold)?)|(?(bold)(?P=bold))\Z)"
)
_STEP_FROM = re.compile(r"\*\*(Step \d{1,3})(?:\.\d+)?\b[ .:：–—-]*(.*)\*\*")
_BOLD_TITLE = re.compile(r"\*\*((?:TC|Test Case|用例)[-_ A-Z]{0,20}\d[^*]*)\*\*")
_NUMBERED_HEADING = re.compile(r"(?:\d+(?:\.\d+)*[.、)]?|[一二三四五六七八九十]+、) *")
_BELOW_ALL_HEADINGS = 99


@dataclass(slots=True)
class Part:
    """A heading or a label, with the lines up to the next one."""

    first: int
    last: int
    name: str
    meaning: Meaning | None
    """None for a heading that is no label."""
    level: int = 0
    value: str = ""
    """What follows the label on its line."""
    style: tuple[str, bool, bool] = ("", False, False)
    """The label's prefix, whether it is bold, and whether it has a colon."""
    lines: list[Line] = field(default_factory=list)
    header: list[str] | None = None
    """The header, if the part is a table of steps. Its lines are then the table's rows."""
    role: Column | Aside | None = field(init=False)

    def __post_init__(self) -> None:
        self.role = self.meaning.role if self.meaning else None

    def text(self) -> str:
        return trimmed("\n".join([self.value, *(line.text for line in self.lines)]))


def trimmed(text: str) -> str:
    """Remove Markdown's line-break backslash where no line follows it."""
    return text.strip().removeprefix("\\\n").removesuffix("\\").strip()


def parts_of(lines: list[Line], names: Names) -> list[Part]:
    """Split lines into parts. The first has no name, and holds the text before any other."""
    start = lines[0].number if lines else 1
    parts = [Part(start, start, "", None)]
    for line in lines:
        current = parts[-1]
        if line.level:
            found = _heading(line, current, names)
        elif line.cells is not None:
            found = _row(line, line.cells, current, names)
        else:
            found = [] if line.is_code else _label(line, current, names)
        if found:
            parts += found
        elif current.header and line.cells is None:
            parts.append(Part(line.number, line.number, "", Meaning(Aside.REMARK), lines=[line]))
        else:
            current.lines.append(line)
            current.last = line.number
    return parts


def _heading(line: Line, current: Part, names: Names) -> list[Part]:
    text = unemphasised(line.text)
    numbered = _NUMBERED_HEADING.match(text)
    name, _, value = text[numbered.end() if numbered else 0 :].replace("：", ":", 1).partition(":")
    meaning = names(name.strip())
    is_label = meaning.role is not Aside.UNKNOWN and (
        not value.strip() or meaning.role in (*_CORE, Column.PRIORITY)
    )
    if (
        current.role in BODY
        and 0 < current.level < line.level
        and meaning.role not in BODY
        and meaning.role is not Column.DATA
        and not _is_actual(name)
    ):
        return []
    at = line.number
    if is_label:
        return [Part(at, at, name.strip(), meaning, line.level, value.strip())]
    return [Part(at, at, text, None, line.level)]


def _label(line: Line, current: Part, names: Names) -> list[Part]:
    text, at = line.text.rstrip("\\") or line.text, line.number
    if text.startswith("_**") and text.endswith("**_"):
        text = text[1:-1]
    if text[0] == "*":
        if title := _BOLD_TITLE.fullmatch(text):
            return [Part(at, at, title[1], None, _BELOW_ALL_HEADINGS)]
        if step := _STEP_FROM.fullmatch(text):
            return [Part(at, at, step[1], names(step[1]), 0, step[2], ("", True, False))]
    is_prose = text[0] != "*" and len(text) > 40 and ":" not in text and "：" not in text
    if is_prose or text[0].isspace() or text[0].isdecimal() or text[0] in "\"'{<":
        return []
    if not (label := _LABEL.match(text)):
        return []
    name, value = label["name"].strip(), text[label.end() :].strip()
    style = (label["lead"][:1], bool(label["bold"]), bool(label["colon"]))
    if label["bold"] and label[0].count(label["bold"]) == 1:
        value = value.removesuffix(label["bold"])
    meaning = names(name)
    part = Part(at, at, name, meaning, 0, value, style)
    return [part] if _is_label(part, meaning, current) else []


def _is_label(part: Part, meaning: Meaning, current: Part) -> bool:
    """Within steps and results, `Name: Ann` or `Status: 200` is text."""
    role, (lead, is_bold, has_colon) = meaning.role, part.style
    within = current.role in (*_CORE, Column.DATA) and not current.header
    is_alike = part.style[:2] == current.style[:2] or bool(current.level and is_bold and not lead)
    if not is_bold and not has_colon:
        return (
            not lead
            and role in (*_CORE, Column.DATA, Column.POSTCONDITION)
            and (meaning.rank > WEAK and not current.style[1])
        )
    if within and meaning.step is not None and role is Column.STEPS:
        # Below `Expected`, `Step 2: the page opens` is a result that refers to step 2.
        follows_its_kind = current.role is not Column.EXPECTED or bool(current.value)
        return is_bold or (is_alike and follows_its_kind and not current.style[1])
    if role in _CORE and meaning.rank > WEAK:
        # A list item below `Steps` is a step or its result, unless the labels are list items too.
        is_in_a_step = current.style == ("", True, False) and current.role in BODY
        if (
            is_in_a_step
            and current.meaning
            and current.meaning.step
            and role is not Column.EXPECTED
        ):
            return part.style == current.style
        return not (within and lead and lead != current.style[0])
    if not within:
        is_field = role is not Aside.UNKNOWN or is_bold or (is_alike and bool(current.value))
        return is_field and has_colon if role is Aside.UNKNOWN else is_field
    if not is_alike:
        return is_bold and not lead and has_colon and current.style[2] and isinstance(role, Column)
    if current.style[1] and current.style[2] != has_colon and not current.style[2]:
        return role in (Column.PRIORITY, Column.POSTCONDITION) or _is_actual(part.name)
    if not has_colon and role in (*_NAMES_A_CASE, Column.PATH, Column.DESCRIPTION, *BODY):
        return False
    if role is Aside.EXECUTION:
        return is_verdict(part.value) or part.name.lower() not in (
            "status",
            "state",
            "状态",
            "date",
        )
    if role in _NAMES_A_CASE:
        says_case = re.search("test|case|用例", part.name, re.IGNORECASE)
        return bool(says_case) or (current.role is Column.EXPECTED and bool(current.value))
    if role is Aside.UNKNOWN:
        return is_bold and has_colon and bool(current.value) and not current.lines
    return is_bold or role in (Column.PRIORITY, Column.DATA, Column.POSTCONDITION, Column.TAGS)


def _is_actual(name: str) -> bool:
    return name.lower().startswith(("actual", "实际"))


def _row(line: Line, cells: list[str], current: Part, names: Names) -> list[Part]:
    """The header of a table of steps, or a form's row of labels and their values."""
    at = line.number
    meanings = [names(cell) for cell in cells if cell]
    roles = [meaning.role for meaning in meanings]
    known = sum(role is not Aside.UNKNOWN for role in roles)
    is_header = Column.STEPS in roles and (Column.EXPECTED in roles or current.role is Column.STEPS)
    is_header |= Column.EXPECTED in roles and Aside.STEP_NUMBER in roles
    if is_header and 2 * known > len(roles):
        return [Part(at, at, "", Meaning(Column.STEPS), header=cells)]
    if not meanings or (current.role in (*_CORE, Column.DATA) and current.style[0] != "|"):
        ends_the_steps = bool(meanings) and roles[0] in (*_NAMES_A_CASE, Column.POSTCONDITION)
        if not (current.header and ends_the_steps and meanings[0].rank >= PLAIN):
            return []
    if roles[0] is Aside.UNKNOWN and current.style[0] != "|":
        return []
    texts = [cell for cell in cells if cell]
    found = []
    while texts:
        name = texts.pop(0).rstrip(":：")
        has_value = texts and not (
            texts[1:] and names(texts[0]).rank >= PLAIN and isinstance(names(texts[0]).role, Column)
        )
        value = texts.pop(0) if has_value else ""
        found.append(Part(at, at, name, names(name), 0, value, ("|", False, False)))
    return found
