"""OPML outlines."""

import re

from circle_hub_contracts import Document

from ..elements import Element, load_xml
from ..growing import GrowingOutline
from ..original import Original
from ..web_page import load_html, plain_text_of

_RICH_TEXT = re.compile(r"</(?:a|b|i|u|p|em|strong|span|div|code|font)>|<br ?/?>")
_OWN_FIELDS = ("text", "title", "id", "_note", "priority", "category")


def read(original: Original) -> Document:
    tree = GrowingOutline(original.limits)

    def plain(text: str) -> str:
        """Only closed tags are markup: `<port>` is a user's own text."""
        return plain_text_of(load_html(text, original)) if _RICH_TEXT.search(text) else text

    def take(topic: Element, parent: int) -> None:
        text = topic.get("text") or topic.get("title", "")
        node = tree.add(parent, plain(text), topic.get("id", ""))
        tree.add_note(node, plain(topic.get("_note", "")))
        if priority := topic.get("priority", "").strip():
            tree.priorities[node] = priority
        if tags := [tag.strip("/ ") for tag in topic.get("category", "").split(",") if tag.strip()]:
            tree.tags[node] = tags
        for name, value in topic.items():
            if name not in _OWN_FIELDS and value:
                tree.mark(node, str(name), str(value))
        for child in topic.iterfind("outline"):
            take(child, node)

    opml = load_xml(original)
    topics = opml.findall("body/outline")
    # Outliners write a map's central topic as the title, and its branches side by side.
    root = tree.add(-1, opml.findtext("head/title") or "") if len(topics) > 1 else -1
    for topic in topics:
        take(topic, root)
    return tree.document(original)
