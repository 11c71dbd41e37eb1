"""A ready projection, for a workflow that needs none of its own."""

import hashlib
from collections.abc import Iterator

from circle_hub_contracts import Document, Item, Items, Projection, RunContext, lines_selector

from .wording import MESSAGES


def text_items(run: RunContext, document: Document) -> Projection:
    """Make one item, with the field `text`, from each line of a text, leaf of an outline or row."""
    prefix = run.target.document_id if run.target else ""
    items = Items.of(
        Item(
            f"{prefix}:@{at}",
            place,
            at,
            at,
            hashlib.sha256(text.encode()).hexdigest(),
            {"text": text},
        )
        for at, place, text in _units(document)
        if text.strip()
    )
    if not items:
        raise MESSAGES.error("no_text_items")
    return Projection(items=items, rule="text")


def _units(document: Document) -> Iterator[tuple[int, str, str]]:
    if document.prose:
        for number, line in enumerate(document.prose.lines, 1):
            yield number, lines_selector(number, number), line
    elif outline := document.outline:
        for node, text in enumerate(outline.texts):
            if outline.lasts[node] == node:
                yield node, outline.selector(node), text
    elif table := document.table:
        for at, row in enumerate(row for sheet in table.sheets for row in sheet.rows):
            yield at, table.selector(at), "\t".join(cell for cell in row if cell)
