"""Resolving lines, comparing builds and storing them, each beside its baseline."""

import statistics
import tempfile
from pathlib import Path

from hub_knowledge import add_files, opened_knowledge
from lxml import etree
from measuring import Measured, seconds
from valkey_oracle import Server, lines_for

from circle_hub.packs import Packs
from circle_hub.settings import Settings
from circle_hub_pack_famx import samples

REPEATS = 5
BUILDS = 100


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield resolving(Settings(data=Path(folder, "lines")))
        yield from builds(Settings(data=Path(folder, "builds")))


def resolving(settings):
    """Each repeat has lines of its own, so that no answer is simply remembered."""
    with Server() as server, opened_knowledge(settings) as knowledge:
        dumps = {"docs.json": server.docs_json, "command.json": server.arities_json}
        add_files(knowledge, "valkey", server.version, dumps)
        lock = knowledge.lock("valkey", server.version)
        ours, theirs = [], []
        for seed in range(REPEATS):
            lines = lines_for(server, 20_000, seed)
            ours.append(seconds(knowledge.resolve, lock, lines))
            theirs.append(seconds(lambda each: [server.ask(line) for line in each], lines))
    work, baseline = "Resolve 20,000 Valkey lines", "Asking the real server, one at a time"
    return Measured(work, baseline, statistics.median(ours), statistics.median(theirs), "s", 1)


def builds(settings):
    packs, commands, trees = Packs(settings), samples.invent(seed=1), []
    with opened_knowledge(settings, packs) as knowledge:
        for number in range(BUILDS):
            trees.append(samples.command_tree(commands))
            add_files(knowledge, "famx", build_name(number), {"tree.xml": trees[-1]})
            commands = samples.evolve(commands, seed=number)
    ours, theirs = [], []
    for number in range(0, BUILDS - 1, 6):
        # Opened anew, so that neither build is in a cache; a distant pair warms the code.
        with opened_knowledge(settings, packs) as knowledge:
            far = (number + BUILDS // 2) % (BUILDS - 1)
            for first in (far, number):
                locks = [knowledge.lock("famx", build_name(each)) for each in (first, first + 1)]
                taken = seconds(knowledge.diff, *locks)
        ours.append(taken)
        theirs.append(
            seconds(lambda *both: [*map(etree.fromstring, both)], *trees[number : number + 2])
        )
    packs.close()
    work, baseline = "Diff two builds, 1% changed", "Parsing both raw files with lxml"
    yield Measured(work, baseline, statistics.median(ours), statistics.median(theirs), "s", 0.25)
    stored = sum(each.stat().st_size for each in settings.data.rglob("*") if each.is_file())
    work = f"Store {BUILDS} builds, each 1% changed"
    yield Measured(work, "Their raw files", stored, sum(map(len, trees)), "bytes", 0.1)


def build_name(number):
    return f"Rel_FAMX_10_6_0_{number}"
