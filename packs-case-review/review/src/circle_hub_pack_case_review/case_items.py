"""The review's items inside its own worker, where each keeps the case that it was made from."""

from pydantic import PrivateAttr

from circle_hub_contracts import Document, Items, cached_property, lines_selector

from .cases import Branch, Case, Reading, Step, remembered
from .cases.spelling import plain
from .extending import CaseView, cases_of
from .facts import Target
from .vocabulary import CaseRule

_SAME_FIELDS = {"title", "priority", "tags", "precondition", "data", "autoid"}
_SAME_FIELDS |= {"description", "postcondition", "requirements", "other"}


class CaseItems(Items):
    """Items that keep their `Case` objects, so that the review's own rules needn't decode JSON."""

    _reading: Reading = PrivateAttr()
    _target: Target = PrivateAttr()

    @classmethod
    def joining(cls, items: Items, reading: Reading, target: Target) -> "CaseItems":
        joined = cls.model_construct(**dict(items))
        joined._reading, joined._target = reading, target
        return joined

    def without_cases(self) -> Items:
        """So that the cases are freed before the items are encoded."""
        return Items.model_construct(**{name: getattr(self, name) for name in Items.model_fields})

    @cached_property
    def reading(self) -> Reading:
        return self._reading

    @cached_property
    def target(self) -> Target:
        return self._target

    @cached_property
    def plain_paths(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Each path without its list numbers and idle spaces."""
        paths = {case.branch.path for case in self.reading.cases}
        names = {name: plain(name) for name in {name for path in paths for name in path}}
        return {path: tuple(map(names.__getitem__, path)) for path in paths}

    @cached_property
    def namesakes(self) -> list[list[Case]]:
        """Groups of cases with similar titles. Only those are worth comparing in full."""
        alike: dict[tuple[tuple[str, ...], str], list[Case]] = {}
        paths = self.plain_paths
        for case in self.reading.cases:
            title = plain_title(case).replace(" ", "")
            alike.setdefault((paths[case.branch.path], title), []).append(case)
        return [group for group in alike.values() if len(group) > 1]


@remembered
def plain_title(case: Case) -> str:
    return plain(case.title)


def reading_from(items: Items, document: Document) -> Reading:
    """The cases that an extension's reader found. As in a table, their paths have no root."""
    start, end = document.extent
    cases = []
    for view in cases_of(items):
        if not start <= view.first <= view.last <= end:
            raise ValueError(f"a case at {view.first}-{view.last} is outside {start}-{end}")
        cases.append(_case(view, _selector(view, document)))
    return Reading(CaseRule.TABLE, cases)


def unplaced_cases(items: Items) -> list[Case]:
    """The items as cases, for a copy that needs no references into their document."""
    return [_case(view, "") for view in cases_of(items)]


def _case(view: CaseView, selector: str) -> Case:
    return Case(
        key=f"@{view.first}",
        selector=selector,
        first=view.first,
        last=view.last,
        size=view.last - view.first + 1,
        branch=Branch(path=view.path),
        steps=[Step(step.text, [*step.expected]) for step in view.steps],
        expected=[*view.expected],
        **{name: getattr(view, name) for name in _SAME_FIELDS},
    )


def _selector(view: CaseView, document: Document) -> str:
    if document.prose:
        return lines_selector(view.first, view.last)
    if document.table:
        return document.table.selector(view.first)
    assert document.outline is not None
    return document.outline.selector(view.first)
