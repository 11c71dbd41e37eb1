"""What a pack says of itself. The core reads only this data, and never the pack's code."""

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
    """A check that the core runs: `catalog@1` resolves every command that a claim cites."""
    when_silent: Literal[State.SATISFIED, State.NOT_APPLICABLE] = State.SATISFIED
    """The state of a fact requirement where no fact speaks of it."""
    judge_not_author: bool = False
    needs_reading: bool = True
    """A judgment counts only for items that were served. False for an author's own statement."""
    ruled_field: str | None = None
    """The field of a claim whose value needs a ruling; with none, the state is unknown."""
    informs: bool = False
    """It only informs, and is never violated. Conformance then asks for no bad example."""
    repetition: Repetition | None = None
    """With one, it belongs to the dynamic layer: its task sends `hub_script`'s lines to a bed."""


class Group(Shape):
    """A kind of evidence. It decides the role of the sources that are bound under it."""

    id: str
    title: Text
    role: Role
    """The target is listed under the group whose role is `subject`."""
    from_knowledge: bool = False
    """The locked build's catalog and manuals count as sources of this group."""
    producer: str | None = None
    """The locked build's documents that were filed for this producer belong here instead."""
    bears_on_items: bool = True
    """False where its sources change no item's judgment, so that other ones prevent no reuse."""
    linked: bool = False
    """The defects and requirements that the target names are read, and bound here."""
    observed: bool = False
    """What executions have shown of the target's commands is bound here. Whatever a caller
    binds here is a hint, and leaves the gap open."""
    lists_requirements: bool = False
    """`--requirements` binds its files here. They are the `sources` that `hub_project` sees, and
    it may ask for their documents. To have none is no gap."""


class Task(Shape):
    name: str
    """Without the pack's prefix."""
    title: Text
    summary: Text
    procedure: str = ""
    """What a model is to do, in English. It is also an MCP prompt."""
    needs_model: bool = True
    target: TargetKind = TargetKind.DOCUMENT
    takes: tuple[str, ...] = ()
    """For a `result` target: the full names of the tasks whose results it takes."""
    next_task: str | None = None
    """The full name of the task that a completed result waits for."""
    reuses_clean_items: bool = False
    """On a `result` target too, unchanged items against which nothing was raised are reused."""
    other_user: bool = False
    """`judge_not_author` also demands another user."""
    reads_index: bool = False
    """A run locks what its owner may read of the product's index. It needs no build for that."""
    is_overview: bool = False
    """The console's Quality page draws its latest run's tables, and its outcomes over time."""
    takes_item_id: bool = False
    """An item's id as the target stands for its document."""
    after_new_build: str | None = None
    """A parameter. When a sync moves a line, the task is run with the former build in it."""
    on_bed: bool = False
    """Its parameter `bed` names a bed, and the run locks the build that the bed has."""
    rounds: int = Field(default=3, ge=1)
    requirements: tuple[Requirement, ...] = ()
    groups: tuple[Group, ...] = ()
    parameters_schema: JsonObject = Field(default_factory=dict)
    result_schema: JsonObject = Field(default_factory=dict)
    example: JsonObject = Field(default_factory=dict)
    worst_first: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Fields of the outcome with their values, worst first. A block's outcome gains `overall`."""
    findings: FindingRules | None = None
    judges_target: bool = False
    """Its outcome is about the target itself, not about the result that it takes. A bad one then
    stands for those bytes at the gate, whatever another lineage says of them."""

    @property
    def requirements_group(self) -> str | None:
        return next((each.id for each in self.groups if each.lists_requirements), None)

    @property
    def repetition(self) -> Repetition | None:
        """A task that has one executes. It needs no model, and is `on_bed`."""
        return next((each.repetition for each in self.requirements if each.repetition), None)


class Refutation(Shape):
    """How a task's claims say that a handed-over claim is wrong, so that it can be counted."""

    task: str
    about: str
    """The field that holds the other claim's id."""
    field: str
    value: str


class Product(Shape):
    """The product's id is the pack's name, unless it is `by_declaration`."""

    names: tuple[str, ...] = Field(min_length=1)
    """What people call it. Any of them, in any letter case, names it."""
    builds: Text
    """How its builds are named, for whoever gives another name."""
    files: Text
    """Which files it takes, for whoever imports another."""
    device: Device | None = None
    """Without one, none of its commands can be executed."""
    by_declaration: bool = False
    """The pack is no product itself: it serves each that an admin adds with `product add`."""
    source_suffixes: tuple[str, ...] = ()
    """A run that names no build offers the pack its sources with these suffixes, as a catalog."""
    settings: tuple[str, ...] | None = None
    """The keys of the settings that its hooks read, where `*` is any text. Others are refused.
    With `None`, any key is taken, provided that a hook asks for `settings`."""


class PackTemplate(Shape):
    """An extension that `pack new` writes. `$name` in either file stands for its name."""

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
    """The workflow packs to whose tasks it adds its rules, formats and readers."""
    rules: tuple[Rule, ...] = ()
    """What its `hub_apply_rules` may find. Their codes and severities are part of its criteria."""
    rule_fields: tuple[str, ...] = ()
    """The items' fields that a `HouseRule` may check. With any, the pack's tasks apply the
    parameter `rules`, and the Hub checks it and holds results to it at the gate."""
    templates: dict[str, PackTemplate] = Field(default_factory=dict)
    """Extensions of this pack, by the `--kind` of `pack new` that writes them."""
    check_task: str | None = None
    """The task, without the prefix, that `circle-hub check` uses."""
    reading: ReadingChoices | None = None
    codes: dict[str, Text] = Field(default_factory=dict)
    """Each `<pack>.<code>` that it may give, with its label."""
    labels: dict[str, Text] = Field(default_factory=dict)
    """Labels for the values of its closed sets."""
    rulings: tuple[Ruling, ...] = ()
    refutations: tuple[Refutation, ...] = ()
    tables: JsonObject = Field(default_factory=dict)
    """The word lists and other tables that its checks go by. They are part of its criteria."""
    criterion_changes: tuple[CriterionChange, ...] = ()
    """A version with other requirements, tables or defaults must have an entry."""
    formats: tuple[Format, ...] = ()
    """What its `hub_parse` reads."""
    product: Product | None = None
    """Every pack of the kind `product` has one."""
    system: System | None = None
    """Every pack of the kind `system` that reads a server or a directory has one."""
    executors: tuple[Executor, ...] = ()
    """A pack of the kind `system` may offer these instead."""
