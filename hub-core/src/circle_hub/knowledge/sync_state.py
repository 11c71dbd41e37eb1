"""A sync that has left no report: it is running, it failed, or its process died."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from circle_hub_contracts import HubError, Shape, Text

from ..records import Kind, Provenance, Store, pointers
from ..wording import MESSAGES

_BEAT_SECONDS = 10
_SILENCE = timedelta(seconds=60)
"""A sync with no heartbeat for this long is considered dead."""

log = logging.getLogger(__name__)


class UnfinishedSync(Shape):
    started_at: str
    alive_at: str
    problem: Text | None = None
    """`None` while it runs."""


@contextmanager
def under_way(store: Store, product: str, by: Provenance) -> Iterator[None]:
    """Publish to all processes that a sync is running, and why it stopped if it fails."""
    name, started, ended = _pointer(product), store.now(), threading.Event()

    def keep(problem: Text | None = None) -> None:
        state = UnfinishedSync(started_at=started, alive_at=store.now(), problem=problem)
        with store.write() as connection:
            pointers.put(connection, name, state.model_dump(mode="json"))
            if problem:
                body = {
                    "action": "sync.failed",
                    "product": product,
                    "problem": problem.model_dump(),
                }
                about = by.model_copy(update={"subject": name})
                store.append(connection, Kind.ACTION, body, about, "admin@1")

    def beat() -> None:
        while not ended.wait(_BEAT_SECONDS):
            try:
                keep()
            except Exception:  # The sync meets the same outage, and reports it.
                log.exception("The sync of %s could not be marked as alive", product)

    keep()
    beating = threading.Thread(target=beat, daemon=True)
    beating.start()
    try:
        try:
            yield
        finally:
            ended.set()
            beating.join()
    except BaseException as error:
        keep(_cause(error))
        raise
    with store.write() as connection:
        pointers.put(connection, name, None)


def unfinished(store: Store, product: str) -> UnfinishedSync | None:
    with store.read() as connection:
        value = pointers.get(connection, _pointer(product))
    if value is None:
        return None
    state = UnfinishedSync.model_validate(value)
    if not state.problem and store.clock() - datetime.fromisoformat(state.alive_at) > _SILENCE:
        return state.model_copy(update={"problem": MESSAGES.text("sync_interrupted")})
    return state


def _cause(error: BaseException) -> Text:
    if isinstance(error, HubError):
        return error.problems[0].message
    return MESSAGES.text("sync_crashed" if isinstance(error, Exception) else "sync_interrupted")


def _pointer(product: str) -> str:
    return f"sync/state/{product}"
