"""One record and one line for each tool call. Neither holds a document's text or a secret."""

import json
import logging
import re
import secrets
from datetime import timedelta

from circle_hub_contracts import Shape

from ..access import Caller
from ..records import Kind, Store, timestamp
from ..runs import Served, add_served

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")

log = logging.getLogger(__name__)


class LoggedCall(Shape):
    user: str
    tool: str
    trace_id: str
    session: str | None
    run: str | None
    arguments_digest: str
    arguments_bytes: int
    codes: tuple[str, ...]
    reason: str | None
    """Why something was unavailable. It is logged, but not shown to the caller."""
    duration_ms: float
    served: Served | None


def trace_id_of(traceparent: str | None) -> str:
    """The caller's W3C trace, or a new one."""
    match = _TRACEPARENT.match((traceparent or "").strip())
    return match[1] if match else secrets.token_hex(16)


def log_call(store: Store, caller: Caller, call: LoggedCall) -> None:
    with store.write() if call.served else store.database.write_once() as connection:
        record = store.append(
            connection, Kind.CALL_LOG, call, caller.provenance(call.run, call.session)
        )
        if call.served:
            add_served(connection, call.served)
    line = json.dumps({"time": record.created_at, **record.body}) + "\n"
    try:
        path = store.settings.data / "logs" / f"calls-{record.created_at[:10]}.jsonl"
        with path.open("ab", buffering=0) as file:  # One write, so that lines never interleave.
            is_new_day, data = file.tell() == 0, line.encode()
            if (written := file.write(data)) < len(data):  # The disk is full: leave no half line.
                file.truncate(file.tell() - written)
        if is_new_day and store.bucket:  # The scheduled job reaches only one of the machines.
            prune_log_files(store)
    except OSError as error:
        log.warning("The call is recorded, but its line could not be written: %s", error)


def prune_log_files(store: Store) -> None:
    """Delete old log files. The calls' records are kept."""
    if store.settings.log_days:
        oldest = timestamp(store.clock() - timedelta(days=store.settings.log_days))[:10]
        for path in store.settings.data.glob("logs/calls-*.jsonl"):
            if path.stem < f"calls-{oldest}":
                path.unlink(missing_ok=True)
