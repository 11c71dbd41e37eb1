"""One connection to a device."""

from dataclasses import dataclass
from typing import Protocol

from circle_hub_contracts import MIB, Output, Reason, Text

from ..wording import MESSAGES

LONGEST_REPLY = MIB


class DeviceError(Exception):
    """The connection is of no more use. `detail` may name hosts and keys, and is for admins."""

    def __init__(self, reason: Reason, key: str, /, **values: object) -> None:
        super().__init__(reason.value)
        self.reason = reason
        self.detail: Text = MESSAGES.text(key, **values)


@dataclass(frozen=True, slots=True)
class DeviceOutput:
    output: Output
    is_masked: bool = False
    """The bed's password stood in it."""


class Link(Protocol):
    prompt: str
    """The latest; empty where a device has none."""

    def encode(self, line: str) -> bytes:
        """Apart from sending, so that a line which can't be encoded is known to be unsent."""

    def exchange(self, data: bytes) -> DeviceOutput: ...

    def close(self) -> None: ...
