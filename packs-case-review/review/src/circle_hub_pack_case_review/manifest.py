"""What the pack offers."""

import json
from collections.abc import Iterator
from importlib.resources import files

from circle_hub_contracts import (
    CATALOG_CHECK,
    CriterionChange,
    Direction,
    FindingRules,
    Group,
    Manifest,
    PackKind,
    PackTemplate,
    ReadingChoices,
    Refutation,
    Requirement,
    RequirementKind,
    Role,
    Ruling,
    Scope,
    State,
    TargetKind,
    Task,
    Tier,
)
from circle_hub_plugins import Parameters, schema_of

from .parameters import ReviewParameters
from .results import Draft, Verification
from .rules import FIELDS, RULES
from .vocabulary import (
    CODE_LABELS,
    CaseRule,
    Column,
    DispositionValue,
    EvidenceGroup,
    FindingCode,
    FindingSeverity,
    Level,
    Verdict,
)
from .wording import MESSAGES

_ROLES = {
    EvidenceGroup.DEFECT: Role.EXPECTED,
    EvidenceGroup.DESIGN: Role.EXPECTED,
    EvidenceGroup.MANUAL: Role.EXPECTED,
    EvidenceGroup.STRATEGY: Role.HINT,
    EvidenceGroup.HISTORY: Role.HINT,
    EvidenceGroup.TARGET: Role.SUBJECT,
    EvidenceGroup.FOOTPRINT: Role.EXPECTED,
    EvidenceGroup.REQUIREMENTS: Role.EXPECTED,
}
_LABELLED = (CaseRule, FindingCode, FindingSeverity, Level, DispositionValue, Verdict)


def manifest() -> Manifest:
    return Manifest(
        name="case-review",
        kind=PackKind.WORKFLOW,
        title=MESSAGES.text("pack_title"),
        tasks=(_draft(), _verify(), _check()),
        check_task="check",
        reading=ReadingChoices(
            rule="case_rule",
            rules={rule.value: rule.label for rule in CaseRule},
            columns="columns",
            fields={column.value: column.label for column in Column},
            numbers={"case_depth": MESSAGES.text("case_depth")},
        ),
        codes=CODE_LABELS,
        rules=RULES,
        rule_fields=tuple(FIELDS),
        templates={kind: _template(kind) for kind in ("rules", "format")},
        criterion_changes=tuple(
            CriterionChange(version="1.1.0", direction=direction, what=MESSAGES.text(key))
            for direction, key in (
                (Direction.STRICTER, "change_unrelated_commands"),
                (Direction.DIFFERENT, "change_template"),
                (Direction.STRICTER, "change_steps"),
                (Direction.STRICTER, "change_rules"),
                (Direction.STRICTER, "change_requirements"),
            )
        ),
        refutations=(
            Refutation(
                task="verify", about="finding", field="value", value=DispositionValue.REFUTED.value
            ),
        ),
        rulings=tuple(_rulings()),
        labels={term.value: term.label for terms in _LABELLED for term in terms}
        | {name: MESSAGES.text(f"outcome_{name}") for name in ("verdict", "level", "faults")},
    )


def _rulings() -> Iterator[Ruling]:
    """Approve every value of the closed lists, since they come from the team's own method."""
    lists = (
        ("draft", "findings", FindingCode),
        ("draft", "level", Level),
        ("verify", "verification", DispositionValue),
        ("verify", "final", Verdict),
    )
    for task, requirement, terms in lists:
        for term in terms:
            yield Ruling(
                task=task,
                requirement=requirement,
                value=term.value,
                by="case-review",
                at="2026-12-25",
                why=term.label,
            )


def _draft() -> Task:
    return Task(
        name="draft",
        title=MESSAGES.text("draft_title"),
        summary=MESSAGES.text("draft_summary"),
        procedure=_procedure("draft"),
        next_task="case-review.verify",
        findings=_finding_rules(raised_in="findings", rechecked_in="rechecks"),
        requirements=(
            *_subject_facts(),
            _catalog(),
            _judgment("findings", Scope.ITEM),
            _judgment("level", Scope.TARGET),
        ),
        groups=_groups(),
        parameters_schema=schema_of(ReviewParameters),
        result_schema=schema_of(Draft),
        example=json.loads(_page("draft.json")),
    )


def _verify() -> Task:
    return Task(
        name="verify",
        title=MESSAGES.text("verify_title"),
        summary=MESSAGES.text("verify_summary"),
        procedure=_procedure("verify"),
        target=TargetKind.RESULT,
        takes=("case-review.draft",),
        reuses_clean_items=True,
        findings=_finding_rules(raised_in="new_findings", judged_in="dispositions"),
        requirements=(
            _catalog(),
            _judgment("verification", Scope.ITEM, judge_not_author=True),
            _judgment("final", Scope.TARGET, judge_not_author=True),
        ),
        groups=_groups(),
        parameters_schema=schema_of(Parameters),
        result_schema=schema_of(Verification),
        example=json.loads(_page("verify.json")),
        worst_first={
            "verdict": tuple(each.value for each in reversed(Verdict)),
            "level": tuple(each.value for each in reversed(Level)),
        },
    )


def _check() -> Task:
    return Task(
        name="check",
        title=MESSAGES.text("check_title"),
        summary=MESSAGES.text("check_summary"),
        procedure=_page("check.md"),
        needs_model=False,
        requirements=_subject_facts(),
        groups=tuple(each for each in _groups() if each.lists_requirements),
        parameters_schema=schema_of(ReviewParameters),
    )


def _subject_facts() -> tuple[Requirement, ...]:
    return tuple(
        Requirement(
            id=name,
            title=MESSAGES.text(f"requirement_{name}"),
            kind=RequirementKind.FACT,
            tier=Tier.ADVISORY,
            when_silent=State.SATISFIED if name == "literal" else State.NOT_APPLICABLE,
            scope=Scope.TARGET if name == "coverage" else Scope.ITEM,
            informs=name == "coverage",
        )
        for name in ("literal", "case_commands", "coverage")
    )


def _finding_rules(**fields: str) -> FindingRules:
    gaps = [code.value for code in FindingCode if code.value.endswith("_gap")]
    return FindingRules(gap_codes=gaps, restating_codes=["literal_issue"], **fields)


def _catalog() -> Requirement:
    return Requirement(
        id="catalog",
        title=MESSAGES.text("requirement_catalog"),
        kind=RequirementKind.FACT,
        tier=Tier.BLOCKING,
        check=CATALOG_CHECK,
        when_silent=State.NOT_APPLICABLE,
    )


def _judgment(name: str, scope: Scope, *, judge_not_author: bool = False) -> Requirement:
    return Requirement(
        id=name,
        title=MESSAGES.text(f"requirement_{name}"),
        kind=RequirementKind.JUDGMENT,
        tier=Tier.BLOCKING,
        scope=scope,
        judge_not_author=judge_not_author,
    )


def _groups() -> tuple[Group, ...]:
    return tuple(
        Group(
            id=group.value,
            title=group.label,
            role=role,
            from_knowledge=group is EvidenceGroup.MANUAL,
            producer="design" if group is EvidenceGroup.DESIGN else None,
            linked=group is EvidenceGroup.DEFECT,
            observed=group is EvidenceGroup.FOOTPRINT,
            lists_requirements=group is EvidenceGroup.REQUIREMENTS,
            # An execution between two reviews must not cause every case to be judged again.
            bears_on_items=group is not EvidenceGroup.FOOTPRINT,
        )
        for group, role in _ROLES.items()
    )


def _template(kind: str) -> PackTemplate:
    folder = files(__package__) / "templates" / kind
    return PackTemplate(
        source=(folder / "pack.py.tmpl").read_text(encoding="utf-8"),
        tests=(folder / "test.py.tmpl").read_text(encoding="utf-8"),
    )


def _page(name: str) -> str:
    return (files(__package__) / "procedures" / name).read_text(encoding="utf-8")


def _procedure(task: str) -> str:
    levels = "\n".join(f"- {level.value}: {level.label.en}" for level in Level)
    return f"{_page(f'{task}.md')}\n{_page('method.md').replace('{levels}', levels)}"
