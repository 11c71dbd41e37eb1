"""What an extension of the review works with: a typed view of a case."""

from collections.abc import Iterable, Iterator

from pydantic import ConfigDict, Field

from circle_hub_contracts import Fact, Item, Items, Rule, Shape, State, Text

_OF_THE_ITEM = {"id", "first", "last"}


class StepView(Shape):
    model_config = ConfigDict(extra="forbid")

    text: str
    expected: tuple[str, ...] = ()


class CaseView(Shape):
    """A test case, whatever file it came from. What a case lacks is empty."""

    id: str = ""
    """The item's id. A reader leaves it empty."""
    first: int
    last: int
    """The positions that it covers in its `Document`: lines, nodes or rows."""
    title: str = ""
    path: tuple[str, ...] = ()
    """The modules above it, outermost first."""
    file: str = ""
    """Its file's path, where the target is a folder. A reader leaves it empty."""
    autoid: str = ""
    """The id that the case's author gave it."""
    priority: str = ""
    tags: tuple[str, ...] = ()
    precondition: str = ""
    data: str = ""
    steps: tuple[StepView, ...] = ()
    expected: tuple[str, ...] = ()
    """The expected results that belong to the whole case rather than to one step."""
    description: str = ""
    postcondition: str = ""
    requirements: tuple[str, ...] = ()
    other: dict[str, str] = Field(default_factory=dict)
    """The remaining columns or fields, by their names."""

    @property
    def results(self) -> tuple[str, ...]:
        """All that it expects: its steps' results, then its own."""
        return (*(each for step in self.steps for each in step.expected), *self.expected)

    def fault(self, rule: Rule, message: Text | None = None, fix: Text | None = None) -> Fact:
        """The fact that this case breaks a rule. The message is by default the rule's title."""
        return Fact(
            code=rule.code,
            state=State.VIOLATED,
            item=self.id,
            message=message or rule.title,
            fix=fix,
        )


def cases_of(items: Items) -> Iterator[CaseView]:
    """For `hub_apply_rules`: the review's items as cases."""
    for item in items.each():
        place = {"id": item.id, "first": item.first, "last": item.last}
        yield CaseView.model_validate(item.fields | place)


def items_of(cases: Iterable[CaseView]) -> Items:
    """For `hub_read_items`: cases in the document's order. The review adds ids and references."""
    return Items.of(
        Item(
            id=f"@{case.first}",
            selector="",
            first=case.first,
            last=case.last,
            digest="",
            fields=case.model_dump(mode="json", exclude=_OF_THE_ITEM, exclude_defaults=True),
        )
        for case in cases
    )
