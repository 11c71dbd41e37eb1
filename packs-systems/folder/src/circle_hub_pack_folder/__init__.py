"""The system pack for a local directory, such as a git checkout. The Hub does the reading."""

from circle_hub_contracts import (
    ExampleCall,
    Examples,
    Listed,
    Manifest,
    PackKind,
    Read,
    Reply,
    Step,
    System,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.replies import listing, read_json

from .wording import MESSAGES

SYSTEM = System(is_local=True, probe="/")


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(
        name="folder", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), system=SYSTEM
    )


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(
            ExampleCall(
                hook="hub_connect",
                arguments={"resource": "r", "wanted": "cases/a.km", "replies": {}},
            ),
        )
    )


@hookimpl
def hub_connect(resource: str, wanted: str, replies: dict[str, Reply]) -> Step:
    path = wanted.lstrip("/")
    if path and not path.endswith("/"):
        return Step(name=path.rpartition("/")[2], download=Read(values={"path": path}))
    if not replies:
        return Step(reads={"folder": Read(method="PROPFIND", values={"path": path})})
    members = read_json(replies["folder"], list[Listed])
    return listing(
        resource, f"/{path}", (m.model_copy(update={"id": path + m.id}) for m in members)
    )
