"""When a system asks for a pause, no process sends it anything until the pause is over."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz

from httpx2 import codes

from circle_hub_contracts import RecoverableError, Shape

from ..records import Store, pointers
from ..wording import MESSAGES

_LONGEST_SLEEP = 5
_FIRST_GUESS = 60
_LONGEST_PAUSE = 3_600


@dataclass(frozen=True)
class Pause:
    seconds: float | None
    """`None` where the system does not say how long."""
    is_refusal: bool
    """False if this request was served but used up the quota."""


def pause_asked(status: int, headers: Mapping[str, str], body: bytes) -> Pause | None:
    """From `Retry-After` and the `X-RateLimit` headers. Some systems answer 403 for 429."""
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    is_refusal = status == codes.TOO_MANY_REQUESTS or (
        status == codes.FORBIDDEN
        and (is_spent or "retry-after" in headers or b"rate limit" in body[:2_000].lower())
    )
    if not (is_refusal or is_spent):
        return None
    # The server's own time, since the two clocks may disagree.
    now = _moment(headers.get("date", "")) or time.time()
    after = headers.get("retry-after", "")
    end = now + int(after) if _is_number(after) else _moment(after)
    reset = headers.get("x-ratelimit-reset", "")
    if end is None and is_spent and _is_number(reset):
        end = int(reset)
    return Pause(None if end is None else max(end - now, 1), is_refusal)


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) < 16


def _moment(text: str) -> float | None:
    parts = parsedate_tz(text[:40])
    return mktime_tz(parts) if parts and 1970 <= parts[0] <= 9999 else None


class PausedError(RecoverableError):
    """The request was not sent."""


class _State(Shape):
    account: str = ""
    until: float = 0
    refusals: int = 0
    """Consecutive refusals. Each doubles the pause when the system gives no length."""


@dataclass(frozen=True)
class RateLimit:
    store: Store
    name: str
    account: str
    """The address and the secret's version. Each account has its own limit."""

    def wait(self) -> None:
        """Sleeps through a short pause, and raises during a long one."""
        until = self._state().until
        left = until - self.store.clock().timestamp()
        if left > _LONGEST_SLEEP:
            shown = f"{datetime.fromtimestamp(until, UTC):%Y-%m-%d %H:%M:%S} UTC"
            raise PausedError(MESSAGES.problem("rate_limited", name=self.name, until=shown))
        time.sleep(max(left, 0))

    def note(self, pause: Pause | None) -> None:
        before, now = self._state(), self.store.clock().timestamp()
        if pause:
            seconds = pause.seconds or _FIRST_GUESS * 2 ** min(before.refusals, 10)
            state = _State(
                account=self.account,
                until=max(before.until, now + min(seconds, _LONGEST_PAUSE)),
                refusals=before.refusals + 1 if pause.is_refusal else 0,
            ).model_dump()
        elif before.refusals and before.until <= now:
            state = None
        else:
            return
        with self.store.write() as connection:
            pointers.put(connection, f"rate-limit/{self.name}", state)

    def _state(self) -> _State:
        with self.store.read() as connection:
            state = _State.model_validate(pointers.get(connection, f"rate-limit/{self.name}") or {})
        return state if state.account == self.account else _State()
