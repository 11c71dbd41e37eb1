"""The platform's folders. A leaf is a document."""

from collections.abc import Iterator

from pydantic import ConfigDict, Field, model_validator

from circle_hub_contracts import JsonObject, Listed, Shape


class Node(Shape):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    label: str
    cases: str | None = None
    children: "list[Node] | None" = None


class RootPage(Shape):
    data: list[Node]
    total: int = Field(ge=0, le=10_000)

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, reply: object) -> object:
        """`total` may be beside `data`, or inside it with the list."""
        inner = reply.get("data") if isinstance(reply, dict) else None
        if not isinstance(reply, dict) or not isinstance(inner, dict):
            return reply
        roots = next((each for each in inner.values() if isinstance(each, list)), None)
        return {"data": roots, "total": inner.get("total", reply.get("total"))}


def below(root: Node, subtree: list[Node]) -> Node:
    """The subtree may come with its root on top, or without."""
    if len(subtree) == 1 and (subtree[0].id, subtree[0].label) == (root.id, root.label):
        return subtree[0]
    return root.model_copy(update={"children": subtree})


def as_map(node: Node, resource: str, *, is_root: bool = True) -> JsonObject:
    """KityMinder JSON. Only a leaf has an id, since a folder's may equal a document's."""
    if node.children or is_root:
        children = (as_map(child, resource, is_root=False) for child in node.children or ())
        return {"data": {"text": node.label}, "children": [*children]}
    document = f"{resource}:mindmap:{node.id}"
    return {
        "data": {
            "text": node.label,
            "id": node.id,
            "document": document,
            "note": document,
            "cases": node.cases,
        }
    }


def leaves(node: Node, path: str = "") -> Iterator[Listed]:
    path += f"{node.label} / "
    for child in node.children or ():
        if child.children:
            yield from leaves(child, path)
        else:
            yield Listed(id=f"mindmap:{child.id}", title=child.label, text=path.rstrip())
