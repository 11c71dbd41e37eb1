"""The items of a diff: each hunk, and each file that changed without one.

Every line belongs to an item. A line that is no part of a change, such as a commit message, is
served in `other_lines` of the next item, or of the last.
"""

import hashlib
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from circle_hub_contracts import Document, Item, Items, Projection, lines_selector

from .diffs import ChangedFile, changed_files, unexplained
from .wording import MESSAGES


@dataclass(frozen=True, slots=True)
class _Change:
    file: ChangedFile
    last: int
    header: str
    text: Sequence[str]
    content: Sequence[str]
    """What the digest covers. Line numbers are left out, so a hunk that only moved is unchanged."""


def project(document_id: str, document: Document) -> Projection:
    lines = document.prose.lines if document.prose else []
    files = changed_files(lines)
    changes = [change for file in files for change in _changes(file, lines)]
    if not changes:
        raise MESSAGES.error("no_diff")
    others, items, first = unexplained(lines, files), [], 1
    for change in changes:
        last = len(lines) if change is changes[-1] else change.last
        own = others[bisect_left(others, first) : bisect_right(others, last)]
        items.append(_item(document_id, change, first, last, [lines[n - 1] for n in own]))
        first = last + 1
    return Projection(items=Items.of(items), rule="hunks")


def _changes(file: ChangedFile, lines: Sequence[str]) -> Iterator[_Change]:
    for hunk in file.hunks:
        body = lines[hunk.first : hunk.last]
        yield _Change(file, hunk.last, lines[hunk.first - 1], body, body)
    if not file.hunks:
        whole = lines[file.first - 1 : file.last]
        yield _Change(file, file.last, whole[0], file.change, whole)


def _item(document_id: str, change: _Change, first: int, last: int, others: list[str]) -> Item:
    file = change.file
    hashed = json.dumps([file.name, file.change, change.content, *others])
    fields = {"file": file.name, "header": change.header, "text": "\n".join(change.text)}
    if file.hunks and file.change:
        fields["change"] = "\n".join(file.change)
    if others:
        fields["other_lines"] = "\n".join(others)
    if file.hunks and last > change.last:
        fields["text_lines"] = f"{change.last - len(change.text) + 1}-{change.last}"
    digest = hashlib.sha256(hashed.encode()).hexdigest()
    return Item(f"{document_id}:@{first}", lines_selector(first, last), first, last, digest, fields)
