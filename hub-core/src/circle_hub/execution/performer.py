"""A script from its first line to its last: attempts, cleanups, and when to stop."""

import logging
from threading import Event

from circle_hub_contracts import Phase, Reason, Routine, Script, State

from ..devices import DeviceError
from ..records import Kind
from ..runs import Run
from .journal import END, End, repetition_of
from .sender import LeaseLostError, Sender

log = logging.getLogger(__name__)


class Performer:
    def __init__(self, run: Run, script: Script, sender: Sender, stopping: Event) -> None:
        self._run = run
        self._script = script
        self._sender = sender
        self._stopping = stopping
        self._done = 0

    def perform(self) -> None:
        """Run the script, and record how it ended unless the lease was lost."""
        end = End()
        try:
            for routine in self._script.routines:
                self._repeat(routine)
        except DeviceError as error:
            blocks = error.reason in (Reason.CLEANUP_FAILED, Reason.LOGIN_REFUSED)
            end = End(reason=error.reason, detail=error.detail, is_bed_blocked=blocks)
        except LeaseLostError:
            log.warning("%s lost its lease", self._run.id)
            return
        finally:
            self._sender.close()
        self._sender.note(Kind.EFFECT, end, END)

    def _repeat(self, routine: Routine) -> None:
        times = repetition_of(self._run).times
        for attempt in range(1, times + 1):
            self._sender.begin(routine.item, attempt)
            try:
                is_known = self._steps(routine)
            except LeaseLostError:
                raise
            except Exception:  # Catch the Hub's own failures too: its storage may be back by now.
                self._clean_up(routine)
                raise
            self._clean_up(routine)
            self._done += 1 if is_known else times - attempt + 1
            if not is_known:  # A line that may have arrived is never sent again.
                return

    def _steps(self, routine: Routine) -> bool:
        for number, line in enumerate(routine.lines):
            if line.phase is not Phase.CLEANUP:
                self._stop_if_asked()
                state = self._sender.send(number, line.text, line.expectation).state
                if state is not State.SATISFIED:
                    return state is State.VIOLATED
        return True

    def _clean_up(self, routine: Routine) -> None:
        """Every line of it is tried, even after one has failed."""
        if not self._sender.has_sent:
            return
        failed = []
        for number, line in enumerate(routine.lines):
            if line.phase is Phase.CLEANUP:
                try:
                    state = self._sender.send(number, line.text, line.expectation).state
                except DeviceError as error:
                    values = {"line": line.text[:200], "cause": error.detail}
                    raise DeviceError(Reason.CLEANUP_FAILED, "block_unsent", **values) from None
                failed += [] if state is State.SATISFIED else [line.text]
        if failed:
            raise DeviceError(Reason.CLEANUP_FAILED, "block_cleanup", line=failed[0][:200])
        self._sender.renew(is_dirty=False)

    def _stop_if_asked(self) -> None:
        if self._sender.renew(done=self._done).is_cancelled:
            raise DeviceError(Reason.CANCELLED, "execution_cancelled")
        if self._stopping.is_set():
            raise DeviceError(Reason.INTERRUPTED, "execution_stopped")
