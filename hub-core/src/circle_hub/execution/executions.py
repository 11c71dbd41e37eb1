"""Runs on a bed: what must hold before one starts, and how it is watched and stopped."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection

from circle_hub_contracts import (
    CommandClass,
    HubError,
    JsonObject,
    Output,
    Problem,
    RecoverableError,
    RunState,
    Script,
    State,
)

from ..access import Caller, require_owner
from ..devices import BedSetup, Lab, Lease, leases
from ..knowledge import Knowledge, LockedBuild
from ..records import Kind, ShapeStore, Store
from ..runs import Driver, PackCalls, Run, RunInputs, Runs, SaveRun, Setup
from ..wiring import wired
from ..wording import MESSAGES
from .attempts import attempts_over
from .background import Background
from .conclusions import Conclusions
from .journal import end_of, repetition_of, script_of, sendings
from .performer import Performer
from .sender import Sender, lease_end, station_of

_MOST_REFUSALS = 20
_CANCEL_SECONDS = 10
_LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


@wired
class Executions(Driver):
    store: Store
    shapes: ShapeStore
    knowledge: Knowledge
    lab: Lab
    runs: Runs
    pack_calls: PackCalls
    conclusions: Conclusions
    background: Background

    def prepare(self, setup: Setup, asked: LockedBuild | None, earlier: RunInputs | None) -> Setup:
        """Use the bed's build. Work done for another build is moved only on request."""
        name = setup.parameters.get("bed") or (earlier and earlier.bed)
        if not isinstance(name, str):
            known = ", ".join(each.name for each in self.lab.beds.all()) or "-"
            raise MESSAGES.error("bed_required", "/parameters/bed", known=known)
        try:
            bed = self.lab.bed(name.strip())
        except RecoverableError as error:
            raise error.placed("/parameters/bed") from None
        lock = asked or (earlier and earlier.lock) or self.knowledge.lock(bed.product, bed.build)
        if lock.product != bed.product or not self.knowledge.is_same_build(
            bed.product, lock.build, bed.build
        ):
            values = {"bed": bed.name, "product": bed.product, "build": bed.build}
            raise MESSAGES.error("bed_has_another_build", "/build", locked=lock.build, **values)
        return Setup(setup.parameters | {"bed": bed.name}, lock, bed.name)

    def start(self, run: Run, save: SaveRun) -> None:
        """Execute in the background, and give a short execution the time to end."""
        if not run.task.repetition:
            return save(run)
        run = replace(
            run, inputs=run.inputs.changed(script=self.shapes.put(self._allowed_script(run)))
        )
        save(run, lambda connection: self._take_lease(connection, run))
        self.background.start(run.id, lambda: self._execute(run))
        wait = run.inputs.parameters.get("wait")
        return self.background.wait(run.id, wait if isinstance(wait, int | float) else 0)

    def progress(self, run: Run) -> tuple[int, int]:
        """The number of finished attempts, and the number planned."""
        script, times = script_of(self.shapes, run), repetition_of(run).times
        total = len(script.routines) * times
        if run.is_executing:
            return self.conclusions.lease_of(run).done, total
        if (end := end_of(self.store, run.id)) and end.reason is None:
            return total, total
        return attempts_over(script, times, sendings(self.store, run.id)), total

    def followed(self, run: Run) -> Iterator[int]:
        """The number of each attempt, as it ends."""
        shown = 0
        while run.is_executing:
            self.background.wait(run.id, _LOOK_SECONDS)
            run = self.conclusions.settled(self.runs.again(run))
            done = self.progress(run)[0]
            yield from range(shown, done)
            shown = max(shown, done)

    def is_inconclusive(self, run: Run) -> bool:
        """Whether an execution ended without a result for something that it was to try."""
        if run.inputs.script is None:
            return False
        tried = {None, *(routine.item for routine in script_of(self.shapes, run).routines)}
        unknown = (fact for fact in run.facts if fact.state is State.UNKNOWN and fact.item in tried)
        return run.state is not RunState.COMPLETED or any(unknown)

    def cancel(self, run: Run, caller: Caller) -> Run:
        """It ends after the current line and its cleanup, in whichever process it runs."""
        require_owner(run.inputs.owner, caller)
        bed, by = run.inputs.bed or "", caller.provenance(run.id)
        with self.store.write() as connection:
            while (
                current := leases.read(connection, bed)
            ).run == run.id and not current.is_cancelled:
                leases.swap(
                    connection, bed, current, current.model_copy(update={"is_cancelled": True})
                )
            self.store.append(connection, Kind.ACTION, {"run": run.id}, by, "cancel@1")
        deadline = time.monotonic() + _CANCEL_SECONDS
        while (
            run := self.conclusions.settled(self.runs.again(run))
        ).is_executing and time.monotonic() < deadline:
            time.sleep(0.1)
        return run

    def _allowed_script(self, run: Run) -> Script:
        """The pack's script, if this user may send every line of it to this bed."""
        station, repetition, pack = (
            station_of(self.lab, run),
            repetition_of(run),
            self.pack_calls.pinned(run),
        )
        if repetition.agree > repetition.times:
            raise MESSAGES.error("agree_over_times", "/parameters/agree", times=repetition.times)
        if not station.identity:
            raise MESSAGES.error("bed_has_no_identity", "/parameters/bed", bed=station.bed.name)
        script = self.pack_calls.call(
            run, pack, "hub_script", Script, handed_over=lambda: self.runs.handed_result(run)
        )
        if not (script and script.routines):
            raise MESSAGES.error("script_empty", "/target")
        items = [routine.item for routine in script.routines]
        if len(set(items)) < len(items):
            raise MESSAGES.error("script_repeats_an_item", pack=pack.name)
        self.lab.authorization(run.inputs.owner, station, _classes(station, script))
        return script

    def _take_lease(self, connection: Connection, run: Run) -> None:
        inputs, until = run.inputs, lease_end(self.store, 10)  # Time enough for a thread to start.
        wanted = Lease(lineage=inputs.lineage, run=run.id, user=inputs.owner, until=until)
        leases.take(connection, inputs.bed or "", wanted, self.store.clock())

    def _execute(self, run: Run) -> None:
        def holds(expectation: JsonObject, output: Output) -> bool | None:
            told = {"expectation": lambda: expectation, "output": lambda: output}
            return self.pack_calls.call(
                run, self.pack_calls.pinned(run), "hub_expect", bool, **told
            )

        try:
            sender = Sender(self.store, self.lab, run, holds)
            Performer(run, script_of(self.shapes, run), sender, self.background.stopping).perform()
            self.conclusions.conclude(run)
        except Exception:
            log.exception("The execution %s failed", run.id)
            # The run is concluded when it is next loaded. If this fails too, the lease expires.
            with suppress(HubError):
                self.conclusions.give_up(run)


def refusals(lab: Lab, bed: str, lock: LockedBuild, lines: Sequence[str]) -> list[Problem | None]:
    """For each line, why the bed would refuse it."""
    guard = lab.station(lab.bed(bed), lock).guard

    def refusal(line: str) -> Problem | None:
        try:
            guard.clear(line)
        except RecoverableError as error:
            return error.problems[0]
        return None

    return [*map(refusal, lines)]


def _classes(station: BedSetup, script: Script) -> list[CommandClass]:
    texts = dict.fromkeys(line.text for routine in script.routines for line in routine.lines)
    lines = [*((probe, True) for probe in station.probes), *((text, False) for text in texts)]
    classes: list[CommandClass] = []
    problems: list[Problem] = []
    for text, is_probe in lines:
        try:
            classes += station.guard.clear(text, is_probe=is_probe)
        except RecoverableError as error:
            problems += error.placed("/target").problems
    if problems:
        raise HubError(*problems[:_MOST_REFUSALS])
    return classes
