"""What can befall a Hub while a team works. The suite plays each briefly, `endurance` at length."""

import resource
import time
from contextlib import contextmanager

from circle_hub.records import Kind


@contextmanager
def full_disk(hub, size):
    """No file of this one process may grow past a size."""
    before = resource.prlimit(hub.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(hub.process.pid, resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.prlimit(hub.process.pid, resource.RLIMIT_FSIZE, before)


@contextmanager
def stopped(server, seconds=0):
    server.stop()
    try:
        yield
        time.sleep(seconds)
    finally:
        server.start()


def suffer(team, mishap, after_calls):
    """Once more calls are answered, and until an agent has run into it."""
    answered = team.answered
    team.wait_for(lambda: team.answered >= answered + after_calls)
    setbacks = len(team.setbacks)
    with mishap:
        team.wait_for(lambda: len(team.setbacks) > setbacks)


def is_on_schedule(hub):
    """Whether `serve` still runs a job that falls due."""
    store = hub.store
    before = store.find(Kind.ACTION, "backup")
    hub.schedule.set_job(hub.operator, "once", "now", "backup")
    for _ in range(1200):
        if store.find(Kind.ACTION, "backup") != before:
            return True
        time.sleep(0.05)
    return False
