"""What a workbook must meet. A fault of one case sends that case alone to repair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import (
    Checked,
    Claim,
    CommandAnswer,
    CommandReason,
    CommandStatus,
    Fact,
    Item,
    Items,
    Problem,
    State,
    Violation,
)

from .assertions import flaw_of
from .wording import MESSAGES
from .workbook import CompiledCase, Workbook


@dataclass(frozen=True, slots=True)
class Said:
    """What the catalog and the bed say of each line."""

    answers: Mapping[str, CommandAnswer]
    refusals: Mapping[str, Problem | None]


@dataclass(frozen=True, slots=True)
class Compiled:
    item: Item
    case: CompiledCase
    claim: Claim

    def problem(self, key: str, at: str = "", /, **values: object) -> Problem:
        return MESSAGES.problem(key, f"{self.claim.at}{at}", title=title_of(self.item), **values)

    def violation(self, requirement: str, problem: Problem) -> Violation:
        return Violation(requirement=requirement, item=self.item.id, problem=problem)


def title_of(item: Item) -> str:
    return str(item.fields.get("title") or item.id)[:200]


def commands_of(case: CompiledCase) -> Iterator[tuple[str, str, bool]]:
    """Each command with its place, and whether it is meant to fail."""
    for field, chores in (("setup", case.setup), ("cleanup", case.cleanup)):
        yield from ((c.command, f"/{field}/{at}/command", False) for at, c in enumerate(chores))
    for at, step in enumerate(case.steps):
        yield step.command, f"/steps/{at}/command", step.expects_error


def check(items: Items, workbook: Workbook, claims: Sequence[Claim], said: Said) -> Checked:
    refusals, compiled = [], {}
    for case, claim in zip(workbook.cases, claims, strict=True):
        if case.item in items.index and case.item not in compiled:
            compiled[case.item] = Compiled(items[items.index[case.item]], case, claim)
            refusals += [*_refusals(compiled[case.item])]
        else:
            key = "item_repeated" if case.item in compiled else "item_unknown"
            refusals.append(MESSAGES.problem(key, f"{claim.at}/item", item=case.item[:200]))
    violations = [
        Violation(
            requirement="workbook",
            item=item.id,
            problem=MESSAGES.problem(
                "case_missing", "/result/cases", title=title_of(item), id=item.id
            ),
        )
        for item in items.each()
        if item.id not in compiled
    ]
    facts: list[Fact] = []
    for each in compiled.values():
        violations += [*_command_faults(each, said), *_assertion_faults(each)]
        facts += _undecided(each, said)
    manual = sum(each.case.manual is not None for each in compiled.values())
    return Checked(
        refusals=tuple(refusals),
        violations=tuple(violations),
        facts=tuple(facts),
        outcome={"automated": len(compiled) - manual, "manual": manual},
    )


def _refusals(compiled: Compiled) -> Iterator[Problem]:
    case = compiled.case
    if (case.manual is None) != bool(case.steps) or (case.manual and (case.setup or case.cleanup)):
        yield compiled.problem("steps_or_manual")
    mentioned = "\n".join([*_texts(compiled.item.fields), *(each[0] for each in commands_of(case))])
    for at, step in enumerate(case.steps):
        for number, assertion in enumerate(step.assertions):
            if flaw := flaw_of(assertion, mentioned):
                place = f"/steps/{at}/assertions/{number}/value"
                yield compiled.problem(flaw, place, value=assertion.value[:200])


def _command_faults(compiled: Compiled, said: Said) -> Iterator[Violation]:
    for line, at, expects_error in commands_of(compiled.case):
        answer = said.answers[line]
        is_wrong = (
            answer.status is CommandStatus.INVALID or answer.reason is CommandReason.PLACEHOLDER
        )
        if is_wrong and not expects_error:
            values = {"line": line[:200], "reason": answer.reason, "known": answer.alternatives}
            yield compiled.violation("commands", compiled.problem("command_invalid", at, **values))
        if refusal := said.refusals[line]:
            yield compiled.violation("allowed", refusal.placed(f"{compiled.claim.at}{at}"))


def _assertion_faults(compiled: Compiled) -> Iterator[Violation]:
    """Each assertion covers one expected result, so a result that is written twice needs two."""
    if compiled.case.manual:
        return
    quotes = []
    for cited in compiled.claim.citations:
        if cited.item == compiled.item.id:
            quotes.append(_squeezed(cited.quote))
        else:
            yield compiled.violation("asserted", compiled.problem("quotes_another_case", cited.at))
    if not compiled.claim.citations:
        yield compiled.violation("asserted", compiled.problem("asserts_nothing", "/steps"))
        return
    # The longest first: a quotation of "OK, and it is kept" also holds "OK".
    for result in sorted(_expected_results(compiled.item), key=len, reverse=True):
        if holding := [each for each in quotes if _squeezed(result) in each]:
            quotes.remove(min(holding, key=len))
        else:
            problem = compiled.problem("result_not_asserted", "/steps", result=result[:400])
            yield compiled.violation("asserted", problem)


def _undecided(compiled: Compiled, said: Said) -> Iterator[Fact]:
    for line, _, expects_error in commands_of(compiled.case):
        answer = said.answers[line]
        if answer.status is CommandStatus.UNKNOWN and not expects_error:
            yield Fact(
                code="automation.command_unknown",
                requirement="commands",
                state=State.UNKNOWN,
                reason=answer.why_unknown.value,
                item=compiled.item.id,
                message=MESSAGES.text("command_unknown", line=line[:200], reason=answer.reason),
            )


def _expected_results(item: Item) -> list[str]:
    of_steps = (each for step in item.fields.get("steps", ()) for each in step.get("expected", ()))
    return [*of_steps, *item.fields.get("expected", ())]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def _squeezed(text: str) -> str:
    return "".join(text.split())
