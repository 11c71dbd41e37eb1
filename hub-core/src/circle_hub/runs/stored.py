"""The bodies of a run's records and objects. Users keep these, so fields are only ever added."""

from typing import Self

from pydantic import Field, JsonValue

from circle_hub_contracts import (
    Author,
    Block,
    Claim,
    Gap,
    JsonObject,
    Mode,
    Problem,
    RunState,
    Shape,
    Text,
    TrackedFinding,
)

from ..checks import Spot
from ..evidence import BoundSource
from ..knowledge import LockedBuild


class _Revisable(Shape):
    def changed(self, **changes: object) -> Self:
        """Return a validated copy with these changes. `model_copy` would not validate them."""
        assert changes.keys() <= type(self).model_fields.keys(), changes.keys()
        return self.model_validate(dict(self) | changes)


class PackPin(Shape):
    name: str
    version: str
    digest: str


class ExtensionPin(PackPin):
    """An extension that applied to a run. One that could not be loaded has no digest."""

    failure: Text | None = None


class Inherited(_Revisable):
    """A stored object: what a run inherits from its lineage before any submission."""

    reused: tuple[str, ...] = ()
    """Ids of the items whose judgments are reused."""
    claims: tuple[Claim, ...] = ()
    authors: tuple[Author, ...] = ()
    read: tuple[str, ...] = ()
    """Ids of the items that were served to the runs which this one continues."""
    checkpoint: str | None = None
    """The digest of a `claim` record."""
    last_outcome: JsonObject | None = None
    """The outcome of the verification whose items are reused."""
    not_reused: tuple[str, ...] = ()
    """Why items are judged again: `no_round`, or what differs, such as `sources` or `items`."""
    fault_aliases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By fact id, the digests that a decided fault had before its item moved."""


class CarriedFindings(Shape):
    """A stored object: the findings of earlier rounds, as they were when this round started."""

    findings: tuple[TrackedFinding, ...] = ()
    sources: tuple[str, ...] = ()
    """The ids of the runs that these findings come from."""


class Coverage(Shape):
    """How a run's reading of its target compares with the team's default reading."""

    settings: JsonObject = Field(default_factory=dict)
    """The parameters that differ from the team's defaults."""
    default_items: int | None = None
    """How many items the default reading finds. None if it can't read the target."""
    left_out: int = 0
    """How many of the default items the run's reading lacks or reads differently."""


class RunInputs(_Revisable):
    """A `run` record: all that is fixed when a run starts."""

    run: str
    task: str
    pack: PackPin
    extensions: tuple[ExtensionPin, ...] = ()
    definition: str
    """The digest of the stored `Task`, so that the run can be read when its pack is gone."""
    next_task: str | None = None
    title: str
    owner: str
    session: str | None = None
    readers: tuple[str, ...] = ()
    """The users whose work it builds on. They may read it, but not the sources that it adds."""
    waiver_of: str
    """The user whose waivers apply to its facts."""
    lineage: str
    predecessor: str | None = None
    continues: bool = False
    """Whether it replaces its predecessor, which closes that run."""
    handed_over: str | None = None
    """The `claim` record that is its target; the predecessor is that record's run."""
    target: BoundSource | None = None
    sources: tuple[BoundSource, ...] = ()
    """The sources, apart from the target and the build's own documents."""
    gaps: tuple[Gap, ...] = ()
    lock: LockedBuild | None = None
    parameters: JsonObject = Field(default_factory=dict)
    projection: str | None = None
    """The digest of the stored projection."""
    coverage: Coverage | None = None
    block: Block | None = None
    family: str
    """An id shared by the runs on the blocks of one target."""
    first_block: str | None = None
    """The first run of its family. Code's findings are keyed by it in all of the family's runs."""
    inherited: str | None = None
    findings: str | None = None
    """The digest of the stored `CarriedFindings`."""
    draws_on: tuple[str, ...] = ()
    """Other lineages whose findings it took over."""
    content: str | None = None
    """A digest of what the target's items say, whatever their order, numbers or file."""
    sample: tuple[str, ...] = ()
    """The smallest digests of the items. Documents with many items in common share some."""
    path: str | None = None
    """A digest of the path under which a command was given the target."""
    rounds: int
    bed: str | None = None
    script: str | None = None
    """The digest of the stored script, for a task that executes on a device."""


class AcceptedResult(Shape):
    """A `claim` record: all the judgments of one accepted submission."""

    run: str
    task: str
    mode: Mode = Mode.FINAL
    value: JsonObject
    claims: tuple[Claim, ...]
    authors: tuple[Author, ...]
    note: JsonValue = None


class Refusal(Shape):
    """A stored object: why a submission was not accepted."""

    errors: tuple[Problem, ...]


class RunRevision(_Revisable):
    """A `validation_result` record: what became of one submission, and the run's state after it."""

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
    made: tuple[BoundSource, ...] = ()
    """The documents that an execution produced, which are sources of its run."""
    commentary: str | None = None
    """A `claim` record, on a run that needed no model."""


class Share(Shape):
    """An `authorization` record: a run is shared with a user, or no longer is."""

    run: str
    user: str


class Overruling(Shape):
    """An `authorization` record: an admin decided that a verification no longer counts."""

    run: str
    by: str
    reason: str


class Served(Shape):
    """Part of a `call_log` record: the call served the items from `start` up to `stop`."""

    run: str
    session: str
    characters: int
    start: Spot = (0, 0)
    stop: Spot = (0, 0)
