"""Cases that repeat an earlier one in all but, perhaps, their results. Two rules report them."""

from collections.abc import Container, Hashable, Iterator

from circle_hub_contracts import Fact

from ...case_items import CaseItems
from ...cases import Case
from ...cases.spelling import plain
from ...facts import Target, lead, shortened
from .asides import differing_asides, setting_of


def repeat_facts(items: CaseItems, message: str, *, same_results: bool) -> Iterator[Fact]:
    for group in items.namesakes:
        seen: dict[Hashable, dict[Hashable, Case]] = {}
        copies: dict[Hashable, Case] = {}
        for case in group:
            # A case with no steps says in its description what to do.
            actions = [step.text for step in case.steps] or [case.description]
            texts = (case.title, case.precondition, case.data, *actions)
            given = (tuple(map(plain, texts)), setting_of(case))
            lists = (*(step.expected for step in case.steps), case.expected)
            results = tuple(tuple(map(plain, each)) for each in lists)
            variants = seen.setdefault(given, {})
            whole = (given, results, plain(case.description), plain(case.postcondition))
            earlier = (
                copies.get(whole) or variants.get(results) or next(iter(variants.values()), None)
            )
            if earlier and (results in variants) == same_results:
                yield _fact(items.target, message, case, earlier)
            variants.setdefault(results, case)
            copies.setdefault(whole, case)


def copies_across_folders(items: CaseItems, reported: Container[str | None]) -> Iterator[Fact]:
    """Copies in another folder. One that was given an id of its own is there on purpose."""
    target, seen = items.target, dict[Hashable, list[Case]]()
    for case in items.reading.cases:
        if case.file and case.has_steps and case.has_result:
            seen.setdefault(name_across_folders(case), []).append(case)
    for group in seen.values():
        firsts: dict[Hashable, Case] = {}
        for case in group if len(group) > 1 else ():
            steps = tuple(tuple(map(plain, (step.text, *step.expected))) for step in case.steps)
            rest = tuple(map(plain, (case.precondition, case.data, *case.expected)))
            earlier = firsts.setdefault((steps, rest, setting_of(case)), case)
            if earlier is not case and target.item(case) not in reported:
                yield _fact(target, "duplicate_case", case, earlier)


def name_across_folders(case: Case) -> Hashable:
    return case.branch.path[case.file.count("/") :], case.title, case.autoid


def _fact(target: Target, message: str, case: Case, earlier: Case) -> Fact:
    if fields := differing_asides(case, earlier):
        named = shortened(", ".join(fields))
        return lead(target.repeat(f"{message}_but_for", case, earlier, fields=named))
    added = [each for each in case.requirements if each not in earlier.requirements]
    if added and message == "duplicate_case":
        named = shortened(", ".join(added))
        return target.repeat("duplicate_case_of_requirement", case, earlier, requirements=named)
    return target.repeat(message, case, earlier)
