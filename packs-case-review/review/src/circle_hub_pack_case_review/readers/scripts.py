"""One text that holds both steps and results, in the ways in which tools write it."""

import json
import re
from html import unescape

from circle_hub_plugins import without_html

from ..vocabulary import Column
from .names import names_with

Line = tuple[Column, str]
"""A step, a result, a precondition or data, in the order in which they are written."""

_NAMES = names_with({})
_RESULT_MARK = re.compile(
    r"(?:^|(?<=\s))(?:[-*>] )?\**(?:expected(?: (?:results?|outcome))?|预期(?:结果)?|期望(?:结果)?)"
    r" ?\d{0,3}\**[:：]\**",
    re.IGNORECASE,
)
_STEP_MARK = re.compile(
    r"\**(?:step(?: description)?|action|步骤|操作) ?\d{0,3}\**(?:[:：.]\**|$)", re.IGNORECASE
)
_NUMBERED = re.compile(r"[(\[]?(\d{1,3})(?:[.)\]、](?!\d))\s*")
_RULER = re.compile(r"[-=_*]{3,}")
_KEYWORD = re.compile(
    r"(?:(given|when|then|and|but)\s|(假如|假设|当|那么|而且|并且|但是))\s*", re.I
)
_KEYWORDS = {
    **dict.fromkeys(("given", "假如", "假设"), Column.PRECONDITION),
    **dict.fromkeys(("when", "当"), Column.STEPS),
    **dict.fromkeys(("then", "那么"), Column.EXPECTED),
}
_XML_TEXT = re.compile(r"<parameterizedString[^<>]*>([^<]*)|<compref [^<>]*?ref=\"(\d+)\"")


def script_lines(text: str) -> list[Line] | None:
    """Split a text into steps and results. Returns None if it holds only steps."""
    if text.startswith("<steps"):
        return _from_xml(text)
    if text.startswith("[") and text.endswith("]") and (lines := _from_json(text)):
        return lines
    if _RESULT_MARK.search(text):
        return _from_marks(text)
    return _from_keywords(text) if "\n" in text else None


def _from_xml(text: str) -> list[Line]:
    """Azure DevOps: each step has two strings, its action and its result, as escaped HTML."""
    lines: list[Line] = []
    is_action = True
    for html, shared in _XML_TEXT.findall(text):
        if shared:
            lines.append((Column.STEPS, f"Shared steps {shared}"))
        else:
            role = Column.STEPS if is_action else Column.EXPECTED
            lines.append((role, without_html(f"<div>{unescape(html)}</div>")))
            is_action = not is_action
    return lines


def _from_json(text: str) -> list[Line]:
    """Xray: a list of objects, whose action, data and result may be wrapped in `fields`."""
    try:
        steps = json.loads(text, strict=False)
        objects = [step.get("fields", step).items() for step in steps]
    except (ValueError, AttributeError, RecursionError):
        return []
    lines: list[Line] = []
    for members in objects:
        texts = {
            _NAMES(key).role: without_html(value.strip()).encode(errors="replace").decode()
            for key, value in members
            if isinstance(value, str)
        }
        parts = (Column.STEPS, Column.DATA, Column.EXPECTED)
        lines += [(part, texts[part].replace("\0", "")) for part in parts if part in texts]
    return lines


def _from_marks(text: str) -> list[Line]:
    """`Step 1:` or `1.` begins a step, and `Expected result:` its result."""
    marks = list(_RESULT_MARK.finditer(text))
    blocks: list[tuple[Column, list[str]]] = [(Column.STEPS, [])]
    number = 0
    numbers_are_results = False
    for line in map(str.strip, _RESULT_MARK.sub("\n\0", text).split("\n")):
        role, said = blocks[-1]
        numbered = _NUMBERED.match(line)
        if line.startswith("\0"):
            blocks.append((Column.EXPECTED, [rest] if (rest := line[1:].strip()) else []))
            numbers_are_results = bool(_NUMBERED.match(rest))
        elif mark := _STEP_MARK.match(line, numbered.end() if numbered else 0):
            blocks.append((Column.STEPS, [line[mark.end() :]]))
        elif _RULER.fullmatch(line):
            blocks.append((Column.STEPS, []))
        elif (
            numbered
            and int(numbered[1]) == number + 1
            and not (
                role is Column.EXPECTED and (numbers_are_results or (len(marks) == 1 and not said))
            )
        ):
            number += 1
            blocks.append((Column.STEPS, [line[numbered.end() :]]))
        elif line and not re.fullmatch(r"steps[:：]", line, re.IGNORECASE):
            numbers_are_results |= role is Column.EXPECTED and bool(numbered) and not said
            said.append(line)
    return [(role, text) for role, said in blocks if (text := "\n".join(said).strip())]


def _from_keywords(text: str) -> list[Line] | None:
    """Read Given, When and Then lines that are in a cell, with no feature around them."""
    lines: list[Line] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        keyword = _KEYWORD.match(line)
        role = _KEYWORDS.get((keyword[1] or keyword[2]).lower()) if keyword else None
        if keyword and (role or lines):
            lines.append((role or lines[-1][0], line[keyword.end() :]))
        elif lines and len(lines[-1][1]) < 10_000:
            lines[-1] = (lines[-1][0], f"{lines[-1][1]}\n{line}")
        elif lines or not line.lower().startswith(("scenario", "场景")):
            return None
    return lines if any(role is Column.EXPECTED for role, _ in lines) else None
