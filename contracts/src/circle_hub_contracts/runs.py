"""What a pack is told of a run, and what it answers."""

import re
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from .codes import Reason
from .items import Fact
from .problems import Problem
from .references import Reference
from .shape import SHARED, JsonObject, Shape
from .text import Text
from .vocabulary import Assertion, CommandReason, CommandStatus, Origin, Role, RunState, State


class Source(Shape):
    ref: str
    document_id: str
    """An external id, or the first 16 digits of an upload's digest."""
    name: str
    """The file's name."""
    title: str = ""
    role: Role = Role.HINT
    group: str | None = None
    origin: Origin = Origin.UPLOAD


class Gap(Shape):
    group: str
    reason: Text


class RunContext(Shape):
    task: str
    """The task's name, without the pack's prefix."""
    parameters: JsonObject = Field(default_factory=dict)
    """Checked against the task's schema, with its defaults filled in."""
    target: Source | None = None
    sources: tuple[Source, ...] = ()
    product: str | None = None
    build: str | None = None
    block: str | None = None


class Author(Shape):
    """Who submitted a result. A token proves the user; session and model are only declared."""

    user: str | None = None
    session: str | None = None
    model: str | None = None
    chosen: bool = Field(default=False, exclude_if=lambda value: not value)
    """Whether the model was fixed when the agent was started, so that it can't declare another."""


class Citation(Shape):
    """A quotation of a claim, after the Hub has checked it."""

    at: str
    """A JSON Pointer into the claim's value."""
    kind: Literal["location", "evidence"]
    ref: str
    """The reference, narrowed to the node, row or lines that contain the quotation."""
    quote: str
    holds: bool = True
    """Whether the quotation passed the Hub's checks. If not, the submission is refused anyway."""
    absent: bool = False
    """Whether this cites an absence: `quote` occurs nowhere in the source, in any letter case."""
    in_target: bool = False
    item: str | None = None
    source: Annotated[Source | None, SHARED] = None
    before: str = ""
    exact: str = ""
    after: str = ""
    """`before`, `exact` and `after` are the source's text before, of and after the quotation."""

    @property
    def pages(self) -> str:
        """The quotation's pages, such as `3` or `3-4`. Empty if the source has no pages."""
        return dict(Reference.parse(self.ref).selectors).get("page", "") if self.holds else ""


class CommandAnswer(Shape):
    """What a catalog says of one line."""

    text: str
    status: CommandStatus
    reason: CommandReason | None = None
    command: str | None = None
    """The path of the command that the line names, where the catalog has it."""
    argument: str | None = None
    """The argument that makes the line invalid."""
    signatures: tuple[str, ...] = ()
    nearest: tuple[str, ...] = ()
    builds: tuple[str, ...] = ()
    """For a missing command: other builds that have it."""
    ref: str | None = None
    message: Text | None = None
    """Why the line is not valid, where the product's pack says more than `reason`."""

    @property
    def why_unknown(self) -> Reason:
        """The reason to give for a state that this answer leaves unknown."""
        has_none = self.reason is CommandReason.NO_CATALOG
        return Reason.NO_CATALOG if has_none else Reason.CATALOG_UNDECIDED

    @property
    def alternatives(self) -> str:
        """Hints for an invalid line: the command's signatures, or else the nearest commands."""
        return "; ".join(self.signatures or self.nearest)[:900] or "-"


class StepText(Shape):
    """One step of a test case: the action, and its expected result."""

    text: str
    expected: str = ""
    data: str = ""
    """Test data from a separate field, if it certainly belongs to this step."""


class FoundCommand(Shape):
    """One of the product's commands, found in a step."""

    step: int = Field(ge=0)
    """The step's index."""
    line: str
    """The command line, written as a claim would cite it."""
    expects_refusal: bool | None = None
    """Whether the step expects the product to refuse the command.

    None if nothing specific to the product, such as a status code, says so.
    """


class CommandCheck(Shape):
    at: str
    """A JSON Pointer into the claim's value."""
    claim: Assertion
    state: State
    answer: CommandAnswer
    in_item: bool = False
    """Whether the command appears in the text of the claim's item."""

    def stands_in(self, text: str, before: str = "", after: str = "") -> bool:
        """Whether the command appears in `text` as whole words, ignoring letter case and spacing.

        `before` and `after` are the text around `text`.
        """
        words = self.answer.text.replace("`", " ").split()
        # A line that lacks an argument must end here, or it would match the start of a valid line.
        lacks = self.answer.reason is CommandReason.MISSING_ARGUMENT
        end = r"(?![ \t]*[\w<\[{\"'-])" if lacks else ""
        pattern = r"(?<![\w-])" + r"\s+".join(map(re.escape, words)) + rf"(?![.:/-]?\w){end}"
        found = re.finditer(pattern, before + text + after, re.ASCII | re.IGNORECASE)
        first, last = len(before), len(before) + len(text)
        return bool(words) and any(first <= each.start() and each.end() <= last for each in found)


class Claim(Shape):
    """One judgment of a result."""

    id: str
    run: str
    requirement: str
    field: str
    """The result's field that holds it."""
    at: str | None = None
    """A JSON Pointer into the arguments of `submit_result`; none for a carried claim."""
    item: str | None = None
    author: Annotated[Author, SHARED]
    value: JsonValue
    citations: tuple[Citation, ...] = ()
    commands: tuple[CommandCheck, ...] = ()
    rests_on: tuple[str, ...] = ()
    carried: bool = False
    """Whether the claim was reused from an earlier run of the lineage."""
    finding: str | None = None
    """The key of the finding that a carried claim states."""

    @property
    def location(self) -> Citation | None:
        return next((each for each in self.citations if each.kind == "location"), None)

    def is_unrelated(self, check: CommandCheck) -> bool:
        """Whether a passed check is no evidence for this claim.

        Any invented line is absent and invalid. So such a check counts only if the line appears in
        the claim's item or in one of its quotations.
        """
        if check.in_item or check.claim in (Assertion.EXISTS, Assertion.VALID):
            return False
        return check.state is State.SATISFIED and not any(
            check.stands_in(each.exact or each.quote, each.before, each.after)
            for each in self.citations
            if each.holds and not each.absent
        )


class Submission(Shape):
    result: JsonObject
    """The submitted result, already validated against the task's schema."""
    author: Author
    claims: tuple[Claim, ...]
    """The carried claims, then the result's own."""
    handed_over: tuple[Claim, ...] = ()
    """The claims of the result that is the run's target."""
    settled: tuple[str, ...] = ()
    """The claim ids and finding keys for which a verifier's disposition is optional."""


class Violation(Shape):
    """A requirement that a submission breaks.

    Unlike a refusal, it lets the submission be accepted.
    """

    requirement: str
    item: str | None = None
    problem: Problem


class Checked(Shape):
    refusals: tuple[Problem, ...] = ()
    """If there are any, the Hub refuses the submission."""
    violations: tuple[Violation, ...] = ()
    facts: tuple[Fact, ...] = ()
    values: JsonObject = Field(default_factory=dict)
    """By requirement, what `cross_item` shows in place of the `value` of its single claim."""
    authors: tuple[Author, ...] = ()
    """More authors of this result, such as advisers."""
    filled: int | None = Field(default=None, ge=1)
    """For a task whose items are empty slots: how many the result fills.

    The rest are not counted.
    """
    outcome: JsonObject = Field(default_factory=dict)


class Result(Shape):
    """An accepted submission."""

    run: str
    task: str
    """The task's name, with the pack's prefix."""
    state: RunState
    value: JsonObject
    claims: tuple[Claim, ...]
    authors: tuple[Author, ...]
    outcome: JsonObject | None = None
    """The outcome, or None until the run is completed."""
