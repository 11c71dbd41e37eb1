"""The two documents of an execution: its full transcript, and the steps that passed.

Both are Markdown with each exchange as code, so that a device's output is never read as markup.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Self

from circle_hub_contracts import Limits, LineResult, Output, Phase, Script, State

from .journal import Sending

_LONGEST_OUTPUT = 20_000


@dataclass(frozen=True, slots=True)
class _Room:
    """The size allowed for one output, so the document stays readable. Records keep all of it."""

    characters: int
    lines: int

    @classmethod
    def shared(cls, limits: Limits, outputs: int) -> Self:
        """Divide half of each limit among the outputs. A character takes up to four bytes."""
        shares = 2 * max(outputs, 1)
        return cls(min(limits.file // 4 // shares, _LONGEST_OUTPUT), limits.nodes // shares)

    def fitted(self, text: str) -> list[str]:
        lines = text[: self.characters].splitlines()
        is_cut = len(text) > self.characters or len(lines) > self.lines
        return [*lines[: self.lines], "…"] if is_cut else lines


def transcript(
    title: str, script: Script, sent: Sequence[Sending], limits: Limits
) -> tuple[str, list[str]]:
    """The text, and the selector of each sending in it."""
    routines = {routine.item: routine for routine in script.routines}
    lines, places, room = [f"# {title}"], [], _Room.shared(limits, len(sent))
    for (item, attempt), some in groupby(sent, lambda s: (s.intent.item, s.intent.attempt)):
        lines += ["", f"## {_heading(routines[item].title)} ({attempt})", ""]
        for each in some:
            number, effect, first = each.intent.number, each.effect, len(lines) + 1
            phase = "hub" if number is None else routines[item].lines[number].phase.value
            lines += _exchange(phase, each.intent.text, effect.output, room)
            if effect.state is not State.NOT_APPLICABLE:
                said = filter(None, (effect.state, effect.reason, each.at, each.ref))
                lines.append(f"    = {' '.join(said)}")
            places.append(f"lines={first}-{len(lines)}")
    return "\n".join([*lines, ""]), places


def shown_to_hold(results: Sequence[LineResult]) -> list[LineResult]:
    """The steps that passed, each with the lines before it, without which it would mean little."""
    kept = []
    for _, of_item in groupby(results, lambda each: each.item):
        before_cleanup = (each for each in of_item if each.line.phase is not Phase.CLEANUP)
        passed = list(takewhile(lambda each: each.state is State.SATISFIED, before_cleanup))
        kept += passed if any(each.line.phase is Phase.STEP for each in passed) else []
    return kept


def footprint(title: str, script: Script, passed: Sequence[LineResult], limits: Limits) -> str:
    titles = {routine.item: routine.title for routine in script.routines}
    lines, room = [f"# {title}"], _Room.shared(limits, sum(len(each.trials) for each in passed))
    for item, results in groupby(passed, lambda each: each.item):
        lines += ["", f"## {_heading(titles[item])}", ""]
        for result in results:
            for output in dict.fromkeys(trial.output for trial in result.trials if trial.output):
                lines += _exchange(result.line.phase.value, result.line.text, output, room)
    return "\n".join([*lines, ""])


def _exchange(phase: str, line: str, output: Output | None, room: _Room) -> Iterator[str]:
    yield f"    {phase}> {line}"
    if output:
        yield from (f"        {each}" for each in room.fitted(output.text))


def _heading(title: str) -> str:
    return " ".join(title.split())[:200] or "-"
