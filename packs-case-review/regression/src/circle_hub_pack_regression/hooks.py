"""The pack's entry point."""

from pydantic import Field

from circle_hub_contracts import (
    Answers,
    BuildDifference,
    Checked,
    CommandAnswer,
    Document,
    ExampleCall,
    Examples,
    Fact,
    Filed,
    IndexLayer,
    JsonObject,
    Language,
    Manifest,
    Needs,
    PackKind,
    QueryKind,
    Report,
    RunContext,
    Standing,
    State,
    TargetKind,
    Task,
)
from circle_hub_pack_case_review import indexed_cases, unreadable_fact
from circle_hub_plugins import Model, answered, asking, hookimpl, schema_of, tabulated

from .filing import KIND, layer_of
from .scope import scope_facts
from .sweep import stale_facts
from .vocabulary import Cause, PackCode
from .wording import MESSAGES

_COLUMNS = {
    PackCode.IN_SCOPE: ("document", "title", "commands", "ref"),
    PackCode.STALE: ("document", "title", "message", "old", "new", "ref"),
    PackCode.UNCOVERED: ("command", "change", "ref"),
    PackCode.UNREADABLE: ("document", "message"),
}


class Builds(Model):
    from_build: str | None = Field(
        default=None, description="The old build. By default the one before, on the same line."
    )


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(
        name="regression",
        kind=PackKind.WORKFLOW,
        title=MESSAGES.text("pack_title"),
        tasks=tuple(
            Task(
                name=name,
                title=MESSAGES.text(f"{name}_title"),
                summary=MESSAGES.text(f"{name}_summary"),
                needs_model=False,
                target=TargetKind.NONE,
                reads_index=True,
                after_new_build="from_build" if name == "sweep" else None,
                parameters_schema=schema_of(Builds),
            )
            for name in ("scope", "sweep")
        ),
        codes={code.value: code.label for code in PackCode},
        labels={cause.value: cause.label for cause in Cause},
    )


@hookimpl
def hub_examples() -> Examples:
    outline: JsonObject = {
        "parents": [-1, 0],
        "texts": ["Cases", "tc: `timeout 1`"],
        "ids": ["", ""],
    }
    arguments: JsonObject = {
        "document": {"media_type": "text/x-opml", "outline": outline},
        "parameters": {},
    }
    return Examples(calls=(ExampleCall(hook="hub_index", arguments=arguments),))


@hookimpl
def hub_index(document: Document, parameters: JsonObject) -> IndexLayer:
    return layer_of(indexed_cases(document, parameters))


@hookimpl
def hub_check(run: RunContext, answers: Answers) -> Checked | Needs:
    if QueryKind.DIFFERENCE not in answers:
        return asking(QueryKind.DIFFERENCE, build=run.parameters.get("from_build"))
    difference = answered(answers, QueryKind.DIFFERENCE, BuildDifference)
    former = difference.old_build
    if QueryKind.FILED not in answers:
        return asking(QueryKind.FILED, kind=KIND, commands=[*difference.commands], build=former)
    filed = answered(answers, QueryKind.FILED, Filed)
    if run.task == "scope":
        return _checked(run, difference, filed, [*scope_facts(difference, filed)])
    lines = sorted({line for e in filed.entries for each in e.commands.values() for line in each})
    said = []
    for key, build in (("old", former), ("new", run.build)):
        if key not in answers:
            return asking(QueryKind.FITTING, key, lines=lines, build=build)
        said.append({each.text: each for each in answered(answers, key, list[CommandAnswer])})
    return _checked(run, difference, filed, [*stale_facts(difference, filed, *said)])


@hookimpl
def hub_render(run: RunContext, standing: Standing, language: Language) -> Report:
    tables = {
        code.value: (MESSAGES.text(f"table_{code.name.lower()}"), fields)
        for code, fields in _COLUMNS.items()
    }
    return tabulated(MESSAGES.text(f"{run.task}_title"), standing.facts, tables, language)


def _checked(
    run: RunContext, difference: BuildDifference, filed: Filed, facts: list[Fact]
) -> Checked:
    found = sum(fact.item is not None for fact in facts)
    counts: JsonObject = {
        "from_build": difference.old_build,
        "changed_commands": len(difference.commands),
        "cases": filed.total,
        "in_scope" if run.task == "scope" else "stale": found,
        "unplaced": filed.unplaced,
        "unreadable": len(filed.unreadable),
    }
    key = f"{run.task}_counts" if filed.total or filed.unreadable else "nothing_indexed"
    summary = Fact(
        id=PackCode.SUMMARY.value,
        code=PackCode.SUMMARY.value,
        state=State.SATISFIED if filed.total else State.UNKNOWN,
        cross_item=True,
        message=MESSAGES.text(key, product=run.product, build=run.build, **counts),
        data=counts,
    )
    unreadable = (unreadable_fact(PackCode.UNREADABLE.value, each) for each in filed.unreadable)
    return Checked(facts=(summary, *facts, *unreadable), outcome=counts)
