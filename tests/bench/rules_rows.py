"""Ten times the cases under all rules, where every case looks like many others."""

import csv
import io
import random
import tempfile
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import httpx2
from hub_serving import Member, Served
from measuring import Measured, medians

WORDS = ["".join(each) for each in product("bdklmrtv", "aiou", "bdklmrtv", "aou")]
HOUSE_RULES = [
    {"id": "own-title", "field": "title", "unique": True},
    {"id": "plain-steps", "field": "steps", "forbid": r"(?i)\betc\b", "max_count": 9},
    {"id": "ids", "field": "id", "pattern": r"^TC-\d+$", "when": {"path": "Module 1*"}},
]


def look_alikes(count, seed):
    """No number tells two cases apart, and one in a hundred rewords the one before it."""
    chance, file = random.Random(seed), io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["ID", "Module", "Title", "Steps", "Expected"])
    for number in range(count):
        is_reworded = number % 100 == 99
        if not is_reworded:
            a, b, c, d = chance.choices(WORDS, k=4)
        verb = "Press" if is_reworded else "Click"
        steps = f"1. Open the {a} page\n2. {verb} {b} and enter {c}"
        case = [f"Set the {b} of {a} to {c}", steps, f"The {d} list shows {c}"]
        writer.writerow([f"TC-{number}", f"Module {number // 50}", *case])
    return file.getvalue().encode()


def rows():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        agent = Member(stack.enter_context(Served(Path(folder, "hub"), rate=0)), stack).agent()

        def check(data):
            url = agent.call("upload_file", name="cases.csv")["upload_url"]
            target = httpx2.put(url, content=data, timeout=120, trust_env=False).json()["ref"]
            started = agent.call(
                "start_run",
                task="case-review.check",
                target=target,
                parameters={"rules": HOUSE_RULES},
            )
            assert not started["errors"], started["errors"]

        files = ([look_alikes(size, seed) for size in (100_000, 10_000)] for seed in range(4))
        times = medians(lambda pair: check(pair[0]), lambda pair: check(pair[1]), files)
    work = "A check of 100,000 look-alike cases, with all rules and three house rules"
    yield Measured(work, "Of 10,000", *times, "s", 12)
