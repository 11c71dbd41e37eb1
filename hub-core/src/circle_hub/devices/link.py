"""One connection to a device."""

from dataclasses import dataclass
from typing import Protocol

from circle_hub_contracts import MIB, Output, Reason, Text

from ..wording import MESSAGES

LONGEST_REPLY = MIB


class DeviceError(Exception):
    """The connection is unusable. `detail` may name hosts and keys, and is for admins only."""

    def __init__(self, reason: Reason, key: str, /, **values: object) -> None:
        super().__init__(reason.value)
        self.reason = reason
        self.detail: Text = MESSAGES.text(key, **values)


@dataclass(frozen=True, slots=True)
class DeviceOutput:
    output: Output
    is_masked: bool = False
    """Whether the bed's password appeared in it and was masked."""


class Link(Protocol):
    prompt: str
    """The latest prompt, or empty if the device has none."""

    def encode(self, line: str) -> bytes:
        """Encode a line. This is separate from sending, so a failure means it was not sent."""

    def exchange(self, data: bytes) -> DeviceOutput: ...

    def close(self) -> None: ...
