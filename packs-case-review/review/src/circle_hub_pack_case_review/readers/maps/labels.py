"""The words that mark a case and its parts: as a tag, as a prefix, or as a heading over a list."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...vocabulary import Part
from .tree import Tree

_WORDS = {
    Part.CASE: ("用例", "tc", "case", "title"),
    Part.PRECONDITION: ("前置条件", "pc", "pre", "precondition", "preconditions"),
    Part.STEP: ("执行步骤", "测试步骤", "步骤", "step", "steps"),
    Part.EXPECTED: ("预期结果", "预期", "exp", "expected", "expected result", "expected results"),
    Part.DATA: ("测试数据", "test data"),
    Part.REMARK: ("rc", "备注"),
    Part.ID: ("id",),
    Part.TAG: ("tag",),
}


class Label(NamedTuple):
    part: Part
    text: str
    """The text without its mark. It is empty for a heading."""
    priority: str = ""


class Labels:
    def __init__(self, more: Mapping[Part, list[str]]) -> None:
        self._parts = {word: part for part, words in _WORDS.items() for word in words}
        added = {
            word.strip().rstrip(":：").lower(): part
            for part, words in more.items()
            for word in words
        }
        added.pop("", None)
        self._parts |= added
        # An English word alone, such as the tag `id`, is too common to be a mark.
        self._stand_alone = {
            word: part for word, part in self._parts.items() if not word.isascii() or word in added
        }
        words = "|".join(map(re.escape, self._parts))
        self._prefix = re.compile(
            rf"(\*\*|__)?(?:tc-(?P<priority>p\d)|(?P<word>{words}))"
            r"(?(1)\1?)[^\S\n]*(?:(?P<colon>[:：])(?(1)\1?)|\Z)",
            re.IGNORECASE | re.ASCII,
        )

    def is_mark(self, tag: str) -> bool:
        return tag.strip().lower() in self._stand_alone

    def find(self, tree: Tree) -> dict[int, Label]:
        found = {}
        for node, match in enumerate(map(self._prefix.match, tree.texts)):
            if match and (label := self._prefixed(match, bool(tree.outline.lines))):
                found[node] = label
        for node, tags in tree.outline.tags.items():
            for tag in tags:
                if part := self._stand_alone.get(tag.strip().lower()):
                    if node not in found or found[node].part is not part:
                        found[node] = Label(part, tree.texts[node])
                    break
        return {node: label for node, label in found.items() if node not in tree.dropped}

    def _prefixed(self, match: re.Match[str], in_markdown: bool) -> Label | None:
        word = (match["word"] or "tc").lower()
        part = self._parts[word]
        if match["colon"]:
            text = match.string[match.end() :].strip()
            if match[1] and match[0].count(match[1]) == 1:
                text = text.removesuffix(match[1])
            return Label(part, text, (match["priority"] or "").upper())
        is_heading = part is not Part.CASE and (in_markdown or word in self._stand_alone)
        return Label(part, "") if is_heading else None
