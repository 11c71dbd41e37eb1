"""Symbol fonts, which show special characters at the codes of ordinary ones."""

SYMBOL_FONTS = ("Wingdings 2", "Wingdings 3", "Wingdings", "Webdings", "Symbol")
_PRIVATE_AREA = 0xF000


def glyph(font: str, code: int) -> str:
    """The character that the font shows for a code, which may be moved to the private area."""
    from mammoth.docx.dingbats import dingbats  # type: ignore[import-untyped]

    code = dingbats.get((font, code - _PRIVATE_AREA if code >= _PRIVATE_AREA else code), code)
    return "\ufffd" if code < ord("\t") or 0xD800 <= code < 0xE000 else chr(code)
