"""A pack's description of itself. The Hub reads only this data, and never imports the pack."""

from typing import Literal

from pydantic import Field

from ..documents import Format
from ..findings import FindingRules
from ..products.devices import Device, Executor
from ..products.execution import Repetition
from ..products.systems import System
from ..shape import JsonObject, Shape
from ..text import Text
from ..vocabulary import PackKind, RequirementKind, Role, Scope, State, TargetKind, Tier
from .criteria import CriterionChange, Ruling
from .rules import Rule

API_VERSION = 1
CATALOG_CHECK = "catalog@1"


class Requirement(Shape):
    id: str
    title: Text
    kind: RequirementKind
    tier: Tier
    scope: Scope = Scope.ITEM
    check: str | None = None
    """A check that the Hub runs: `catalog@1` looks up every command that a claim cites."""
    when_silent: Literal[State.SATISFIED, State.NOT_APPLICABLE] = State.SATISFIED
    """The state that a requirement of the kind `fact` gets when no fact mentions it."""
    judge_not_author: bool = False
    needs_reading: bool = True
    """Whether a judgment counts only for items that were served to the agent.

    Set it to False for an author's statement about their own work.
    """
    ruled_field: str | None = None
    """The claim field whose value must be approved by a `Ruling`.

    Until then the state is unknown.
    """
    informs: bool = False
    """Whether it is informational and never violated. `pack check` then needs no bad example."""
    repetition: Repetition | None = None
    """If set, the Hub tests it by sending `hub_script`'s lines to a bed."""


class Group(Shape):
    """A kind of evidence. It decides the role of the sources that are bound under it."""

    id: str
    title: Text
    role: Role
    """The target is listed under the group whose role is `subject`."""
    from_knowledge: bool = False
    """Whether the locked build's catalog and manuals count as sources of this group."""
    producer: str | None = None
    """The build's documents that were filed under this producer go to this group instead."""
    bears_on_items: bool = True
    """Set it to False if these sources affect no item's judgment.

    Earlier judgments are then reused even when the sources change.
    """
    linked: bool = False
    """Whether the Hub fetches the target's linked defects and requirements into this group."""
    observed: bool = False
    """Whether the Hub binds here what earlier executions showed about the target's commands.

    A source that a caller binds here is only a hint, and the group is still reported as a gap.
    """
    lists_requirements: bool = False
    """Whether the files of `--requirements` are bound to this group.

    `hub_project` sees them as `sources`, and may ask for their documents. The group is not reported
    as a gap when it is empty.
    """


class Task(Shape):
    name: str
    """The task's name, without the pack's prefix."""
    title: Text
    summary: Text
    procedure: str = ""
    """The instructions for the model, in English. They are also offered as an MCP prompt."""
    needs_model: bool = True
    target: TargetKind = TargetKind.DOCUMENT
    takes: tuple[str, ...] = ()
    """For a `result` target: the full names of the tasks whose results it takes."""
    next_task: str | None = None
    """The full name of the task that should be run next on a completed result."""
    reuses_clean_items: bool = False
    """For a `result` target: whether unchanged items with no finding keep their judgment."""
    other_user: bool = False
    """Whether `judge_not_author` also requires a different user."""
    reads_index: bool = False
    """Whether a run locks the part of the product's index that its owner may read.

    The run needs no build for that.
    """
    is_overview: bool = False
    """Whether the console's Quality page shows the task's latest tables and past outcomes."""
    takes_item_id: bool = False
    """Whether an item's id may be given as the target, meaning the document that holds the item."""
    after_new_build: str | None = None
    """A parameter's name. If set, the Hub runs the task when a sync gives a line a new build.

    The parameter is set to the line's previous build.
    """
    on_bed: bool = False
    """Whether the task's parameter `bed` names a bed. The run then locks that bed's build."""
    rounds: int = Field(default=3, ge=1)
    requirements: tuple[Requirement, ...] = ()
    groups: tuple[Group, ...] = ()
    parameters_schema: JsonObject = Field(default_factory=dict)
    result_schema: JsonObject = Field(default_factory=dict)
    example: JsonObject = Field(default_factory=dict)
    worst_first: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Outcome fields with their values, worst first.

    The Hub uses this order to add `overall`, the worst of all blocks, to a block's outcome.
    """
    findings: FindingRules | None = None
    judges_target: bool = False
    """Whether the outcome grades the target itself, rather than the result that the task takes.

    If so, a bad outcome fails `circle-hub gate` for those bytes, even if another lineage passed
    them.
    """

    @property
    def requirements_group(self) -> str | None:
        return next((each.id for each in self.groups if each.lists_requirements), None)

    @property
    def repetition(self) -> Repetition | None:
        """Set for a task that executes on a device. Such a task needs no model, and is `on_bed`."""
        return next((each.repetition for each in self.requirements if each.repetition), None)


class Refutation(Shape):
    """Tells the Hub which claims refute a handed-over claim, so that it can count them."""

    task: str
    about: str
    """The field that holds the other claim's id."""
    field: str
    value: str


class Product(Shape):
    """A product that a pack describes. Its id is the pack's name, unless it is `by_declaration`."""

    names: tuple[str, ...] = Field(min_length=1)
    """The names by which users can refer to the product, in any letter case."""
    builds: Text
    """Explains how builds are named. It is shown when a user gives a name that doesn't fit."""
    files: Text
    """Explains which files can be imported. It is shown when a user imports another kind."""
    device: Device | None = None
    """How to run the product's commands on a device. Without it, none can be executed."""
    by_declaration: bool = False
    """Whether the pack serves the products added with `product add`, and has none of its own."""
    source_suffixes: tuple[str, ...] = ()
    """If a run names no build, its sources with these suffixes may serve as its catalog."""
    settings: tuple[str, ...] | None = None
    """The setting keys that the pack's hooks read, where `*` matches any text.

    The Hub refuses other keys. With `None` it accepts any key, provided that a hook takes
    `settings`.
    """


class PackTemplate(Shape):
    """A template from which `pack new` writes an extension. `$name` is replaced by the new name."""

    source: str
    tests: str


class ReadingChoices(Shape):
    """The parameters that say how a file is read, so that the console can offer them as lists."""

    rule: str
    """The parameter that names a rule."""
    rules: dict[str, Text]
    columns: str
    """The parameter that maps a field to a header."""
    fields: dict[str, Text]
    numbers: dict[str, Text] = Field(default_factory=dict)
    """Further parameters, each a small whole number."""


class Manifest(Shape):
    name: str = Field(pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$")
    kind: PackKind
    api: int = API_VERSION
    title: Text
    tasks: tuple[Task, ...] = ()
    extends: tuple[str, ...] = ()
    """The workflow packs to whose tasks this pack adds its rules, formats and readers."""
    rules: tuple[Rule, ...] = ()
    """The rules that `hub_apply_rules` applies. Their codes and severities count as criteria."""
    rule_fields: tuple[str, ...] = ()
    """The item fields that a `HouseRule` may check.

    If there are any, the pack's tasks must apply the parameter `rules`. The Hub validates that
    parameter, and `circle-hub gate` refuses a result that was made under weaker rules.
    """
    templates: dict[str, PackTemplate] = Field(default_factory=dict)
    """Templates for extensions of this pack, keyed by the `--kind` of `pack new`."""
    check_task: str | None = None
    """The task, without the prefix, that `circle-hub check` uses."""
    reading: ReadingChoices | None = None
    codes: dict[str, Text] = Field(default_factory=dict)
    """Each `<pack>.<code>` that the pack may report, with its label."""
    labels: dict[str, Text] = Field(default_factory=dict)
    """Labels for the values of the pack's enumerations."""
    rulings: tuple[Ruling, ...] = ()
    refutations: tuple[Refutation, ...] = ()
    tables: JsonObject = Field(default_factory=dict)
    """The word lists and other tables that the pack's checks use. They count as criteria."""
    criterion_changes: tuple[CriterionChange, ...] = ()
    """A version that changes requirements, tables or defaults must add an entry here."""
    formats: tuple[Format, ...] = ()
    """The file formats that the pack's `hub_parse` reads."""
    product: Product | None = None
    """Required for a pack of the kind `product`."""
    system: System | None = None
    """Required for a pack of the kind `system` that reads a server or a directory."""
    executors: tuple[Executor, ...] = ()
    """Ways to talk to devices. A pack of the kind `system` may offer these instead of `system`."""
