"""What is common to all kinds of agent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

SERVER = "circle-review"
"""Not the name that `connect` prints, so that it merges with no server of the user's own."""
TOKEN_VARIABLE = "CIRCLE_HUB_TOKEN"
WHOLE = "*"
"""The name of a token count that is a total, and so replaces all earlier counts."""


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
    """A private folder for the agent's configuration."""
    workplace: Path
    """An empty folder in which the agent runs."""
    environment: Mapping[str, str]


@dataclass(frozen=True)
class Launch:
    """How to start an agent's process. The prompt is written to its standard input."""

    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    name: str
    program: str | None
    """What must be installed."""
    launch: Callable[[Setting], Launch]
    usage_in: Callable[[Any], tuple[str | None, Usage]]
    """Reads a named token count from one JSON line of output.

    It replaces any earlier of that name.
    """


def model_flag(setting: Setting) -> list[str]:
    # One word, so that a name from a repository's file can't be read as another flag.
    return [f"--model={setting.argument}"] if setting.argument else []
