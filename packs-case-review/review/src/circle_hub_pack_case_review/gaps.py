"""The requirement `coverage`: what the template asks for, and no case covers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from circle_hub_contracts import CaseTemplate, Fact, State, Text
from circle_hub_plugins import Categories, Coverage

from .cases import Case
from .commands import command_lines
from .facts import Target
from .vocabulary import PackCode
from .wording import MESSAGES


def categories_of(cases: Sequence[Case], table: Categories) -> list[set[str]]:
    """Each case's categories, found by the keywords in its tags, path and title."""

    @cache
    def shared(texts: tuple[str, ...]) -> set[str]:
        return table.of("\n".join(texts))

    return [table.of(case.title) | shared(case.tags + case.branch.path) for case in cases]


def coverage_facts(
    cases: Sequence[Case], template: CaseTemplate, named: Mapping[str, str | None], target: Target
) -> Iterator[Fact]:
    """`named` has the command that each line of the cases names."""
    if not template.words:
        return
    table = Categories(template.words)
    items = list(zip(map(target.item, cases), categories_of(cases, table), strict=True))
    yield _fact(table.coverage(items), template, None)
    by_command: dict[str, list[tuple[str, set[str]]]] = {}
    for case, item in zip(cases if named else (), items, strict=False):
        for command in {name for line in command_lines(case) if (name := named[line])}:
            by_command.setdefault(command, []).append(item)
    for command in sorted(by_command):
        yield _fact(table.coverage(by_command[command]), template, command)


def _fact(coverage: Coverage, template: CaseTemplate, command: str | None) -> Fact:
    labels = [template.label(name) for name in coverage.missing]
    missing = Text(
        zh="；".join(each.zh for each in labels), en="; ".join(each.en for each in labels)
    )
    message = MESSAGES.text("coverage_missing" if labels else "coverage_whole", missing=missing)
    if command:
        message = MESSAGES.text("coverage_of_command", command=command, gaps=message)
    return Fact(
        id="" if command else PackCode.COVERAGE.value,
        code=(PackCode.COMMAND_COVERAGE if command else PackCode.COVERAGE).value,
        requirement="coverage",
        state=State.SATISFIED,
        message=message,
        data=coverage.model_dump() | ({"command": command} if command else {}),
    )
