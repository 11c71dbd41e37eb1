"""The pack's entry point."""

from circle_hub_contracts import (
    Answers,
    Checked,
    CommandAnswer,
    Examples,
    Execution,
    Items,
    JsonObject,
    Language,
    Manifest,
    Needs,
    Output,
    Problem,
    QueryKind,
    Report,
    Result,
    RunContext,
    Script,
    Standing,
    Submission,
)
from circle_hub_plugins import answered, asking, hookimpl

from . import compiling, executing, reports
from .assertions import Expectation
from .examples import examples
from .manifest import manifest
from .workbook import Workbook


@hookimpl
def hub_manifest() -> Manifest:
    return manifest()


@hookimpl
def hub_examples() -> Examples:
    return examples()


@hookimpl
def hub_check(
    items: Items, submission: Submission | None, execution: Execution | None, answers: Answers
) -> Checked | Needs:
    if execution is not None:
        return executing.concluded(items, execution)
    assert submission is not None
    workbook = Workbook.model_validate(submission.result)
    lines = sorted({each[0] for case in workbook.cases for each in compiling.commands_of(case)})
    for kind in (QueryKind.COMMANDS, QueryKind.REFUSALS):
        if kind not in answers:
            return asking(kind, lines=lines)
    said = compiling.Said(
        dict(zip(lines, answered(answers, QueryKind.COMMANDS, list[CommandAnswer]), strict=True)),
        dict(zip(lines, answered(answers, QueryKind.REFUSALS, list[Problem | None]), strict=True)),
    )
    return compiling.check(items, workbook, submission.claims, said)


@hookimpl
def hub_script(items: Items, handed_over: Result) -> Script:
    return executing.script_of(items, Workbook.model_validate(handed_over.value))


@hookimpl
def hub_expect(expectation: JsonObject, output: Output) -> bool:
    return Expectation.model_validate(expectation).is_met_by(output)


@hookimpl
def hub_render(run: RunContext, items: Items, standing: Standing, language: Language) -> Report:
    assert run.target is not None
    render = reports.of_workbook if run.task == "compile" else reports.of_execution
    return render(run.target, items, standing, language)
