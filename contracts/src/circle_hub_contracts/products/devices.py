"""How packs describe devices. The Hub owns the connection, and decides what may be sent."""

from typing import Literal

from pydantic import ConfigDict, Field

from ..shape import Shape
from ..text import Text
from .systems import Setting


class DeviceMode(Shape):
    """A command-line mode that some commands need. The Hub enters and leaves it."""

    prompt: str
    """A pattern that matches the prompt while in this mode, in the syntax of Rust's `regex`."""
    enter: str
    leave: str


class CommandClass(Shape):
    id: str = Field(pattern=r"^[a-z][a-z0-9_-]*$")
    title: Text
    commands: tuple[str, ...]
    """The leading words of the class's commands.

    `*` matches any word, and the longest match wins.
    """
    changes: bool = True
    """Set it to False if the commands only read, so that they need no cleanup."""
    mode: DeviceMode | None = None


class Device(Shape):
    """What it takes to run a product's commands."""

    classes: tuple[CommandClass, ...] = Field(min_length=1)
    probes: tuple[str, ...] = Field(min_length=1)
    """The commands to send so that `hub_identify` can identify the device and its build."""


class Identity(Shape):
    build: str | None = None
    names: tuple[str, ...] = ()
    """Names that identify this device, the most reliable first. A bed expects one of them."""


class Executor(Shape):
    """A way to talk to a device."""

    name: str
    title: Text
    transport: Literal["ssh", "tcp"]
    guide: str = ""
    """Tells a model, in English, what the device's replies look like."""
    settings: tuple[Setting, ...] = ()
    """The executor's settings, including defaults for those that the Hub reads.

    The Hub reads `port`, `username` and `separators`, and over SSH also the patterns `prompt`,
    `pager` and `error`.
    """
    login: str = ""
    """For TCP: the text to send first if the bed has a password.

    The Hub fills in `{username}`, `{password}` and their lengths in bytes, `{username_length}` and
    `{password_length}`.
    """
    reconnects: bool = False
    """Whether the Hub opens a new connection for each attempt."""


class Frame(Shape):
    """The bytes that are sent over TCP for one command line."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    data: bytes


class Output(Shape):
    """What a device answered to one line."""

    text: str
    is_error: bool = False
