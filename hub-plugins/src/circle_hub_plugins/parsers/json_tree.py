"""JSON: a KityMinder map where it is one, else an outline whose ids are JSON Pointers."""

from circle_hub_contracts import Document, pointer

from ..rich_text import without_html
from .decoding import text_of
from .growing import GrowingOutline
from .json_values import load_json, scalar_text
from .maps import kityminder
from .original import Original


def read(original: Original) -> Document:
    value = load_json(text_of(original), original)
    if (root := kityminder.root_of(value, original)) is not None:
        return kityminder.read_map(root, original)
    tree = GrowingOutline(original.limits)

    def take(value: object, parent: int, key: str, place: str) -> None:
        """A container's text is its key; a scalar's is `key: value`, or the value in a list."""
        if isinstance(value, dict):
            node = tree.add(parent, key, place)
            for name, member in value.items():
                take(member, node, name, place + pointer(name))
        elif isinstance(value, list):
            node = tree.add(parent, key, place)
            for index, element in enumerate(value):
                take(element, node, "", f"{place}/{index}")
        else:
            text = "null" if value is None else without_html(scalar_text(value))
            tree.add(parent, f"{key}: {text}" if key else text, place)

    take(value, -1, "", "")
    return Document(media_type=original.media_type, outline=tree.outline("ptr"))
