"""The two tables that decide what becomes of items and of a run."""

from collections.abc import Sequence

from circle_hub_contracts import (
    Items,
    Partition,
    Requirement,
    RequirementKind,
    RunState,
    Scope,
    State,
    Tier,
    Violation,
)

from .assessment import Assessment

_UNKNOWN = State.UNKNOWN[0]


def partition(*, blamed: bool, undecided: bool, rounds_left: int) -> Partition:
    """`blamed`: a blocking violation is attributed to the submission.
    `undecided`: a blocking judgment is unknown."""
    if blamed and rounds_left:
        return Partition.REPAIR
    if blamed:
        return Partition.FAILED
    if undecided:
        return Partition.UNDETERMINED
    return Partition.DELIVERED


def after_final(
    *, accepted: bool, blamed: bool, undecided: bool, rounds_left: int
) -> tuple[RunState, int]:
    """The run's state after a final submission, and the rounds that it has left."""
    if not accepted or blamed:
        return RunState.OPEN if rounds_left > 1 else RunState.FAILED, rounds_left - 1
    if undecided:
        return RunState.OPEN, rounds_left
    return RunState.COMPLETED, rounds_left - 1


def blocking(requirements: Sequence[Requirement], assessment: Assessment) -> list[Violation]:
    ids = {each.id for each in requirements if each.tier is Tier.BLOCKING}
    return [each for each in assessment.violations if each.requirement in ids]


def is_undecided(requirements: Sequence[Requirement], assessment: Assessment) -> bool:
    ids = {each.id for each in _deciding(requirements)}
    return any(_UNKNOWN in assessment.states[each] for each in ids) or any(
        each.id in ids and each.state is State.UNKNOWN for each in assessment.cross_item
    )


def partitions(
    requirements: Sequence[Requirement], items: Items, assessment: Assessment, rounds_left: int
) -> list[Partition]:
    blamed = {each.item for each in blocking(requirements, assessment)}
    rows = [assessment.states[r.id] for r in _deciding(requirements) if r.scope is Scope.ITEM]
    undecided = {at for row in rows for at, state in enumerate(row) if state == _UNKNOWN}
    return [
        partition(blamed=item in blamed, undecided=at in undecided, rounds_left=rounds_left)
        for at, item in enumerate(items.ids[: assessment.filled])
    ]


def _deciding(requirements: Sequence[Requirement]) -> list[Requirement]:
    """The blocking judgments, and the blocking requirements that are executed on a device."""
    blocking = (each for each in requirements if each.tier is Tier.BLOCKING)
    return [each for each in blocking if each.kind is RequirementKind.JUDGMENT or each.repetition]
