"""The system pack for lab devices. The Hub holds the connection and the password."""

from circle_hub_contracts import (
    ExampleCall,
    Examples,
    Executor,
    Frame,
    Manifest,
    Output,
    PackKind,
    Setting,
)
from circle_hub_plugins import hookimpl

from . import resp
from .wording import MESSAGES

_SSH = {
    "port": "22",
    "prompt": r"^[\w.@:/~-]{1,64}(\([\w./ -]*\))?[#>]$",
    "pager": r"(?i)^\s*(<?-{2,}\s*\(?more\b.*|press any key.*)$",
    "error": r"(?i)^\s*(%\s*[a-z]|error\b|invalid\b|unknown command|\^$|错误)",
    # A shell's and an appliance's ways to chain, pipe, redirect and substitute, and the help key.
    "separators": ";|&`$<>?",
}
_TCP = {"port": "6379", "username": "default"}


@hookimpl
def hub_manifest() -> Manifest:
    ssh = Executor(
        name="ssh",
        title=MESSAGES.text("ssh"),
        transport="ssh",
        guide="A reply is all that stands between the echoed line and the next prompt, with every "
        "page. The Hub enters and leaves configuration mode itself.",
        settings=_settings(_SSH),
    )
    tcp = Executor(
        name="tcp",
        title=MESSAGES.text("tcp"),
        transport="tcp",
        guide="A reply is the bare value: OK, 5, hello; no quotes and no (integer). An array has "
        "one element a line. Nothing is (nil), and an empty array is (empty array).",
        settings=_settings(_TCP),
        login=resp.LOGIN,
        reconnects=True,
    )
    return Manifest(
        name="devices", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), executors=(ssh, tcp)
    )


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(
            ExampleCall(hook="hub_encode", arguments={"executor": "tcp", "line": 'ECHO "a b"'}),
            ExampleCall(hook="hub_decode", arguments={"executor": "tcp", "data": "+OK\r\n"}),
        )
    )


@hookimpl
def hub_encode(line: str) -> Frame:
    return Frame(data=resp.encode(line))


@hookimpl
def hub_decode(data: bytes) -> Output | None:
    return resp.decode(data)


def _settings(defaults: dict[str, str]) -> tuple[Setting, ...]:
    return tuple(
        Setting(name=name, title=MESSAGES.text(f"setting_{name}"), default=default)
        for name, default in defaults.items()
    )
