"""The requirements that a file lists."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from circle_hub_contracts import Document, Outline, Prose, Source, at_place, selector

from ..facts import shortened
from ..wording import MESSAGES
from .entries import Entry, line_entry, row_entries
from .ids import family_of, key_of

_USUAL = {"req", "r", "fr", "nfr", "us", "sr", "srs", "br", "ur", "prd", "story", "需求"}
_OTHER_THINGS = {
    *("utf", "sha", "md", "aes", "rsa", "iso", "iec", "ieee", "rfc", "gb", "ipv", "tls", "http"),
    *("oauth", "cve", "tc", "ac", "bug", "p", "q", "v", "h", "x", "step", "fig", "figure", "table"),
}
"""Words that often begin a line with a number, and are ids only if a header or case says so."""
_AS_A_KEY = re.compile(r"[A-Z]+[-_]")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_BAR = re.compile(r"(?<!\\)\|")
_TITLE = re.compile(
    r"[\W_]{0,24}(?:title|name|summary|标题|名称|需求名称)[*_ ]{0,3}[:：](.+)", re.I
)


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    title: str
    ref: str
    place: str
    """Where the requirement is, as `file:line`."""
    is_withdrawn: bool

    @property
    def name(self) -> str:
        return f"{self.id} “{shortened(self.title)}”" if self.title else self.id


def requirements_in(
    source: Source, document: Document, named: Collection[str]
) -> dict[str, Listed]:
    """By their keys, in the file's order. `named` are the keys that the cases name."""
    for name, cause in document.unreadable.items():
        raise MESSAGES.error("requirements_unreadable", "/sources", name=name, cause=cause)
    parts = document.members or {"": document}
    found = [(name, entry) for name, part in parts.items() for entry in _entries(part)]
    families = _families([entry for _, entry in found], named)
    chosen: dict[str, tuple[str, Entry]] = {}
    for name, entry in found:
        key = key_of(entry.id)
        # A table of contents or a mention may come before the heading.
        is_better = key not in chosen or entry.is_heading > chosen[key][1].is_heading
        if is_better and family_of(key) in families:
            chosen[key] = name, entry
    if not chosen:
        raise MESSAGES.error("requirements_none", "/sources", name=source.name)
    return {key: _listed(source, name, parts[name], entry) for key, (name, entry) in chosen.items()}


def _families(entries: list[Entry], named: Collection[str]) -> set[str]:
    """The id prefixes, such as `req`, that mean a requirement in this file."""
    keys = {key_of(each.id) for each in entries}
    counts = Counter(map(family_of, keys))
    labelled = {family_of(key_of(each.id)) for each in entries if each.is_labelled}
    sure = {family_of(key) for key in keys.intersection(named)}
    likely = {family for family, count in counts.items() if count > 1 or family in _USUAL}
    likely |= {family_of(key_of(each.id)) for each in entries if _AS_A_KEY.match(each.id)}
    likely -= _OTHER_THINGS
    # Bare numbers beside such ids are those of chapters, or of a list of revisions.
    families = sure | ((labelled | likely) - {""})
    return families or labelled or (likely if any(not family_of(key) for key in named) else set())


def _entries(document: Document) -> Iterator[Entry]:
    if table := document.table:
        for number, sheet in enumerate(table.sheets):
            yield from row_entries(sheet.rows, table.position(number, 0))
    elif document.outline and (document.outline.id_selector == "ptr" or not document.prose):
        yield from _in_outline(document.outline)
    elif document.prose:
        yield from _in_prose(document.prose)


def _in_prose(prose: Prose) -> Iterator[Entry]:
    headings, lines = set(prose.sections.lines), [*_outside_code(prose)]
    for is_table, group in groupby(enumerate(lines, 1), lambda pair: pair[1].lstrip()[:1] == "|"):
        block = list(group)
        if is_table:
            rows = [[cell.strip() for cell in _BAR.split(line)[1:]] for _, line in block]
            yield from _form(rows, block[0][0]) or row_entries(rows, block[0][0])
            continue
        for number, line in block:
            if entry := line and line_entry(line, number, is_heading=number in headings):
                yield _titled(entry, lines[number : number + 1])


def _form(rows: list[list[str]], first: int) -> list[Entry]:
    """A table that has its labels down the side: `| ID | REQ-1 |`."""
    lines = [": ".join(row[:2]) for row in rows]
    found = ((at, line_entry(line, first + at)) for at, line in enumerate(lines))
    return [_titled(e, lines[at + 1 : at + 3]) for at, e in found if e and e.is_labelled]


def _outside_code(prose: Prose) -> Iterator[str]:
    is_code, running = False, set(prose.running_lines)
    for number, line in enumerate(prose.lines, 1):
        is_code ^= bool(_FENCE.match(line))
        yield "" if is_code or number in running else line


def _in_outline(outline: Outline) -> Iterator[Entry]:
    """A record's title is beside its id, or below it where the id is the record's key."""
    titles = {
        outline.parents[n]: text for n, text in enumerate(outline.texts) if _TITLE.match(text)
    }
    for node, text in enumerate(outline.texts):
        if entry := line_entry(text.partition("\n")[0], outline.span(node)[0], is_heading=True):
            record = outline.parents[node] if entry.is_labelled else node
            yield _titled(entry, [titles.get(record, "")])


def _titled(entry: Entry, nearby: list[str]) -> Entry:
    found = None if entry.title else next(filter(None, map(_TITLE.match, nearby)), None)
    return entry._replace(title=found[1].strip(" *_\"'")) if found else entry


def _listed(source: Source, member: str, part: Document, entry: Entry) -> Listed:
    at = entry.position
    if part.table:
        where = part.table.selector(at)
    elif part.prose:
        where = part.prose.selector(at, at)
    else:
        assert part.outline is not None
        where = part.outline.selector(at)
    ref = at_place(source.ref, f"{selector('entry', member)}&{where}" if member else where)
    place = ":".join(str(each) for each in (member or source.name, part.line_at(at)) if each)
    return Listed(entry.id, shortened(entry.title, 200), ref, place, entry.is_withdrawn)
