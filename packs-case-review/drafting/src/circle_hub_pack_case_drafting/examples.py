"""For each requirement, a draft that meets it and one that does not."""

from circle_hub_contracts import (
    Code,
    CommandAnswer,
    CommandStatus,
    Example,
    ExampleFile,
    Examples,
    ExampleStep,
    JsonObject,
)

_QUOTE = "connections stay open"
_TEXT = f"# 7 A new timeout drops connections\n\nFixed: {_QUOTE}.\n"


def case(text: str = "Run `timeout 60`", ref: str = "bug.md", is_error: bool = False) -> JsonObject:
    step: JsonObject = {
        "text": text,
        "expected": {"ref": ref, "quote": _QUOTE},
        "expects_error": is_error,
    }
    return {"title": "Change the timeout under load", "type": "Functional", "steps": [step]}


def examples() -> Examples:
    faulty = {
        "cases": (Code.HINT_ONLY_EVIDENCE.value, [case(ref="notes.md")]),
        "commands": ("case-drafting.command_invalid", [case("Run `timeot 60`")]),
        "shape": ("case-drafting.shape", [case(is_error=True)]),
        "novel": ("case-drafting.duplicate", [case(), case()]),
    }
    good = (_example(name, None, [case()]) for name in faulty)
    return Examples(runs=(*good, *(_example(name, *bad) for name, bad in faulty.items())))


def _example(requirement: str, fails_with: str | None, cases: list[JsonObject]) -> Example:
    step = ExampleStep(task="draft", parameters={"cases": len(cases)}, result={"cases": [*cases]})
    return Example(
        requirement=requirement,
        fails_with=fails_with,
        target=ExampleFile(name="bug.md", text=_TEXT),
        sources=(ExampleFile(name="notes.md", text=f"I think {_QUOTE}.\n"),),
        catalog=(CommandAnswer(text="timeout 60", status=CommandStatus.VALID, command="timeout"),),
        steps=(step,),
    )
