"""Deciding which of several verifications counts, with no I/O."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from circle_hub_contracts import JsonObject

Scales = Mapping[str, Sequence[str]]
"""Fields of an outcome, each with its values from worst to best."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A completed run's outcome."""

    run: str
    draft: str
    """The run whose result it verifies."""
    outcome: JsonObject
    order: int
    """Later verdicts have higher numbers."""


def badness(outcome: JsonObject, scales: Scales) -> tuple[int, ...]:
    """A sort key under which the worst outcome is last."""
    return tuple(
        -next((at for at, value in enumerate(order) if outcome.get(name) == value), len(order))
        for name, order in scales.items()
    )


def worst_fields(outcomes: Sequence[JsonObject], scales: Scales) -> JsonObject:
    return {
        name: next((v for v in order if any(each.get(name) == v for each in outcomes)), None)
        for name, order in scales.items()
    }


def worst(verdicts: Sequence[Verdict], scales: Scales) -> Verdict:
    """The worst verdict, with the worst value that any verdict gave for each field.

    The first wins a tie, so that verifying again gains nothing. It also wins if there are no
    scales.
    """
    found = max(verdicts, key=lambda each: (badness(each.outcome, scales), -each.order))
    fields = worst_fields([each.outcome for each in verdicts], scales)
    return replace(found, outcome=found.outcome | {k: v for k, v in fields.items() if v})


def worst_of_each_draft(verdicts: Iterable[Verdict], scales: Scales) -> list[Verdict]:
    """The worst verdict of each draft, oldest first."""
    by_draft: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        by_draft.setdefault(verdict.draft, []).append(verdict)
    return sorted((worst(each, scales) for each in by_draft.values()), key=lambda v: v.order)
