"""The system pack for the agile test platform, which keeps test cases as mind maps."""

import json
from typing import Generic, TypeVar

from pydantic import JsonValue

from circle_hub_contracts import (
    Envelope,
    ExampleCall,
    Examples,
    Listed,
    Login,
    Manifest,
    PackKind,
    PackSettings,
    Read,
    Reply,
    Route,
    Setting,
    Shape,
    Step,
    System,
    Transform,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.replies import listing, not_found, read_json, unexpected, unknown_id

from .trees import Node, RootPage, as_map, below, leaves
from .wording import MESSAGES

T = TypeVar("T")
_ROOTS = "/agile/get_root_node/"
_SUBTREE = "/agile/get_child_node_task/"
_DOCUMENT = "/agile/get_case_data/"
_ROOTS_A_PAGE = 10

SYSTEM = System(
    settings=(
        Setting(
            name="digest", title=MESSAGES.text("digest"), default="raw", choices=("raw", "hex")
        ),
        Setting(name="roots", title=MESSAGES.text("roots"), default=""),
    ),
    routes=tuple(Route(method="POST", path=path) for path in (_ROOTS, _SUBTREE, _DOCUMENT)),
    login=Login(
        form="token",
        path="/oauth/login/",
        transform_setting="digest",
        transforms={"raw": Transform.SHA512_BASE64, "hex": Transform.SHA512_HEX_BASE64},
        token_at=("data", "token"),
        expiry_at=("data", "expire"),
    ),
    envelope=Envelope(success="1000"),
    probe="roots",
    index="documents",
)


class _Enveloped(Shape, Generic[T]):
    data: T


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(name="agile", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), system=SYSTEM)


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(
            ExampleCall(
                hook="hub_connect",
                arguments={
                    "resource": "r",
                    "wanted": "tree:1",
                    "settings": {"roots": ""},
                    "replies": {},
                },
            ),
        )
    )


@hookimpl
def hub_connect(
    resource: str, wanted: str, settings: PackSettings, replies: dict[str, Reply]
) -> Step:
    kind, _, key = (part.strip() for part in wanted.partition(":"))
    if kind == "mindmap" and key:
        return _document(key, replies)
    if not (kind == "tree" and key) and wanted not in ("roots", "documents"):
        raise unknown_id(wanted, "mindmap:<id>, tree:<root id>, roots, documents")
    roots = _roots(replies)
    if isinstance(roots, Step):
        return roots
    if kind == "roots":
        return listing(resource, kind, (Listed(id=f"tree:{r.id}", title=r.label) for r in roots))
    chosen = [key] if key else settings["roots"].replace("，", " ").replace(",", " ").split()
    roots = [root for root in roots if not chosen or root.id in chosen]
    if key and not roots:
        raise not_found(wanted)
    if reads := {
        f"tree {r.id}": _by_id(_SUBTREE, r.id) for r in roots if f"tree {r.id}" not in replies
    }:
        return Step(reads=reads)
    trees = [
        below(root, read_json(replies[f"tree {root.id}"], _Enveloped[list[Node] | None]).data or [])
        for root in roots
    ]
    if key:
        text = json.dumps({"root": as_map(trees[0], resource)}, ensure_ascii=False)
        return Step(name=f"tree-{key}.km", text=text)
    return listing(resource, kind, (leaf for tree in trees for leaf in leaves(tree)))


def _document(key: str, replies: dict[str, Reply]) -> Step:
    if not replies:
        return Step(reads={"map": _by_id(_DOCUMENT, key)})
    text = read_json(replies["map"], _Enveloped[str | None]).data
    if not text:
        raise not_found(f"mindmap:{key}")
    if '"root"' not in text:
        raise unexpected(replies["map"], "/data ≠ KityMinder JSON")
    return Step(name=f"mindmap-{key}.km", text=text)


def _roots(replies: dict[str, Reply]) -> list[Node] | Step:
    """A page past the end repeats the first, so only `total` says where to stop."""
    count = -(-_page(replies["page 1"]).total // _ROOTS_A_PAGE) if replies else 1
    pages = {
        f"page {n}": Read(method="POST", path=_ROOTS, body={"page": n}) for n in range(1, count + 1)
    }
    if reads := {name: read for name, read in pages.items() if name not in replies}:
        return Step(reads=reads)
    return list({root.id: root for name in pages for root in _page(replies[name]).data}.values())


def _page(reply: Reply) -> RootPage:
    return read_json(reply, RootPage)


def _by_id(path: str, key: str) -> Read:
    value: JsonValue = int(key) if key.isascii() and key.isdigit() and len(key) < 20 else key
    return Read(method="POST", path=path, body={"id": value})
