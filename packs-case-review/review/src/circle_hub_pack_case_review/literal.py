"""The requirement `literal`: the faults that code can see in the cases."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from circle_hub_contracts import Fact, State

from .cases import Case, Reading
from .cases.spelling import LIST_NUMBER, folded, spaceless, unnumbered
from .facts import Target, shortened
from .vocabulary import CaseRule
from .wording import MESSAGES

_NUMBERED_PRIORITY = re.compile(r"(\D*)\d+(.*)", re.DOTALL)


def literal_facts(reading: Reading, target: Target) -> list[Fact]:
    """In the order of the cases on which they stand."""
    cases = reading.cases
    facts = [
        *_duplicates(cases, target),
        *_empty_and_repeated(cases, target),
        *_repeated_ids(cases, target),
        *_uneven_tags(cases, target),
        *_uneven_modules(cases, target),
        *_uneven_priorities(reading, target),
        *_jumping_steps(cases, target),
    ]
    if facts:
        order: dict[str | None, int] = {target.item(case): case.first for case in cases}
        facts.sort(key=lambda fact: order[fact.item])
    return [*facts, *_untitled_rows(reading, target)]


def _plain(text: str) -> str:
    return spaceless(unnumbered(text))


def _namesakes(cases: list[Case]) -> Iterator[list[Case]]:
    """Cases with like titles. Only those are worth comparing in full."""
    paths = {path: tuple(map(_plain, path)) for path in {case.branch.path for case in cases}}
    alike: dict[Hashable, list[Case]] = {}
    for case in cases:
        title = "".join(unnumbered(case.title).split())
        alike.setdefault((paths[case.branch.path], title), []).append(case)
    return (group for group in alike.values() if len(group) > 1)


def _duplicates(cases: list[Case], target: Target) -> Iterator[Fact]:
    for group in _namesakes(cases):
        seen: dict[Hashable, dict[Hashable, Case]] = {}
        for case in group:
            given = (case.title, case.precondition, case.data, *(step.text for step in case.steps))
            lists = (*(step.expected for step in case.steps), case.expected)
            results = tuple(tuple(map(_plain, each)) for each in lists)
            variants = seen.setdefault(tuple(map(_plain, given)), {})
            if earlier := variants.get(results) or next(iter(variants.values()), None):
                yield target.fault(
                    "duplicate_case" if results in variants else "conflicting_expected",
                    case,
                    earlier=target.item(earlier),
                    earlier_ref=target.ref(earlier.selector),
                )
            variants.setdefault(results, case)


def _empty_and_repeated(cases: list[Case], target: Target) -> Iterator[Fact]:
    for case in cases:
        if not case.title:
            yield target.fault("empty_title", case)
        if not case.blank_results and not case.has_result:
            yield target.fault("no_result", case)
        for place in case.blank_results:
            yield target.fault("blank_result", case, place.selector)
        for place in case.repeated_results:
            yield target.fault("duplicate_line", case, place.selector, text=shortened(place.text))


def _untitled_rows(reading: Reading, target: Target) -> Iterator[Fact]:
    for place in reading.untitled:
        problem = MESSAGES.problem("untitled_row", text=shortened(place.text))
        yield Fact(
            code=problem.code,
            requirement="literal",
            state=State.VIOLATED,
            ref=target.ref(place.selector),
            message=problem.message,
            fix=problem.fix,
        )


def _repeated_ids(cases: list[Case], target: Target) -> Iterator[Fact]:
    first: dict[str, Case] = {}
    for case in cases:
        if case.autoid and (earlier := first.setdefault(case.autoid, case)) is not case:
            yield target.fault(
                "duplicate_autoid",
                case,
                autoid=shortened(case.autoid),
                earlier=target.item(earlier),
                earlier_ref=target.ref(earlier.selector),
            )


def _odd_spellings(names: Iterable[str]) -> dict[str, str]:
    """Each rarer spelling, with the usual one. Of two that are as common, the first is usual."""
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
        last_number = last_index = None
        for index, step in enumerate(case.steps):
            number = step.number
            if number is None:
                if not (mark := LIST_NUMBER.match(step.text)):
                    continue
                number = int(mark["number"])
            if last_number is not None and number - last_number > index - (last_index or 0):
                yield target.fault("jumping_steps", case, after=last_number, found=number)
                break
            last_number, last_index = number, index
