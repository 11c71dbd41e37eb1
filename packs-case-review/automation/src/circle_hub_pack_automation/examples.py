"""For each requirement, a workbook or an execution that meets it and one that does not."""

import json

from circle_hub_contracts import (
    Code,
    CommandAnswer,
    CommandStatus,
    Example,
    ExampleFile,
    Examples,
    ExampleStep,
    JsonObject,
    Output,
    Reason,
)

_RESULT = "The timeout is 60"
_CASE = {"data": {"id": "c1", "text": "Set it", "resource": ["Functional"]}}
_MAP = {
    "root": {
        "data": {"text": "Timeouts"},
        "children": [_CASE | {"children": [{"data": {"text": _RESULT}}]}],
    }
}
_VALID = ("timeout 60", "show timeout", "no timeout", "reboot")
_LEVEL: JsonObject = {"value": "P7", "reason": "One case is not enough."}
_LOOKED: JsonObject = {
    "description": "Read it.",
    "evidence": [{"ref": "cases.km", "quote": _RESULT}],
}
_REVIEW = (
    ExampleStep(task="case-review.draft", result={"findings": [], "level": _LEVEL}),
    ExampleStep(
        task="case-review.verify",
        result={"dispositions": [], "checks": [_LOOKED], "level": _LEVEL, "verdict": "PASS"},
    ),
)


def compiled_case(
    item: str = "cases.km:c1",
    ref: str = "cases.km",
    first: str = "timeout 60",
    quote: str = _RESULT,
) -> JsonObject:
    assertion: JsonObject = {
        "kind": "equals",
        "value": "60",
        "expected": {"ref": ref, "quote": quote},
    }
    return {
        "item": item,
        "steps": [{"command": first}, {"command": "show timeout", "assertions": [assertion]}],
        "cleanup": [{"command": "no timeout", "tolerates": "not set"}],
    }


def examples() -> Examples:
    good, execute = _compile(compiled_case()), ExampleStep(task="execute")
    faulty = {
        "workbook": (Reason.NOT_READ.value, good.model_copy(update={"reads": False})),
        "commands": ("automation.command_invalid", _compile(compiled_case(first="timeout 0"))),
        "allowed": (Code.COMMAND_NOT_ALLOWED.value, _compile(compiled_case(first="reboot"))),
        "asserted": ("automation.not_asserted", _compile(compiled_case(quote="timeout"))),
    }
    return Examples(
        runs=(
            *(_example(name, None, good) for name in faulty),
            *(_example(name, *bad) for name, bad in faulty.items()),
            _example("execution", None, good, execute),
            _example("execution", "automation.step", good, execute, shown=("30",)),
            _example("execution", Reason.UNSTABLE.value, good, execute, shown=("60", "30", "60")),
        )
    )


def _compile(case: JsonObject) -> ExampleStep:
    return ExampleStep(task="compile", parameters={"bed": "example"}, result={"cases": [case]})


def _example(
    requirement: str, fails_with: str | None, *steps: ExampleStep, shown: tuple[str, ...] = ("60",)
) -> Example:
    return Example(
        requirement=requirement,
        fails_with=fails_with,
        target=ExampleFile(name="cases.km", text=json.dumps(_MAP)),
        catalog=tuple(CommandAnswer(text=each, status=CommandStatus.VALID) for each in _VALID),
        device=dict.fromkeys(("timeout 60", "timeout 0", "no timeout"), ())
        | {"show timeout": tuple(Output(text=each) for each in shown)},
        steps=(*_REVIEW, *steps),
    )
