"""The pack's entry point."""

from circle_hub_contracts import (
    Answers,
    Checked,
    Document,
    ExampleCall,
    Examples,
    Fact,
    Items,
    JsonObject,
    KnownBuild,
    Language,
    Linked,
    Listed,
    Manifest,
    Needs,
    PackKind,
    Projection,
    QueryKind,
    Report,
    RunContext,
    Source,
    Standing,
    State,
    Task,
)
from circle_hub_pack_case_review import linked_ids
from circle_hub_plugins import answered, asking, hookimpl, tabulated

from .paths import Whereabouts, whereabouts
from .tickets import ticket_of
from .wording import MESSAGES

_PLACE, _BUILD, _TICKET = (f"case-location.{name}" for name in ("location", "build", "ticket"))
_TABLES = {
    _PLACE: ("table_location", ("document", "product", "line", "train", "module")),
    _BUILD: ("table_build", ("build", "alias_of")),
    _TICKET: ("table_ticket", ("id", "title", "status")),
}
_EXAMPLE: JsonObject = {
    "code": _PLACE,
    "state": "satisfied",
    "message": {"zh": "", "en": ""},
    "data": {"product": "gadget", "line": "1.2", "train": "1.2-R2-2026/03", "module": "Links"},
}


@hookimpl
def hub_manifest() -> Manifest:
    title = MESSAGES.text("title")
    task = Task(
        name="locate",
        title=title,
        summary=MESSAGES.text("summary"),
        needs_model=False,
        takes_item_id=True,
    )
    codes = {code: MESSAGES.text(f"code_{code.partition('.')[2]}") for code in _TABLES}
    return Manifest(
        name="case-location", kind=PackKind.WORKFLOW, title=title, tasks=(task,), codes=codes
    )


@hookimpl
def hub_examples() -> Examples:
    arguments: JsonObject = {"facts": [_EXAMPLE]}
    return Examples(calls=(ExampleCall(hook="hub_check", arguments=arguments),))


@hookimpl
def hub_project(run: RunContext, document: Document, answers: Answers) -> Projection | Needs:
    assert run.target is not None
    for kind in (QueryKind.LISTED, QueryKind.BUILDS):
        if kind not in answers:
            return asking(kind)
    own = _listing_of(run.target, answers)
    ids = linked_ids([*linked_ids([], own.title)], document.title or run.target.name)
    if QueryKind.LINKED not in answers:
        return asking(QueryKind.LINKED, ids=ids)
    tickets = [*map(ticket_of, ids, answered(answers, QueryKind.LINKED, list[Linked]))]
    where = whereabouts(own.text)
    builds = _builds_of_product(where, answers)
    candidates: list[JsonObject] = [
        {"build": each.build, "alias_of": each.alias_of}
        for each in builds
        if each.line == where.line
    ]
    fields = {
        "product": builds[0].product if builds else None,
        "line": where.line,
        "train": where.train,
        "module": where.module,
    }
    unknown = [name for name, value in fields.items() if value is None]
    place = Fact(
        id=_PLACE,
        code=_PLACE,
        state=State.UNKNOWN if unknown else State.SATISFIED,
        cross_item=True,
        reason="not_in_the_path" if unknown else None,
        message=MESSAGES.text("location", **{name: value or "?" for name, value in fields.items()}),
        data={
            "document": run.target.document_id,
            "path": own.text,
            **fields,
            "unknown": [*unknown],
        },
    )
    facts = (
        place,
        *(
            Fact(
                code=_BUILD,
                state=State.SATISFIED,
                message=MESSAGES.text("build", **each),
                data=each,
            )
            for each in candidates
        ),
        *(
            Fact(
                code=_TICKET,
                state=State.SATISFIED if each.status else State.UNKNOWN,
                reason=None if each.status else "ticket_not_read",
                message=MESSAGES.text("ticket", id=each.id, status=each.status or "?"),
                data=each.model_dump(),
            )
            for each in tickets
        ),
    )
    return Projection(items=Items(), facts=facts)


@hookimpl
def hub_suggest_builds(source: Source, answers: Answers) -> tuple[KnownBuild, ...] | Needs:
    if QueryKind.BUILDS not in answers:
        return asking(QueryKind.BUILDS)
    if not answers[QueryKind.BUILDS]:
        return ()
    if QueryKind.LISTED not in answers:
        return asking(QueryKind.LISTED)
    where = whereabouts(_listing_of(source, answers).text)
    return tuple(each for each in _builds_of_product(where, answers) if each.line == where.line)


@hookimpl
def hub_check(facts: tuple[Fact, ...]) -> Checked:
    return Checked(outcome={name: facts[0].data[name] for name in _TABLES[_PLACE][1][1:]})


@hookimpl
def hub_render(standing: Standing, language: Language) -> Report:
    tables = {code: (MESSAGES.text(key), fields) for code, (key, fields) in _TABLES.items()}
    return tabulated(MESSAGES.text("title"), standing.facts, tables, language)


def _listing_of(source: Source, answers: Answers) -> Listed:
    listed = answered(answers, QueryKind.LISTED, list[Listed])
    return next((each for each in listed if each.id == source.document_id), Listed())


def _builds_of_product(where: Whereabouts, answers: Answers) -> list[KnownBuild]:
    return [
        build
        for build in answered(answers, QueryKind.BUILDS, list[KnownBuild])
        if (where.root or "").casefold() in map(str.casefold, build.product_names)
    ]
