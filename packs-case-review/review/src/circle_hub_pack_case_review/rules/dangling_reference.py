"""A reference to a step or a case that is not there."""

import re
from collections import Counter
from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..cases import Case, remembered
from ..facts import lead, shortened
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.DANGLING_REFERENCE,
    en="A case says “repeat step 7” and has five steps, or “see TC-99” where the cases have such "
    "ids and not that one. A missing case is a lead, since it may be kept in another file.",
    zh="用例写着“重复步骤 7”却只有五步，或写着“参见 TC-99”而这些用例中没有这个编号。"
    "所指的用例可能在别的文件里，因此后者只作为线索。",
    bad="""\
- tc: Add two items
  - step: Add an item
  - step: Repeat step 7
    - exp: The cart has two items
""",
    good="""\
- tc: Add two items
  - step: Add an item
  - step: Repeat step 1
    - exp: The cart has two items
""",
)
_RANGE = r"(?:\d{1,3} ?(?:[-–~～,、&到至和]|to|and|through) ?){0,8}"
_STEP = re.compile(
    rf"\b(?:repeat|redo|see|in|from|after|on|at|per) (?:the )?steps? #?{_RANGE}"
    r"(?P<en>\d{1,3})\b(?!\.\d| ?/| (?:of|in|from|times)\b)"
    rf"|(?:(?:重复|重做)(?:执行)?|参见|参考|见|同|按照?) ?"
    rf"(?:步骤 ?{_RANGE}(?P<zh>\d{{1,3}})(?![\d次])"
    rf"|第 ?{_RANGE}(?P<nth>\d{{1,3}}|[一二三四五六七八九十]) ?步)",
    re.IGNORECASE,
)
_STEP_NUMBER = re.compile(r"steps? #?\d")
_REPEATS = re.compile("re|重", re.IGNORECASE)
_NUMERALS = "一二三四五六七八九十"
_OWN_NUMBER = re.compile(r"(?:^[\W_]*|\s)(\d{1,3})\\?[.)、．）](?!\d)", re.MULTILINE)
# In a wizard or tutorial, "step 3" means the product's step, not the case's.
_GUIDE = re.compile(r"wizard|tutorial|onboarding|向导|引导", re.IGNORECASE)
_OTHER_CASE = re.compile(
    r"(?:test|case) ?#?\d|[A-Z]-\w?\d|previous (?:test|case)|用例", re.IGNORECASE
)
_ID = re.compile(r"([A-Za-z][A-Za-z_-]{0,30}|[A-Za-z][\w-]{0,30}[_-])0*(\d{1,9})", re.ASCII)
_END_OF_AN_ID = re.compile(r"[0-9](?<=[A-Za-z_-].)")
_ID_CUE = (
    r"(?:\b(?:see|repeat|run|after|from|in|of|as|per|on|case|test)|见|参考|参照|同|执行|用例|依赖)"
    r"[^\w\n]{0,3}"
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    cases, target = items.reading.cases, items.target
    ids = {(m[1].lower(), m[2]) for case in cases if (m := _ID.fullmatch(case.autoid))}
    # A prefix that only one id has does not show that all such cases are in this target.
    prefixes = [name for name, n in Counter(name for name, _ in ids).most_common(50) if n > 1]
    named = "|".join(map(re.escape, sorted(prefixes, key=len, reverse=True)))
    reference = re.compile(
        rf"{_ID_CUE}(({named})0*(\d{{1,9}}))(?![\w-]|\.\d)", re.IGNORECASE | re.ASCII
    )
    for case in cases:
        if said := _missing_step(case):
            fact = target.fault("dangling_step", case, text=shortened(said), steps=_last_step(case))
            yield fact if _REPEATS.match(said) else lead(fact)
        lowered = (text := _lines_with_ids(case)).lower()
        found = reference.findall(text) if text and any(p in lowered for p in prefixes) else ()
        missing = [whole for whole, name, number in found if (name.lower(), number) not in ids]
        for each in dict.fromkeys(missing):
            if each not in case.requirements:
                yield lead(target.fault("dangling_case", case, text=each))


def _text(case: Case) -> str:
    return "\n".join([case.precondition, *(step.text for step in case.steps), *case.results])


@remembered
def _lines_with_ids(case: Case) -> str:
    text = f"{_text(case)}\n{case.description}"
    lines = text.split("\n") if _END_OF_AN_ID.search(text) else ()
    return "\n".join(filter(_END_OF_AN_ID.search, lines))


@remembered
def _missing_step(case: Case) -> str:
    """The first words that refer to a step which the case does not have."""
    text = _text(case)
    if not case.steps or not ("步" in text or _STEP_NUMBER.search(text.lower())):
        return ""
    matches = list(_STEP.finditer(text))
    last = _last_step(case) if matches else 0
    for match in matches:
        said = match["en"] or match["zh"] or match["nth"]
        number = int(said) if said.isdecimal() else _NUMERALS.index(said) + 1
        line = text[text.rfind("\n", 0, match.start()) + 1 : match.end() + 40].partition("\n")[0]
        if number > last and not (_GUIDE.search(case.title + line) or _OTHER_CASE.search(line)):
            return match[0]
    return ""


def _last_step(case: Case) -> int:
    """The highest number that a reader could give a step. One step may hold a list of its own."""
    texts = [step.text for step in case.steps]
    listed = [int(number) for text in texts for number in _OWN_NUMBER.findall(text)]
    lines = 0 if listed else sum(len(text.splitlines()) for text in texts)
    return max(len(texts), lines, *listed, *(step.number or 0 for step in case.steps))
