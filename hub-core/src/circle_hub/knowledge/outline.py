"""A root's commands, and its other entries that stand in no document, as one outline."""

from collections.abc import Iterable

from circle_hub_contracts import Document, Entry, Outline

MEDIA_TYPE = "application/vnd.circle-hub.tree"


def outline_of(product: str, entries: Iterable[Entry]) -> Document:
    """A command stands under the words of its name, and a node's id is its entry's key."""
    parents, texts, ids = [-1], [product], [""]
    nodes: dict[tuple[str, ...], int] = {(): 0}
    for entry in sorted(entries, key=_path):
        path = _path(entry)
        for depth in range(1, len(path) + 1):
            if path[:depth] not in nodes:
                nodes[path[:depth]] = len(parents)
                parents.append(nodes[path[: depth - 1]])
                ids.append(" ".join(path[:depth]))
                texts.append(ids[-1])
        texts[nodes[path]] = _text(entry)
    outline = Outline(parents=parents, texts=texts, ids=ids, id_selector="entry")
    return Document(media_type=MEDIA_TYPE, title=product, outline=outline)


def _path(entry: Entry) -> tuple[str, ...]:
    return entry.command.path if entry.command else (entry.key,)


def _text(entry: Entry) -> str:
    usages = entry.command.usages if entry.command else ()
    lines = dict.fromkeys((entry.title or entry.key, *usages, entry.text))
    return "\n".join(line for line in lines if line).replace("\0", "")
