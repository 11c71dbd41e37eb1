"""What a pack lays a report out from, and what it gives back."""

from pydantic import Field, JsonValue

from .findings import TrackedFinding
from .items import Fact
from .outline import Outline
from .runs import Gap, Result
from .shape import JsonObject, Shape
from .vocabulary import Partition, RunState, Severity


class Standing(Shape):
    """A run as it is now."""

    run: str
    state: RunState
    pack_version: str
    rule: str = ""
    item_count: int = 0
    partitions: dict[Partition, int] = Field(default_factory=dict)
    gaps: tuple[Gap, ...] = ()
    facts: tuple[Fact, ...] = ()
    findings: tuple[TrackedFinding, ...] = ()
    """The one list that every report and count is drawn from, the gravest first."""
    earlier: Result | None = None
    """The result that was handed over to this run."""
    own: Result | None = None
    """This run's latest accepted submission."""
    later: Result | None = None
    """The latest completed run that took this run's result."""
    overall: JsonObject | None = None
    """For a block: the worst outcome of all blocks, once each has one."""
    sandboxed: bool = True


class Section(Shape):
    title: str
    text: str
    """Markdown, without the title. Users' text in it is escaped."""


class ReportTable(Shape):
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    shaded_from: int | None = None
    """The columns from this one on, counted from 0, hold counts that are drawn as a heat map."""


class Annotation(Shape):
    """A mark on a place of the target. Texts are plain."""

    ref: str
    label: str
    severity: Severity
    text: str
    code: str = ""
    claims: tuple[str, ...] = ()
    """`<run>/<claim id>` of the claims whose quotations belong to it."""
    finding: str | None = None
    """The key of the finding that it shows."""
    file: str = ""
    """Where the target describes other files, as a diff does: the path of the one meant."""
    line: int | None = None
    """The line of that file, from 1."""


class Report(Shape):
    title: str
    sections: tuple[Section, ...] = ()
    tables: tuple[ReportTable, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    outline: Outline | None = None
    """A map that the run made. The map formats then give it, and no copy of the target."""
