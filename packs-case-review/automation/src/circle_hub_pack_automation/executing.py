"""Turns a workbook into the lines to send, and their results into facts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from circle_hub_contracts import (
    Checked,
    Execution,
    Fact,
    Items,
    LineResult,
    Phase,
    Routine,
    Script,
    ScriptLine,
    State,
    Term,
    Text,
)

from .assertions import Expectation
from .compiling import title_of
from .wording import MESSAGES
from .workbook import Check, Chore, Kind, Workbook

REQUIREMENT = "execution"
STEP, MANUAL, SUMMARY = "automation.step", "automation.manual", "automation.summary"
_SHOWN = 200


class Verdict(Term):
    PASSED = "passed", "通过", "passed"
    FAILED = "failed", "未通过", "failed"
    UNKNOWN = "unknown", "未知", "unknown"


def script_of(items: Items, workbook: Workbook) -> Script:
    """The script, with cases in the document's order rather than the workbook's."""
    cases = {case.item: case for case in workbook.cases if case.steps}
    return Script(
        routines=tuple(
            Routine(
                item=item.id,
                title=title_of(item),
                lines=(
                    *(_chore(Phase.SETUP, each) for each in case.setup),
                    *(_step(each.command, each.assertions) for each in case.steps),
                    *(_chore(Phase.CLEANUP, each) for each in case.cleanup),
                ),
            )
            for item in items.each()
            if (case := cases.get(item.id))
        )
    )


def concluded(items: Items, execution: Execution) -> Checked:
    by_item: dict[str, list[LineResult]] = {}
    for result in execution.lines:
        by_item.setdefault(result.item, []).append(result)
    facts, verdicts = list[Fact](), Counter[Verdict]()
    for item in items.each():
        if results := by_item.get(item.id):
            facts += (_fact(title_of(item), each) for each in results if _is_worth_a_fact(each))
            verdicts[_verdict(results)] += 1
        else:
            facts.append(_manual(item.id, title_of(item)))
    counts = {each.value: verdicts[each] for each in Verdict} | {
        "manual": len(items) - len(by_item)
    }
    overall = next((v for v in (Verdict.FAILED, Verdict.UNKNOWN) if verdicts[v]), Verdict.PASSED)
    return Checked(
        facts=(*_summary(execution, counts), *facts), outcome={"result": overall.value, **counts}
    )


def described(checks: Sequence[Check]) -> Text:
    parts = [
        MESSAGES.text("check", kind=each.kind, value=each.value[:_SHOWN])
        if each.value or each.kind is Kind.EQUALS
        else each.kind.label
        for each in checks
    ] or [MESSAGES.text("no_error")]
    return Text(zh="；".join(each.zh for each in parts), en="; ".join(each.en for each in parts))


def _step(command: str, assertions: Sequence[Check]) -> ScriptLine:
    checks = tuple(Check(kind=each.kind, value=each.value) for each in assertions)
    expectation = Expectation(checks=checks).model_dump(mode="json")
    return ScriptLine(phase=Phase.STEP, text=command, expectation=expectation)


def _chore(phase: Phase, chore: Chore) -> ScriptLine:
    expectation = Expectation(tolerates=chore.tolerates).model_dump(mode="json")
    return ScriptLine(phase=phase, text=chore.command, expectation=expectation)


def _is_worth_a_fact(result: LineResult) -> bool:
    has_failed = any(trial.state is not State.SATISFIED for trial in result.trials)
    return result.line.phase is Phase.STEP or has_failed


def _verdict(results: Sequence[LineResult]) -> Verdict:
    states = {each.state for each in results if _counts(each) and _is_worth_a_fact(each)}
    if State.VIOLATED in states:
        return Verdict.FAILED
    return Verdict.UNKNOWN if State.UNKNOWN in states else Verdict.PASSED


def _counts(result: LineResult) -> bool:
    """Whether a line counts towards its case's result. A failed cleanup only blocks the bed."""
    return result.line.phase is not Phase.CLEANUP


def _fact(title: str, result: LineResult) -> Fact:
    wanted = described(Expectation.model_validate(result.line.expectation).checks)
    telling = [each for each in result.trials if each.state is not State.SATISFIED] or result.trials
    output = telling[0].output if telling else None
    message = MESSAGES.text(
        f"step_{result.state.value}",
        command=result.line.text[:_SHOWN],
        wanted=wanted,
        got=output.text[:_SHOWN] if output else "",
        reason=result.reason,
        passed=sum(each.state is State.SATISFIED for each in result.trials),
        sent=len(result.trials),
    )
    return Fact(
        code=STEP,
        requirement=REQUIREMENT if _counts(result) else None,
        state=result.state,
        reason=result.reason and result.reason.value,
        item=result.item,
        message=message,
        fix=MESSAGES.text("step_fix") if result.state is State.VIOLATED else None,
        data={
            "title": title,
            "phase": result.line.phase.value,
            "command": result.line.text,
            "attempts": [
                trial.model_dump(mode="json", include={"attempt", "state", "ref"})
                | {"reply": trial.output.text if trial.output else None}
                for trial in result.trials
            ],
        },
    )


def _manual(item: str, title: str) -> Fact:
    return Fact(
        code=MANUAL,
        requirement=REQUIREMENT,
        state=State.UNKNOWN,
        reason="manual",
        item=item,
        message=MESSAGES.text("manual"),
        data={"title": title},
    )


def _summary(execution: Execution, counts: dict[str, int]) -> Iterator[Fact]:
    about = {"bed": execution.bed, **execution.repetition.model_dump()}
    yield Fact(
        code=SUMMARY,
        state=State.SATISFIED,
        cross_item=True,
        message=MESSAGES.text("execution_summary", **about, **counts),
        data={**about, **counts},
    )
    if execution.halted:
        key = "halted_and_blocked" if execution.is_bed_blocked else "halted"
        yield Fact(
            code="automation.halted",
            state=State.UNKNOWN,
            reason=execution.halted.value,
            cross_item=True,
            message=MESSAGES.text(key, reason=execution.halted, bed=execution.bed),
            data={"reason": execution.halted.value, "bed_blocked": execution.is_bed_blocked},
        )
