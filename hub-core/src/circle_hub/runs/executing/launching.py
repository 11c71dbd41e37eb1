"""What must hold before an execution starts, and how its owner watches and stops it."""

import logging
import time
from contextlib import suppress

from sqlalchemy import Connection

from circle_hub_contracts import CommandClass, HubError, Problem, RecoverableError, Script

from ...devices import Lease, Station, leases
from ...records import Kind
from ...wording import MESSAGES
from ..caller import Caller
from ..grants import hold_to_owner
from ..lookup import again, handed_result
from ..run import Run
from .attempts import attempts_over
from .concluding import conclude, interrupted, lease_of, release, settled
from .journal import END, end_of, sendings, stamp_of
from .performing import Performer
from .sending import lease_end, station_of

_MOST_REFUSALS = 20
_CANCEL_SECONDS = 10

log = logging.getLogger(__name__)


def scripted(run: Run) -> Run:
    """The run with its script, if every line of that may be sent, by this user, to this bed."""
    engine, station = run.engine, station_of(run)
    if run.repetition.agree > run.repetition.times:
        raise MESSAGES.error("agree_over_times", "/parameters/agree", times=run.repetition.times)
    if not station.identity:
        raise MESSAGES.error("bed_has_no_identity", "/parameters/bed", bed=station.bed.name)
    arguments = {
        "run": lambda: run.context,
        "items": lambda: run.items,
        "handed_over": lambda: handed_result(run),
    }
    script = engine.packs.call(run.pack, "hub_script", Script, arguments)
    if not (script and script.routines):
        raise MESSAGES.error("script_empty", "/target")
    items = [routine.item for routine in script.routines]
    if len(set(items)) < len(items):
        raise MESSAGES.error("script_repeats_an_item", pack=run.pack.name)
    engine.lab.authorization(run.locked.owner, station, _classes(station, script))
    return Run(
        engine, run.viewer, run.locked.model_copy(update={"script": engine.shelf.put(script)})
    )


def take_lease(connection: Connection, run: Run) -> None:
    locked, now = run.locked, run.engine.store.clock()
    # Until the first renewal, only a thread has to start.
    until = lease_end(run, 10)
    wanted = Lease(lineage=locked.lineage, run=run.id, user=locked.owner, until=until)
    leases.take(connection, locked.bed or "", wanted, now)


def launch(run: Run) -> None:
    """Start it in the background, and give a short one the time to end."""
    wait = run.locked.parameters.get("wait")
    run.engine.background.start(run.id, lambda: _execute(run))
    run.engine.background.wait(run.id, wait if isinstance(wait, int | float) else 0)


def progress(run: Run) -> tuple[int, int]:
    """The attempts that are over, and all that are planned."""
    total = len(run.script.routines) * run.repetition.times
    if run.is_executing:
        return lease_of(run).done, total
    store = run.engine.store
    if (end := end_of(store, run.id)) and end.reason is None:
        return total, total
    return attempts_over(run.script, run.repetition.times, sendings(store, run.id)), total


def cancel(run: Run, caller: Caller) -> Run:
    """It ends after the line that is under way, and its cleanup. Any process may be running it."""
    hold_to_owner(run.locked.owner, caller)
    store, bed, stamp = run.engine.store, run.locked.bed or "", caller.stamp(run.id)
    with store.write() as connection:
        while (held := leases.read(connection, bed)).run == run.id and not held.is_cancelled:
            leases.swap(connection, bed, held, held.model_copy(update={"is_cancelled": True}))
        store.append(connection, Kind.ACTION, {"run": run.id}, stamp, "cancel@1")
    deadline = time.monotonic() + _CANCEL_SECONDS
    while (run := settled(again(run))).is_executing and time.monotonic() < deadline:
        time.sleep(0.1)
    return run


def _classes(station: Station, script: Script) -> list[CommandClass]:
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


def _execute(run: Run) -> None:
    try:
        Performer(run, station_of(run)).perform()
        conclude(run)
    except Exception:
        log.exception("The execution %s failed", run.id)
        # Whoever looks at the run next concludes it. Failing this too, the lease runs out.
        with suppress(HubError):
            _give_up(run)


def _give_up(run: Run) -> None:
    store, recorded = run.engine.store, end_of(run.engine.store, run.id)
    end = recorded or interrupted(run)
    with store.write() as connection:
        if not recorded:  # Once the bed is released, nothing else says that this run blocked it.
            store.append(connection, Kind.EFFECT, end, stamp_of(run), END)
        release(connection, run, end)
