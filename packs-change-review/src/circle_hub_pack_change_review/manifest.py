"""What the pack offers."""

from circle_hub_contracts import (
    CriterionChange,
    Direction,
    FindingRules,
    Format,
    Group,
    JsonObject,
    Manifest,
    PackKind,
    Requirement,
    RequirementKind,
    Role,
    Scope,
    TargetKind,
    Task,
    Tier,
)
from circle_hub_plugins import Parameters, schema_of

from .checks import ATTEMPTS, LOGS, PROPOSE, REVIEW
from .results import Decision, Gravity, Handling, PackCode, Proposal, Review, Verdict
from .wording import MESSAGES

_PROPOSE = """\
# Propose a code change

1. Commit, and save the diff as the gate will see it, whatever your git settings are:
   `git -c core.quotepath=true -c diff.suppressBlankEmpty=false diff-tree -p --full-index \
--indent-heuristic --ignore-submodules=none --merge-base origin/main HEAD > change.diff`.
   Run the tests, and save their output to a file.
   `upload_file` both, by `path` or `upload_url`: never retype a diff.
2. `start_run` with `task: "change-review.propose"`, the diff as `target`, and `sources` in the
   groups `log`, `requirement` and `design`.
3. `submit_result`. `summary` says what changes and why. List in `tests` only what passed, each with
   a verbatim quotation from a bound log. List in `advice` all that another model told you, with
   what you decided; an adviser can't be the reviewer.
4. Ask for `change-review.review` on your `result`, by another model in another session.

After `changes_requested`, read the findings (`get_nodes` on the review's run, `view: "claims"`),
mend the code, and begin again with that run as `predecessor`. Give each finding one entry in
`dispositions`. There are two attempts; after that the outcome is `blocked`, and a person decides.
"""
_REVIEW = """\
# Review a code change

Your session and model must differ from those of every author and adviser.

1. `start_run` with `task: "change-review.review"` and the proposal's `result` as `target`;
   `waiting` in `list_task_packs` has it.
2. `get_nodes` with `view: "claims"`: the summary, the tests and, on a second attempt, what the
   author did about each earlier finding. Logs come from the author, so they prove little.
3. `get_nodes` with `run`, following `next_cursor` to null: every hunk must be read, with its
   `other_lines`, which are the lines near it that belong to no hunk. On a second
   attempt, unchanged hunks with no finding are left out; `view: "all_items"` has them.
4. `submit_result`. A finding's `location` is a hunk's `ref` and a verbatim quotation from it, best
   from one line. Use `mode: "check"` first.

`approved` allows only `minor` findings. `changes_requested` needs a finding. `blocked` ends the
lineage, for a person to decide.
"""
_ROLES = {
    "target": Role.SUBJECT,
    "requirement": Role.EXPECTED,
    "design": Role.EXPECTED,
    LOGS: Role.HINT,
}


def manifest() -> Manifest:
    return Manifest(
        name="change-review",
        kind=PackKind.WORKFLOW,
        title=MESSAGES.text("title"),
        tasks=(_propose(), _review()),
        criterion_changes=(
            CriterionChange(
                version="1.1.0",
                direction=Direction.STRICTER,
                what=MESSAGES.text("change_every_line"),
            ),
        ),
        codes={code.value: code.label for code in PackCode},
        labels={t.value: t.label for terms in (Decision, Handling, Verdict, Gravity) for t in terms}
        | {name: MESSAGES.text(f"label_{name}") for name in ("verdict", "attempt")},
        tables={"attempts": ATTEMPTS},
        formats=(Format(media_type="text/x-diff", suffixes=(".diff", ".patch")),),
    )


def _propose() -> Task:
    evidence: JsonObject = {"ref": "src:0123456789abcdef", "quote": "12 passed"}
    return Task(
        name="propose",
        title=MESSAGES.text("propose_title"),
        summary=MESSAGES.text("propose_summary"),
        procedure=_PROPOSE,
        next_task=REVIEW,
        requirements=(_judgment("proposal", Scope.TARGET, by_author=True),),
        groups=_groups(),
        parameters_schema=schema_of(Parameters),
        result_schema=schema_of(Proposal),
        example={
            "summary": "Retry a read once, since the server drops idle connections.",
            "tests": [{"command": "pytest", "evidence": [evidence]}],
            "advice": [],
        },
    )


def _review() -> Task:
    finding: JsonObject = {
        "id": "F1",
        "severity": "major",
        "location": {"ref": "src:0123456789abcdef#lines=5-19", "quote": "while True:"},
        "description": "This retries for ever, not once.",
    }
    return Task(
        name="review",
        title=MESSAGES.text("review_title"),
        summary=MESSAGES.text("review_summary"),
        procedure=_REVIEW,
        target=TargetKind.RESULT,
        takes=(PROPOSE,),
        reuses_clean_items=True,
        judges_target=True,
        findings=FindingRules(raised_in="findings"),
        worst_first={"verdict": tuple(each.value for each in reversed(Verdict))},
        requirements=(_judgment("findings", Scope.ITEM), _judgment("verdict", Scope.TARGET)),
        groups=_groups(),
        parameters_schema=schema_of(Parameters),
        result_schema=schema_of(Review),
        example={"verdict": "changes_requested", "findings": [finding]},
    )


def _judgment(name: str, scope: Scope, *, by_author: bool = False) -> Requirement:
    return Requirement(
        id=name,
        title=MESSAGES.text(f"requirement_{name}"),
        kind=RequirementKind.JUDGMENT,
        tier=Tier.BLOCKING,
        scope=scope,
        judge_not_author=not by_author,
        needs_reading=not by_author,
    )


def _groups() -> tuple[Group, ...]:
    return tuple(
        Group(id=name, title=MESSAGES.text(f"group_{name}"), role=role, bears_on_items=name != LOGS)
        for name, role in _ROLES.items()
    )
