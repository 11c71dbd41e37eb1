"""What is common to all kinds of agent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

SERVER = "circle-review"
"""Not the name that `connect` prints, so that it merges with no server of the user's own."""
TOKEN_VARIABLE = "CIRCLE_HUB_TOKEN"
WHOLE = "*"
"""The name of a count of tokens that covers all the earlier ones."""


class Usage(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Setting:
    """What an agent is started with."""

    argument: str | None
    """What follows the kind: a model, or a command line."""
    mcp_url: str
    folder: Path
    """A private one, for its configuration."""
    workplace: Path
    """An empty one, to run in."""
    environment: Mapping[str, str]


@dataclass(frozen=True)
class Launch:
    """The prompt goes to its standard input."""

    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    name: str
    program: str | None
    """What must be installed."""
    launch: Callable[[Setting], Launch]
    usage_in: Callable[[Any], tuple[str | None, Usage]]
    """From one JSON line of its output. A later count with the same name replaces an earlier."""


def model_flag(setting: Setting) -> list[str]:
    # One word, so that a name from a repository's file can't be read as another flag.
    return [f"--model={setting.argument}"] if setting.argument else []
