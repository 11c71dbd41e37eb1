"""What the packs that index cases share."""

from collections.abc import Iterable
from hashlib import sha256

from pydantic import ValidationError

from circle_hub_contracts import Document, Fact, IndexedDocument, JsonObject, State

from .cases import Case
from .cases.spelling import folded, unnumbered
from .parameters import CaseParameters, ReviewParameters
from .readers import read_cases
from .wording import MESSAGES


def indexed_cases(document: Document, parameters: JsonObject) -> list[Case]:
    """`parameters` are those of `knowledge index`, which no schema has checked."""
    try:
        parsed: CaseParameters = ReviewParameters.model_validate(parameters)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        raise MESSAGES.error(
            "parameter_wrong", "/parameters", name=name, cause=first["msg"]
        ) from None
    return read_cases(document, parsed).cases


def fingerprint(title: str, steps: Iterable[str], expected: Iterable[str]) -> str:
    """Equal for cases with the same steps and results. Without steps, the title is the step."""
    parts = ([*steps] or [title], expected)
    text = "\0".join("\n".join(folded(unnumbered(each)) for each in part) for part in parts)
    return sha256(text.encode()).hexdigest()[:16]


def results_of(case: Case) -> list[str]:
    return case.results


def unreadable_fact(code: str, document: IndexedDocument) -> Fact:
    return Fact(
        code=code,
        state=State.UNKNOWN,
        reason="unreadable",
        ref=document.ref,
        message=document.problem,
        data={"document": document.name},
    )
