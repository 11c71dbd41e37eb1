"""The quality of the cases, by version and module."""

import re
from collections.abc import Mapping, Sequence

from circle_hub_contracts import (
    Fact,
    IndexedDocument,
    IndexedEntry,
    JsonObject,
    Language,
    ReportTable,
    State,
)
from circle_hub_pack_case_location import whereabouts
from circle_hub_pack_case_review import Category

from .measures import Measures
from .vocabulary import PackCode
from .wording import MESSAGES

_VERSION = re.compile(r"[vV]?(\d+(?:\.\d+)+)")

Group = tuple[str | None, str | None]


def group_of(document: IndexedDocument, paths: Mapping[str, str]) -> Group:
    """By its system's folders; a file by the folders below the one that was indexed."""
    if document.id in paths:
        where = whereabouts(paths[document.id])
        return where.line, where.module
    folders = document.name.split("/")[:-1]
    version = next((found[1] for each in folders if (found := _VERSION.fullmatch(each))), None)
    return version, next((each for each in folders[::-1] if not _VERSION.fullmatch(each)), None)


def quality(
    documents: Sequence[IndexedDocument], weak: Sequence[IndexedEntry], paths: Mapping[str, str]
) -> tuple[list[Fact], JsonObject]:
    groups: dict[Group, list[IndexedDocument]] = {}
    for document in documents:
        if not document.problem:
            groups.setdefault(group_of(document, paths), []).append(document)
    facts = [_module(group, groups[group]) for group in sorted(groups, key=str)]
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


def heat_map(facts: Sequence[Fact], language: Language) -> ReportTable:
    title, *columns = MESSAGES.say(language, "table_coverage").split("|")
    modules = (fact.data for fact in facts if fact.code == PackCode.MODULE)
    return ReportTable(
        title=title,
        columns=(*columns, *(each.label.to(language) for each in Category)),
        rows=tuple(
            (data["version"], data["module"], *(counts.get(each, 0) for each in Category))
            for data in modules
            if isinstance(counts := data["categories"], dict)
        ),
        shaded_from=len(columns),
    )


def _measured(documents: Sequence[IndexedDocument]) -> Measures:
    return sum((Measures.model_validate(each.summary) for each in documents), Measures())


def _module(group: Group, documents: Sequence[IndexedDocument]) -> Fact:
    (version, module), measures = group, _measured(documents)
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
            "missing": [each.value for each in Category if each not in measures.categories],
            "refs": [each.ref for each in documents],
        },
    )
