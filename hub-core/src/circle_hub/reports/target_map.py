"""Any document as one outline, so that tables and texts can be drawn like mind maps."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from operator import eq

from circle_hub_contracts import Document, Items, Outline, Prose, Table


@dataclass(frozen=True, slots=True)
class TargetMap:
    outline: Outline
    starts: Sequence[int]
    """The position in the document at which each node begins."""
    files: Mapping[str, int] = field(default_factory=dict)
    """For a folder, each file's node."""

    def node_at(self, position: int) -> int:
        return max(bisect_right(self.starts, position) - 1, 0)


@dataclass(frozen=True, slots=True)
class _Drawn:
    depth: int
    text: str
    start: int
    note: str = ""


def chart_of(name: str, document: Document | None, items: Items, offset: int = 0) -> TargetMap:
    """For a file in a folder, `offset` is where it starts: items use the folder's positions."""
    if document and (outline := document.outline):
        return TargetMap(outline, outline.lines or range(len(outline)))
    if document and document.table:
        return _charted(list(_rows(name, document.table, items, offset)))
    if document and document.prose:
        return _charted([_Drawn(0, name, 0), *_lines(document.prose)])
    return _folder(name, document, items) if document else _charted([_Drawn(0, name, 0)])


def _folder(name: str, document: Document, items: Items) -> TargetMap:
    """Folders, their files, and the content of the files that hold items."""
    nodes, files, above = [_Drawn(0, name.removesuffix(".zip"), 0)], {}, list[str]()
    start = 0
    for file in sorted([*document.members, *document.unreadable], key=_folders_and_name):
        folders, own = _folders_and_name(file)
        shared = sum(takewhile(bool, map(eq, above, folders)))
        nodes += (_Drawn(at + 1, folders[at], start) for at in range(shared, len(folders)))
        files[file], above, depth = len(nodes), folders, len(folders) + 1
        nodes.append(_Drawn(depth, own, start))
        if member := document.members.get(file):
            offset = document.offsets[file]
            end = offset + member.extent[1] + 1
            if bisect_left(items.firsts, start) < bisect_left(items.firsts, end):
                nodes += _content(chart_of(own, member, items, offset), own, depth + 1, offset)
            start = end
    return replace(_charted(nodes), files=files)


def _content(chart: TargetMap, file: str, depth: int, offset: int) -> Iterator[_Drawn]:
    outline = chart.outline
    is_named = outline.texts[:1] == [file] and outline.parents.count(-1) == 1
    for node in range(is_named, len(outline)):
        below, start = depth + outline.depths[node] - is_named, offset + chart.starts[node]
        yield _Drawn(below, outline.texts[node], start, outline.notes.get(node, ""))


def _folders_and_name(file: str) -> tuple[list[str], str]:
    *folders, name = file.split("/")
    return folders, name


def item_title(items: Items, index: int) -> str:
    """Empty where the pack gives its items no `title`."""
    return str(json.loads(items.fields[index]).get("title", ""))


def header_row(table: Table, sheet: int, items: Items, offset: int = 0) -> int | None:
    """The fullest row above a sheet's first item, counted from 0."""
    start, rows = offset + table.position(sheet, 0), table.sheets[sheet].rows
    first = bisect_right(items.firsts, start - 1)
    above = items.firsts[first] - start if first < len(items) else len(rows)
    if above >= len(rows):
        return None
    return max(range(above), key=lambda row: (sum(map(bool, rows[row])), -row), default=None)


def _rows(name: str, table: Table, items: Items, offset: int) -> Iterator[_Drawn]:
    for number, sheet in enumerate(table.sheets):
        start, header = table.position(number, 0), header_row(table, number, items, offset)
        titles = {} if header is None else dict(enumerate(sheet.rows[header]))
        yield _Drawn(0, sheet.name if len(table.sheets) > 1 else name, start)
        for row, cells in enumerate(sheet.rows):
            if row == header or not any(cells):
                continue
            item = items.holding(offset + start + row)
            opens = item is not None and items.firsts[item] == offset + start + row
            title = item_title(items, item) if item is not None and opens else ""
            note = "\n".join(
                f"{titles[at]}: {cell}" if titles.get(at) and item is not None else cell
                for at, cell in enumerate(cells)
                if cell
            )
            text = title or " · ".join(filter(None, cells))
            yield _Drawn(1 if opens or item is None else 2, text, start + row, note)


def _lines(prose: Prose) -> Iterator[_Drawn]:
    sections, depth = prose.sections, 0
    headings = {line: section for section, line in enumerate(sections.lines)}
    for number, line in enumerate(prose.lines, 1):
        if number in headings:
            depth = sections.depths[headings[number]] + 1
            yield _Drawn(depth, sections.texts[headings[number]], number)
        elif line.strip():
            yield _Drawn(depth + 1, line, number)


def _charted(nodes: list[_Drawn]) -> TargetMap:
    parents, path = [], list[int]()
    for node, drawn in enumerate(nodes):
        del path[drawn.depth :]
        parents.append(path[-1] if path else -1)
        path.append(node)
    outline = Outline(
        parents=parents,
        texts=[each.text for each in nodes],
        ids=[""] * len(nodes),
        notes={node: each.note for node, each in enumerate(nodes) if each.note},
    )
    return TargetMap(outline, [each.start for each in nodes])
