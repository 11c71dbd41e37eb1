"""Jobs on a schedule. APScheduler keeps them in the database; one Hub claims each due time."""

import io
import logging
import pickle
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from apscheduler.executors.base import BaseExecutor  # type: ignore[import-untyped]
from apscheduler.jobstores.base import ConflictingIdError, JobLookupError  # type: ignore[import-untyped]
from apscheduler.jobstores.memory import MemoryJobStore  # type: ignore[import-untyped]
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore  # type: ignore[import-untyped]
from apscheduler.schedulers.background import BackgroundScheduler  # type: ignore[import-untyped]
from apscheduler.triggers.cron import CronTrigger  # type: ignore[import-untyped]
from apscheduler.triggers.date import DateTrigger  # type: ignore[import-untyped]
from apscheduler.triggers.interval import IntervalTrigger  # type: ignore[import-untyped]
from apscheduler.util import obj_to_ref  # type: ignore[import-untyped]

from circle_hub_contracts import HubError, JsonObject

from ..records import OPERATOR, database_errors, pointers, timestamp
from ..runs import Caller, Engine
from ..wording import MESSAGES
from .actions import hold_to_admin, note_action

NOW, OFF = "now", "off"
_INTERVAL = re.compile(r"([1-9]\d{0,4})\s*([smhd])", re.ASCII)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_PARTS_OF_A_JOB = re.compile(
    r"datetime:(datetime|timedelta|timezone)|apscheduler\.triggers\.[a-z.]+:\w+(Trigger|Field|Expression)"
)
_LOOK_SECONDS = 2
"""How soon a Hub sees a job that another process has changed."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Action:
    perform: Callable[[Engine, Caller, JsonObject], None]
    """It runs as the built-in admin, with its job's arguments."""
    default: str | None = None


@contextmanager
def running(engine: Engine, actions: Mapping[str, Action]) -> Iterator[None]:
    """Run due jobs until the block ends. One that fell due while no Hub ran is run once, now."""
    with _scheduler(engine, actions) as scheduler:
        scheduler.add_job(_stand_in, "interval", seconds=_LOOK_SECONDS, jobstore="local")
        scheduler.resume()
        yield


def add_defaults(engine: Engine, actions: Mapping[str, Action]) -> None:
    with _scheduler(engine, actions):
        pass


def list_jobs(engine: Engine, caller: Caller) -> list[JsonObject]:
    hold_to_admin(caller)
    with _scheduler(engine, {}) as scheduler:
        return [_described(engine, caller, job) for job in scheduler.get_jobs()]


def set_job(
    engine: Engine,
    caller: Caller,
    name: str,
    when: str,
    action: str | None = None,
    arguments: JsonObject | None = None,
) -> JsonObject:
    """`when` is cron, an interval, `off`, or `now` for once. With no `action` it must exist."""
    hold_to_admin(caller)
    when = " ".join(when.lower().split())
    if when == NOW and action is None:  # It would put an end to the job's schedule.
        raise MESSAGES.error("job_time_wrong", when=when)
    with _scheduler(engine, {}) as scheduler:
        if action is None:
            if (before := scheduler.get_job(name)) is None:
                known = ", ".join(job.id for job in scheduler.get_jobs()) or "-"
                raise MESSAGES.error("job_unknown", name=ascii(name[:80]), known=known)
            action, arguments = before.kwargs["action"], before.kwargs["arguments"]
        job = _add(scheduler, name, when, str(action), arguments or {}, replace_existing=True)
    note_action(engine, caller, "job.set", job=name, when=when, runs=action)
    return _described(engine, caller, job)


def remove_job(engine: Engine, caller: Caller, name: str) -> None:
    hold_to_admin(caller)
    with _scheduler(engine, {}) as scheduler, suppress(JobLookupError):
        scheduler.remove_job(name)
    note_action(engine, caller, "job.remove", job=name)


class _OnlyTimes(pickle.Unpickler):
    """APScheduler pickles a job, and a row may come from a backup that anyone could have edited."""

    def find_class(self, module: str, name: str) -> Any:
        if not _PARTS_OF_A_JOB.fullmatch(f"{module}:{name}"):
            raise pickle.UnpicklingError(f"{module}:{name} is no part of a job")
        return super().find_class(module, name)


class _SharedJobs(SQLAlchemyJobStore):  # type: ignore[misc]
    def _reconstitute_job(self, job_state: bytes) -> Any:
        state = _OnlyTimes(io.BytesIO(job_state)).load() | {"func": obj_to_ref(_stand_in)}
        return super()._reconstitute_job(pickle.dumps(state))

    def remove_job(self, job_id: str) -> None:
        with suppress(JobLookupError):  # Another Hub was first.
            super().remove_job(job_id)

    def update_job(self, job: Any) -> None:
        with suppress(JobLookupError):
            super().update_job(job)

    def shutdown(self) -> None:
        """The connections are the Hub's."""


class _Enduring(BackgroundScheduler):  # type: ignore[misc]
    def _process_jobs(self) -> Any:
        """APScheduler's thread would end, for good, with the first failure of the database."""
        try:
            return super()._process_jobs()
        except Exception:
            log.exception("The schedule could not be read or written")
            return _LOOK_SECONDS


class _Claiming(BaseExecutor):  # type: ignore[misc]
    """APScheduler alone would run a job once in every Hub."""

    def __init__(self, engine: Engine, actions: Mapping[str, Action]) -> None:
        super().__init__()
        self._engine, self._actions = engine, actions
        self._threads: dict[str, threading.Thread] = {}

    def submit_job(self, job: Any, run_times: list[datetime]) -> None:
        if job.kwargs.get("action") not in self._actions:
            return
        if self._claim(job.id, timestamp(run_times[-1])):
            if job.id in self._threads and self._threads[job.id].is_alive():
                return
            # A job must bear being killed anyway, so none holds up a shutdown.
            self._threads[job.id] = threading.Thread(target=self._perform, args=[job], daemon=True)
            self._threads[job.id].start()

    def _do_submit_job(self, job: Any, run_times: list[datetime]) -> None:
        self.submit_job(job, run_times)

    def _claim(self, name: str, due: str) -> bool:
        with self._engine.store.write() as connection:
            last = pointers.get(connection, f"job/due/{name}")
            return (last or "") < due and pointers.swap(connection, f"job/due/{name}", last, due)

    def _perform(self, job: Any) -> None:
        engine, problem = self._engine, None
        try:
            caller = Caller(engine.accounts.named(OPERATOR), engine.store.settings.lang)
            self._actions[job.kwargs["action"]].perform(engine, caller, job.kwargs["arguments"])
        except Exception as error:
            log.exception("The job %s failed", job.id)
            known = (
                error
                if isinstance(error, HubError)
                else MESSAGES.error("internal_error", trace_id=job.id)
            )
            problem = known.problems[0].message.model_dump()
        # Where the database is what failed, the log alone has it.
        with suppress(HubError), engine.store.write() as connection:
            pointers.put(connection, f"job/problem/{job.id}", problem)


@contextmanager
def _scheduler(engine: Engine, actions: Mapping[str, Action]) -> Iterator[Any]:
    with engine.store.read() as connection:
        shared = _SharedJobs(engine=connection.engine, tablename="jobs")
    scheduler = _Enduring(
        jobstores={"default": shared, "local": MemoryJobStore()},
        executors={"default": _Claiming(engine, actions)},
        job_defaults={"coalesce": True, "misfire_grace_time": None},
        timezone=UTC,
    )
    with database_errors():
        scheduler.start(paused=True)
    try:
        with database_errors():
            for name, action in actions.items():
                if action.default and scheduler.get_job(name) is None:
                    with suppress(ConflictingIdError):
                        _add(scheduler, name, action.default, name, {})
            yield scheduler
    finally:
        # Its thread looks for due jobs once more as it ends, and would mark them as run.
        scheduler.remove_jobstore("default")
        scheduler.shutdown()


def _add(
    scheduler: Any, name: str, when: str, action: str, arguments: JsonObject, **options: object
) -> Any:
    held = {"action": action, "arguments": arguments, "when": when}
    options |= {"next_run_time": None} if when == OFF else {}
    return scheduler.add_job(_stand_in, _trigger(when), id=name, kwargs=held, **options)


def _trigger(when: str) -> Any:
    if when in (NOW, OFF):
        return DateTrigger(timezone=UTC)
    if interval := _INTERVAL.fullmatch(when):
        return IntervalTrigger(seconds=int(interval[1]) * _SECONDS[interval[2]], timezone=UTC)
    # APScheduler counts weekdays from Monday, cron from Sunday: only their names are safe.
    if not re.search(r"\d", when.rpartition(" ")[2]):
        with suppress(ValueError):
            return CronTrigger.from_crontab(when, timezone=UTC)
    raise MESSAGES.error("job_time_wrong", when=when[:80])


def _stand_in(**_: object) -> None:
    """Stored jobs name it, module and all, so it can't move. The executor runs their action."""


def _described(engine: Engine, caller: Caller, job: Any) -> JsonObject:
    with engine.store.read() as connection:
        last, problem = (pointers.get(connection, f"job/{k}/{job.id}") for k in ("due", "problem"))
    return {
        "name": job.id,
        **job.kwargs,
        "next": timestamp(job.next_run_time) if job.next_run_time else None,
        "last": last,
        "problem": problem and problem[caller.language],
    }
