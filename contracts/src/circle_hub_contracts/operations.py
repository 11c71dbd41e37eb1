"""What the command line and the runner ask of a Hub, on this machine or at `/api/<class name>`.

They are for people and their programs. An agent has the MCP tools, and its token is refused here.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from .findings import FindingEventKind
from .limits import Limits
from .shape import JsonObject, Shape
from .text import Language
from .vocabulary import RunState, Severity

ROUTE = "/api"
FIRST_ITEMS = 3
LISTED = 20
"""How many items, and how many entries of a list, `check` shows to a person."""


class Operation(Shape):
    model_config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")


class File(Operation):
    name: str
    data: bytes


class DescribeHub(Operation):
    pass


class HubDescription(Shape):
    limits: Limits
    suffixes: list[str]
    """The file suffixes that packs can read, in addition to the built-in formats."""
    check_task: str | None
    requirements_group: str | None = None
    """The evidence group to which `check_task` binds `--requirements`."""


class ListRuns(Operation):
    state: RunState | None = None
    task: str | None = None
    limit: int | None = Field(default=None, ge=1, le=2**31)


class ShowRun(Operation):
    run: str


class WriteReport(Operation):
    runs: list[str] = Field(min_length=1)
    """One run, or one for each block of a target."""
    format: str
    path: str | None = None


class WrittenReport(File):
    format: str
    is_text: bool


class IsInput(Operation):
    """Asks whether the Hub has read a file, matching it by its bytes or, if edited, by its name."""

    run: str
    names: list[str]
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class FindCheckTask(Operation):
    task: str | None = None


class CheckTarget(Operation):
    task: str
    target: File
    shown_as: str
    """The target's path as the user typed it, which is shown in the findings' locations."""
    path: str = Field(max_length=64)
    """A digest of the target's location. The next check uses it to find this one."""
    sources: list[File] | None = None
    requirements: list[File] | None = None
    product: str | None = None
    build: str | None = None
    parameters: JsonObject | None = None
    after: str | None = None
    fresh: bool = False
    brief: bool = False
    """For a person: answer with the first items only, and with `groups` for facts and findings."""


class FaultGroup(NamedTuple):
    part: str
    """`leads`, `dismissed`, or empty."""
    heading: str
    size: int
    entries: list[tuple[str, str]]
    """The first of them, each as a line and its fix."""


class CheckedTarget(NamedTuple):
    """A check's answer. It skips pydantic, which is slower than the check on a large target."""

    body: Any
    """What `check --json` prints."""
    item_count: int = 0
    groups: Sequence[FaultGroup] = ()
    predecessor: str | None = None
    summary: str = ""
    inherited: str = ""
    """The flags that this check inherited from the previous one."""
    has_a_fault: bool = False
    has_a_lead: bool = False


class ExportChecks(Operation):
    paths: dict[str, str]
    """For each run, its target's path within the repository."""
    unreadable: dict[str, str] = Field(default_factory=dict)
    """For the path of each target that could not be checked, the cause."""
    format: Literal["sarif", "junit"]
    strict: bool = False


class ListFindings(Operation):
    runs: list[str] = Field(min_length=1)


class Decide(Operation):
    keys: list[str]
    action: FindingEventKind
    reason: str


class CheckedAgainst(Operation):
    """What `circle-hub.toml` names for code to check the cases against."""

    product: str | None = None
    build: str | None = None
    sources: list[File] = Field(default_factory=list)
    requirements: list[File] = Field(default_factory=list)


class GateOnCases(Operation):
    name: str
    data: bytes
    fail_on: Severity
    level: str | None
    settings: JsonObject
    against: CheckedAgainst = Field(default_factory=CheckedAgainst)


class GateOnResult(Operation):
    name: str | None
    """The file's name, or None for standard input."""
    data: bytes
    task: str
    expected: JsonObject
    settings: JsonObject


class GateOnRun(Operation):
    """Runs `circle-hub gate` on the cases of a run, as that run read them."""

    run: str
    fail_on: Severity


class GivenSource(Operation):
    ref: str
    group: str | None = None


class StartRound(Operation):
    """Starts the drafts of a review's next round, or returns the last ones if nothing changed."""

    target: str
    path: str | None = Field(default=None, max_length=64)
    """A digest of the target's location. The next round uses it to find this one."""
    after: str | None = None
    sources: list[GivenSource] | None = None
    requirements: list[str] | None = None
    product: str | None = None
    build: str | None = None
    parameters: JsonObject | None = None


class Draft(Shape):
    run: str
    block: str | None
    verification: str | None
    """A completed verification run, or else the latest one that can be continued."""


class StartedRound(Shape):
    draft_task: str
    verify_task: str
    drafts: list[Draft]
    item_count: int
    remarks: list[str]
    """Notes for the user about the round, such as why cases are read again."""


class WatchRun(Operation):
    run: str


class RunStatus(Shape):
    state: RunState
    result: str | None
    outcome: JsonObject | None
    read: int
    """How many items have been served to the agent, or don't need to be."""
    activity: int
    """A counter that grows with each page served and each submission."""
    models: list[str]
    """The models that wrote the run's result."""
    cause: str | None
    """Why the last submission did not complete the run."""


class IssueAgentToken(Operation):
    run: str
    session: str = Field(min_length=1, max_length=200)
    model: str | None = Field(default=None, max_length=200)


class EndAgentToken(Operation):
    token: str


class ReviewOrder(Shape):
    """What `circle-hub review` tells the runner."""

    target: str
    sources: list[str] = Field(default_factory=list)
    requirements: list[str] = Field(default_factory=list)
    product: str | None = None
    build: str | None = None
    parameters: JsonObject = Field(default_factory=dict)
    after: str | None = None
    drafter: str | None = None
    verifier: str | None = None
    fail_on: Severity = Severity.MAJOR
    output: str | None = None
    reports: str
    """The folder in which the report is written if `output` is not set."""
    jobs: int = 4
    max_minutes: float | None = None
    max_tokens: int | None = None
    stall_minutes: float = 10
    as_json: bool = False
    draft_only: bool = False
    """For scoring a model: no verification, no report and no gate."""
    language: Language
