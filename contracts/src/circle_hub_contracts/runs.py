"""What a pack is told of a run, and what it answers."""

import re
from typing import Literal

from pydantic import Field, JsonValue

from .codes import Reason
from .items import Fact
from .problems import Problem
from .references import Reference
from .shape import JsonObject, Shape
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
    """Without the pack's prefix."""
    parameters: JsonObject = Field(default_factory=dict)
    """Checked against the task's schema, with its defaults filled in."""
    target: Source | None = None
    sources: tuple[Source, ...] = ()
    product: str | None = None
    build: str | None = None
    block: str | None = None


class Author(Shape):
    """The user is proven by a token. Session and model are declared, unless they were `chosen`."""

    user: str | None = None
    session: str | None = None
    model: str | None = None
    chosen: bool = Field(default=False, exclude_if=lambda value: not value)
    """Whoever started the agent chose its model, and the agent could declare no other."""


class Citation(Shape):
    """A quotation of a claim, after the core has checked it."""

    at: str
    """A JSON Pointer into the claim's value."""
    kind: Literal["location", "evidence"]
    ref: str
    """Narrowed to the node, row or lines that hold the quotation."""
    quote: str
    holds: bool = True
    """False only while the gate is refusing the submission anyway."""
    absent: bool = False
    """It shows that `quote` stands nowhere in the source, in any letter case."""
    in_target: bool = False
    item: str | None = None
    source: Source | None = None
    before: str = ""
    exact: str = ""
    after: str = ""
    """The source's own text around the quotation and of it, for reports to mark."""

    @property
    def pages(self) -> str:
        """Such as `3` or `3-4`; empty where the source has no pages."""
        return dict(Reference.parse(self.ref).selectors).get("page", "") if self.holds else ""


class CommandAnswer(Shape):
    """What a catalog says of one line."""

    text: str
    status: CommandStatus
    reason: CommandReason | None = None
    command: str | None = None
    """The path of the command that the line names, where the catalog has it."""
    argument: str | None = None
    """The argument at fault."""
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
        """For the fix of a wrong line: the command's signatures, or else the nearest commands."""
        return "; ".join(self.signatures or self.nearest)[:900] or "-"


class StepText(Shape):
    """What someone is to do, and what they should then see."""

    text: str
    expected: str = ""
    data: str = ""
    """Test data that is kept apart, and is surely for this step."""


class FoundCommand(Shape):
    """What is clearly one of the product's commands in a step."""

    step: int = Field(ge=0)
    """The step's index."""
    line: str
    """As it would be claimed."""
    expects_refusal: bool | None = None
    """None where the product's own terms, such as a status, don't tell."""


class CommandCheck(Shape):
    at: str
    """A JSON Pointer into the claim's value."""
    claim: Assertion
    state: State
    answer: CommandAnswer
    in_item: bool = False
    """The command stands in the text of the claim's item."""

    def stands_in(self, text: str, before: str = "", after: str = "") -> bool:
        """As whole words, in any letter case and spacing. `before` and `after` surround `text`."""
        words = self.answer.text.replace("`", " ").split()
        # A line that lacks an argument must end here: any valid line begins with such a one.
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
    author: Author
    value: JsonValue
    citations: tuple[Citation, ...] = ()
    commands: tuple[CommandCheck, ...] = ()
    rests_on: tuple[str, ...] = ()
    carried: bool = False
    """Reused from an earlier run of the lineage."""
    finding: str | None = None
    """The key of the finding that a carried claim states."""

    @property
    def location(self) -> Citation | None:
        return next((each for each in self.citations if each.kind == "location"), None)

    def is_unrelated(self, check: CommandCheck) -> bool:
        """Any made-up line is absent and invalid, so that confirms nothing about the claim unless
        the line stands in its item or in one of its quotations."""
        if check.in_item or check.claim in (Assertion.EXISTS, Assertion.VALID):
            return False
        return check.state is State.SATISFIED and not any(
            check.stands_in(each.exact or each.quote, each.before, each.after)
            for each in self.citations
            if each.holds and not each.absent
        )


class Submission(Shape):
    result: JsonObject
    """It fits the task's schema."""
    author: Author
    claims: tuple[Claim, ...]
    """The carried claims, then the result's own."""
    handed_over: tuple[Claim, ...] = ()
    """The claims of the result that is the run's target."""
    settled: tuple[str, ...] = ()
    """Claim ids and keys of findings that a verifier may judge, but need not."""


class Violation(Shape):
    """A fault of an accepted submission."""

    requirement: str
    item: str | None = None
    problem: Problem


class Checked(Shape):
    refusals: tuple[Problem, ...] = ()
    """With any of these the submission is not accepted."""
    violations: tuple[Violation, ...] = ()
    facts: tuple[Fact, ...] = ()
    values: JsonObject = Field(default_factory=dict)
    """What `cross_item` shows for a requirement, where that is not its one claim's `value`."""
    authors: tuple[Author, ...] = ()
    """More authors of this result, such as advisers."""
    filled: int | None = Field(default=None, ge=1)
    """Where items are places for what a result brings: how many it fills. No other is counted."""
    outcome: JsonObject = Field(default_factory=dict)


class Result(Shape):
    """An accepted submission."""

    run: str
    task: str
    """With the pack's prefix."""
    state: RunState
    value: JsonObject
    claims: tuple[Claim, ...]
    authors: tuple[Author, ...]
    outcome: JsonObject | None = None
    """Only a completed run has one."""
