"""The quality of the cases, by version and module."""

import re
from collections.abc import Mapping, Sequence

from circle_hub_contracts import (
    CaseTemplate,
    Fact,
    IndexedDocument,
    IndexedEntry,
    JsonObject,
    Language,
    ReportTable,
    State,
)
from circle_hub_pack_case_location import whereabouts

from .measures import Measures
from .vocabulary import PackCode
from .wording import MESSAGES

_VERSION = re.compile(r"[vV]?(\d+(?:\.\d+)+)")

Group = tuple[str | None, str | None]


def group_of(document: IndexedDocument, paths: Mapping[str, str]) -> Group:
    """Group a document by its system's folders, or a file by its path below the indexed folder."""
    if document.id in paths:
        where = whereabouts(paths[document.id])
        return where.line, where.module
    folders = document.name.split("/")[:-1]
    version = next((found[1] for each in folders if (found := _VERSION.fullmatch(each))), None)
    return version, next((each for each in folders[::-1] if not _VERSION.fullmatch(each)), None)


def quality(
    documents: Sequence[IndexedDocument],
    weak: Sequence[IndexedEntry],
    paths: Mapping[str, str],
    template: CaseTemplate,
) -> tuple[list[Fact], JsonObject]:
    groups: dict[Group, list[IndexedDocument]] = {}
    for document in documents:
        if not document.problem:
            groups.setdefault(group_of(document, paths), []).append(document)
    facts = [_module(group, groups[group], template) for group in sorted(groups, key=str)]
    facts += (
        Fact(
            code=each.digest,
            state=State.VIOLATED,
            item=each.id,
            ref=each.ref,
            message=MESSAGES.text("weak", title=each.title, weakness=PackCode(each.digest)),
            data={"document": each.document, "title": each.title},
        )
        for each in weak
    )
    return facts, _measured(documents).model_dump(exclude={"categories"})


def heat_map(facts: Sequence[Fact], template: CaseTemplate, language: Language) -> ReportTable:
    title, *columns = MESSAGES.say(language, "table_coverage").split("|")
    modules = [fact.data for fact in facts if fact.code == PackCode.MODULE]
    counts = [_counts(data) for data in modules]
    known = dict.fromkeys(name for each in counts for name in each)
    names = [name for name in dict.fromkeys(template.words) | known if name in known]
    return ReportTable(
        title=title,
        columns=(*columns, *(template.label(name).to(language) for name in names)),
        rows=tuple(
            (data["version"], data["module"], *(counted.get(name, "?") for name in names))
            for data, counted in zip(modules, counts, strict=True)
            if counted
        ),
        shaded_from=len(columns),
    )


def _counts(module: JsonObject) -> JsonObject:
    present, missing = module["categories"], module["missing"]
    assert isinstance(present, dict) and isinstance(missing, list)
    return present | dict.fromkeys(map(str, missing), 0)


def _was_sought(category: str, document: IndexedDocument) -> bool:
    """False for a category that the template gained after the document was indexed."""
    sought = document.summary.get("sought")
    return not isinstance(sought, list) or category in sought


def _measured(documents: Sequence[IndexedDocument]) -> Measures:
    return sum((Measures.model_validate(each.summary) for each in documents), Measures())


def _module(group: Group, documents: Sequence[IndexedDocument], template: CaseTemplate) -> Fact:
    (version, module), measures = group, _measured(documents)
    sought = [name for name in template.words if all(_was_sought(name, d) for d in documents)]
    return Fact(
        code=PackCode.MODULE.value,
        state=State.SATISFIED,
        ref=documents[0].ref,
        message=MESSAGES.text(
            "module", version=version or "?", module=module or "?", cases=measures.cases
        ),
        data={
            "version": version,
            "module": module,
            **measures.model_dump(),
            "negative_share": round(measures.negative / measures.cases, 3),
            "categories": {name: n for name, n in measures.categories.items() if name in sought},
            "missing": [each for each in sought if each not in measures.categories],
            "refs": [each.ref for each in documents],
        },
    )
