"""How many attempts an execution got through before it was cancelled or halted."""

from collections.abc import Mapping, Sequence

from circle_hub_contracts import Phase, Routine, Script, State

from .journal import Sending


def attempts_over(script: Script, times: int, sent: Sequence[Sending]) -> int:
    """Count the finished attempts from the records, as the performer does while running."""
    attempts: dict[tuple[str, int], dict[int | None, State]] = {}
    for each in sent:
        states = attempts.setdefault((each.intent.item, each.intent.attempt), {})
        states[each.intent.number] = each.effect.state
    if not attempts:
        return 0
    (item, attempt), states = attempts.popitem()
    at = [routine.item for routine in script.routines].index(item)
    return at * times + attempt - 1 + _is_over(script.routines[at], states)


def _is_over(routine: Routine, states: Mapping[int | None, State]) -> bool:
    """Whether an attempt finished: all steps passed or one failed, and its cleanup passed."""
    steps, cleanup = list[State | None](), list[State | None]()
    for number, line in enumerate(routine.lines):
        (cleanup if line.phase is Phase.CLEANUP else steps).append(states.get(number))
    is_decided = State.VIOLATED in steps or set(steps) <= {State.SATISFIED}
    return is_decided and set(cleanup) <= {State.SATISFIED}
