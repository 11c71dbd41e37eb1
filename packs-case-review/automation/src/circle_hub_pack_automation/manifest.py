"""What the pack offers."""

from circle_hub_contracts import (
    Group,
    Manifest,
    PackKind,
    Repetition,
    Requirement,
    RequirementKind,
    Role,
    TargetKind,
    Task,
    Tier,
)
from circle_hub_plugins import BedParameters, ExecutionParameters, schema_of

from .examples import compiled_case
from .executing import REQUIREMENT, Verdict
from .wording import MESSAGES
from .workbook import Workbook

_COMPILE = """Turn the cases of a verified review into commands that the Hub can run on a device.

1. Choose one of `beds`. Its `classes` are the commands that it allows, and its `guide` says what
   replies look like. `start_run` with the verification's `result` as `target`, and
   `parameters.bed`.
2. Read every item with `get_nodes`. Look up commands with `query`, and try lines with
   `resolve_reference`.
3. Write one entry for each item. A case that can't run on this bed has only `manual`, with why.
   - Each `command` is one line, with its name spelt in full and real values. It must be valid in
     the build, unless its step has an `error` assertion.
   - Each expected result of the case needs an assertion of its own, whose `expected` has the
     item's `ref` and quotes that result whole. Assert what the case says, even where you doubt
     it: the execution is there to find that out.
   - `equals` ignores outer white space. `contains` and `absent` take a text; that of `absent`
     must stand in the case or its commands. `matches` searches for a pattern, with no look-around
     or back-reference. `error` may name a text that the error holds; every other step must not
     give an error. An assertion that any output would satisfy is refused.
   - Every case is run several times, and other people share the bed. `setup` makes what the case
     needs, and `cleanup` removes all that it made. The cleanup also runs after a failure, perhaps
     on a new connection, and if it fails the bed is blocked: give `tolerates` the text of an error
     that only means "already gone".
4. Submit, first with `mode: "check"`. Mend the cases in repair, and submit the whole workbook.
"""
_EXECUTE = """The Hub runs a compiled workbook on its bed. This changes the device.

1. `start_run` with the compilation's `result` as `target`, and a `client_key`, so that a repeated
   call executes nothing again. You need an admin's authorization: see `authorized` in `beds`.
2. A short execution is `completed` at once. Otherwise call `get_nodes` with `view: "progress"`
   until `progress.state` is no longer `open`.
3. The views `report` and `facts` have each step with every attempt. Unknown is neither a pass nor
   a failure: report it as unknown, with its reason. The transcript is among the `sources`.
"""
_CODES = (
    "step",
    "manual",
    "summary",
    "halted",
    "case_wrong",
    "case_missing",
    "command_invalid",
    "command_unknown",
    "assertion_idle",
    "not_asserted",
)


def manifest() -> Manifest:
    names = ("result", "automated", "manual")
    return Manifest(
        name="automation",
        kind=PackKind.WORKFLOW,
        title=MESSAGES.text("title"),
        tasks=(_compile(), _execute()),
        codes={f"automation.{name}": MESSAGES.text(f"code_{name}") for name in _CODES},
        labels={each.value: each.label for each in Verdict}
        | {name: MESSAGES.text(f"outcome_{name}") for name in names},
    )


def _compile() -> Task:
    return Task(
        name="compile",
        title=MESSAGES.text("compile_title"),
        summary=MESSAGES.text("compile_summary"),
        procedure=_COMPILE,
        target=TargetKind.RESULT,
        takes=("case-review.verify",),
        next_task="automation.execute",
        on_bed=True,
        requirements=(
            _requirement("workbook", RequirementKind.JUDGMENT),
            *(_requirement(n, RequirementKind.FACT) for n in ("commands", "allowed", "asserted")),
        ),
        groups=(
            Group(
                id="manual",
                title=MESSAGES.text("group_manual"),
                role=Role.EXPECTED,
                from_knowledge=True,
            ),
        ),
        parameters_schema=schema_of(BedParameters),
        result_schema=schema_of(Workbook),
        example={"cases": [compiled_case("0123456789abcdef:c7", "src:0123456789abcdef#node=c7")]},
    )


def _execute() -> Task:
    dynamic = {"repetition": Repetition(times=3, agree=3)}
    return Task(
        name="execute",
        title=MESSAGES.text("execute_title"),
        summary=MESSAGES.text("execute_summary"),
        procedure=_EXECUTE,
        needs_model=False,
        target=TargetKind.RESULT,
        takes=("automation.compile",),
        on_bed=True,
        requirements=(_requirement(REQUIREMENT, RequirementKind.FACT).model_copy(update=dynamic),),
        parameters_schema=schema_of(ExecutionParameters),
        worst_first={
            "result": tuple(v.value for v in (Verdict.FAILED, Verdict.UNKNOWN, Verdict.PASSED))
        },
    )


def _requirement(name: str, kind: RequirementKind) -> Requirement:
    title = MESSAGES.text(f"requirement_{name}")
    return Requirement(id=name, title=title, kind=kind, tier=Tier.BLOCKING)
