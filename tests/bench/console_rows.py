"""What a tester waits for in the console, in real Chromium."""

import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from hub_browsing import Visitor, chromium
from hub_reviews import draft, drafting, finding
from invented_maps import kityminder
from measuring import Measured, medians, seconds
from sqlalchemy import insert, select

from circle_hub.records import Store, tables
from circle_hub.settings import Settings
from circle_hub_demo import ScratchHub, connect

REPEATS = 6


def rows():
    with (
        tempfile.TemporaryDirectory() as folder,
        ScratchHub(Path(folder, "data"), {"CIRCLE_HUB_RATE": "0"}) as hub,
    ):
        token = hub.command("token", "create", "operator")["token"]
        with connect(hub.url, token, "m", {"Circle-Session-Id": "bench"}) as agent:
            pairs = [[reviewed(agent, size, n) for size in (10_000, 100)] for n in range(REPEATS)]
        with chromium() as browser:
            visitor = Visitor(browser, hub.url).sign_in(token)
            large, small = (lambda pair, at=at: use(visitor, pair[at]) for at in (0, 1))
            first = medians(large, small, pairs)
            again = medians(large, small, pairs[-1:] * REPEATS)
            listing = listing_times(visitor, hub)
        assert not visitor.faults, visitor.faults
    for when, times in (("the first time", first), ("again", again)):
        work = f"A 10,000-case run's page, until a click shows a finding, {when}"
        yield Measured(work, "The same with 100 cases", *times, "s", 2)
    yield Measured("The Runs page with 10,000 runs", "The same with 100", *listing, "s", 2)


def listing_times(visitor, hub):
    """The page reads only the index, so the runs are copies of one row there."""
    times = []
    with closing(Store(Settings(data=hub.data))) as store:
        for total in (100, 10_000):
            with store.write() as connection:
                present = connection.execute(select(tables.runs)).mappings().all()
                copies = [{**present[0], "id": f"run_{n}"} for n in range(len(present), total)]
                connection.execute(insert(tables.runs), copies)
            times.append(median([seconds(visitor.open, "/") for _ in range(REPEATS + 1)][1:]))
    return times[::-1]


def reviewed(agent, size, seed):
    """With a finding on every fiftieth case."""
    review = drafting(agent, kityminder(size, seed))
    review.complete(draft(*(finding(review.at(at), name=f"F{at}") for at in range(0, size, 50))))
    return review.run


def use(visitor, run):
    visitor.open(f"/runs/{run}")
    visitor.page.locator(".node.major").first.click()
    visitor.page.locator(".chosen + .note").wait_for()
