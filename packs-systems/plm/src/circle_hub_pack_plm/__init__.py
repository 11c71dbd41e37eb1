"""The system pack for the PLM service, which keeps defects, requirements and builds."""

import json

from circle_hub_contracts import (
    Envelope,
    ExampleCall,
    Examples,
    JsonObject,
    Login,
    Manifest,
    PackKind,
    Read,
    Reply,
    Route,
    Shape,
    Step,
    System,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.replies import not_found, read_json, unknown_id

from .tickets import as_markdown, tidied
from .wording import MESSAGES

_PRODUCTS, _BUILDS = "/plmquery/product/all/", "/plmquery/build/"
_DETAILS = {"bug": "/plmquery/bug/detail/", "story": "/plmquery/story/detail/"}

# A route that writes shares the prefix of these, and some reads are POSTs: each is named in full.
SYSTEM = System(
    routes=(
        Route(method="GET", path=_PRODUCTS),
        Route(method="GET", path=_BUILDS, query=("product",)),
        *(Route(method="POST", path=path) for path in _DETAILS.values()),
    ),
    login=Login(form="borrowed"),
    envelope=Envelope(success="1000"),
    probe="products",
    linked_kinds=tuple(_DETAILS),
)


class _Rows(Shape):
    data: list[JsonObject] | None


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(name="plm", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), system=SYSTEM)


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(ExampleCall(hook="hub_connect", arguments={"wanted": "bug:1", "replies": {}}),)
    )


@hookimpl
def hub_connect(wanted: str, replies: dict[str, Reply]) -> Step:
    kind, _, key = (part.strip() for part in wanted.partition(":"))
    if kind in _DETAILS and key.isascii() and key.isdigit():
        read = Read(method="POST", path=_DETAILS[kind], body={f"{kind}_ids": [int(key)]})
    elif kind == "builds" and key:
        read = Read(path=_BUILDS, query={"product": key})
    elif wanted == "products":
        read = Read(path=_PRODUCTS)
    else:
        raise unknown_id(wanted, "bug:<id>, story:<id>, products, builds:<product>")
    if not replies:
        return Step(reads={"rows": read})
    rows = [tidied(row) for row in read_json(replies["rows"], _Rows).data or ()]
    if kind not in _DETAILS:
        return Step(name=f"{kind}.json", text=json.dumps(rows, ensure_ascii=False))
    for row in rows:
        if row.get("id") == str(int(key)):
            return Step(name=f"{kind}-{row['id']}.md", text=as_markdown(row))
    raise not_found(wanted)
