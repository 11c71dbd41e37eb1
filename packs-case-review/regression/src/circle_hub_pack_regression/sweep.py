"""The cases that a new build breaks."""

from collections.abc import Iterator, Mapping

from circle_hub_contracts import (
    BuildDifference,
    CommandAnswer,
    CommandStatus,
    Fact,
    Filed,
    JsonObject,
    Redefinition,
    State,
)

from .vocabulary import Cause, PackCode
from .wording import MESSAGES

Said = Mapping[str, CommandAnswer]


def cause_of(change: Redefinition, before: CommandAnswer, after: CommandAnswer) -> Cause | None:
    if change.old and not change.new:
        return Cause.GONE
    if before.status is CommandStatus.VALID and after.status is CommandStatus.INVALID:
        return Cause.INVALID
    if (
        change.old
        and change.new
        and set(before.signatures) & set(change.old.usages) - set(change.new.usages)
    ):
        return Cause.CHANGED
    return None


def stale_facts(difference: BuildDifference, filed: Filed, old: Said, new: Said) -> Iterator[Fact]:
    for entry in filed.entries:
        breaks = [
            (cause, command, line)
            for command, lines in entry.commands.items()
            for line in lines
            if (cause := cause_of(difference.commands[command], old[line], new[line]))
        ]
        if not breaks:
            continue
        breaks.sort(key=lambda each: list(Cause).index(each[0]))
        evidence: list[JsonObject] = [
            {"cause": cause.value, "command": command, "line": line}
            | difference.commands[command].model_dump(mode="json")
            for cause, command, line in breaks
        ]
        cause, command, line = breaks[0]
        change = difference.commands[command]
        yield Fact(
            code=PackCode.STALE.value,
            state=State.VIOLATED,
            item=entry.id,
            ref=entry.ref,
            message=MESSAGES.text("stale", line=line, cause=cause),
            fix=MESSAGES.text("stale_fix"),
            data={
                "title": entry.title,
                "commands": [*sorted({command for _, command, _ in breaks})],
                "document": entry.document,
                "cause": cause.value,
                "old": [*change.old.usages] if change.old else None,
                "new": [*change.new.usages] if change.new else None,
                "evidence": [*evidence],
            },
        )
