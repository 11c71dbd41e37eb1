"""Limits on size and time. Each is set by `CIRCLE_HUB_LIMIT_<NAME>`."""

from pydantic import PositiveFloat, PositiveInt

from .problems import HubError
from .shape import Shape
from .translation import Messages

MIB = 1 << 20
MESSAGES = Messages("circle_hub_contracts")


class Limits(Shape):
    file: PositiveInt = 64 * MIB
    unpacked: PositiveInt = 256 * MIB
    members: PositiveInt = 10_000
    nodes: PositiveInt = 500_000
    depth: PositiveInt = 200
    submission: PositiveInt = 8 * MIB
    findings: PositiveInt = 5_000
    quotation: PositiveInt = 4_000
    command: PositiveInt = 4_000
    request: PositiveInt = 16 * MIB
    pack_seconds: PositiveFloat = 60
    pack_memory: PositiveInt = 2048 * MIB
    pack_output: PositiveInt = 512 * MIB

    def exceeded(self, name: str, at: str | None = None) -> HubError:
        """The `LIMIT_EXCEEDED` error that names one limit."""
        return MESSAGES.error(
            "limit_exceeded",
            at,
            what=MESSAGES.text(f"limit_{name}", limit=getattr(self, name)),
            setting=f"CIRCLE_HUB_LIMIT_{name.upper()}",
        )

    def hold(self, name: str, amount: int, at: str | None = None) -> None:
        """Raise `LIMIT_EXCEEDED` if `amount` is over the named limit."""
        if amount > getattr(self, name):
            raise self.exceeded(name, at)
