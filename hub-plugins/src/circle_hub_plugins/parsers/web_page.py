"""HTML as text with sections."""

import re
from collections.abc import Iterator

from lxml import etree

from circle_hub_contracts import Document

from .decoding import text_of
from .elements import Element, check_markup_size, local_name
from .original import Original
from .sections import GrowingText

_UNSEEN = {"", "head", "script", "style", "template"}
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *re.findall(
        r"\w+",
        "address article aside blockquote br caption dd details div dl dt fieldset figcaption "
        "figure footer form header hr li main nav ol p pre section summary table td th tr ul",
    ),
}
_SOURCE_SPACE = re.compile(r"[ \t\r\n\f]+")


def read(original: Original) -> Document:
    page = load_html(text_of(original), original)
    text = GrowingText()
    running: list[str] = []

    def end_block() -> None:
        text.add(_tidy("".join(running)))
        running.clear()

    def take(element: Element) -> None:
        name = local_name(element)
        if name in _BLOCKS:
            end_block()
        if name in _LEVELS:
            text.add_heading(_LEVELS[name], plain_text_of(element))
        elif name == "pre":
            text.add("".join(_pieces(element, verbatim=True)))
        elif name == "tr" and not _lays_out_the_page(element):
            text.add_row(plain_text_of(cell) for cell in element)
        elif name not in _UNSEEN:
            running.append(_flowed(element.text))
            for child in element:
                take(child)
                running.append(_flowed(child.tail))
            if name in _BLOCKS:
                end_block()

    take(page)
    end_block()
    document = text.document(original)
    title = " ".join((page.findtext("head/title") or "").split())
    return document.model_copy(update={"title": title or document.title})


def load_html(text: str, original: Original) -> Element:
    check_markup_size(markup := text.encode(), original)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    page: Element | None = etree.fromstring(markup, parser)
    # The parser mends everything else, but silently drops what is nested too deeply.
    if "Excessive depth" in str(parser.error_log):
        raise original.limits.exceeded("depth")
    if page is None:
        raise original.failed("parse_no_text")
    return page


def plain_text_of(element: Element) -> str:
    """What a reader sees in a piece of HTML, a line for each block."""
    return _tidy("".join(_pieces(element, verbatim=False)))


def _pieces(element: Element, *, verbatim: bool) -> Iterator[str]:
    name = local_name(element)
    if name in _UNSEEN:
        return
    verbatim = verbatim or name == "pre"
    edge = "\n" if name in _BLOCKS else ""
    yield edge + ((element.text or "") if verbatim else _flowed(element.text))
    for child in element:
        yield from _pieces(child, verbatim=verbatim)
        yield (child.tail or "") if verbatim else _flowed(child.tail)
    yield edge


def _lays_out_the_page(row: Element) -> bool:
    return next(row.iterdescendants("table", *_LEVELS), None) is not None


def _flowed(text: str | None) -> str:
    return _SOURCE_SPACE.sub(" ", text) if text else ""


def _tidy(text: str) -> str:
    return "\n".join(line for each in text.split("\n") if (line := " ".join(each.split())))
