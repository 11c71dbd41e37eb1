"""What each tool answers. A model with only `errors` set is the answer to a call that failed."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from circle_hub_contracts import Attribution, Partition, RunState, State, Tier

T = TypeVar("T")

OrAbsent = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field that is omitted when it has no value. Ordinary fields are sent as null."""
Node = dict[str, Any]
"""An entry of a page. Its fields depend on the view and the pack, and it may come in parts."""


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, use_enum_values=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump()


class ErrorEntry(Part):
    code: str
    message: str
    fix: str
    at: str | None
    """A JSON Pointer into the arguments."""


class NextCall(Part):
    tool: str
    arguments: dict[str, Any]
    """Every argument that the Hub knows. The agent adds its `result`, `model` and `session`."""

    @classmethod
    def to(cls, tool: str, /, **arguments: object) -> Self:
        return cls(tool=tool, arguments={k: v for k, v in arguments.items() if v is not None})


class Answer(Part):
    next: OrAbsent[str] = None
    """What to do now, in words."""
    next_call: NextCall | None = None
    """The call to make now. Null when the run needs nothing more, or there is no run."""
    errors: list[ErrorEntry] = []
    rest: OrAbsent[str] = None
    """If the answer was shortened: the `ref` at which `get_nodes` serves the rest."""


class TaskListAnswer(Answer):
    tasks: list[Node] = []
    products: list[Node] = []
    waiting: list[Node] = []
    """Unfinished runs, and results that wait for their `next_task`."""
    next_cursor: str | None = None


class UploadAnswer(Answer):
    ref: str | None = None
    media_type: str | None = None
    bytes: int | None = None
    sha256: str | None = None
    upload_url: OrAbsent[str] = None
    """If only `name` was sent: where to PUT the file, once."""
    expires_at: OrAbsent[str] = None


class Progress(Part):
    state: RunState
    done: int
    total: int
    """The number of attempts."""


class NodesAnswer(Answer):
    nodes: list[Node] = []
    total: int = 0
    next_cursor: str | None = None
    progress: OrAbsent[Progress] = None
    """Set for a run that executes on a device."""


class Resolution(Part):
    status: Literal["resolved", "ambiguous", "unresolved"] = "unresolved"
    """One match, several, or none. For lists, the worst of their entries."""
    matches: list[Node] = []
    matches_total: OrAbsent[int] = None
    nearest: list[Node] = []
    """The passages most like a quotation that was not found."""
    command: OrAbsent[dict[str, Any]] = None
    """The catalog's answer: `status`, `reason`, `signatures`, and any further details."""


class ResolutionAnswer(Answer, Resolution):
    quotes: OrAbsent[list[Resolution]] = None
    """One for each of the argument `quotes`, in order."""
    commands: OrAbsent[list[Resolution]] = None
    """One for each of the argument `commands`, in order."""


class RequirementCounts(Part):
    id: str
    tier: Tier
    satisfied: int
    violated: int
    unknown: int
    not_applicable: int
    reasons: list[str]
    """Why some states are unknown."""
    dynamic: State


class Violation(ErrorEntry):
    requirement: str | None
    tier: Tier
    attributed_to: Attribution
    item: str | None


class Receipt(Answer):
    run: str | None = None
    accepted: bool = False
    state: RunState | None = None
    result: str | None = None
    """The `rec:` reference of what was stored."""
    commentary: OrAbsent[str] = None
    rounds_left: int | None = None
    requirements: list[RequirementCounts] = []
    partitions: dict[str, int] = {each.value: 0 for each in Partition}
    violations: list[Violation] = []
    violations_total: OrAbsent[int] = None
    cross_item: list[Node] = []
    outcome: dict[str, Any] | None = None
    first_cause: ErrorEntry | None = None
    replayed: bool = False
    url: str | None = None
    """The run's page in the console."""
    sandbox: OrAbsent[Literal["off"]] = None


class Locked(Part):
    product: str | None = None
    build: str | None = None
    root: str | None = None


class EvidenceGap(Part):
    group: str
    reason: str


class Checkpoint(Part):
    ref: str
    note: Any
    claim_count: int
    result: dict[str, Any] | None
    result_in_view: OrAbsent[str] = None
    """The view that has a result which is too long to show here."""


class RunExtension(Part):
    name: str
    version: str
    failure: OrAbsent[str] = None
    """Why its requirement is unknown."""


class RunAnswer(Answer):
    next: str | None = None
    run: str | None = None
    task: str | None = None
    pack_version: str | None = None
    extensions: OrAbsent[list[RunExtension]] = None
    state: RunState | None = None
    title: str | None = None
    lineage: str | None = None
    target: str | None = None
    block: OrAbsent[str] = None
    handed_over: OrAbsent[str] = None
    """The result that the run works on."""
    predecessor: OrAbsent[str] = None
    successor: OrAbsent[str] = None
    bed: OrAbsent[str] = None
    progress: OrAbsent[Progress] = None
    locked: Locked | None = None
    projection: dict[str, Any] | None = None
    """How the target was read."""
    item_count: int = 0
    reused: int = 0
    not_reused: OrAbsent[list[Node]] = None
    """In a next round: why items are served again, each a `reason` and a `message`."""
    rechecks: OrAbsent[list[Node]] = None
    """Open findings whose cases have changed. Answer them in the result's `rechecks`."""
    rechecks_total: OrAbsent[int] = None
    earlier: OrAbsent[list[Node]] = None
    """Other findings on the items to read, with people's reasons. Don't raise them again."""
    earlier_total: OrAbsent[int] = None
    last_outcome: OrAbsent[dict[str, Any]] = None
    """For a verifier who is not served every item: the outcome of the round before."""
    blocks: list[Node] = []
    sources: list[Node] = []
    sources_total: OrAbsent[int] = None
    evidence_gaps: list[EvidenceGap] = []
    fact_count: int = 0
    rounds_left: int = 0
    checkpoint: Checkpoint | None = None
    receipt: Receipt | None = None
    """The receipt of the latest submission."""


class StartAnswer(RunAnswer):
    items: OrAbsent[list[Node]] = None
    """With `with_items`: the first page of items. They count as read."""
    next_cursor: str | None = None
    """With `with_items`: where `get_nodes` goes on with the items."""
    facts: OrAbsent[list[Node]] = None
    """With `with_items`: the first page of what code found."""
    facts_total: OrAbsent[int] = None
    claims: OrAbsent[list[Node]] = None
    """With `with_items`: the first page of the judgments that are handed over or carried."""
    claims_total: OrAbsent[int] = None
