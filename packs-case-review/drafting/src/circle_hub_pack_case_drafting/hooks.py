"""The pack's entry point."""

from circle_hub_contracts import (
    Answers,
    Checked,
    CriterionChange,
    Direction,
    Document,
    Examples,
    Group,
    IndexedEntry,
    Item,
    Items,
    Language,
    Manifest,
    Needs,
    PackKind,
    Projection,
    QueryKind,
    Report,
    Requirement,
    RequirementKind,
    Role,
    RunContext,
    Standing,
    Submission,
    Task,
    Tier,
)
from circle_hub_pack_regression import KIND
from circle_hub_plugins import answered, asking, hookimpl, schema_of

from . import examples
from .behaviour import Behaviour
from .checks import Drafted, command_facts, violations
from .commands import checked_lines
from .report import render
from .results import PLACES, Draft, DraftParameters
from .wording import MESSAGES

_PROCEDURE = """Draft regression cases for the defect that is the run's target.

1. Read the defect with `get_nodes` and its `ref`. Search the manual for the commands in it.
2. Draft as many cases as the defect needs, or exactly the parameter `cases` if it was given. Each
   fills one item, in order; the other items don't count. Reproduce the defect first, then
   try what lies near it. Give each case the `precondition` that its first step needs.
3. Put each command in backticks, with real values. It must be valid in the locked build, unless
   its step has `expects_error`. A case with such a step has the type Negative. A step that
   runs another program, such as `ls`, has `outside_product`.
4. Each step's `expected` is a verbatim quotation of the defect's fix or expected result, or of the
   manual. Never quote what the defect says went wrong.
5. Submit. Mend the cases that went to repair, and submit the whole draft again. A case that an
   indexed document already has is sent to repair too.
"""
_PAST_ANY_DOCUMENT = 2**40
"""The items are slots for cases yet to be written, so they lie past the end of the target."""


@hookimpl
def hub_manifest() -> Manifest:
    title = MESSAGES.text("title")
    task = Task(
        name="draft",
        title=title,
        summary=MESSAGES.text("summary"),
        procedure=_PROCEDURE,
        reads_index=True,
        requirements=tuple(
            Requirement(
                id=name,
                title=MESSAGES.text(f"requirement_{name}"),
                kind=RequirementKind.JUDGMENT if name == "cases" else RequirementKind.FACT,
                tier=Tier.BLOCKING,
                needs_reading=False,
            )
            for name in ("cases", "commands", "shape", "novel")
        ),
        groups=(
            Group(id="defect", title=MESSAGES.text("group_defect"), role=Role.SUBJECT),
            Group(
                id="manual",
                title=MESSAGES.text("group_manual"),
                role=Role.EXPECTED,
                from_knowledge=True,
            ),
        ),
        parameters_schema=schema_of(DraftParameters),
        result_schema=schema_of(Draft),
        example={"cases": [examples.case(ref="src:0123456789abcdef")]},
    )
    names = (
        "command_invalid",
        "command_unknown",
        "shape",
        "duplicate",
        "count",
        "actual_behaviour",
    )
    codes = {f"case-drafting.{name}": MESSAGES.text(f"code_{name}") for name in names}
    changes = (
        ("1.1.0", Direction.LOOSER, MESSAGES.text("any_number", most=PLACES)),
        ("1.2.0", Direction.LOOSER, MESSAGES.text("other_programs")),
        ("1.2.0", Direction.STRICTER, MESSAGES.text("no_actual_behaviour")),
    )
    return Manifest(
        name="case-drafting",
        kind=PackKind.WORKFLOW,
        title=title,
        tasks=(task,),
        codes=codes,
        criterion_changes=tuple(
            CriterionChange(version=version, direction=direction, what=what)
            for version, direction, what in changes
        ),
    )


@hookimpl
def hub_examples() -> Examples:
    return examples.examples()


@hookimpl
def hub_project(run: RunContext) -> Projection:
    assert run.target is not None
    places = (
        Item(f"{run.target.document_id}:case-{n}", "", at, at, f"{run.target.ref}/{n}", {"case": n})
        for n in range(1, (DraftParameters.model_validate(run.parameters).cases or PLACES) + 1)
        for at in [_PAST_ANY_DOCUMENT + n]
    )
    return Projection(items=Items.of(places))


@hookimpl
def hub_check(
    run: RunContext, items: Items, submission: Submission, answers: Answers
) -> Checked | Needs:
    cases = Draft.model_validate(submission.result).cases
    is_exact = DraftParameters.model_validate(run.parameters).cases is not None
    if len(cases) > len(items) or (is_exact and len(cases) < len(items)):
        key = "count" if is_exact else "too_many"
        problem = MESSAGES.problem(key, "/result/cases", wanted=len(items), given=len(cases))
        return Checked(refusals=(problem,))
    if isinstance(lines := checked_lines(cases, answers), Needs):
        return lines
    if QueryKind.SAME not in answers:
        return asking(QueryKind.SAME, kind=KIND, digests=[case.digest for case in cases])
    if QueryKind.DOCUMENT not in answers:
        assert run.target is not None
        return asking(QueryKind.DOCUMENT, ref=run.target.ref)
    behaviour = Behaviour.of(answered(answers, QueryKind.DOCUMENT, Document))
    same = answered(answers, QueryKind.SAME, list[IndexedEntry])
    earlier = {each.digest: f"{each.title} ({each.document})" for each in same}
    claims = (each for each in submission.claims if not each.carried)
    faults, facts = [], []
    for drafted in map(Drafted, items.ids, cases, claims, lines):
        faults += [*violations(drafted, behaviour, earlier)]
        facts += [*command_facts(drafted)]
        earlier.setdefault(drafted.case.digest, drafted.case.title)
    return Checked(
        violations=tuple(faults),
        facts=tuple(facts),
        filled=len(cases),
        outcome={"cases": len(cases)},
    )


@hookimpl
def hub_render(run: RunContext, standing: Standing, language: Language) -> Report:
    assert run.target is not None
    return render(run.target.title or run.target.name, standing, language)
