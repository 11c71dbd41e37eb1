"""The content at a place and its children, as the nodes that tools serve."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial

from circle_hub_contracts import JsonObject, Outline, Prose, Table

from .places import Linking, Place

LazyNode = Callable[[], JsonObject]
"""A node that is built on demand, since only one page of a long list is served."""

_TITLE = 80
_SECTION = 1_500
_ALL_SECTIONS = 6_000
"""Characters to divide among the sections, so that a short document is read in one call."""
_PASSAGE = 3_000
_TEXT = 12_000


def children(place: Place) -> list[LazyNode]:
    document = place.document
    if isinstance(place.content, Linking):
        return place.content.below(place)
    if document.prose:
        return _below_lines(place, document.prose)
    if document.table:
        return _below_table(place, document.table)
    if outline := document.outline:
        nodes = outline.children(place.first if place.selector else -1)
        return [partial(_topic, place, outline, node) for node in nodes]
    return [partial(_member, place, name) for name in place.content.members]


def text_at(place: Place, longest: int = _TEXT) -> JsonObject:
    """`{ref, text}`. Where the text is cut, `get_nodes` on `rest` serves what is left."""
    document = place.document
    if document.prose:
        return {"ref": place.ref} | _cut_lines(place, document.prose, place.last, longest)
    if outline := document.outline:
        node, parent = place.first, outline.parents[place.first]
        rest = place.base if parent < 0 else place.node(outline, parent).ref
        whole = _topic(place, outline, node) | {"ref": place.ref} | path_to(place)
    elif document.table and "." in place.selector:
        rest = place.sheet(document.table.sheet_and_row(place.first)[0]).ref
        rows = range(place.first, place.last + 1)
        cells = (cell for row in rows for cell in _cells(document.table, row))
        whole = {"ref": place.ref, "text": "\t".join(cells)}
    else:
        return {"ref": place.ref, "text": document.title, "child_count": len(children(place))}
    if sum(len(str(value)) for value in whole.values()) <= longest:
        return whole
    return {"ref": place.ref, "text": str(whole["text"])[:longest], "rest": rest}


def path_to(place: Place) -> JsonObject:
    """`{path}`: the titles above a node, since the same text may appear in many branches."""
    outline = place.document.outline
    above = outline.ancestors(place.first) if outline and not place.document.prose else []
    return {"path": [title_of(outline.texts[node]) for node in above]} if outline and above else {}


def title_of(text: str) -> str:
    return text.strip().partition("\n")[0][:_TITLE]


def _topic(place: Place, outline: Outline, node: int) -> JsonObject:
    extras: JsonObject = {
        "note": outline.notes.get(node),
        "comments": list(outline.comments.get(node, ())),
        "tags": list(outline.tags.get(node, ())),
        "priority": outline.priorities.get(node),
    }
    return {
        "ref": place.node(outline, node).ref,
        "title": title_of(outline.texts[node]),
        "text": outline.texts[node],
        "child_count": len(outline.children(node)),
        **{name: value for name, value in extras.items() if value},
    }


def _member(place: Place, name: str) -> JsonObject:
    member = place.member(name)
    count = len(children(member))
    return {"ref": member.ref, "title": name, "text": member.document.title, "child_count": count}


def _below_table(place: Place, table: Table) -> list[LazyNode]:
    if not place.selector:
        return [partial(_sheet, place, table, sheet) for sheet in range(len(table.sheets))]
    rows = () if "." in place.selector else range(place.first, place.last + 1)
    return [partial(_row, place, table, row) for row in rows if _cells(table, row)]


def _sheet(place: Place, table: Table, sheet: int) -> JsonObject:
    name, rows = table.sheets[sheet].name, place.sheet(sheet)
    return {"ref": rows.ref, "title": name, "text": name, "child_count": len(children(rows))}


def _row(place: Place, table: Table, position: int) -> JsonObject:
    cells = _cells(table, position)
    ref = place.between(position, position).ref
    title = title_of(next(filter(None, cells)))
    return {"ref": ref, "title": title, "text": "\t".join(cells), "child_count": 0}


def _cells(table: Table, position: int) -> list[str]:
    """A row's cells without the trailing empty ones. Others stay, to keep the columns."""
    sheet, row = table.sheet_and_row(position)
    cells = table.sheets[sheet].rows[row]
    return cells[: max((at for at, cell in enumerate(cells, 1) if cell), default=0)]


def _below_lines(place: Place, prose: Prose) -> list[LazyNode]:
    """The lines before the first section inside the place, as passages; then those sections."""
    sections, nodes = prose.sections, list[LazyNode]()
    line, inside = place.first, list(_sections_inside(place, sections))
    size = max(_SECTION, _ALL_SECTIONS // max(len(inside), 1))
    for section in inside:
        nodes += _passages(place, prose, line, sections.lines[section] - 1)
        nodes.append(partial(_section, place, prose, section, size))
        line = sections.last_lines[section] + 1
    return nodes + _passages(place, prose, line, place.last)


def _sections_inside(place: Place, sections: Outline) -> Iterator[int]:
    section = bisect_left(sections.lines, place.first)
    while section < len(sections) and sections.lines[section] <= place.last:
        first, last = sections.span(section)
        itself = place.selector and (first, last) == (place.first, place.last)
        if last <= place.last and not itself:
            yield section
            section = sections.lasts[section]
        section += 1


def _section(place: Place, prose: Prose, section: int, size: int) -> JsonObject:
    """A section's node. Its text includes its subsections, up to `size` characters."""
    sections = prose.sections
    inside, below = place.node(sections, section), sections.children(section)
    return {
        "ref": inside.ref,
        "title": title_of(sections.texts[section]),
        **_cut_lines(inside, prose, inside.last, size),
        "child_count": len(below),
    }


def _passages(place: Place, prose: Prose, first: int, last: int) -> list[LazyNode]:
    def passage(start: int, end: int) -> JsonObject:
        text = "\n".join(prose.lines[start - 1 : end])
        ref = place.between(start, end).ref
        return {"ref": ref, "title": title_of(text), "text": text, "child_count": 0}

    nodes: list[LazyNode] = []
    while first <= last:
        end = max(_last_that_fits(prose, first, last, _PASSAGE), first)
        if any(line.strip() for line in prose.lines[first - 1 : end]):
            nodes.append(partial(passage, first, end))
        first = end + 1
    return nodes


def _cut_lines(place: Place, prose: Prose, last: int, size: int) -> JsonObject:
    end = _last_that_fits(prose, place.first, last, size)
    text = "\n".join(prose.lines[place.first - 1 : max(end, place.first)])[:size]
    return (
        {"text": text} if end == last else {"text": text, "rest": place.between(end + 1, last).ref}
    )


def _last_that_fits(prose: Prose, first: int, last: int, size: int) -> int:
    for line in range(first, last + 1):
        size -= len(prose.lines[line - 1]) + 1
        if size < 0:
            return line - 1
    return last
