"""XML as an outline: a node is an element, with its attributes and its own text."""

from circle_hub_contracts import Document

from ..rich_text import without_html
from .elements import Element, load_xml, local_name
from .growing import GrowingOutline
from .original import Original


def read(original: Original) -> Document:
    tree = GrowingOutline(original.limits)

    def take(element: Element, parent: int) -> None:
        attributes = {str(name).rpartition("}")[2]: str(value) for name, value in element.items()}
        head = " ".join([local_name(element), *(f'{k}="{v}"' for k, v in attributes.items())])
        pieces = [element.text, *(child.tail for child in element)]
        if any(piece and piece.strip() for piece in pieces):
            # A sentence with inline elements in it stays whole, so that it can be quoted.
            text = without_html("".join(map(str, element.itertext())).strip())
            tree.add(parent, f"{head}: {text}", attributes.get("id", ""))
            return
        node = tree.add(parent, head, attributes.get("id", ""))
        for child in element:
            if local_name(child):
                take(child, node)

    take(load_xml(original), -1)
    return Document(media_type=original.media_type, outline=tree.outline())
