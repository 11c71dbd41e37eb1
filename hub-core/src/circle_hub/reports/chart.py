"""Any document as one outline, so that a table or a text is drawn as a map is."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from circle_hub_contracts import Document, Items, Outline, Prose, Table


@dataclass(frozen=True, slots=True)
class Chart:
    outline: Outline
    starts: Sequence[int]
    """The position in the document at which each node begins."""

    def node_at(self, position: int) -> int:
        return max(bisect_right(self.starts, position) - 1, 0)


@dataclass(frozen=True, slots=True)
class _Drawn:
    depth: int
    text: str
    start: int
    note: str = ""


def chart_of(name: str, document: Document | None, items: Items) -> Chart:
    if document and (outline := document.outline):
        return Chart(outline, outline.lines or range(len(outline)))
    if document and document.table:
        return _charted(list(_rows(name, document.table, items)))
    if document and document.prose:
        return _charted([_Drawn(0, name, 0), *_lines(document.prose)])
    members = document.members if document else ()
    return _charted([_Drawn(0, name, 0), *(_Drawn(1, member, 1) for member in members)])


def item_title(items: Items, index: int) -> str:
    """Empty where the pack gives its items no `title`."""
    return str(json.loads(items.fields[index]).get("title", ""))


def header_row(table: Table, sheet: int, items: Items) -> int | None:
    """The fullest row above a sheet's first item, counted from 0."""
    start, rows = table.position(sheet, 0), table.sheets[sheet].rows
    first = bisect_right(items.firsts, start - 1)
    above = items.firsts[first] - start if first < len(items) else len(rows)
    if above >= len(rows):
        return None
    return max(range(above), key=lambda row: (sum(map(bool, rows[row])), -row), default=None)


def _rows(name: str, table: Table, items: Items) -> Iterator[_Drawn]:
    for number, sheet in enumerate(table.sheets):
        start, header = table.position(number, 0), header_row(table, number, items)
        titles = {} if header is None else dict(enumerate(sheet.rows[header]))
        yield _Drawn(0, sheet.name if len(table.sheets) > 1 else name, start)
        for row, cells in enumerate(sheet.rows):
            if row == header or not any(cells):
                continue
            item = items.holding(start + row)
            opens = item is not None and items.firsts[item] == start + row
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


def _charted(nodes: list[_Drawn]) -> Chart:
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
    return Chart(outline, [each.start for each in nodes])
