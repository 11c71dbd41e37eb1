"""The bodies of a run's records and objects. Users keep these: fields are only ever added."""

from typing import Literal

from pydantic import Field, JsonValue

from circle_hub_contracts import (
    Author,
    Block,
    Claim,
    Fact,
    Gap,
    JsonObject,
    Mode,
    Origin,
    Problem,
    RunState,
    Shape,
    Source,
    State,
    Violation,
)

from ..knowledge import Lock


class Artifact(Shape):
    """A `source_artifact` record: a user brought these bytes."""

    digest: str
    name: str
    media_type: str
    bytes: int
    origin: Origin
    document_id: str


class Bound(Shape):
    source: Source
    digest: str
    key: str
    """The parsed document's digest."""


class PackPin(Shape):
    name: str
    version: str
    digest: str


class Inherited(Shape):
    """An object: what a run has from its lineage before anything is submitted."""

    reused: tuple[str, ...] = ()
    """Ids of the items whose judgments are reused."""
    claims: tuple[Claim, ...] = ()
    authors: tuple[Author, ...] = ()
    read: tuple[str, ...] = ()
    """Ids of the items that the runs which this one continues were served."""
    checkpoint: str | None = None
    """A `claim` record."""


class Coverage(Shape):
    """How a run's reading of its target compares with the team's default reading."""

    settings: JsonObject = Field(default_factory=dict)
    """The parameters that differ from the team's defaults."""
    default_items: int | None = None
    """How many items the default reading finds. None if it can't read the target."""
    left_out: int = 0
    """How many of those the run's reading lacks, or reads otherwise."""


class Locked(Shape):
    """A `run` record: all that a run fixes at its start."""

    run: str
    task: str
    pack: PackPin
    definition: str
    """An object: the `Task`, so that the run can be read when its pack is gone."""
    next_task: str | None = None
    title: str
    owner: str
    session: str | None = None
    readers: tuple[str, ...] = ()
    """Other users who may read it from the start."""
    waiver_of: str
    """The user whose waivers apply to its facts."""
    lineage: str
    predecessor: str | None = None
    continues: bool = False
    """It takes the place of its predecessor, which is closed thereby."""
    handed_over: str | None = None
    """The `claim` record that is its target; the predecessor is that record's run."""
    target: Bound | None = None
    sources: tuple[Bound, ...] = ()
    """Without the target and the root's own documents."""
    gaps: tuple[Gap, ...] = ()
    lock: Lock | None = None
    parameters: JsonObject = Field(default_factory=dict)
    projection: str | None = None
    """An object."""
    coverage: Coverage | None = None
    block: Block | None = None
    family: str
    """The same for block runs that belong together."""
    inherited: str | None = None
    rounds: int
    bed: str | None = None
    script: str | None = None
    """An object, for a task that executes."""


class Judged(Shape):
    """A `claim` record: all the judgments of one accepted submission."""

    run: str
    task: str
    mode: Mode = Mode.FINAL
    value: JsonObject
    claims: tuple[Claim, ...]
    authors: tuple[Author, ...]
    note: JsonValue = None


class CrossItem(Shape):
    id: str
    kind: Literal["fact", "judgment"]
    value: JsonValue
    state: State
    rests_on: tuple[str, ...] = ()


class Assessment(Shape):
    """An object: the state of every requirement, for every item."""

    states: dict[str, str]
    """By requirement, the first letter of each item's state; one letter across items."""
    reasons: dict[str, tuple[str, ...]]
    cross_item: tuple[CrossItem, ...] = ()
    violations: tuple[Violation, ...] = ()
    """Those of the submission. The subject's are its violated facts."""
    filled: int | None = None
    """Only so many of the first items have states."""
    facts: tuple[Fact, ...] = ()
    """Those that the pack's check added to the projection's."""


class Refusal(Shape):
    """An object: why a submission was not accepted."""

    errors: tuple[Problem, ...]


class Turn(Shape):
    """A `validation_result` record: one submission's fate, and the run after it."""

    run: str
    number: int
    mode: Mode
    submission: str | None = None
    replay_key: str | None = None
    accepted: bool
    state: RunState
    rounds_left: int
    refusal: str | None = None
    result: str | None = None
    """The latest accepted `final` submission's `claim` record, and its assessment."""
    assessment: str | None = None
    checkpoint: str | None = None
    authors: tuple[Author, ...] = ()
    """Everyone who has submitted so far."""
    outcome: JsonObject | None = None
    overall: JsonObject | None = None
    first_cause: Problem | None = None
    resume: tuple[int, int] | None = None
    """The first item, and part of it, that was not read."""
    unruled: tuple[tuple[str, str], ...] = ()
    """Each requirement and value that waits for a ruling."""
    sandboxed: bool = True
    made: tuple[Bound, ...] = ()
    """The documents that an execution left, which are sources of its run."""
    commentary: str | None = None
    """A `claim` record, on a run that needed no model."""


class Share(Shape):
    """An `authorization` record: a run is shared with a user, or no longer is."""

    run: str
    user: str
