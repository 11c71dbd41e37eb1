"""FreeMind and Freeplane maps."""

import re
from dataclasses import replace

from circle_hub_contracts import IMAGE, MARKERS, Document

from ..elements import Element, load_xml
from ..growing import GrowingOutline
from ..original import Original
from ..web_page import plain_text_of

_PRIORITY = re.compile(r"full-(\d)")


def read(original: Original) -> Document:
    tree = GrowingOutline(original.limits)

    def take(topic: Element, parent: int) -> None:
        rich = {each.get("TYPE", "NODE"): each for each in topic.iterfind("richcontent")}
        text = plain_text_of(rich["NODE"]) if "NODE" in rich else topic.get("TEXT", "")
        node = tree.add(parent, text, topic.get("ID", ""))
        notes = [plain_text_of(rich[kind]) for kind in ("DETAILS", "NOTE") if kind in rich]
        tree.add_note(node, "\n".join(notes))
        if "NODE" in rich and rich["NODE"].find(".//{*}img") is not None:
            tree.mark(node, IMAGE)
        markers = []
        for icon in topic.iterfind("icon"):
            if priority := _PRIORITY.fullmatch(name := icon.get("BUILTIN", "")):
                tree.priorities[node] = priority[1]
            else:
                markers.append(name)
        if markers:
            tree.mark(node, MARKERS, " ".join(markers))
        for attribute in topic.iterfind("attribute"):
            if value := attribute.get("VALUE", "").strip():
                tree.mark(node, attribute.get("NAME", ""), value)
        for child in topic.iterfind("node"):
            take(child, node)

    # These editors write HTML's `&nbsp;` into rich text without declaring it.
    readable = replace(original, data=original.data.replace(b"&nbsp;", b"&#160;"))
    for root in load_xml(readable).iterfind("node"):
        take(root, -1)
    return tree.document(original)
