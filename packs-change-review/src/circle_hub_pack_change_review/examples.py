"""For each requirement, a change that meets it and one that does not."""

from circle_hub_contracts import Example, ExampleFile, Examples, ExampleStep, JsonObject, Reason

from .checks import LOGS
from .results import PackCode

_DIFF = ExampleFile(
    name="a.diff", text="--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-tries = 1\n+tries = 99\n"
)
_LOG = ExampleFile(name="test.log", text="12 passed\n", group=LOGS)
_FINDING: JsonObject = {
    "id": "F1",
    "severity": "major",
    "location": {"ref": "a.diff", "quote": "tries = 99"},
    "description": "Too many.",
}


def examples() -> Examples:
    def proposal(ref: str, quote: str) -> ExampleStep:
        test: JsonObject = {"command": "pytest", "evidence": [{"ref": ref, "quote": quote}]}
        return ExampleStep(
            task="propose", result={"summary": "Retry.", "tests": [test]}, reads=False
        )

    def review(verdict: str, reads: bool = True) -> ExampleStep:
        return ExampleStep(
            task="review", result={"verdict": verdict, "findings": [_FINDING]}, reads=reads
        )

    proposed, sent_back = proposal("test.log", "12 passed"), review("changes_requested")
    plays = (
        ("proposal", None, (proposed,)),
        ("proposal", PackCode.TEST_WITHOUT_LOG, (proposal("a.diff", "tries = 99"),)),
        ("findings", None, (proposed, sent_back)),
        ("findings", Reason.NOT_READ, (proposed, review("changes_requested", reads=False))),
        ("verdict", None, (proposed, sent_back)),
        ("verdict", PackCode.VERDICT_INCONSISTENT, (proposed, review("approved"))),
    )
    return Examples(
        runs=tuple(
            Example(requirement=name, fails_with=code, target=_DIFF, sources=(_LOG,), steps=steps)
            for name, code, steps in plays
        )
    )
