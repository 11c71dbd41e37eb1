"""The target as items, blocks and facts."""

import re
from collections.abc import Iterable

from circle_hub_contracts import (
    Answers,
    CaseTemplate,
    CommandAnswer,
    Document,
    FoundCommand,
    Items,
    Needs,
    Projection,
    Query,
    QueryKind,
    Remark,
    RunContext,
    Source,
)
from circle_hub_plugins import answered, asking

from . import blocks
from .case_items import CaseItems, reading_from
from .cases import Case, Place, Reading
from .cases.storing import as_item
from .commands import candidates, command_facts, command_lines
from .facts import Target, shortened
from .gaps import coverage_facts
from .parameters import ReviewParameters
from .readers import read_cases
from .requirements import matrix_of
from .rules import literal_facts
from .steps import step_facts, stretches_of, untouched_fact
from .summary import summary_fact

_REMARK_LENGTH = 200
_A_REQUIREMENT = ("story", "req", "需求")
_LINKED_ID = re.compile(
    r"(?:(?<![a-z])(?:bug|defect|story|req)|缺陷|需求|#)[\s#:：_-]*(\d{2,})(?![\d.])"
    r"|(?<![\da-z])((?-i:[A-Z]{2,})-\d{3,})(?![\d.])"
    r"|(?<![\da-z.])(\d{5,7})(?![\da-z.])",
    re.IGNORECASE,
)


def read_items(
    source: Source, document: Document, parameters: ReviewParameters, found: Items | None = None
) -> CaseItems:
    """Read the target's cases as items. If an extension `found` cases, our readers are skipped."""
    reading = read_cases(document, parameters) if found is None else reading_from(found, document)
    return items_from(source, reading)


def items_from(source: Source, reading: Reading) -> CaseItems:
    return CaseItems.joining(_items(reading.cases, Target(source)), reading, Target(source))


def project(
    run: RunContext,
    document: Document,
    items: CaseItems,
    parameters: ReviewParameters,
    answers: Answers,
    extent: tuple[int, int],
) -> Projection | Needs:
    reading, target = items.reading, items.target
    cases, source, has_build = reading.cases, target.source, run.build is not None
    named: dict[str, str | None] = {}
    template, findable = CaseTemplate(), None
    if has_build:
        lines = list(dict.fromkeys(line for case in cases for line in command_lines(case)))
        if QueryKind.NAMED not in answers:
            queries = (
                Query(kind=QueryKind.NAMED, arguments={"lines": [*lines]}),
                Query(kind=QueryKind.TEMPLATE),
                Query(kind=QueryKind.FINDABLE),
            )
            return Needs(queries={query.kind.value: query for query in queries})
        named = dict(zip(lines, answered(answers, QueryKind.NAMED, list[str | None]), strict=True))
        template = answered(answers, QueryKind.TEMPLATE, CaseTemplate)
        findable = (
            answered(answers, QueryKind.FINDABLE, list[str])
            if answers[QueryKind.FINDABLE]
            else None
        )

    scanned = []
    if findable:
        stretches = [each for case in cases for each in stretches_of(case)]
        if QueryKind.FOUND not in answers:
            return asking(QueryKind.FOUND, steps=[each.said for each in stretches])
        found = answered(answers, QueryKind.FOUND, list[tuple[FoundCommand, CommandAnswer]])
        touched = {answer.command for _, answer in found}
        touched |= {name for line, name in named.items() if line.startswith("`")}
        scanned = [*step_facts(stretches, found, target), untouched_fact(findable, touched)]
    elif parameters.scan_commands:
        lines = list(dict.fromkeys(text for case in cases for text in candidates(case)))
        if QueryKind.COMMANDS not in answers:
            return asking(QueryKind.COMMANDS, lines=lines)
        said = answered(answers, QueryKind.COMMANDS, list[CommandAnswer])
        by_line = dict(zip(lines, said, strict=True))
        scanned = [fact for case in cases for fact in command_facts(case, by_line, target)]

    if any(each.ref not in answers for each in run.sources):
        wanted = (each.ref for each in run.sources)
        return Needs(
            queries={r: Query(kind=QueryKind.DOCUMENT, arguments={"ref": r}) for r in wanted}
        )
    matrix = matrix_of(cases, [(s, Document.model_validate(answers[s.ref])) for s in run.sources])

    if parameters.coverage_table:
        template = template.model_copy(update={"words": parameters.coverage_table})
    gaps = coverage_facts(cases, template, named if parameters.coverage_by_command else {}, target)

    def remarks(places: Iterable[Place]) -> tuple[Remark, ...]:
        return tuple(
            Remark(ref=target.ref(selector), text=shortened(text, _REMARK_LENGTH))
            for selector, text in places
        )

    return Projection(
        items=items.without_cases(),
        rule=reading.rule.value,
        columns=reading.columns,
        ignored=remarks(reading.ignored),
        inferred=remarks(Place(case.selector, case.title) for case in cases if case.inferred),
        outside=remarks(reading.outside),
        skipped=tuple(reading.skipped),
        unreadable=tuple(reading.unreadable),
        blocks=blocks.split(cases, *extent, parameters.block_size),
        facts=(
            summary_fact(cases, reading.rule),
            *literal_facts(items, parameters, matrix),
            *scanned,
            *gaps,
            *matrix.facts(),
        ),
        linked_ids=linked_ids(parameters.linked_ids, document.title or source.title),
        commands=tuple(sorted(set(filter(None, named.values())))),
    )


def _items(cases: list[Case], target: Target) -> Items:
    digests, fields = [], []
    for digest, text in map(as_item, cases):
        digests.append(digest)
        fields.append(text)
    return Items(
        ids=[target.item(case) for case in cases],
        selectors=[case.selector for case in cases],
        firsts=[case.first for case in cases],
        lasts=[case.last for case in cases],
        digests=digests,
        fields=fields,
    )


def linked_ids(given: list[str], title: str) -> tuple[str, ...]:
    """The given ids of defects and requirements, and those in a document's title."""
    # Defects and requirements are numbered separately, so keep the kind if the title gives it.
    found = (
        ("story:" if match[0].lower().startswith(_A_REQUIREMENT) else "")
        + "".join(match.groups(""))
        if match[1]
        else match[0]
        for match in _LINKED_ID.finditer(title[:_REMARK_LENGTH])
    )
    return tuple(dict.fromkeys((*(each.strip() for each in given), *found)))
