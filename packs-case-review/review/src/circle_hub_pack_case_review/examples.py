"""For each requirement, a review that meets it and one that does not."""

from pydantic import JsonValue

from circle_hub_contracts import (
    Code,
    CommandAnswer,
    CommandReason,
    CommandStatus,
    Example,
    ExampleFile,
    Examples,
    ExampleStep,
    JsonObject,
    Reason,
)

from .vocabulary import PackCode

_GOOD_CASE = "- tc: Run `timeout 60`\n  - exp: It is accepted\n"
_BAD_CASE = "- tc: Run `timeout 0`\n  - exp: It is accepted too\n"
_MANUAL = ExampleFile(name="manual.md", text="The lowest timeout is 1.\n", group="manual")
_CATALOG = (
    CommandAnswer(text="timeout 60", status=CommandStatus.VALID, command="timeout"),
    CommandAnswer(
        text="timeout 0",
        status=CommandStatus.INVALID,
        reason=CommandReason.OUT_OF_RANGE,
        command="timeout",
    ),
)
_WHOLE: JsonObject = {"coverage_by_command": False}
_LEVEL: JsonObject = {"value": "P7", "reason": "One case is not enough."}
_PLACE: JsonObject = {"ref": "cases.md", "quote": "It is accepted"}
_GROUNDS: JsonObject = {"ref": "manual.md", "quote": "lowest timeout is 1"}


def examples() -> Examples:
    check, scan = (
        ExampleStep(task="check", parameters=_WHOLE),
        ExampleStep(task="check", parameters=_WHOLE | {"scan_commands": True}),
    )
    covering = ExampleStep(task="check", parameters=_WHOLE | {"coverage_table": {"run": ["run"]}})
    grounded = _draft(evidence=[_GROUNDS])
    return Examples(
        runs=(
            _example("literal", None, check),
            _example("literal", PackCode.DUPLICATE_CASE, check, cases=_GOOD_CASE * 2),
            _example("case_commands", None, scan),
            _example("case_commands", PackCode.COMMAND_REFUTED, scan, cases=_BAD_CASE),
            _example("coverage", None, covering),
            _example(
                "catalog",
                None,
                _draft(commands=[{"text": "timeout 0", "claim": "invalid"}]),
                cases=_BAD_CASE,
            ),
            _example(
                "catalog",
                Code.COMMAND_CLAIM_REFUTED,
                _draft(commands=[{"text": "timeout 0", "claim": "valid"}]),
            ),
            _example("findings", None, grounded),
            _example("findings", Code.HINT_ONLY_EVIDENCE, _draft()),
            _example("level", None, grounded),
            _example("level", Reason.NOT_READ, grounded.model_copy(update={"reads": False})),
            _example("verification", None, grounded, _verification()),
            _example(
                "verification", Reason.NOT_INDEPENDENT, grounded, _verification(same_author=True)
            ),
            _example("final", None, grounded, _verification()),
            _example("final", PackCode.VERDICT_INCONSISTENT, grounded, _verification("refuted")),
        )
    )


def _example(
    requirement: str, fails_with: str | None, *steps: ExampleStep, cases: str = _GOOD_CASE
) -> Example:
    return Example(
        requirement=requirement,
        fails_with=fails_with,
        target=ExampleFile(name="cases.md", text=f"# Timeouts\n\n{cases}"),
        sources=() if steps[0].result is None else (_MANUAL,),
        catalog=_CATALOG,
        steps=steps,
    )


def _draft(**grounds: JsonValue) -> ExampleStep:
    finding: JsonObject = {
        "id": "F1",
        "code": "edge_case_gap",
        "severity": "minor",
        "location": _PLACE,
        "description": "The lowest timeout is 1, and no case tries it.",
        "about_product": True,
    }
    return ExampleStep(
        task="draft", parameters=_WHOLE, result={"findings": [finding | grounds], "level": _LEVEL}
    )


def _verification(value: str = "verified", same_author: bool = False) -> ExampleStep:
    result: JsonObject = {
        "dispositions": [
            {"finding": "F1", "value": value, "reason": "Read.", "evidence": [_GROUNDS]}
        ],
        "checks": [{"description": "Looked for another case.", "evidence": [_PLACE]}],
        "level": _LEVEL,
        "verdict": "PASS",
    }
    return ExampleStep(task="verify", result=result, same_author=same_author)
