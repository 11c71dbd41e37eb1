"""The system pack for the store of manuals and design documents: anonymous WebDAV."""

from circle_hub_contracts import (
    ExampleCall,
    Examples,
    Manifest,
    PackKind,
    Reply,
    Route,
    Step,
    System,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.webdav import read_webdav

from .wording import MESSAGES

_FOLDERS = ("spec", "product", "qa", "cli", "app")

SYSTEM = System(
    routes=(
        Route(method="PROPFIND", path="/"),
        *(Route(method="PROPFIND", path=f"/{folder}/") for folder in _FOLDERS),
        *(Route(method="PROPFIND", path=f"/{folder}/{{path*}}/") for folder in _FOLDERS),
        *(Route(method="GET", path=f"/{folder}/{{path*}}") for folder in _FOLDERS),
    ),
    probe="/",
)


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(
        name="manual-store", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), system=SYSTEM
    )


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(
            ExampleCall(
                hook="hub_connect", arguments={"resource": "r", "wanted": "spec/", "replies": {}}
            ),
        )
    )


@hookimpl
def hub_connect(resource: str, wanted: str, replies: dict[str, Reply]) -> Step:
    return read_webdav(resource, wanted, replies)
