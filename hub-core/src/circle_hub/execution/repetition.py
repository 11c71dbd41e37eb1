"""Combining several attempts into one result, which is never just the best. No I/O."""

from collections.abc import Iterator, Mapping, Sequence

from circle_hub_contracts import LineResult, Phase, Reason, Repetition, Script, State, Trial


def agreed(trials: Sequence[Trial], repetition: Repetition) -> tuple[State, Reason | None]:
    results = [each.state for each in trials if each.state is not State.UNKNOWN]
    if len(set(results)) > 1:
        return State.UNKNOWN, Reason.UNSTABLE
    if len(results) >= repetition.agree:
        return results[0], None
    return State.UNKNOWN, next((each.reason for each in trials if each.reason), Reason.NOT_SENT)


def line_results(
    script: Script,
    trials: Mapping[tuple[str, int], Sequence[Trial]],
    repetition: Repetition,
    halted: Reason | None,
) -> Iterator[LineResult]:
    """`trials` are by item and line number. A failed setup says nothing of the product."""
    for routine in script.routines:
        why_unsent = halted or Reason.NOT_SENT
        for number, line in enumerate(routine.lines):
            tried = trials.get((routine.item, number), ())
            state, reason = agreed(tried, repetition)
            has_failed = any(each.state is State.VIOLATED for each in tried)
            if has_failed and line.phase is not Phase.STEP:
                is_setup = line.phase is Phase.SETUP
                state = State.UNKNOWN
                reason = Reason.SETUP_FAILED if is_setup else Reason.CLEANUP_FAILED
            elif reason is Reason.NOT_SENT:
                reason = why_unsent
            if any(each.state is not State.SATISFIED for each in tried):
                why_unsent = (
                    Reason.SETUP_FAILED if reason is Reason.SETUP_FAILED else Reason.NOT_SENT
                )
            yield LineResult(
                item=routine.item,
                number=number,
                line=line,
                state=state,
                reason=reason,
                trials=tuple(tried),
            )
