"""Jobs on a schedule. They are rows of the database, and one Hub claims each due time."""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, delete, select, update

from circle_hub_contracts import HubError, JsonObject

from ..access import Audit, Caller, require_admin
from ..records import OPERATOR, Accounts, Store, insert_new, tables, timestamp, upsert
from ..wiring import wired
from ..wording import MESSAGES
from .job_times import NOW, next_time

_LOOK_SECONDS = 1
"""How often a Hub looks for due jobs."""

jobs = tables.jobs
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    perform: Callable[[Caller, JsonObject], object]
    """It runs as the built-in admin, with its job's arguments."""
    default: str | None = None


@wired
class Schedule:
    store: Store
    accounts: Accounts
    audit: Audit

    @contextmanager
    def running(self, actions: Mapping[str, Job]) -> Iterator[None]:
        """Run due jobs until the block ends. One that was missed is run once, now."""
        self.add_defaults(actions)
        stop = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(actions, stop), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()

    def add_defaults(self, actions: Mapping[str, Job]) -> None:
        known = {job.name for job in self._stored()}
        for name, action in actions.items():
            if action.default and name not in known:
                with self.store.write() as connection:
                    insert_new(connection, jobs, **self._row(name, action.default, name, "{}"))

    def list_jobs(self, caller: Caller) -> list[JsonObject]:
        """The next one that is due comes first."""
        require_admin(caller)
        return [_described(job, caller) for job in self._stored()]

    def set_job(
        self,
        caller: Caller,
        name: str,
        when: str,
        action: str | None = None,
        arguments: JsonObject | None = None,
    ) -> JsonObject:
        """`when` is cron, an interval, `off`, or `now`. Without `action`, the job must exist."""
        require_admin(caller)
        when, given = " ".join(when.lower().split()), json.dumps(arguments or {})
        if action is None:
            if when == NOW:  # It would put an end to the job's schedule.
                raise MESSAGES.error("job_time_wrong", when=when)
            known = {job.name: job for job in self._stored()}
            if name not in known:
                names = ", ".join(known) or "-"
                raise MESSAGES.error("job_unknown", name=ascii(name[:80]), known=names)
            action, given = known[name].action, known[name].arguments
        row = self._row(name, when, action, given)
        with self.store.write() as connection:
            upsert(connection, jobs, row)
            job = connection.execute(select(jobs).where(jobs.c.name == name)).one()
        self.audit.note(caller, "job.set", job=name, when=when, runs=action)
        return _described(job, caller)

    def _stored(
        self,
    ) -> Sequence[Row[Any]]:
        with self.store.read() as connection:
            order = (jobs.c.next_at.is_(None), jobs.c.next_at, jobs.c.name)
            return connection.execute(select(jobs).order_by(*order)).all()

    def _row(self, name: str, when: str, action: str, arguments: str) -> dict[str, object]:
        due = next_time(when, self.store.clock())
        row = {"name": name, "action": action, "arguments": arguments, "timing": when}
        return {**row, "next_at": due and timestamp(due)}

    def _watch(self, actions: Mapping[str, Job], stop: threading.Event) -> None:
        threads: dict[str, threading.Thread] = {}
        while not stop.is_set():
            threads = {name: thread for name, thread in threads.items() if thread.is_alive()}
            try:
                for job in self._stored():
                    is_due = job.next_at is not None and job.next_at <= self.store.now()
                    is_free = job.action in actions and job.name not in threads
                    if is_due and is_free and self._claim(job):
                        # Jobs must survive being killed anyway, so they do not delay a shutdown.
                        given = (actions[job.action], job)
                        threads[job.name] = threading.Thread(
                            target=self._perform, args=given, daemon=True
                        )
                        threads[job.name].start()
            except Exception:  # The schedule must outlast an outage of the database.
                log.exception("The schedule could not be read or written")
            stop.wait(_LOOK_SECONDS)

    def _claim(self, job: Row[Any]) -> bool:
        """Move the job on to its next time. Of several Hubs that try, one succeeds."""
        unchanged = (jobs.c.name == job.name, jobs.c.next_at == job.next_at)
        try:
            due = next_time(job.timing, self.store.clock(), datetime.fromisoformat(job.next_at))
        except (HubError, ValueError, TypeError):  # Its row was edited; the other jobs must go on.
            problem = MESSAGES.problem("job_time_wrong", when=job.timing[:80]).message
            with self.store.write() as connection:
                stopped = update(jobs).values(next_at=None, problem=problem.model_dump_json())
                connection.execute(stopped.where(*unchanged))
            return False
        moved = update(jobs).values(next_at=due and timestamp(due), last_at=self.store.now())
        with self.store.write() as connection:
            change = delete(jobs) if job.timing == NOW else moved
            return connection.execute(change.where(*unchanged)).rowcount == 1

    def _perform(self, action: Job, job: Row[Any]) -> None:
        problem = None
        try:
            caller = Caller(self.accounts.named(OPERATOR), self.store.settings.lang)
            action.perform(caller, json.loads(job.arguments))
        except Exception as error:
            log.exception("The job %s failed", job.name)
            unexpected = MESSAGES.error("internal_error", trace_id=job.name)
            known = error if isinstance(error, HubError) else unexpected
            problem = known.problems[0].message.model_dump_json()
        # If the database itself failed, the problem is only in the log.
        with suppress(HubError), self.store.write() as connection:
            connection.execute(update(jobs).where(jobs.c.name == job.name).values(problem=problem))


def _described(job: Row[Any], caller: Caller) -> JsonObject:
    return {
        "name": job.name,
        "action": job.action,
        "arguments": json.loads(job.arguments),
        "when": job.timing,
        "next": job.next_at,
        "last": job.last_at,
        "problem": job.problem and json.loads(job.problem)[caller.language],
    }
