"""The system pack for OpenKM: WebDAV with Basic authentication, below a root path."""

from circle_hub_contracts import (
    ExampleCall,
    Examples,
    Login,
    Manifest,
    PackKind,
    Reply,
    Route,
    Setting,
    Step,
    System,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.webdav import read_webdav

from .wording import MESSAGES

SYSTEM = System(
    settings=(Setting(name="root", title=MESSAGES.text("root"), default=""),),
    root_setting="root",
    routes=(
        Route(method="PROPFIND", path="/"),
        Route(method="PROPFIND", path="/{path*}/"),
        Route(method="GET", path="/{path*}"),
    ),
    login=Login(form="basic", method="PROPFIND"),
    probe="/",
)


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(
        name="openkm", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), system=SYSTEM
    )


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(
            ExampleCall(
                hook="hub_connect",
                arguments={"resource": "r", "wanted": "docs/a.md", "replies": {}},
            ),
        )
    )


@hookimpl
def hub_connect(resource: str, wanted: str, replies: dict[str, Reply]) -> Step:
    return read_webdav(resource, wanted, replies)
