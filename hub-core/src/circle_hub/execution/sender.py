"""Sending one line to a bed: check the guard and authorization, log, send, log the effect."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from circle_hub_contracts import (
    CommandClass,
    HubError,
    JsonObject,
    Output,
    Reason,
    RecoverableError,
    Shape,
    State,
)

from ..devices import BedSetup, DeviceError, DeviceOutput, Lab, Lease, Link, is_in, leases
from ..records import Kind, Store, timestamp
from ..runs import Run
from .journal import EFFECT, INTENT, Effect, Intent, provenance_of

_SPARE_SECONDS = 5
_WAITS_TO_CONNECT = 4
"""For the socket, the greeting, the login and the first prompt."""

log = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The lease expired, or an admin freed the bed. Nothing more may be sent, not even cleanup."""


def station_of(lab: Lab, run: Run) -> BedSetup:
    assert run.inputs.bed and run.inputs.lock
    return lab.station(lab.bed(run.inputs.bed), run.inputs.lock)


def lease_end(store: Store, seconds: float) -> str:
    """A lease outlasts the longest wait that can come before it is renewed."""
    return timestamp(store.clock() + timedelta(seconds=seconds + _SPARE_SECONDS))


class Sender:
    """Raises `DeviceError` where the execution can't go on."""

    def __init__(
        self, store: Store, lab: Lab, run: Run, holds: Callable[[JsonObject, Output], bool | None]
    ) -> None:
        self._store, self._lab, self._run, self._holds = store, lab, run, holds
        self._station = station_of(lab, run)
        self._link: Link | None = None
        self._mode_of: CommandClass | None = None
        self._stamp = provenance_of(run)
        self._about: dict[str, Any] = {}
        self.has_sent = False
        """Whether a line of this attempt's routine has gone out."""

    def begin(self, item: str, attempt: int) -> None:
        if self._station.executor.reconnects:
            self.close()
        self._about, self.has_sent = {"item": item, "attempt": attempt}, False

    def send(self, number: int, text: str, expectation: JsonObject) -> Effect:
        classes = self._cleared(text)
        link = self._link or self._connect()
        self._enter_mode(link, classes[0])
        return self._exchange(link, text, classes, number, expectation)

    def renew(self, waits: int = 1, **changes: object) -> Lease:
        with self._store.write() as connection:
            return self._renewed(connection, waits, changes)

    def note(self, kind: Kind, body: Shape, schema: str) -> None:
        with self._store.write() as connection:
            self._store.append(connection, kind, body, self._stamp, schema)

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link = self._mode_of = None

    def _cleared(self, text: str, is_probe: bool = False) -> list[CommandClass]:
        """Check a line. The bed is reloaded, so that an admin's change applies at once."""
        try:
            station = station_of(self._lab, self._run)
            classes = station.guard.clear(text, is_probe=is_probe)
        except RecoverableError as error:
            raise _refused(error) from None
        if station.device != self._station.device:
            raise DeviceError(Reason.WRONG_DEVICE, "bed_moved")
        self._station = station
        self._authorization(classes)
        return classes

    def _authorization(self, classes: Sequence[CommandClass]) -> str:
        try:
            return self._lab.authorization(self._run.inputs.owner, self._station, classes)
        except RecoverableError as error:
            raise _refused(error) from None

    def _connect(self) -> Link:
        """Each connection is checked anew: another device may have taken the address."""
        lab, outputs = self._lab, []
        self.renew(_WAITS_TO_CONNECT)
        link = self._link = lab.connect(self._station)
        try:
            for probe in self._station.probes:
                classes = self._cleared(probe, is_probe=True)
                outputs.append(self._own_line(link, probe, classes).text)
            lab.require_identity(self._station, lab.identify(self._station, outputs))
        except Exception:
            self.close()
            raise
        return link

    def _enter_mode(self, link: Link, wanted: CommandClass) -> None:
        entered = self._mode_of
        if entered and entered.mode and entered.mode != wanted.mode:
            if is_in(entered.mode, link.prompt):
                self._own_line(link, entered.mode.leave, [entered])
            self._mode_of = None
        if wanted.mode and not is_in(wanted.mode, link.prompt):
            said = self._own_line(link, wanted.mode.enter, [wanted])
            if not is_in(wanted.mode, link.prompt):
                raise DeviceError(Reason.SETUP_FAILED, "mode_not_entered", said=said.text[:200])
            self._mode_of = wanted

    def _own_line(self, link: Link, text: str, classes: Sequence[CommandClass]) -> Output:
        output = self._exchange(link, text, classes).output
        if output is None:
            raise DeviceError(Reason.BED_UNREACHABLE, "bed_did_not_answer", line=text)
        return output

    def _exchange(
        self,
        link: Link,
        text: str,
        classes: Sequence[CommandClass],
        number: int | None = None,
        expectation: JsonObject | None = None,
    ) -> Effect:
        store = self._store
        try:
            data = link.encode(text)
        except RecoverableError as error:
            raise _refused(error) from None
        intent = Intent(
            run=self._run.id,
            bed=self._station.bed.name,
            text=text,
            classes=tuple(each.id for each in classes),
            authorization=self._authorization(classes),
            number=number,
            **self._about,
        )
        is_change = number is not None and any(each.changes for each in classes)
        # A line is logged before it is sent, and logging fails once the lease is lost.
        with store.write() as connection:
            self._renewed(connection, 1, {"is_dirty": True} if is_change else {})
            digest = store.append(connection, Kind.ACTION, intent, self._stamp, INTENT).digest
        self.has_sent |= number is not None
        try:
            heard = link.exchange(data)
        except DeviceError as error:
            log.warning("%s, %s: %s", self._run.id, intent.bed, error.detail.en)
            self.close()
            effect = Effect(intent=digest, state=State.UNKNOWN, reason=error.reason)
        else:
            state = self._judged(heard, expectation)
            reason = Reason.NOT_JUDGED if state is State.UNKNOWN else None
            effect = Effect(intent=digest, output=heard.output, state=state, reason=reason)
        self.note(Kind.EFFECT, effect, EFFECT)
        return effect

    def _judged(self, heard: DeviceOutput, expectation: JsonObject | None) -> State:
        if expectation is None:
            return State.NOT_APPLICABLE
        if heard.is_masked:  # Masking may have changed whether the line passes.
            return State.UNKNOWN
        try:
            holds = self._holds(expectation, heard.output)
        except RecoverableError as error:
            log.warning("%s: %s", self._run.id, error)
            holds = None
        if holds is None:
            return State.UNKNOWN
        return State.SATISFIED if holds else State.VIOLATED

    def _renewed(self, connection: Connection, waits: int, changes: dict[str, Any]) -> Lease:
        bed, until = self._station.bed.name, lease_end(self._store, waits * self._station.seconds)
        while True:
            current = leases.read(connection, bed)
            if not current.is_executing(self._run.id, self._store.clock()):
                raise LeaseLostError
            renewed = current.model_copy(update={"until": until, **changes})
            if leases.swap(connection, bed, current, renewed):
                return renewed


def _refused(error: HubError) -> DeviceError:
    return DeviceError(Reason.NOT_ALLOWED, "line_refused", cause=error.problems[0].message)
