"""A result that names nothing to observe."""

import re
from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..cases import Case, remembered
from ..cases.spelling import bare
from ..facts import lead, shortened
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.VAGUE_EXPECTED,
    en="A result says only that things work, so two testers may judge one outcome differently. A "
    "lone “OK” or “Success” is a lead, since it may be the product's reply; in quotation marks it "
    "is left alone.",
    zh="预期只说“功能正常”，不同的人对同一结果会有不同的判断。单独的“OK”或“成功”可能是产品的原样"
    "输出，因此只作为线索；加了引号则不报告。",
    bad="""\
- tc: Export the list
  - exp: Works as expected
""",
    good="""\
- tc: Export the list
  - exp: A CSV file with one row for each entry is downloaded
""",
)
_LONGEST = 90
_WELL = (
    r"(?:(?:same )?as (?:expected|designed|intended|usual|(?:per )?(?:the )?require(?:d|ments?))"
    r"|fine|well|ok(?:ay)?|correctly|properly|normally)"
)
_ANYTHING = (
    r"(?:it|this|everything|all|(?:the |all )?(?:system|app|application|feature|function|results?"
    r"|functionality|behaviou?r|output|operation|tests?(?: case)?|response))"
)
_IS = r"(?:(?:should|must|will|still|is|are|be|looks?|continues? to) )*"
_SUBJECT = r"(?:(?!(?:not|no|and|but|when|if|only)\b)[\w'/-]+,? ){0,6}?"
VAGUE_PATTERNS = (
    r"ok(?:ay)?|success(?:ful)?|pass(?:ed)?|done|(?:操作|执行)?成功|通过",
    (
        r"(?:(?:verify|check|ensure)(?: that)? )?"
        rf"(?:{_SUBJECT}{_IS}(?:work(?:s|ed|ing)?|behaves?|function(?:s|ing)?) {_WELL}"
        rf"|(?:{_ANYTHING} )?{_IS}(?:{_WELL}|work(?:s|ing)?|normal|correct|good|expected"
        r"|successful|succeeds?|pass(?:es|ed)?)"
        r"|(?:the )?(?:expected|correct|proper|normal) (?:results?|behaviou?r|output)"
        r"(?: is (?:shown|displayed|returned))?"
        rf"|(?:the )?(?:page|screen|ui|everything) {_IS}(?:displayed|displays|shown) {_WELL}"
        r"|(?:there (?:are|is) )?no (?:issues?|problems?)(?: (?:occurs?|found|seen))?"
        r"|\w{0,10}(?:功能|工作|运行|表现)[均都]?(?:正常|正确|无异常|符合预期)"
        r"|\w{0,10}(?:能|可以?)正常(?:使用|工作)"
        r"|(?:一切|全部|系统|页面|界面|结果|操作|测试|验证|数据|业务|返回|执行)?(?:显示|展示)?[均都]?"
        r"(?:正常|正确|符合(?:预期|要求|需求)|[与和]预期(?:一致|相符)|(?:无|没有?)(?:异常|问题))"
        r"|(?:测试|验证|用例)(?:通过|成功)|正常(?:工作|运行|使用|显示))"
    ),
)
"""Two patterns: results that might be the product's own reply, and those that are surely vague."""
_HINT = re.compile(
    r"ok|succe|pass|done|work|behav|function|fine|well|correct|proper|normal|good|expected|issue"
    r"|problem|as [diu]|require|成功|通过|正[常确]|符合|预期|异常|问题"
)
_REPLY, _VAGUE = map(re.compile, VAGUE_PATTERNS)
_CLAUSE = re.compile(r"[,，;；] ?")


def vague_result(case: Case) -> str | None:
    """The case's first result that names nothing to observe. A bare `OK` is the last choice."""
    found = [text for text in case.results if _is_vague(text)]
    return min(found, key=_is_reply, default=None)


def _is_reply(text: str) -> bool:
    return _REPLY.fullmatch(bare(text).lower()) is not None


def _is_vague(text: str) -> bool:
    if len(text) > _LONGEST or not _HINT.search(text.lower()):
        return False
    clauses = _CLAUSE.split(bare(text).lower())
    return all(_VAGUE.fullmatch(each) or _REPLY.fullmatch(each) for each in clauses)


@remembered
def _vague(case: Case) -> str:
    return vague_result(case) or ""


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    target = items.target
    for case in items.reading.cases:
        if text := _vague(case):
            if _is_reply(text):
                yield lead(target.fault("bare_expected", case, text=text.strip()))
            else:
                yield target.fault("vague_expected", case, text=shortened(text.strip()))
