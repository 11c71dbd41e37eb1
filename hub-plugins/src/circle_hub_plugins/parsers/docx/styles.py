"""Word's styles, each with what it inherits."""

import re

from ..elements import Element

_HEADING_NAME = re.compile(r"heading ?([1-9])", re.IGNORECASE)
_BODY_LEVEL = 9
_LONGEST_CHAIN = 32


def value_of(element: Element | None, name: str = "val") -> str:
    """An attribute in any namespace: strict and transitional files use different ones."""
    for key, value in element.items() if element is not None else ():
        if str(key).endswith("}" + name):
            return str(value)
    return ""


def number_of(element: Element | None, name: str = "val") -> int | None:
    value = value_of(element, name)
    return int(value) if value.isdecimal() and len(value) < 10 else None


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterfind("{*}style")
        self._by_id = {value_of(style, "styleId"): style for style in styles}
        self._found: dict[tuple[str, str], Element | None] = {}
        self._levels: dict[str, int | None] = {}

    def find(self, style_id: str, path: str) -> Element | None:
        """A property of a style, or of the nearest one on which it is based."""
        if (style_id, path) not in self._found:
            found = (style.find(path) for style in self._chain(style_id))
            self._found[style_id, path] = next((each for each in found if each is not None), None)
        return self._found[style_id, path]

    def of_paragraph(self, paragraph: Element, path: str) -> Element | None:
        own = paragraph.find(path)
        return self.find(style_of(paragraph), path) if own is None else own

    def heading_level(self, paragraph: Element) -> int | None:
        """The paragraph's heading level, counted from 1, or None if it is not a heading."""
        level = number_of(paragraph.find("{*}pPr/{*}outlineLvl"))
        if level is None:
            style_id = style_of(paragraph)
            if style_id not in self._levels:
                self._levels[style_id] = self._outline_level(style_id)
            level = self._levels[style_id]
        return level + 1 if level is not None and level < _BODY_LEVEL else None

    def _outline_level(self, style_id: str) -> int | None:
        """Chinese Word's ids are bare numbers, so a heading is known by its style's name."""
        for style in self._chain(style_id):
            if named := _HEADING_NAME.fullmatch(value_of(style.find("{*}name"))):
                return int(named[1]) - 1
            if (level := number_of(style.find("{*}pPr/{*}outlineLvl"))) is not None:
                return level
        named = None if style_id in self._by_id else _HEADING_NAME.fullmatch(style_id)
        return int(named[1]) - 1 if named else None

    def _chain(self, style_id: str) -> list[Element]:
        chain: list[Element] = []
        while style_id and style_id in self._by_id and len(chain) < _LONGEST_CHAIN:
            chain.append(self._by_id[style_id])
            style_id = value_of(chain[-1].find("{*}basedOn"))
        return chain


def style_of(paragraph: Element) -> str:
    return value_of(paragraph.find("{*}pPr/{*}pStyle"))
