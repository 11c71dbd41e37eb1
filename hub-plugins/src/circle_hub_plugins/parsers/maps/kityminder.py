"""KityMinder maps, bare or inside a `{code, msg, data}` envelope."""

from typing import Any

from circle_hub_contracts import IMAGE, Document, HubError

from ..decoding import text_of
from ..growing import GrowingOutline
from ..json_values import load_json, scalar_text
from ..original import Original

_PLAIN = frozenset({"id", "text", "created", "expandState", "layout"})
_LOOKS = ("layout", "font", "color", "background", "image")
_NO_PRIORITY = ("", "0", "false")


def read(original: Original) -> Document:
    value = load_json(text_of(original), original)
    root = root_of(value, original)
    if root is not None:
        return read_map(root, original)
    if isinstance(value, dict) and "code" in value and "msg" in value:
        code, said = scalar_text(value["code"])[:40], scalar_text(value["msg"])[:200]
        raise original.failed("parse_empty_envelope", code=code, said=said)
    raise original.failed("parse_not_kityminder")


def root_of(value: object, original: Original) -> dict[str, Any] | None:
    """The root node, where the JSON value is a map."""
    if not isinstance(value, dict):
        return None
    if "root" not in value:
        value = value.get("data")
        if isinstance(value, str) and value.lstrip().startswith("{") and '"root"' in value:
            value = load_json(value, original)
    root = value.get("root") if isinstance(value, dict) else None
    return root if isinstance(root, dict) and isinstance(root.get("data"), dict) else None


def read_map(root: dict[str, Any], original: Original) -> Document:
    tree = GrowingOutline(original.limits)

    def malformed(node: int) -> HubError:
        place = tree.outline().path(node)
        return original.failed("parse_bad_node", path=place, text=tree.texts[node][:60])

    def take(topic: Any, parent: int) -> None:
        data = (topic.get("data") or {}) if type(topic) is dict else None
        if type(data) is not dict:
            raise malformed(parent)
        text, node_id = data.get("text"), data.get("id")
        node = tree.add(
            parent,
            text if type(text) is str else scalar_text(text),
            node_id if type(node_id) is str else "",
        )
        if not _PLAIN.issuperset(data):
            _take_marks(data, node, tree)
        if children := topic.get("children"):
            if type(children) is not list:
                raise malformed(node)
            for child in children:
                take(child, node)

    take(root, -1)
    return tree.document(original)


def _take_marks(data: dict[str, Any], node: int, tree: GrowingOutline) -> None:
    for key, value in data.items():
        if not value or key in _PLAIN:
            continue
        if key == "resource":
            listed = value if type(value) is list else [value]
            if tags := [tag for tag in listed if type(tag) is str and tag.strip()]:
                tree.tags[node] = tags
        elif key == "priority":
            if (priority := scalar_text(value).strip().removesuffix(".0")) not in _NO_PRIORITY:
                tree.priorities[node] = priority
        elif key == "note":
            tree.add_note(node, scalar_text(value))
        elif key == "image":
            tree.mark(node, IMAGE)
        elif not key.startswith(_LOOKS) and (text := scalar_text(value).strip()):
            tree.mark(node, key, text)
