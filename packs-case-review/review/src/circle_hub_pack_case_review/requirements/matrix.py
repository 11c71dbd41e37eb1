"""The requirements against the cases that name them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from circle_hub_contracts import Document, Fact, Source, State

from ..cases import Case
from ..facts import shortened
from ..vocabulary import PackCode
from ..wording import MESSAGES
from .ids import family_of, key_of, mentions, says_nothing
from .listing import Listed, requirements_in


@dataclass(slots=True)
class Row:
    requirement: Listed
    cases: list[Case] = field(default_factory=list)
    """The cases that name it or one of its parts: `FR-1.2` is a part of `FR-1`."""
    has_parts: bool = False


class Unknown(NamedTuple):
    case: Case
    text: str
    is_sure: bool
    """Whether it has the form of the list's ids, and so is not a defect or from another list."""


@dataclass(frozen=True, slots=True)
class Matrix:
    rows: list[Row] = field(default_factory=list)
    unknown: list[Unknown] = field(default_factory=list)

    def facts(self) -> Iterator[Fact]:
        for row in self.rows:
            listed, count = row.requirement, len(row.cases)
            yield Fact(
                code=PackCode.REQUIREMENT_CASES.value,
                state=State.SATISFIED,
                message=MESSAGES.text("requirement_cases", name=listed.name, count=count),
                data={
                    "requirement": listed.id,
                    "title": listed.title,
                    "source_ref": listed.ref,
                    "withdrawn": listed.is_withdrawn,
                    "cases": [shortened(case.autoid or case.title) for case in row.cases],
                },
            )


def matrix_of(cases: Sequence[Case], files: Sequence[tuple[Source, Document]]) -> Matrix:
    if not files:
        return Matrix()
    texts = {text for case in cases for text in case.requirements}
    named = {key_of(each) for text in texts for each in (text, *mentions(text))}
    rows: dict[str, Row] = {}
    for source, document in files:
        for key, listed in requirements_in(source, document, named).items():
            rows.setdefault(key, Row(listed))
    wholes = {key: [*_wholes(key, rows)] for key in rows}
    for key, row in rows.items():
        for whole in () if row.requirement.is_withdrawn else wholes[key]:
            rows[whole].has_parts = True
    families = set(map(family_of, rows))
    by_title = {key_of(row.requirement.title): key for key, row in rows.items()}

    @cache
    def resolved(text: str) -> tuple[list[str], list[tuple[str, bool]]]:
        """The listed keys that a text names, and the unlisted requirements that it names."""
        if says_nothing(text):
            return [], []
        if (whole := key_of(text)) in rows or whole in by_title:
            return [whole if whole in rows else by_title[whole]], []
        keys = {key_of(each): each for each in mentions(text)}
        known = [key for key in keys if key in rows]
        alike = [keys[key] for key in keys if key not in rows and family_of(key) in families]
        return known, [(each, True) for each in alike] if known or alike else [(text, False)]

    unknown = []
    for case in cases:
        found = [resolved(text) for text in case.requirements]
        for covered in {each for keys, _ in found for key in keys for each in (key, *wholes[key])}:
            rows[covered].cases.append(case)
        # A title with a comma was split in two, so its second half is not an unknown requirement.
        has_an_id = any(keys for keys, _ in found)
        unknown += [
            Unknown(case, shortened(text), is_sure)
            for text, is_sure in dict.fromkeys(each for _, others in found for each in others)
            if is_sure or not has_an_id or mentions(text)
        ]
    return Matrix([*rows.values()], unknown)


def _wholes(key: str, rows: dict[str, Row]) -> Iterator[str]:
    while key := key.rpartition(" ")[0]:
        if key in rows:
            yield key
