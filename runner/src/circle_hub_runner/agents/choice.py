"""From `KIND[:MODEL]` in flags or `circle-hub.toml`, or from what is installed, to two agents."""

import shlex
import shutil
from dataclasses import dataclass
from typing import NamedTuple

from circle_hub_plugins.local import ProjectFile

from ..wording import MESSAGES
from .claude_code import CLAUDE_CODE
from .codex import CODEX
from .command import API, COMMAND
from .gemini import GEMINI
from .launch import Kind
from .opencode import OPENCODE

_KINDS = {each.name: each for each in (CLAUDE_CODE, CODEX, GEMINI, OPENCODE, API, COMMAND)}
_NOBODY = "none"


@dataclass(frozen=True)
class Agent:
    kind: Kind
    argument: str | None = None

    def __str__(self) -> str:
        """The agent's name, without a command's arguments, which may contain a secret."""
        shown = shlex.split(self.argument or "")[0] if self.is_a_command else self.argument
        return ":".join(filter(None, (self.kind.name, shown)))

    @property
    def is_a_command(self) -> bool:
        return self.kind is COMMAND

    @property
    def model(self) -> str | None:
        """The model's name without its provider, since several providers may serve one model."""
        if self.is_a_command or not self.argument:
            return None
        name = self.argument.partition(":")[2] if self.kind is API else self.argument
        return name.rpartition("/")[2]

    def is_the_model_of(self, other: "Agent") -> bool:
        if self.model and other.model:
            return self.model.casefold() == other.model.casefold()
        return self == other and not self.is_a_command


class Pair(NamedTuple):
    drafter: Agent | None
    verifier: Agent | None


def choose(drafter: str | None, verifier: str | None, file: ProjectFile) -> Pair:
    """Choose the drafter and verifier: by flag, else by the file, else from installed programs."""
    given = {"drafter": drafter, "verifier": verifier}
    chosen: dict[str, Agent | None] = {}
    for part, flag in given.items():
        if text := (flag or getattr(file.project, part) or "").strip():
            place = f"--{part}" if flag else file.place(part)
            is_nobody = text.casefold() == _NOBODY
            chosen[part] = None if is_nobody else _parsed(text, place, may_be_a_command=bool(flag))
    taken = {each.kind.name for each in chosen.values() if each}
    installed = (
        Agent(kind)
        for kind in _KINDS.values()
        if kind.program and kind.name not in taken and shutil.which(kind.program)
    )
    first, second = (chosen[part] if part in chosen else next(installed, None) for part in given)
    if first is None and "drafter" not in chosen:
        return Pair(second, None)
    return Pair(first, None if first and second and second.is_the_model_of(first) else second)


def _parsed(text: str, place: str, *, may_be_a_command: bool) -> Agent:
    name, _, argument = (each.strip() for each in text.partition(":"))
    kind = _KINDS.get(name.casefold())
    if kind is None:
        raise MESSAGES.error("agent_unknown", place=place, name=name[:80], known=", ".join(_KINDS))
    if kind is COMMAND and not may_be_a_command:
        raise MESSAGES.error("command_from_a_file", place=place)
    if kind is API and not all(argument.partition(":")[::2]):
        raise MESSAGES.error("agent_incomplete", place=place, form="api:PROVIDER:MODEL")
    try:
        program = shlex.split(argument)[0] if kind is COMMAND else kind.program
    except (ValueError, IndexError):
        raise MESSAGES.error("agent_incomplete", place=place, form="command:PROGRAM ARGS") from None
    if program and not shutil.which(program):
        raise MESSAGES.error("agent_not_installed", place=place, program=program[:200])
    return Agent(kind, argument or None)
