"""The lines of a text, each known as a heading, a table's row, code or running text."""

import re
from dataclasses import dataclass

from circle_hub_contracts import Prose

_FENCE = re.compile(r"(?:[-*+] +|\d{1,3}[.)] +)?(`{3,}|~{3,})[^`]*$")
_RULER = re.compile(r" {0,3}(?:[-*_=] ?){3,}")
_DELIMITER_ROW = re.compile(r"\|? *:?-+:? *(?:\| *:?-+:? *)*\|?")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"(`[^`\n]*`)|<br ?/?>", re.IGNORECASE)
_EMPHASISED = re.compile(r"(\*\*|__)([^*_]+)\1")


@dataclass(slots=True)
class Line:
    number: int
    """The line's number, counted from 1."""
    text: str
    level: int = 0
    """The level, if the line is a heading."""
    cells: list[str] | None = None
    is_code: bool = False
    begins_table: bool = False


def lines_of(prose: Prose, skipped: int, *, is_markdown: bool) -> list[Line]:
    """Classify the lines, dropping blanks, rules and comments. The text is kept as written."""
    sections = prose.sections
    headings = dict(zip(sections.lines, range(len(sections)), strict=True))
    found: list[Line] = []
    fence, in_comment, in_table = "", False, False
    for number, written in enumerate(prose.lines[skipped:], skipped + 1):
        text = written.strip()
        if fence:
            found.append(Line(number, written.rstrip(), is_code=True))
            fence = "" if text.startswith(fence) else fence
        elif not text:
            in_table = False
        elif number in headings:
            node = headings[number]
            title = sections.texts[node].strip()
            found.append(Line(number, title, sections.depths[node] + 1))
        elif "|" in text and _DELIMITER_ROW.fullmatch(text):
            if found and found[-1].number == number - 1 and not found[-1].level:
                found[-1].cells = _cells(prose.lines[number - 2].strip(), is_markdown)
                found[-1].begins_table = in_table = True
        elif not is_markdown:
            is_row = text[0] == text[-1] == "|"
            found.append(Line(number, text, cells=_cells(text, False) if is_row else None))
        elif in_comment or text.startswith("<!--"):
            in_comment = "-->" not in text
        elif ("```" in text or "~~~" in text) and (opened := _FENCE.match(text)):
            fence = opened[1]
            found.append(Line(number, written.rstrip(), is_code=True))
        elif "|" in text and (in_table or text[0] == text[-1] == "|"):
            found.append(Line(number, text, cells=_cells(text, True)))
        elif text[0] not in "-*_=" or not _RULER.fullmatch(text):
            found.append(Line(number, written.rstrip()))
    return found


def unemphasised(text: str) -> str:
    whole = _EMPHASISED.fullmatch(text)
    return whole[2].strip() if whole else text


def _cells(row: str, is_markdown: bool) -> list[str]:
    cells = _CELL_BORDER.split(row.removeprefix("|"))
    if row.endswith("|") and not cells[-1]:
        cells.pop()
    texts = [_BREAK.sub(lambda found: found[1] or "\n", cell).strip() for cell in cells]
    texts = [text.replace("\\|", "|") for text in texts]
    return [unemphasised(text) for text in texts] if is_markdown else texts
