"""The text that a paragraph of Word shows."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from ..elements import Element, local_name
from ..raised_text import lowered, raised
from ..symbol_fonts import SYMBOL_FONTS, glyph
from .equations import APART, equation_text
from .styles import Styles, style_of, value_of

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback", "rt"}
"""Formatting, what a tracked change removes, second copies of text boxes, and phonetic guides."""
_REMOVING = ("vanish", "strike", "dstrike")
_LOOKS = (*_REMOVING, "vertAlign", "position", "rFonts")
_OFF = ("0", "false", "off")
_SCRIPTS = {"superscript": raised, "subscript": lowered}
_MOVED = {"up": raised, "down": lowered}
_EXPONENT = re.compile(r"[-−+]?[0-9]{1,3}|n")
_TOUCHING = re.compile(f"(?<=[A-Za-z0-9]){APART}+(?=[A-Za-z0-9])")

_Looks = dict[str, Element]


class TextRuns:
    def __init__(
        self,
        styles: Styles,
        note_mark: Callable[[str, str], str],
        box_text: Callable[[Element], str],
    ) -> None:
        self._styles = styles
        self._note_mark = note_mark
        self._box_text = box_text
        self._by_style: dict[str, _Looks] = {}

    def text(self, paragraph: Element) -> str:
        # Word splits runs anywhere, also within an exponent.
        found = list(self._pieces(paragraph, self._of_style(style_of(paragraph))))
        groups = groupby(found, itemgetter(0))
        text = "".join(
            _in_script("".join(piece for _, piece in pieces), script) for script, pieces in groups
        )
        return _TOUCHING.sub(" ", text).replace(APART, "") if APART in text else text

    def is_end_removed(self, paragraph: Element) -> bool:
        """Whether the paragraph mark is deleted or hidden, which joins it to the next paragraph."""
        marks = paragraph.iterfind("{*}pPr/{*}rPr/*")
        return any(
            local_name(each) in ("del", "moveFrom", "vanish") and value_of(each) not in _OFF
            for each in marks
        )

    def _of_style(self, style_id: str) -> _Looks:
        if style_id not in self._by_style:
            found = {name: self._styles.find(style_id, f"{{*}}rPr/{{*}}{name}") for name in _LOOKS}
            self._by_style[style_id] = {name: e for name, e in found.items() if e is not None}
        return self._by_style[style_id]

    def _pieces(self, element: Element, looks: _Looks) -> Iterator[tuple[str, str]]:
        """Pairs of a vertical alignment and a piece of text."""
        for child in element:
            name = local_name(child)
            if name == "r":
                yield from self._run(child, looks)
            elif name == "t":
                yield _script(looks), _in_font(child.text or "", looks)
            elif name == "sym":
                yield _script(looks), _symbol(child)
            elif name in _CHARACTERS:
                yield "", _CHARACTERS[name]
            elif name in ("footnoteReference", "endnoteReference"):
                yield "", self._note_mark(name.removesuffix("Reference"), value_of(child, "id"))
            elif name == "oMath":
                yield "", APART + equation_text(child, lambda run: self._plain(run, looks)) + APART
            elif name == "txbxContent":
                yield "", f"\n{self._box_text(child)}\n"
            elif name not in _UNSEEN:
                yield from self._pieces(child, looks)

    def _run(self, run: Element, looks: _Looks) -> Iterator[tuple[str, str]]:
        if own := {local_name(each): each for each in run.iterfind("{*}rPr/*")}:
            looks = looks | self._of_style(value_of(own.get("rStyle"))) | own
        if not any(name in looks and value_of(looks[name]) not in _OFF for name in _REMOVING):
            yield from self._pieces(run, looks)

    def _plain(self, run: Element, looks: _Looks) -> str:
        return "".join(piece for _, piece in self._run(run, looks))


def _script(looks: _Looks) -> str:
    if (alignment := value_of(looks.get("vertAlign"))) in _SCRIPTS:
        return alignment
    position = value_of(looks.get("position"))
    return "" if not re.search("[1-9]", position) else "down" if position[0] == "-" else "up"


def _in_script(text: str, script: str) -> str:
    """Mark super- and subscripts.

    Text that is merely shifted is marked only if it is an exponent.
    """
    if script in _MOVED and _EXPONENT.fullmatch(text.strip()):
        return _MOVED[script](text)
    return _SCRIPTS[script](text) if script in _SCRIPTS else text


def _in_font(text: str, looks: _Looks) -> str:
    font = value_of(looks.get("rFonts"), "ascii")
    return "".join(glyph(font, ord(each)) for each in text) if font in SYMBOL_FONTS else text


def _symbol(symbol: Element) -> str:
    code = value_of(symbol, "char")
    if not re.fullmatch("[0-9A-Fa-f]{2,4}", code):
        return "\ufffd"
    return glyph(value_of(symbol, "font"), int(code, 16))
