"""The items of a diff: each hunk, and each file that changed without one."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from circle_hub_contracts import Document, Item, Items, Projection, lines_selector

from .diffs import ChangedFile, changed_files
from .wording import MESSAGES


def project(document_id: str, document: Document) -> Projection:
    lines = document.prose.lines if document.prose else []
    items = Items.of(
        item for file in changed_files(lines) for item in _items(document_id, file, lines)
    )
    if not items:
        raise MESSAGES.error("no_diff")
    return Projection(items=items, rule="hunks")


def _items(document_id: str, file: ChangedFile, lines: Sequence[str]) -> Iterator[Item]:
    def item(first: int, last: int, header: str, text: str, content: Sequence[str]) -> Item:
        # No line number is in the digest: a hunk that only moved is unchanged.
        digest = hashlib.sha256(json.dumps([file.name, file.change, content]).encode()).hexdigest()
        fields = {"file": file.name, "header": header, "text": text}
        if file.hunks and file.change:
            fields["change"] = "\n".join(file.change)
        return Item(
            f"{document_id}:@{first}", lines_selector(first, last), first, last, digest, fields
        )

    for number, hunk in enumerate(file.hunks):
        body = lines[hunk.first : hunk.last]
        first = hunk.first if number else file.first
        yield item(first, hunk.last, lines[hunk.first - 1], "\n".join(body), body)
    if not file.hunks:
        whole = lines[file.first - 1 : file.last]
        yield item(file.first, file.last, whole[0], "\n".join(file.change), whole)
