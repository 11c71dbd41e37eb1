"""When a job is next due: an interval, or a cron line as crontab(5) reads it, in UTC."""

import re
from datetime import UTC, datetime, timedelta

from cronsim import CronSim, CronSimError

from ..wording import MESSAGES

NOW, OFF = "now", "off"
_INTERVAL = re.compile(r"([1-9]\d{0,4})\s*([smhd])", re.ASCII)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_YEARS_SEARCHED = 50
_LONGEST = 1_000


def interval_of(text: str) -> timedelta | None:
    """Parse an interval such as `10m` or `30d`."""
    found = _INTERVAL.fullmatch(text)
    return timedelta(seconds=int(found[1]) * _SECONDS[found[2]]) if found else None


def next_time(when: str, now: datetime, last_due: datetime | None = None) -> datetime | None:
    """The next due time, or `None` if the job is off. Intervals count from `last_due`."""
    if when in (NOW, OFF):
        return now if when == NOW else None
    if step := interval_of(when):
        start = last_due or now
        return start + ((now - start) // step + 1) * step
    if len(fields := _NICKNAMES.get(when, when).split()) != 5 or len(when) > _LONGEST:
        raise MESSAGES.error("job_time_wrong", when=when[:80])
    minute, hour, day, month, weekday = fields
    day = day.replace("last", "l")
    weekday = re.sub(r"(?<!sun)(?<!0)-sun", "-7", weekday)  # Sunday is both 0 and 7.
    days = [(day, "*"), ("*", weekday[1:])] if weekday.startswith("+") else [(day, weekday)]
    try:
        # Each field by itself first, to tell a wrong value from a date that never comes.
        for line in (f"{minute} {hour} {day} * *", f"* * * {month} {days[-1][1]}"):
            CronSim(line, now)
    except CronSimError:
        raise MESSAGES.error("job_time_wrong", when=when[:80]) from None
    try:
        return _first_of_all([f"{minute} {hour} {d} {month} {w}" for d, w in days], now)
    except (CronSimError, StopIteration):
        raise MESSAGES.error("job_time_never", when=when[:80]) from None


def _first_of_all(lines: list[str], now: datetime) -> datetime:
    """The first time after now that every line matches."""
    after = now.astimezone(UTC)
    while after.year <= now.year + _YEARS_SEARCHED:
        times = {next(CronSim(line, after)) for line in lines}
        if len(times) == 1:
            return times.pop()
        after = max(times) - timedelta(seconds=1)
    raise StopIteration
