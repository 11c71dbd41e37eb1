"""A row of the table, and how its two times are taken."""

import gc
import statistics
import time
from typing import NamedTuple


class Measured(NamedTuple):
    work: str
    baseline: str
    amount: float
    baseline_amount: float
    unit: str
    goal: float
    """The greatest ratio of the two amounts that meets the goal."""


def seconds(work, *arguments):
    gc.collect()
    started = time.perf_counter()
    result = work(*arguments)
    taken = time.perf_counter() - started
    del result  # Freeing it is no part of the work.
    return taken


def medians(ours, theirs, inputs):
    """Both on each input in turn, so that a busy moment hits both. The first only warms them."""
    pairs = [(seconds(ours, each), seconds(theirs, each)) for each in inputs][1:]
    return tuple(statistics.median(times) for times in zip(*pairs, strict=True))
