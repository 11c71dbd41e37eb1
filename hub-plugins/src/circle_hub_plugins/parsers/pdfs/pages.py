"""The printed lines of one page of a PDF."""

import re
import unicodedata
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from itertools import islice

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from ..raised_text import lowered, raised
from ..symbol_fonts import SYMBOL_FONTS, glyph
from .strikes import Strikes

_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")
"""PDFium joins a line that ends in a hyphen to the next, and marks the place."""
_HYPHENS = str.maketrans(dict.fromkeys("\x02\ufffe\xad", "-"))
_GLYPH_FORMS = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf]")
"""Ligatures, and radicals that share a glyph with a Chinese character."""
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1f\ufeff\uffff]")
_MEANINGLESS = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_NUMBER_CHARACTER = re.compile(r"(?<=[^\s])[0-9+−-]|(?<=[0-9])n")
_SYMBOL = re.compile("[\uf020-\uf0ff]")
STAMP = 200
"""A scanner may add this many characters to a page: a date, a name, a page number."""
_OUTLINED = 200
"""With this many shapes and no text, a page's letters were turned into drawings."""
_MOST_OBJECTS = 2_000


@dataclass(frozen=True, slots=True)
class PdfLine:
    text: str
    level: float
    """The height of its baseline, from 0 at the bottom of the page to 1 at the top."""


@dataclass(frozen=True, slots=True)
class PdfPage:
    lines: list[PdfLine]
    is_unread: bool
    """Whether the page shows something, such as a scan, but has no usable text for it."""


def read_page(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> PdfPage:
    # One by one, so that an offset in the string is PDFium's index of that character.
    code_at, handle = pdfium.raw.FPDFText_GetUnicode, text.raw
    whole = "".join([chr(min(code_at(handle, at), 0x10FFFF)) for at in range(text.count_chars())])
    size = len("".join(whole.split()))
    if 2 * len(_MEANINGLESS.findall(whole)) > size:
        return PdfPage([], is_unread=True)
    _, foot, _, head = page.get_bbox()
    whole = _SYMBOL.sub(lambda found: _symbol(text, found), whole)
    objects = list(islice(page.get_objects(), _MOST_OBJECTS))
    strikes = Strikes(objects, text)
    lines = [
        PdfLine(said, (_base(text, found.start()) - foot) / (head - foot or 1))
        for found in _LINE.finditer(whole)
        if (said := _tidy(_shown(text, found, strikes)))
    ]
    return PdfPage(lines, size < STAMP and _is_picture(page, objects, has_text=bool(lines)))


def _base(text: pdfium.PdfTextPage, index: int) -> float:
    x, y = c_double(), c_double()
    pdfium.raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
    return y.value


def _height(text: pdfium.PdfTextPage, index: int) -> float:
    matrix = pdfium.raw.FS_MATRIX()
    pdfium.raw.FPDFText_GetMatrix(text.raw, index, matrix)
    return float(abs(pdfium.raw.FPDFText_GetFontSize(text.raw, index) * matrix.d))


def _symbol(text: pdfium.PdfTextPage, found: re.Match[str]) -> str:
    name = create_string_buffer(256)
    pdfium.raw.FPDFText_GetFontInfo(text.raw, found.start(), name, len(name), None)
    stated = name.value.decode("latin-1").replace(" ", "")
    font = next((each for each in SYMBOL_FONTS if each.replace(" ", "") in stated), None)
    return glyph(font, ord(found[0])) if font else found[0]


def _shown(text: pdfium.PdfTextPage, line: re.Match[str], strikes: Strikes) -> str:
    characters, start = _with_scripts(text, line), line.start()
    if strikes:
        for at in strikes.among(range(start, line.end()), _base(text, start), _height(text, start)):
            characters[at - start] = ""
    return "".join(characters)


def _with_scripts(text: pdfium.PdfTextPage, line: re.Match[str]) -> list[str]:
    """Smaller characters off the base line are marked, or 2³² would read as 232."""
    characters, start = list(line[0]), line.start()
    ordinary, last_marked = start, -1
    for found in _NUMBER_CHARACTER.finditer(line[0]):
        at = start + found.start()
        ordinary = ordinary if last_marked == at - 1 else at - 1
        shift = _base(text, at) - _base(text, ordinary)
        height = _height(text, ordinary) if shift else 0
        if abs(shift) > height / 20 and _height(text, at) < 0.9 * height:
            characters[found.start()] = (raised if shift > 0 else lowered)(found[0])
            last_marked = at
    return characters


def _tidy(line: str) -> str:
    line = line.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    line = _GLYPH_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), line)
    return " ".join(_UNPRINTED.sub("", line.translate(_HYPHENS)).split())


def _is_picture(page: pdfium.PdfPage, objects: list[pdfium.PdfObject], *, has_text: bool) -> bool:
    images = [each for each in objects if each.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE]
    if not has_text:
        return bool(images) or len(objects) >= _OUTLINED
    width, height = page.get_size()
    return bool(sum(map(_area, images)) > width * height / 2)


def _area(image: pdfium.PdfObject) -> float:
    """The image's area on the page: the unit square, scaled by its matrix and its parent forms."""
    area, each = 1.0, image
    while each is not None:
        matrix = each.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        each = each.container
    return area
