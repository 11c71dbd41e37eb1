"""A title that expects a refusal while the result expects success, or the other way round."""

import re
from collections.abc import Iterator

from circle_hub_contracts import Fact, Severity
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..cases import Case, remembered
from ..facts import lead, shortened
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.TITLE_CONTRADICTS_RESULT,
    severity=Severity.MAJOR,
    gives_leads=True,
    en="The title or the tag `negative` says that something is refused, and the results say only "
    "that it succeeds, or the other way round. Usually the case was copied from its opposite.",
    zh="标题或 `negative` 标签说操作被拒绝，预期却只说成功，或者相反。通常是从相反的用例复制而来。",
    bad="""\
- tc: Login fails with a wrong password
  - exp: The user is logged in
""",
    good="""\
- tc: Login fails with a wrong password
  - exp: The login is refused
""",
)
_REFUSED = (
    r"\b(?:fails?|refuse[sd]?|reject(?:s|ed)?|den(?:y|ies|ied)|(?:is|are) (?:blocked|declined)"
    r"|can ?not|can't|unable to|not (?:be )?(?:able|allowed|permitted|accepted))\b"
    r"|失败|拒绝|不能|无法|不允许|不可以|不成功"
)
_TITLE_REFUSES = re.compile(_REFUSED)
_RESULT_REFUSES = re.compile(
    rf"{_REFUSED}|\bfailed\b|\berror(?: message)? (?:is |should be )?(?:shown|displayed|appears)"
    r"|\b(?:shows?|displays?|returns?) an error|^error\b|报错|提示.{0,8}错误"
)
_TITLE_SUCCEEDS = re.compile(
    r"\b(?:succeeds?|success(?:ful(?:ly)?)?|(?:is|are) (?:accepted|allowed)|accepts?|can|able to"
    r"|with (?:an? )?(?:valid|correct))\b|成功|可以|允许|能够"
)
_RESULT_SUCCEEDS = re.compile(
    r"\b(?:succeeds?|success(?:ful(?:ly)?)?|logs in|accepts"
    r"|(?:dashboard|home page) (?:opens|is (?:shown|displayed))"
    r"|(?:is|are|be|gets?) (?:accepted|allowed|granted"
    r"|applied|saved|created|added|placed|uploaded|deleted|completed|logged in|signed in))\b|成功"
)
# Any of these may be how a text says that something goes wrong, so it is no plain success.
_DOUBT = re.compile(
    rf"{_REFUSED}|n't\b|\b(?:no|not|never|nothing|none|without|only|unless|but|still|instead|until"
    r"|fail\w*|errors?|warn\w*|invalid|wrong|incorrect|disabled?|remains?|unchanged|default|block\w*"
    r"|prevent\w*|cancel\w*|expired?)\b|[不未无没非仅只仍]|错误|报错|异常|禁|取消|默认"
)
# `Retry after an upload fails` is about what follows the refusal.
_CIRCUMSTANCE = re.compile(
    r"\b(?:after|when|if|once|while|retry|recover\w*)\b.*|(?:失败|拒绝|不成功)[之以]?后|.*重试"
)
# The result says on what condition it succeeds, or the title names a limit that is then passed.
_CONDITION = re.compile(
    r"\b(?:required|needed|after|once|additional|more|beyond|exceed\w*)\b|才|超"
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    for case in items.reading.cases:
        if message := _contradiction(case):
            yield lead(items.target.fault(message, case, text=shortened(case.results[-1].strip())))


@remembered
def _contradiction(case: Case) -> str:
    title = _lowered(case.title[:300])
    is_refusal = case.negative or _TITLE_REFUSES.search(title)
    if not (is_refusal or _TITLE_SUCCEEDS.search(title)) or not (results := case.results):
        return ""
    last, whole = _lowered(results[-1]), _lowered("\n".join(results))
    if _CONDITION.search(last):
        return ""
    if is_refusal:
        is_claimed = case.negative or _TITLE_REFUSES.search(_CIRCUMSTANCE.sub("", title))
        succeeds = _RESULT_SUCCEEDS.search(last) and not _DOUBT.search(whole)
        return "refusal_succeeds" if is_claimed and succeeds else ""
    # A long result that ends in a refusal has usually shown the success first.
    is_plain = len(results) == 1 or _RESULT_REFUSES.search(_lowered(results[0]))
    if is_plain and _RESULT_REFUSES.search(last) and not _DOUBT.search(title):
        first_clause = re.split(r"[.;\n。；]| but ", last, maxsplit=1)[0]
        refuses = _RESULT_REFUSES.search(first_clause) and not _is_denied(first_clause)
        if refuses and not _RESULT_SUCCEEDS.search(_RESULT_REFUSES.sub("", whole)):
            return "success_refused"
    return ""


def _is_denied(clause: str) -> bool:
    """Whether the clause negates a failure, as in `No error is shown` or `不会失败`."""
    return bool(
        re.search(r"\b(?:no|not|never|without)\b|n't\b|[不未无没]", _RESULT_REFUSES.sub("", clause))
    )


def _lowered(text: str) -> str:
    return text.lower().replace("’", "'")
