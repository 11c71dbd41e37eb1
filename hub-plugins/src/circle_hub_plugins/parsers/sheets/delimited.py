"""CSV and TSV."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import StringIO
from itertools import islice

from circle_hub_contracts import Document, Sheet, Table

from ...rich_text import without_html
from ..decoding import text_of, with_line_feeds
from ..original import Original

_DECLARED = re.compile(r'"?sep=([^\w" \n])"?[^\S\n]*\n', re.IGNORECASE)
_SEPARATORS = (",", "\t", ";", "|")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|nbsp|#\w+);")
_SAMPLE_ROWS = 50


def read(original: Original) -> Document:
    text = with_line_feeds(text_of(original))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # A spreadsheet does not show the `sep=` line, so it is no row.
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = _ENTITY.sub("", text[: 1 << 18])
        separator = max(_SEPARATORS, key=lambda each: _fit(sample, each))
    original.check_piece_count(text.count(separator), 40)
    rows: list[list[str]] = []
    # A final line is added. If it is read as a row of its own, no quotation mark was left open.
    reader = csv.reader(
        StringIO(text.removesuffix("\n") + "\n\0"), delimiter=separator, skipinitialspace=True
    )
    lines: list[int] = []
    ended = 0
    for row in reader:
        original.limits.hold("nodes", len(rows))
        rows.append(row)
        lines.append(ended + 1 + bool(declared))
        ended = reader.line_num
    if rows.pop() != ["\0"]:
        raise original.failed("parse_open_quote", line=lines[-1])
    if "<" in text:
        rows = [[without_html(cell) for cell in row] for row in rows]
    sheet = Sheet(name="", rows=rows, lines=lines[:-1])
    return Document(media_type=original.media_type, table=Table(sheets=[sheet]))


def _fit(sample: str, separator: str) -> int:
    """Score a separator by how many top rows it splits into equally many cells, and how many.

    `csv.Sniffer` fails on a title above the header, and on cells of several lines.
    """
    reader = csv.reader(StringIO(sample), delimiter=separator, skipinitialspace=True, strict=True)
    cuts: Counter[int] = Counter()
    # A wrong separator fails at the first quoted cell, which ends its count.
    with suppress(csv.Error):
        for row in islice(filter(None, reader), _SAMPLE_ROWS):
            cuts[len(row) - 1] += 1
    # One row alone says little: a long cell may hold many commas.
    return max((rows * rows * each for each, rows in cuts.items()), default=0)
