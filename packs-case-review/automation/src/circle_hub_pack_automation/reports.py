"""A workbook and an execution as rows, and the failed steps as marks on the cases."""

from collections.abc import Iterator
from typing import Any

from pydantic import JsonValue

from circle_hub_contracts import (
    Annotation,
    Fact,
    Items,
    Language,
    Phase,
    Report,
    ReportTable,
    RunState,
    Section,
    Severity,
    Source,
    Standing,
    State,
    at_place,
)
from circle_hub_plugins import escaped, markdown_table

from .compiling import title_of
from .executing import MANUAL, STEP, Verdict, described
from .wording import MESSAGES
from .workbook import CompiledCase, Workbook

_VERDICTS = {
    State.SATISFIED: Verdict.PASSED,
    State.VIOLATED: Verdict.FAILED,
    State.UNKNOWN: Verdict.UNKNOWN,
}
Row = tuple[JsonValue, ...]


def of_workbook(target: Source, items: Items, standing: Standing, language: Language) -> Report:
    cases = Workbook.model_validate(standing.own.value).cases if standing.own else []
    rows = (
        (title_of(items[items.index[case.item]]), *row)
        for case in cases
        for row in _workbook_rows(case, language)
    )
    lead = "" if standing.state is RunState.COMPLETED else MESSAGES.say(language, "not_completed")
    return _report("workbook", target, lead, tuple(rows), language)


def of_execution(target: Source, items: Items, standing: Standing, language: Language) -> Report:
    facts = [fact for fact in standing.facts if fact.code.startswith("automation.")]
    lead = "\n\n".join(escaped(fact.message.to(language)) for fact in facts if fact.cross_item)
    compiled = Workbook.model_validate(standing.earlier.value).cases if standing.earlier else []
    why_manual = {case.item: case.manual for case in compiled}
    rows, annotations = [], []
    for fact in (each for each in facts if each.code in (STEP, MANUAL) and each.item):
        text = " ".join(filter(None, (fact.message.to(language), why_manual.get(fact.item or ""))))
        rows.append(_execution_row(fact, text, language))
        if fact.state is not State.SATISFIED:
            annotations.append(
                Annotation(
                    ref=at_place(target.ref, items.selectors[items.index[fact.item or ""]]),
                    label=_VERDICTS[fact.state].label.to(language),
                    severity=Severity.MAJOR if fact.state is State.VIOLATED else Severity.INFO,
                    text=text,
                    code=fact.code,
                )
            )
    if standing.state is RunState.OPEN:
        lead = MESSAGES.say(language, "still_executing")
    report = _report("execution", target, lead, tuple(rows), language)
    return report.model_copy(update={"annotations": tuple(annotations)})


def _report(
    kind: str, target: Source, lead: str, rows: tuple[Row, ...], language: Language
) -> Report:
    title, *columns = MESSAGES.say(language, f"table_{kind}").split("|")
    table = ReportTable(title=title, columns=tuple(columns), rows=rows)
    text = "\n\n".join(filter(None, (lead, markdown_table(table) if rows else "")))
    return Report(
        title=MESSAGES.say(language, "report_title", kind=title, name=target.title or target.name),
        sections=(Section(title=title, text=text),),
        tables=(table,),
    )


def _workbook_rows(case: CompiledCase, language: Language) -> Iterator[Row]:
    if case.manual:
        yield MESSAGES.say(language, "by_hand"), "", case.manual, ""
    for chore in case.setup:
        yield Phase.SETUP.label.to(language), chore.command, chore.tolerates, ""
    for step in case.steps:
        quoted = "\n".join(dict.fromkeys(each.expected.quote for each in step.assertions))
        yield (
            Phase.STEP.label.to(language),
            step.command,
            described(step.assertions).to(language),
            quoted,
        )
    for chore in case.cleanup:
        yield Phase.CLEANUP.label.to(language), chore.command, chore.tolerates, ""


def _execution_row(fact: Fact, text: str, language: Language) -> Row:
    data: Any = fact.data
    attempts = data.get("attempts", ())
    return (
        data["title"],
        data.get("command"),
        _VERDICTS[fact.state].label.to(language),
        ", ".join(_VERDICTS[State(each["state"])].label.to(language) for each in attempts),
        "\n".join(dict.fromkeys(each["reply"] for each in attempts if each["reply"])),
        "" if fact.state is State.SATISFIED else text,
    )
