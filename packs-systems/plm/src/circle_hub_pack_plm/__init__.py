"""The system pack for the PLM service, which keeps defects, requirements and builds."""

import json
import re

from circle_hub_contracts import (
    BatchStep,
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
_TICKET = re.compile(r"\s*(bug|story)\s*:\s*0*([0-9]{1,18})\s*")
_IDS_A_REQUEST = 200

# Each route is listed in full, because a writing route shares their prefix and some reads are
# POSTs.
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
        calls=(
            ExampleCall(hook="hub_connect", arguments={"wanted": "bug:1", "replies": {}}),
            ExampleCall(hook="hub_connect_many", arguments={"wanted": ["bug:1"], "replies": {}}),
        )
    )


@hookimpl
def hub_connect(wanted: str, replies: dict[str, Reply]) -> Step:
    kind, _, key = (part.strip() for part in wanted.partition(":"))
    if ticket := _TICKET.fullmatch(wanted):
        step = hub_connect_many((wanted,), replies)
        if not step.reads and not step.texts:
            raise not_found(wanted)
        name = f"{kind}-{ticket[2]}.md"
        return Step(reads=step.reads) if step.reads else Step(name=name, text=step.texts[wanted])
    if kind == "builds" and key:
        read = Read(path=_BUILDS, query={"product": key})
    elif wanted == "products":
        read = Read(path=_PRODUCTS)
    else:
        raise unknown_id(wanted, "bug:<id>, story:<id>, products, builds:<product>")
    if not replies:
        return Step(reads={"rows": read})
    return Step(name=f"{kind}.json", text=json.dumps(_rows(replies["rows"]), ensure_ascii=False))


@hookimpl
def hub_connect_many(wanted: tuple[str, ...], replies: dict[str, Reply]) -> BatchStep:
    tickets = {each: match.groups() for each in wanted if (match := _TICKET.fullmatch(each))}
    if not replies:
        reads = {}
        for kind, path in _DETAILS.items():
            numbers = sorted({int(number) for own, number in tickets.values() if own == kind})
            for at in range(0, len(numbers), _IDS_A_REQUEST):
                body: JsonObject = {f"{kind}_ids": [*numbers[at : at + _IDS_A_REQUEST]]}
                reads[f"{kind} {at}"] = Read(method="POST", path=path, body=body)
        return BatchStep(reads=reads)
    rows = {
        (key.partition(" ")[0], str(row.get("id"))): row
        for key, reply in replies.items()
        for row in reversed(_rows(reply))
    }
    return BatchStep(
        texts={each: as_markdown(rows[key]) for each, key in tickets.items() if key in rows}
    )


def _rows(reply: Reply) -> list[JsonObject]:
    return [tidied(row) for row in read_json(reply, _Rows).data or ()]
