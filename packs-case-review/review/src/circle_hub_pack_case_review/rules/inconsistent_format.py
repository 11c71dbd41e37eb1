"""Tags, modules, priorities or step numbers that are written inconsistently."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..cases import Case, Reading, remembered
from ..cases.spelling import LIST_NUMBER, folded
from ..facts import Target, shortened
from ..vocabulary import CaseRule, PackCode
from .declaration import rule

RULE = rule(
    PackCode.INCONSISTENT_FORMAT,
    en="A tag or module is spelled in two ways, priorities are on two scales, or step numbers "
    "jump. Filters and counts then miss cases, and a jump often means that a step was lost.",
    zh="标签或模块有两种写法、优先级混用两套等级，或步骤编号跳号。筛选和统计会因此漏掉用例，"
    "跳号也常意味着丢了步骤。",
    name="cases.csv",
    bad="""\
Title,Priority,Steps,Expected
Log in,P1,Send the form,The home page opens
Log out,High,Click Log out,The login page opens
""",
    good="""\
Title,Priority,Steps,Expected
Log in,P1,Send the form,The home page opens
Log out,P2,Click Log out,The login page opens
""",
)
_NUMBERED_PRIORITY = re.compile(r"(\D*)\d+(.*)", re.DOTALL)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    reading, target = items.reading, items.target
    yield from _uneven_tags(reading.cases, target)
    yield from _uneven_modules(reading.cases, target)
    yield from _uneven_priorities(reading, target)
    yield from _jumping_steps(reading.cases, target)


def _odd_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each rarer spelling to the usual one. In a tie, the first counts as usual."""
    usual: dict[str, str] = {}
    return {
        name: usual[key]
        for name, _ in Counter(names).most_common()
        if usual.setdefault(key := folded(name), name) != name
    }


def _uneven_tags(cases: list[Case], target: Target) -> Iterator[Fact]:
    if odd := _odd_spellings(tag for case in cases for tag in case.tags):
        for case in cases:
            for tag in filter(odd.__contains__, case.tags):
                yield target.fault(
                    "uneven_tag", case, found=shortened(tag), usual=shortened(odd[tag])
                )


def _uneven_modules(cases: list[Case], target: Target) -> Iterator[Fact]:
    """One fact for each spelling, on the first case that has it."""
    odd = _odd_spellings(name for case in cases for name in case.branch.path)
    for case in cases if odd else ():
        for name in case.branch.path:
            if usual := odd.pop(name, None):
                yield target.fault(
                    "uneven_module", case, found=shortened(name), usual=shortened(usual)
                )


def _priority_kind(priority: str, rule: CaseRule) -> str:
    if numbered := _NUMBERED_PRIORITY.fullmatch(priority):
        # In a map, a marker and `tc-P1:` are two ways to say the same.
        prefix = numbered[1] if rule is CaseRule.TABLE else numbered[1].removeprefix("P")
        return f"{prefix}0"
    return "Latin word" if priority.isascii() else "other word"


def _uneven_priorities(reading: Reading, target: Target) -> Iterator[Fact]:
    counts = Counter(case.priority for case in reading.cases if case.priority)
    kinds = {priority: _priority_kind(priority, reading.rule) for priority in counts}
    if len(set(kinds.values())) < 2:
        return
    usual_kind = Counter(kinds[each] for each in counts.elements()).most_common(1)[0][0]
    usual = shortened(next(each for each in counts if kinds[each] == usual_kind))
    for case in reading.cases:
        if case.priority and kinds[case.priority] != usual_kind:
            yield target.fault("uneven_priority", case, found=shortened(case.priority), usual=usual)


def _jumping_steps(cases: list[Case], target: Target) -> Iterator[Fact]:
    for case in cases:
        if jump := _first_jump(case):
            after, found = map(int, jump.split())
            yield target.fault("jumping_steps", case, after=after, found=found)


@remembered
def _first_jump(case: Case) -> str:
    """The numbers of the two steps."""
    last_number = last_index = None
    for index, step in enumerate(case.steps):
        number = step.number
        if number is None:
            if not (mark := LIST_NUMBER.match(step.text)):
                continue
            number = int(mark["number"])
        if last_number is not None and number - last_number > index - (last_index or 0):
            return f"{last_number} {number}"
        last_number, last_index = number, index
    return ""
