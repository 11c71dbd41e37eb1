"""The pack's entry point."""

from pydantic import Field

from circle_hub_contracts import (
    Answers,
    CaseTemplate,
    Checked,
    CriterionChange,
    Direction,
    Document,
    ExampleCall,
    Examples,
    Fact,
    IndexedDocument,
    IndexedEntry,
    IndexLayer,
    JsonObject,
    Language,
    Linked,
    Listed,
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
from circle_hub_pack_case_location import ticket_of
from circle_hub_pack_case_review import VAGUE_PATTERNS, indexed_cases, unreadable_fact
from circle_hub_plugins import Model, answered, asking, hookimpl, schema_of, tabulated

from .matrix import ids_to_ask, matrix
from .measures import KIND, layer_of
from .quality import heat_map, quality
from .vocabulary import PackCode
from .wording import MESSAGES

_COLUMNS = {
    PackCode.UNTESTED: ("id", "title", "status"),
    PackCode.LINK: ("id", "title", "status", "cases", "documents"),
    PackCode.UNLINKED: ("document", "title"),
    PackCode.MODULE: ("version", "module", "cases", "no_expected", "vague", "negative_share"),
    PackCode.NO_EXPECTED: ("document", "title", "ref"),
    PackCode.VAGUE: ("document", "title", "ref"),
    PackCode.UNREADABLE: ("document", "message"),
}


class MatrixParameters(Model):
    ids: list[str | int] = Field(
        default=[], description="More defects or requirements, such as those that a build fixed."
    )
    closed: list[str] = Field(default=["closed", "resolved"], description="Statuses that mean so.")


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(
        name="traceability",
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
                is_overview=True,
                parameters_schema=schema_of(MatrixParameters) if name == "matrix" else {},
            )
            for name in ("matrix", "quality")
        ),
        codes={code.value: code.label for code in PackCode},
        labels={
            key[6:]: MESSAGES.text(key) for key in MESSAGES.entries if key.startswith("count_")
        },
        tables={"vague": [*VAGUE_PATTERNS]},
        criterion_changes=(
            CriterionChange(
                version="1.1.0", direction=Direction.STRICTER, what=MESSAGES.text("change_vague")
            ),
        ),
    )


@hookimpl
def hub_examples() -> Examples:
    outline: JsonObject = {"parents": [-1, 0], "texts": ["Cases", "tc: Log in"], "ids": ["", ""]}
    arguments: JsonObject = {
        "document": {"media_type": "text/x-opml", "outline": outline},
        "parameters": {},
        "template": {},
    }
    return Examples(calls=(ExampleCall(hook="hub_index", arguments=arguments),))


@hookimpl
def hub_index(document: Document, parameters: JsonObject, template: CaseTemplate) -> IndexLayer:
    return layer_of(indexed_cases(document, parameters), template)


@hookimpl
def hub_check(run: RunContext, answers: Answers) -> Checked | Needs:
    if QueryKind.INDEXED not in answers:
        return asking(QueryKind.INDEXED, kind=KIND)
    documents = answered(answers, QueryKind.INDEXED, list[IndexedDocument])
    found = (_matrix if run.task == "matrix" else _quality)(run, documents, answers)
    if isinstance(found, Needs):
        return found
    unreadable = [unreadable_fact(PackCode.UNREADABLE.value, d) for d in documents if d.problem]
    counts = found[1] | {"documents": len(documents), "unreadable": len(unreadable)}
    key = f"{run.task}_counts" if documents else "nothing_indexed"
    summary = Fact(
        id=PackCode.SUMMARY.value,
        code=PackCode.SUMMARY.value,
        state=State.SATISFIED if documents else State.UNKNOWN,
        cross_item=True,
        message=MESSAGES.text(key, product=run.product, **counts),
        data=counts,
    )
    return Checked(facts=(summary, *found[0], *unreadable), outcome=counts)


@hookimpl
def hub_render(
    run: RunContext, standing: Standing, language: Language, answers: Answers
) -> Report | Needs:
    if QueryKind.TEMPLATE not in answers:
        return asking(QueryKind.TEMPLATE)
    tables = {
        code.value: (MESSAGES.text(f"table_{code.name.lower()}"), fields)
        for code, fields in _COLUMNS.items()
    }
    report = tabulated(MESSAGES.text(f"{run.task}_title"), standing.facts, tables, language)
    shaded = heat_map(standing.facts, answered(answers, QueryKind.TEMPLATE, CaseTemplate), language)
    return report.model_copy(update={"tables": (shaded, *report.tables)}) if shaded.rows else report


def _matrix(
    run: RunContext, documents: list[IndexedDocument], answers: Answers
) -> tuple[list[Fact], JsonObject] | Needs:
    parameters = MatrixParameters.model_validate(run.parameters)
    given = (str(each).strip() for each in parameters.ids)
    ids = ids_to_ask(given, documents)
    if QueryKind.LINKED not in answers:
        return asking(QueryKind.LINKED, ids=[*ids.values()])
    tickets = map(ticket_of, ids, answered(answers, QueryKind.LINKED, list[Linked]))
    closed = {each.strip().lower() for each in parameters.closed}
    return matrix(documents, dict(zip(ids, tickets, strict=True)), closed)


def _quality(
    _: RunContext, documents: list[IndexedDocument], answers: Answers
) -> tuple[list[Fact], JsonObject] | Needs:
    if QueryKind.SAME not in answers:
        return asking(QueryKind.SAME, kind=KIND, digests=[PackCode.NO_EXPECTED, PackCode.VAGUE])
    if QueryKind.LISTED not in answers:
        return asking(QueryKind.LISTED)
    if QueryKind.TEMPLATE not in answers:
        return asking(QueryKind.TEMPLATE)
    template = answered(answers, QueryKind.TEMPLATE, CaseTemplate)
    paths = {each.id: each.text for each in answered(answers, QueryKind.LISTED, list[Listed])}
    return quality(
        documents, answered(answers, QueryKind.SAME, list[IndexedEntry]), paths, template
    )
