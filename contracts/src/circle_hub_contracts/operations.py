"""What the command line and the runner ask of a Hub, on this machine or at `/api/<class name>`.

They are for people and their programs. An agent has the MCP tools, and its token is refused here.
"""

from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from .findings import FindingEventKind
from .limits import Limits
from .shape import JsonObject, Shape
from .text import Language
from .vocabulary import RunState, Severity

ROUTE = "/api"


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
    """Of the files that packs read, beside the built-in formats."""
    check_task: str | None
    requirements_group: str | None = None
    """Of that task."""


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
    """Whether a file is one that the Hub has read: by its bytes or, if edited since, its name."""

    run: str
    names: list[str]
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class FindCheckTask(Operation):
    task: str | None = None


class CheckTarget(Operation):
    task: str
    target: File
    shown_as: str
    """Its path as the user gave it, for the findings' locations."""
    path: str = Field(max_length=64)
    """A digest of where the target was found, by which the next check finds this one."""
    sources: list[File] | None = None
    requirements: list[File] | None = None
    product: str | None = None
    build: str | None = None
    parameters: JsonObject | None = None
    after: str | None = None
    fresh: bool = False


class CheckedTarget(NamedTuple):
    """No model, since validating the items of a large target would take longer than checking it."""

    body: Any
    """What `check --json` prints."""
    predecessor: str | None = None
    summary: str = ""
    inherited: str = ""
    """The flags that it took from the check before."""
    has_a_fault: bool = False
    has_a_lead: bool = False


class ExportChecks(Operation):
    paths: dict[str, str] = Field(min_length=1)
    """By run, its target's path within the repository."""
    format: Literal["sarif", "junit"]
    strict: bool = False


class ListFindings(Operation):
    runs: list[str] = Field(min_length=1)


class Decide(Operation):
    keys: list[str]
    action: FindingEventKind
    reason: str


class GateOnCases(Operation):
    name: str
    data: bytes
    fail_on: Severity
    level: str | None
    settings: JsonObject


class GateOnResult(Operation):
    name: str | None
    """None for standard input."""
    data: bytes
    task: str
    expected: JsonObject
    settings: JsonObject


class GateOnRun(Operation):
    """The gate on the cases of a run, read as that run read them."""

    run: str
    fail_on: Severity


class GivenSource(Operation):
    ref: str
    group: str | None = None


class StartRound(Operation):
    """The drafts of a review's next round. If nothing has changed, those of the last one."""

    target: str
    path: str | None = Field(default=None, max_length=64)
    """A digest of where the target was found, by which the next round finds this one."""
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
    """A completed one, else the latest that can be continued."""


class StartedRound(Shape):
    draft_task: str
    verify_task: str
    drafts: list[Draft]
    item_count: int
    remarks: list[str]
    """What the user should know of it, such as why cases are read again."""


class WatchRun(Operation):
    run: str


class RunStatus(Shape):
    state: RunState
    result: str | None
    outcome: JsonObject | None
    read: int
    """Its items that were served, or need not be."""
    activity: int
    """Grows with each page that is served, and each submission."""
    models: list[str]
    """Of those who wrote its result."""
    cause: str | None
    """Why its last submission did not complete it."""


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
    """The folder for a report that has no `output`."""
    jobs: int = 4
    max_minutes: float | None = None
    max_tokens: int | None = None
    stall_minutes: float = 10
    as_json: bool = False
    draft_only: bool = False
    """For scoring a model: no verification, no report and no gate."""
    language: Language
