"""Cases that repeat an earlier one in all but, perhaps, their results. Two rules report them."""

from collections.abc import Container, Hashable, Iterator

from circle_hub_contracts import Fact

from ..case_items import CaseItems
from ..cases import Case
from ..cases.spelling import plain


def repeat_facts(items: CaseItems, message: str, *, same_results: bool) -> Iterator[Fact]:
    target = items.target
    for group in items.namesakes:
        seen: dict[Hashable, dict[Hashable, Case]] = {}
        for case in group:
            given = (case.title, case.precondition, case.data, *(step.text for step in case.steps))
            lists = (*(step.expected for step in case.steps), case.expected)
            results = tuple(tuple(map(plain, each)) for each in lists)
            variants = seen.setdefault(tuple(map(plain, given)), {})
            earlier = variants.get(results) or next(iter(variants.values()), None)
            if earlier and (results in variants) == same_results:
                ref = target.ref(earlier.selector)
                yield target.fault(message, case, earlier=target.item(earlier), earlier_ref=ref)
            variants.setdefault(results, case)


def copies_across_folders(items: CaseItems, reported: Container[str | None]) -> Iterator[Fact]:
    """Copies in another folder. One that was given an id of its own is there on purpose."""
    target, seen = items.target, dict[Hashable, list[Case]]()
    for case in items.reading.cases:
        if case.file and case.steps and case.has_result:
            own_path = case.branch.path[case.file.count("/") :]
            seen.setdefault((own_path, case.title, case.autoid), []).append(case)
    for group in seen.values():
        firsts: dict[Hashable, Case] = {}
        for case in group if len(group) > 1 else ():
            steps = tuple(tuple(map(plain, (step.text, *step.expected))) for step in case.steps)
            rest = tuple(map(plain, (case.precondition, case.data, *case.expected)))
            earlier = firsts.setdefault((steps, rest), case)
            if earlier is not case and target.item(case) not in reported:
                twin = {
                    "earlier": target.item(earlier),
                    "earlier_ref": target.ref(earlier.selector),
                }
                yield target.fault("duplicate_case", case, "", **twin)
