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

_Topic = tuple[object, object, dict[str, Any] | None, object]
"""A node's text, its id, its data if that holds marks, and its children."""


def read(original: Original) -> Document:
    value = load_json(text_of(original), original, _compacted)
    root = root_of(value, original)
    if root is not None:
        return read_map(root, original)
    if isinstance(value, dict) and "code" in value and "msg" in value:
        code, said = scalar_text(value["code"])[:40], scalar_text(value["msg"])[:200]
        raise original.failed("parse_empty_envelope", code=code, said=said)
    raise original.failed("parse_not_kityminder")


def root_of(value: object, original: Original) -> _Topic | None:
    """The root node, where the JSON value is a map."""
    if not isinstance(value, dict):
        return None
    if "root" not in value:
        value = value.get("data")
        if isinstance(value, str) and value.lstrip().startswith("{") and '"root"' in value:
            value = load_json(value, original, _compacted)
    root = value.get("root") if isinstance(value, dict) else None
    if isinstance(root, dict) and isinstance(root.get("data"), dict):
        return _topic(root["data"], root.get("children"))
    return root if isinstance(root, tuple) else None


def read_map(root: _Topic, original: Original) -> Document:
    tree = GrowingOutline(original.limits)

    def malformed(node: int) -> HubError:
        place = tree.outline().path(node)
        return original.failed("parse_bad_node", path=place, text=tree.texts[node][:60])

    def take(topic: Any, parent: int) -> None:
        if type(topic) is not tuple:
            data = (topic.get("data") or {}) if type(topic) is dict else None
            if type(data) is not dict:
                raise malformed(parent)
            topic = _topic(data, topic.get("children"))
        text, node_id, marks, children = topic
        node = tree.add(
            parent,
            text if type(text) is str else scalar_text(text),
            node_id if type(node_id) is str else "",
        )
        if marks:
            _take_marks(marks, node, tree)
        if children:
            if type(children) is not list:
                raise malformed(node)
            for child in children:
                take(child, node)

    take(root, -1)
    return tree.document(original)


def _compacted(value: dict[str, Any]) -> object:
    """Nodes become tuples while the JSON is read: as dicts they take twice the memory."""
    if "children" in value and type(data := value.get("data")) is dict:
        is_the_whole_map = "root" in value or "root" in data
        return value if is_the_whole_map else _topic(data, value["children"])
    return value


def _topic(data: dict[str, Any], children: object) -> _Topic:
    marks = None if _PLAIN.issuperset(data) else data
    return data.get("text"), data.get("id"), marks, children or None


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
