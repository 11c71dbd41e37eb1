"""What packs say of devices. The core holds the connection, and decides what may be sent."""

from typing import Literal

from pydantic import ConfigDict, Field

from ..shape import Shape
from ..text import Text
from .systems import Setting


class DeviceMode(Shape):
    """A state of a command line that some commands need. The core enters and leaves it."""

    prompt: str
    """Found in the prompt while the mode lasts, in the syntax of Rust's `regex`."""
    enter: str
    leave: str


class CommandClass(Shape):
    id: str = Field(pattern=r"^[a-z][a-z0-9_-]*$")
    title: Text
    commands: tuple[str, ...]
    """Words that a command's name begins with; `*` is any word. The longest that fits decides."""
    changes: bool = True
    """False where its commands only read, so that nothing is left to clean up."""
    mode: DeviceMode | None = None


class Device(Shape):
    """What it takes to run a product's commands."""

    classes: tuple[CommandClass, ...] = Field(min_length=1)
    probes: tuple[str, ...] = Field(min_length=1)
    """The lines from whose replies `hub_identify` tells the device and its build."""


class Identity(Shape):
    build: str | None = None
    names: tuple[str, ...] = ()
    """What tells this device from others, the surest first. A bed expects one of them."""


class Executor(Shape):
    """A way to talk to a device."""

    name: str
    title: Text
    transport: Literal["ssh", "tcp"]
    guide: str = ""
    """For a model, in English: what replies look like."""
    settings: tuple[Setting, ...] = ()
    """With defaults for those that the core reads: `port`, `username`, `separators`, and over
    SSH the patterns `prompt`, `pager` and `error`."""
    login: str = ""
    """Over TCP: what to send first, where a bed has a password. The core fills in `{username}`,
    `{password}` and their lengths in bytes, `{username_length}` and `{password_length}`."""
    reconnects: bool = False
    """Each attempt gets a connection of its own."""


class Frame(Shape):
    """One line, as it goes over a TCP connection."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    data: bytes


class Output(Shape):
    """What a device answered to one line."""

    text: str
    is_error: bool = False
