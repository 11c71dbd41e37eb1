"""Questions on 1,000 documents with 100,000 cases, against parsing those documents once."""

import random
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from hub_knowledge import add_files
from hub_reviews import mind_map, node
from hub_systems import platform_with_a_map, write_files
from hub_test_base import Base
from measuring import Measured, seconds

from circle_hub.hub import Hub
from circle_hub_pack_famx import samples

DOCUMENTS, CASES, REPEATS = 1_000, 100, 3
OLD, NEW = "Rel_FAMX_10_6_0_1", "Rel_FAMX_10_6_0_2"


def document(number, lines):
    chance = random.Random(number)
    cases = (
        node(
            f"tc: 用例 {number}-{n}",
            *(node(f"step: {chance.choice(lines)}", f"exp: 配置 {number}-{n} 生效") for _ in "12"),
        )
        for n in range(CASES)
    )
    return mind_map(*cases, title=f"bug to case {800_000 + number}")


def rows():
    commands = samples.invent(seed=1)
    lines = [line for each in commands for line in each.examples()]
    files = {f"{n}.km": document(n, lines) for n in range(DOCUMENTS)}
    with tempfile.TemporaryDirectory() as folder, Base(Path(folder, "data")) as base:
        for build, tree in ((OLD, commands), (NEW, samples.evolve(commands, 2))):
            add_files(base.knowledge, "famx", build, {"t.xml": samples.command_tree(tree)})
        base.index("famx", write_files(Path(folder, "cases"), files))

        def parse_all():
            for name, text in files.items():
                base.packs.parse(None, name, text.encode())

        def cold(task):
            """In a Hub that was just opened: its worker and its caches are cold."""
            with closing(Hub(base.hub.settings)) as hub:
                return seconds(Base(hub=hub).run, task, "famx")

        def row(work, task):
            pairs = [(cold(task), seconds(parse_all)) for _ in range(REPEATS)]
            times = map(statistics.median, zip(*pairs, strict=True))
            work = f"{work}: 100,000 cases in 1,000 documents, cold"
            return Measured(work, "The Hub parsing those documents once", *times, "s", 1)

        yield row("The regression scope", "regression.scope")
        yield row("The matrix with no PLM", "traceability.matrix")
        with platform_with_a_map() as platform:
            for number in range(DOCUMENTS):
                platform.add_ticket("bug", 800_000 + number, "A defect", "<p>Steps</p>")
            base.connect(platform)
            yield row("The matrix with 1,000 statuses from a simulated PLM", "traceability.matrix")
