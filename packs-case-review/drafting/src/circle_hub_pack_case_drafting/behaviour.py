"""Which words of a defect say what went wrong, and which say what should happen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from circle_hub_contracts import Document

_OUTCOME = r"(?:results?|behaviou?rs?|outputs?|outcomes?|responses?)"
_LABELS = {
    "expected": rf"(?:expected|desired|intended|correct)(?: {_OUTCOME})?|expectations?"
    r"|what (?:did |do )?(?:you|i) expect(?:ed)?(?: to (?:happen|see))?|what should happen"
    r"|what is the expected \w+|fix(?:ed)?|resolution|solution|acceptance criteria"
    r"|(?:预期|期望|期待)的?(?:结果|行为|输出|效果)?|修复(?:说明|方案|后)?|解决方案|验收标准",
    "actual": rf"(?:actual|observed)(?:ly)?(?: {_OUTCOME})?|(?:current|wrong) {_OUTCOME}|results?"
    r"|what (?:actually )?happen(?:s|ed)(?: instead)?|what did you see(?: instead)?"
    r"|what is the (?:current|actual) \w+(?: behaviou?r)?|what do you see instead"
    r"|describe the bug|symptoms?|got"
    r"|(?:实际|实测|当前)的?(?:结果|行为|输出|现象|情况|表现)|实际|(?:测试)?结果|(?:问题|故障|错误)?现象",
    "other": r"(?:steps?|how)(?: to reproduce)?|(?:to )?reproduce|environment|version|notes?"
    r"|workaround|(?:root )?cause|description|additional \w+"
    r"|(?:重现|复现|操作|测试)?步骤|(?:测试)?环境|版本|备注|原因(?:分析)?|前置条件",
}
_NAMES = "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items())
_LABEL = re.compile(
    r"(?:^(?:[ \t>*_#\\\[【|-]|\d{1,2}[.、)]|[^\w\s\x00-\x7f]){0,16}"
    r"|(?<=[.;。；,，])[ *_\[【]{0,4})"
    rf"(?:{_NAMES})[ *_]{{0,4}}(?:[:：?？\]】|][ *_:：]{{0,4}}|$)",
    re.IGNORECASE,
)
_ESCAPED_HEADING = re.compile(r"\\#{1,6}\s")
_CLAUSE = re.compile(
    r"[.,;](?=\s)|[，。；]|\bbut\b|但|(?=instead of|rather than|而不是|而非)", re.I
)
_WISH = re.compile(
    r"\b(?:should|ought|instead of|rather than)\b|(?<!as )\bexpect(?:ed|s)?\b"
    r"|应[该当为]|本应|而不是|而非|期望|预期",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Behaviour:
    """The defect's texts of each kind, with white space collapsed."""

    actual: str
    expected: str

    @classmethod
    def of(cls, defect: Document) -> Self:
        parts: dict[str, list[str]] = {kind: [] for kind in _LABELS}
        for kind, text in _labelled(defect):
            parts[kind].append(text)
        # If a defect states the expected behaviour elsewhere, its title describes the symptom.
        actual = [*parts["actual"], *([defect.title] if "".join(parts["expected"]).strip() else [])]
        clauses = [each for text in actual for each in _CLAUSE.split(text) if _WISH.search(each)]
        return cls(_spaced(" ".join(actual)), _spaced(" ".join([*parts["expected"], *clauses])))

    def is_actual(self, quote: str) -> bool:
        """Whether the quotation describes what went wrong, even if it only overlaps that text."""
        pieces = [_spaced(text).strip(" .。") for _, text in _pieces(quote, "other")]
        return any(each and each in self.actual and each not in self.expected for each in pieces)


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _labelled(defect: Document) -> Iterator[tuple[str, str]]:
    """The labelled texts. A label covers the rest of its paragraph.

    A label that is alone on its line covers everything up to the next label or heading.
    """
    kind, depth, ends_with_paragraph = "other", 0, False
    for level, line in _lines(defect):
        if (level and not 0 < depth < level) or (ends_with_paragraph and not line.strip()):
            kind, depth = "other", 0
        pieces = list(_pieces(line, kind))
        if len(pieces) > 1:
            kind, depth, ends_with_paragraph = pieces[-1][0], level, bool(pieces[-1][1].strip())
        yield from pieces


def _pieces(text: str, kind: str) -> Iterator[tuple[str, str]]:
    start = 0
    for label in _LABEL.finditer(text):
        yield kind, text[start : label.start()]
        kind, start = str(label.lastgroup), label.end()
    yield kind, text[start:]


def _lines(document: Document) -> Iterator[tuple[int, str]]:
    """Each line with its heading level, or 0 if it is not a heading."""
    if document.prose:
        sections, levels = document.prose.sections, dict[int, int]()
        for line, parent in zip(sections.lines, sections.parents, strict=False):
            levels[line] = levels[sections.lines[parent]] + 1 if parent >= 0 else 1
        for number, text in enumerate(document.prose.lines, 1):
            # A tracker's pack may escape the headings of a text, and they still end a part.
            yield levels.get(number, 9 if _ESCAPED_HEADING.match(text) else 0), text
    elif document.table:
        for sheet in document.table.sheets:
            first = sheet.rows[0] if sheet.rows else []
            has_header = any(_LABEL.fullmatch(each) for each in first[1:])
            for row in filter(None, sheet.rows):
                across = [(row[0], " ".join(row[1:]))]
                for name, value in zip(first, row, strict=False) if has_header else across:
                    yield from ((1, name), (0, value))
    elif outline := document.outline:
        depths: list[int] = []
        for node, (parent, text) in enumerate(zip(outline.parents, outline.texts, strict=True)):
            depths.append(depths[parent] + 1 if parent >= 0 else 1)
            yield depths[-1], text
            yield from ((0, line) for line in outline.notes.get(node, "").splitlines())
