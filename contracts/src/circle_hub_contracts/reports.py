"""The data from which a pack renders a report, and the report that it returns."""

from pydantic import Field, JsonValue

from .findings import TrackedFinding
from .items import Fact
from .outline import Outline
from .runs import Gap, Result
from .shape import JsonObject, Shape
from .vocabulary import Partition, RunState, Severity


class Standing(Shape):
    """The current state of a run, as `hub_render` receives it."""

    run: str
    state: RunState
    pack_version: str
    rule: str = ""
    item_count: int = 0
    partitions: dict[Partition, int] = Field(default_factory=dict)
    gaps: tuple[Gap, ...] = ()
    facts: tuple[Fact, ...] = ()
    findings: tuple[TrackedFinding, ...] = ()
    """All findings, the most severe first. Every report and count is based on this list."""
    earlier: Result | None = None
    """The result that was handed over to this run."""
    own: Result | None = None
    """This run's latest accepted submission."""
    later: Result | None = None
    """The result of the latest completed run that had this run's result as its target."""
    overall: JsonObject | None = None
    """For a block: the worst outcome of all blocks, once each has one."""
    sandboxed: bool = True

    def cited_ids(self) -> set[str]:
        """The items that its facts, findings, claims and citations name."""
        claims = [c for each in self.findings for c in (each.claim, each.word, each.fix) if c]
        claims += (c for each in (self.earlier, self.own, self.later) if each for c in each.claims)
        citations = [each for claim in claims for each in claim.citations]
        named = (self.facts, self.findings, claims, citations)
        return {each.item for kind in named for each in kind if each.item}


class Section(Shape):
    title: str
    text: str
    """Markdown, without the title. Escape any text that comes from users."""


class ReportTable(Shape):
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    shaded_from: int | None = None
    """The columns from this one on, counted from 0, hold counts that are drawn as a heat map."""


class Annotation(Shape):
    """An annotation on a place in the target. Its texts are plain text, not Markdown."""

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
    """The path of the file that is meant, if the target describes other files, as a diff does."""
    line: int | None = None
    """The line of that file, from 1."""


class Report(Shape):
    title: str
    sections: tuple[Section, ...] = ()
    tables: tuple[ReportTable, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    outline: Outline | None = None
    """A mind map that the run made. Map formats then export it instead of a copy of the target."""
