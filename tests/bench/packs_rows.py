"""Many packs must not make anything slower."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from hub_serving import Member, Served
from hub_wheels import pack_wheel
from measuring import Measured, medians


def rows():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        hubs, agents = [], []
        for count in (50, 1):
            hub = stack.enter_context(Served(Path(folder, f"data-{count}"), rate=0))
            names = [hub.install(pack_wheel(Path(folder), f"p{n}"))["name"] for n in range(count)]
            hubs.append(hub)
            agents.append(Member(hub, stack, names).agent())

        calls = (
            lambda _, a=each: [a.call("list_task_packs") for _ in range(10)] for each in agents
        )
        many, one = medians(*calls, range(31))
        yield Measured(
            "`list_task_packs` of 50 packs, over HTTP", "Of one", many / 10, one / 10, "s", 1.2
        )
        for words in (["--help"], ["call", "list_task_packs"]):
            times = medians(*(command(hub, words) for hub in hubs), range(12))
            yield Measured(
                f"`circle-hub {' '.join(words)}` with 50 packs", "With one", *times, "s", 1.2
            )


def command(hub, words):
    line = [sys.executable, "-m", "circle_hub", *words]
    return lambda _: subprocess.run(line, env=hub.environment, check=True, capture_output=True)
