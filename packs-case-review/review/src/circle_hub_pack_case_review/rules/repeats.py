"""Cases that repeat an earlier one in all but, perhaps, their results. Two rules report them."""

from collections.abc import Hashable, Iterator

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
