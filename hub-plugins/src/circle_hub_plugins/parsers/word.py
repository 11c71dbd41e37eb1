"""docx as text with sections."""

import re

from circle_hub_contracts import Document

from .elements import Element, load_xml, local_name
from .original import Original
from .packages import Package
from .sections import GrowingText

_HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)
_BODY_LEVEL = 10
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
"""Formatting, text that a tracked change removes, and second copies of text boxes."""


def read(original: Original) -> Document:
    package = Package(original)
    body = load_xml(package.part("word/document.xml"))
    levels = _style_levels(package)
    text = GrowingText()

    def take(element: Element) -> None:
        name = local_name(element)
        if name == "p":
            style = _value(element.find("{*}pPr/{*}pStyle"))
            level = _outline_level(element) or levels.get(style, _BODY_LEVEL)
            if level < _BODY_LEVEL:
                text.add_heading(level, _text_in(element))
            else:
                text.add(_text_in(element))
        elif name == "tr":
            text.add_row(_text_in(cell) for cell in element if local_name(cell) in ("tc", "sdt"))
        elif name not in _UNSEEN:
            for child in element:
                take(child)

    take(body)
    return text.document(original)


def _style_levels(package: Package) -> dict[str, int]:
    """By style id. Chinese Word's ids are bare numbers, so a heading is known by its name."""
    if "word/styles.xml" not in package.entries:
        return {f"Heading{level}": level for level in range(1, _BODY_LEVEL)}
    levels = {}
    for style in load_xml(package.part("word/styles.xml")).iterfind("{*}style"):
        named = _HEADING_STYLE.fullmatch(_value(style.find("{*}name")))
        if level := int(named[1]) if named else _outline_level(style):
            levels[_value(style, "styleId")] = level
    return levels


def _outline_level(element: Element) -> int | None:
    level = _value(element.find("{*}pPr/{*}outlineLvl"))
    return int(level) + 1 if re.fullmatch("[0-9]", level) else None


def _value(element: Element | None, name: str = "val") -> str:
    attributes = element.items() if element is not None else []
    return next((str(value) for key, value in attributes if str(key).endswith("}" + name)), "")


def _text_in(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name in _UNSEEN:
        return ""
    inner = _CHARACTERS.get(name) or "".join(map(_text_in, element))
    return f"\n{inner}\n" if name == "p" else inner
