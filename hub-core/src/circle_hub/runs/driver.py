"""The protocol by which the Hub's own code takes part in a task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import Connection

from circle_hub_contracts import Checked, Claim, JsonObject, Submission, Task

from ..evidence import BoundSource
from ..knowledge import LockedBuild
from ..records import Provenance
from .run import Run
from .stored import RunInputs


@dataclass(frozen=True, slots=True)
class Setup:
    """What a run works with, beside its target and sources."""

    parameters: JsonObject
    lock: LockedBuild | None
    bed: str | None = None
    requirements: tuple[BoundSource, ...] = ()
    """The sources that list requirements. The pack needs them to read the target."""


class SaveRun(Protocol):
    def __call__(self, run: Run, also: Callable[[Connection], None] | None = None) -> None:
        """Store a new run, and do `also` in the same transaction."""


class Driver:
    """Four steps in the life of a run. By default the Hub adds nothing to what the pack does."""

    def prepare(self, setup: Setup, asked: LockedBuild | None, earlier: RunInputs | None) -> Setup:
        """Complete the setup, or refuse it. `asked` is the build that the request named."""
        return setup

    def start(self, run: Run, save: SaveRun) -> None:
        save(run)

    def check(self, run: Run, submission: Submission | None) -> Checked | None:
        """Check the run instead of the pack's `hub_check`. Return None to leave it to the pack."""
        return None

    def complete(
        self, connection: Connection, run: Run, claims: Sequence[Claim], by: Provenance
    ) -> None:
        """Runs in the transaction that completes the run."""


DriverFor = Callable[[str, Task], Driver]
"""Finds the driver for a task, given its full name and its definition."""
