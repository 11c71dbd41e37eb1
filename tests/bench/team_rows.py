"""50 agents at once on PostgreSQL and a bucket, through two processes and through one."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from hub_bucket import Minio
from hub_databases import Postgres
from hub_team import Team, machines
from measuring import Measured, medians

AGENTS, ROUNDS = 50, 3


def rows():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback((postgres := Postgres(durable=True)).remove)
        stack.callback((minio := Minio()).remove)

        def team(count):
            place, database = minio.new_place(), postgres.new_database()
            hubs = stack.enter_context(machines(folder / str(count), count, database, **place))
            return Team(hubs, AGENTS)

        def review(team):
            with team.reviewing():
                pass

        teams = two, one = team(2), team(1)
        taken = medians(lambda _: review(two), lambda _: review(one), range(1 + ROUNDS))
        assert [each.setbacks + each.faults() for each in teams] == [[], []]
    work = f"{AGENTS} agents review at once through two processes, with no error and nothing lost"
    yield Measured(work, "Through one process", *taken, "s", 1 / 1.5)
