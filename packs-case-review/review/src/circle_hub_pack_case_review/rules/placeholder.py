"""A step or result that is only a note to self."""

import re
from collections.abc import Iterator

from circle_hub_contracts import Fact, Severity
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..cases import Case, remembered
from ..cases.spelling import bare
from ..facts import shortened
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.PLACEHOLDER,
    severity=Severity.MAJOR,
    en="A whole step or result is a note such as TBD, “TODO: ask dev” or “???”, so nobody can run "
    "the case. Such a word inside a sentence is left alone: it may name a feature.",
    zh="整个步骤或预期只是“待补充”“TODO: 问开发”“???”之类的备忘，用例因此无法执行。"
    "句子中间的这类词不算，它可能是功能的名称。",
    bad="""\
- tc: Export the list
  - exp: TODO: ask dev
""",
    good="""\
- tc: Export the list
  - exp: The file has each todo of the list
""",
)
_LONGEST = 200
_HINT = re.compile(r"tb[dca]|to[ -]?do|to be|fixme|wip|xxx|need|lorem|placeh|later|[?？待补]")
_NOTE = re.compile(
    r"(?:(?:steps?|results?|expected(?: results?)?|details) (?:(?:is|are) )?"
    r"|步骤|预期(?:结果)?|结果)?"
    r"(?:(?:tbd|tbc|fixme)(?![a-z\d]).*"
    # `Todo: buy milk` may be what a product shows, and `TODO list` its name.
    r"|(?-i:TODO|todo|TBA|WIP)\s*(?:[:：(（\]】)）]|- ).*"
    r"|(?-i:TODO)\s*(?:ask|add|write|check|confirm|fill|问|补充|确认).*"
    r"|todo|to do|to-do|tba|wip|x{3,}|placeholder|lorem ipsum.*|[?？]+|[?？]{2,} .*"
    r"|to be (?:added|confirmed|decided|defined|determined|done|filled(?: in)?|written|updated)"
    r"(?: later| by \w+| with \w+)?"
    r"|needs? (?:steps|details|expected results?)|(?:fill in|add) later"
    r"|(?:待|后续|稍后|以后|后面)再?(?:补充|完善|补全|补)(?:[\s:：,，(（\]】)）].*|步骤|预期|结果)?"
    r"|待定(?:[:：,，(（].*)?|待[与和跟找]?(?:开发|产品|研发)确认.*)",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    return len(text) <= _LONGEST and bool(
        _HINT.search(text.lower()) and _NOTE.fullmatch(bare(text))
    )


@remembered
def _placeholder(case: Case) -> str:
    return next(filter(is_placeholder, [step.text for step in case.steps] + case.results), "")


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    for case in items.reading.cases:
        if note := _placeholder(case):
            yield items.target.fault("placeholder", case, text=shortened(note.strip()))
