"""The requirements and their cases, as a table and as a section."""

from collections.abc import Iterator, Sequence
from typing import Any

from circle_hub_contracts import Fact, Language
from circle_hub_plugins import escaped

from ..vocabulary import PackCode
from ..wording import MESSAGES


def matrix_rows(facts: Sequence[Fact], language: Language) -> list[tuple[str, ...]]:
    found: list[Any] = [fact.data for fact in facts if fact.code == PackCode.REQUIREMENT_CASES]
    withdrawn = " " + MESSAGES.say(language, "matrix_withdrawn")
    return [
        (
            data["requirement"],
            (data["title"] + withdrawn * data["withdrawn"]).strip(),
            str(len(data["cases"])),
            ", ".join(data["cases"]),
        )
        for data in found
    ]


def matrix_section(facts: Sequence[Fact], language: Language) -> Iterator[str]:
    if rows := matrix_rows(facts, language):
        covered = sum(bool(row[-1]) for row in rows)
        yield MESSAGES.say(language, "report_matrix", count=covered, total=len(rows))
        yield "\n".join(
            f"- {escaped(f'{name} {title}'.strip())}: {escaped(cases) or '—'}"
            for name, title, _, cases in rows
        )
