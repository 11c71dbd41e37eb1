"""The cases whose commands differ between two builds."""

from collections.abc import Iterator

from circle_hub_contracts import BuildDifference, Fact, Filed, State

from .vocabulary import PackCode
from .wording import MESSAGES


def scope_facts(difference: BuildDifference, filed: Filed) -> Iterator[Fact]:
    for entry in filed.entries:
        commands = sorted(entry.commands)
        yield Fact(
            code=PackCode.IN_SCOPE.value,
            state=State.SATISFIED,
            item=entry.id,
            ref=entry.ref,
            message=MESSAGES.text("in_scope", title=entry.title, commands=", ".join(commands)),
            data={"title": entry.title, "commands": [*commands], "document": entry.document},
        )
    covered = {command for entry in filed.entries for command in entry.commands}
    for command, change in difference.commands.items():
        if command not in covered and (definition := change.new or change.old):
            how = "added" if not change.old else "changed" if change.new else "removed"
            yield Fact(
                code=PackCode.UNCOVERED.value,
                state=State.SATISFIED,
                ref=definition.ref,
                message=MESSAGES.text("uncovered", command=command),
                data={"command": command, "change": how},
            )
