"""The HTML that test management tools put into a field, as plain text."""

import re
from html import unescape

_IS_HTML = re.compile(r"<(?:p|div|ol|ul|span|table|pre|h\d)(?:\s[^<>]*)?>", re.IGNORECASE)
_ENDS_IN_A_LIST = re.compile(r"</li>\s*</[ou]l>\Z", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/>|<br>(?=\s*(?:[(\[]?\d|[-•<]))", re.IGNORECASE)
_TAG = re.compile(
    r"<(/?)(p|div|br|li|ol|ul|tr|td|th|h\d|pre|blockquote|table|tbody|thead|span|strong|em|b|i|u|s"
    r"|a|font|code|img|sub|sup|hr|col|colgroup|figure)(\s[^<>]*|/)?>",
    re.IGNORECASE,
)
_LINE_BREAKING = {"p", "div", "br", "tr", "pre", "blockquote", "table", "hr", "ol", "ul", "li"}
_START = re.compile(r'start="(\d{1,3})"')


def without_html(text: str) -> str:
    """Strip the HTML from a field. Text that only mentions a tag, as a test may, is left alone."""
    if "<" not in text:
        return text
    bare = text.strip()
    if (_IS_HTML.match(bare) and "</" in bare) or _ENDS_IN_A_LIST.search(bare[-40:]):
        return _from_html(bare)
    return _BREAK.sub("\n", text)


def _from_html(html: str) -> str:
    """Convert HTML to one line per block. The items of an ordered list get their numbers."""
    lists: list[int | None] = []

    def replace(tag: re.Match[str]) -> str:
        closes, name = tag[1], tag[2].lower()
        if name in ("ol", "ul") and closes:
            del lists[-1:]
        elif name in ("ol", "ul"):
            start = _START.search(tag[3] or "")
            lists.append(None if name == "ul" else int(start[1]) - 1 if start else 0)
        elif name == "li" and not closes:
            if len(lists) != 1 or lists[0] is None:
                return "\n-\0"
            lists[0] += 1
            return f"\n{lists[0]}.\0"
        elif name == "img":
            return "[image]"
        elif name == "sup" and not closes:
            return "^"
        return "\n" if name in _LINE_BREAKING else " " if name in ("td", "th") else ""

    # NUL, which no document holds, keeps an item's number on the line of its first paragraph.
    text = unescape(re.sub(r"\0\s*", " ", _TAG.sub(replace, html)))
    return "\n".join(line for each in text.split("\n") if (line := " ".join(each.split())))
