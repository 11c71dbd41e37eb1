"""The producer that most product packs want for a manual: an entry for each section."""

from collections import Counter

from circle_hub_contracts import Document, Entry

_LONGEST_KEY = 120


def section_entries(document: Document, title: str, kind: str = "behaviour") -> tuple[Entry, ...]:
    """One entry per section. `title` names text before any heading, or a document with no text."""
    if document.prose is None:
        return (Entry(kind=kind, key=_key(title), title=title),)
    lines, sections = document.prose.lines, document.prose.sections
    starts = list(zip(sections.lines, sections.texts, strict=False))
    if any(line.strip() for line in lines[: starts[0][0] - 1 if starts else None]):
        starts.insert(0, (1, title))
    ends = [first - 1 for first, _ in starts[1:]] + [len(lines)]
    seen: Counter[str] = Counter()
    entries = []
    for (first, heading), last in zip(starts, ends, strict=False):
        key = _key(heading)
        seen[key] += 1
        key += f"~{seen[key]}" if seen[key] > 1 else ""
        entries.append(Entry(kind=kind, key=key, title=heading, lines=(first, max(first, last))))
    return tuple(entries)


def _key(heading: str) -> str:
    words = "".join(each if each.isprintable() and each != "~" else " " for each in heading).split()
    return " ".join(words)[:_LONGEST_KEY] or "-"
