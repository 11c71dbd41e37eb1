"""PDF as text with pages. Its lines are the printed lines, and its bookmarks are the sections."""

from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, islice

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from circle_hub_contracts import Document

from ...wording import MESSAGES
from ..original import PIECES_TO_A_NODE, Original
from ..sections import Heading, text_document
from .margins import running_lines
from .pages import STAMP, PdfPage, read_page
from .streams import check_unpacked_size

_NODES_TO_A_PAGE = 50
_TAIL = 4096
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read(original: Original) -> Document:
    check_unpacked_size(original)
    try:
        with closing(pdfium.PdfDocument(original.data)) as file:
            # PDFium rebuilds what it can of a file that is cut off, and says nothing of the rest.
            if b"%%EOF" not in original.data.rstrip(b"\0 \r\n")[-_TAIL:]:
                raise original.failed("parse_pdf_cut_off")
            pages = list(_pages(file, original))
            bookmarks = list(islice(_bookmarks(file), original.limits.nodes + 1))
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise original.failed("parse_encrypted") from None
        raise original.failed("parse_damaged", cause=str(error).rstrip(".")) from None
    unread = [number for number, page in enumerate(pages, 1) if page.is_unread]
    running = running_lines(pages)
    if not _has_text(pages, running):
        raise original.failed("parse_pdf_scan" if unread else "parse_no_text")

    texts = [_lines_of(page, number) for number, page in enumerate(pages, 1)]
    starts = [*accumulate(map(len, texts[:-1]), initial=1)]
    text = "".join(f"{line}\n" for lines in texts for line in lines)
    document = text_document(original, text, _headings(bookmarks, texts, starts))
    assert document.prose is not None
    numbers = sorted(starts[page] + line for page, line in running)
    paging = {"pages": starts, "unread_pages": unread, "running_lines": numbers}
    return document.model_copy(update={"prose": document.prose.model_copy(update=paging)})


def _pages(file: pdfium.PdfDocument, original: Original) -> Iterator[PdfPage]:
    original.limits.hold("nodes", len(file) * _NODES_TO_A_PAGE)
    lines = characters = 0
    for index in range(len(file)):
        with closing(file[index]) as page, closing(page.get_textpage()) as text:
            characters += text.count_chars()
            original.limits.hold("nodes", characters // (4 * PIECES_TO_A_NODE))
            read = read_page(page, text)
        lines += len(read.lines)
        original.check_piece_count(lines)
        yield read


def _has_text(pages: list[PdfPage], running: set[tuple[int, int]]) -> bool:
    """Whether the PDF has real text, which is more than the few words that a scanner stamps."""
    if any(page.lines and not page.is_unread for page in pages):
        return True
    own = (
        line.text
        for number, page in enumerate(pages)
        for at, line in enumerate(page.lines)
        if (number, at) not in running
    )
    return sum(map(len, own)) >= STAMP


def _lines_of(page: PdfPage, number: int) -> list[str]:
    """The page's lines. There is always at least one, so that every page can be referred to."""
    lines = [line.text for line in page.lines]
    if page.is_unread:
        notice = MESSAGES.text("pdf_page_unread", page=number)
        lines.append(f"[{notice.en} {notice.zh}]")
    return lines or [""]


def _bookmarks(file: pdfium.PdfDocument) -> Iterator[tuple[int, int, str]]:
    """The page's index, the level and the title."""
    for bookmark in file.get_toc():
        target = bookmark.get_dest()
        page = target.get_index() if target else None
        try:
            title = " ".join(bookmark.get_title().replace("\0", "").split())
        except UnicodeError:
            continue
        if title and page is not None and page < len(file):
            yield page, bookmark.level + 1, title


def _headings(
    bookmarks: list[tuple[int, int, str]], texts: list[list[str]], starts: list[int]
) -> Iterator[Heading]:
    """Place each bookmark at the line of its page that shows its title, or the first free one."""
    taken = 0
    for page, level, title in sorted(bookmarks, key=lambda each: each[0]):
        first, wanted = max(taken + 1 - starts[page], 0), _letters(title)
        lines = [_letters(line) for line in texts[page][first:]]
        if not lines:
            continue
        ranks = [_rank(line, wanted) for line in lines]
        taken = starts[page] + first + ranks.index(min(ranks))
        yield Heading(taken, level, title)


def _rank(line: str, title: str) -> tuple[int, int]:
    """Rank a line as the heading for a title; lower is better.

    A heading may have a prefix or wrap.
    """
    if line.endswith(title):
        return 0, len(line)
    return (1, -len(line)) if line and title.startswith(line) else (2, 0)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
