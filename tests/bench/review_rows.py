"""What an agent waits for, and pays for, in a review."""

import hashlib
import json
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import rfc8785
from hub_reviews import cite, draft, drafting, finding
from invented_maps import kityminder, xmind8
from measuring import Measured, medians

from circle_hub.hub import Hub
from circle_hub.references import Citable
from circle_hub.settings import Settings
from circle_hub.tools import as_text
from circle_hub_demo import ScratchHub, connect
from circle_hub_pack_famx import samples

REPEATS = 6
DRAFT = "case-review.draft"
WORDS = [
    "accept",
    "block",
    "check",
    "count",
    "delay",
    "enter",
    "filter",
    "limit",
    "load",
    "open",
    "report",
    "send",
    "start",
]


def rows():
    with (
        tempfile.TemporaryDirectory() as folder,
        ScratchHub(Path(folder, "data"), {"CIRCLE_HUB_RATE": "0"}) as hub,
    ):
        token = hub.command("token", "create", "operator")["token"]
        with connect(hub.url, token, "m", {"Circle-Session-Id": "bench"}) as agent:
            yield a_page(agent)
            yield starting(agent)
            yield xmind(agent, Path(folder))
            yield characters(agent)
            yield false_quotations(agent)
        yield quotations(Hub(Settings(data=hub.data)))
    yield help_text()


def start(agent, name, data):
    return checked(agent.call("start_run", task=DRAFT, target=agent.upload(name, data)))


def checked(answer):
    assert not answer["errors"], answer["errors"]
    return answer


def a_page(agent):
    run = start(agent, "page.km", kityminder(2_000, 0))["run"]
    page = checked(agent.call("get_nodes", run=run))
    script = Path(__file__).with_name("bare_server.py")
    with subprocess.Popen(
        [sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as bare:
        try:
            bare.stdin.write(json.dumps(page).encode())
            bare.stdin.close()
            with connect(bare.stdout.readline().decode().strip(), "none", "m", {}) as baseline:
                calls = (
                    lambda _, each=each: [each.call("get_nodes", run=run) for _ in range(20)]
                    for each in (agent, baseline)
                )
                ours, theirs = medians(*calls, range(16))
        finally:
            bare.terminate()
    work = "A `get_nodes` page over HTTP, logged durably"
    return Measured(work, "A bare `mcp` SDK server", ours / 20, theirs / 20, "s", 2)


def starting(agent):
    """Each repeat has a new map, so that nothing is remembered."""
    times = medians(
        lambda data: checked(
            agent.call(
                "start_run",
                task=DRAFT,
                target=agent.call("upload_file", name="a.km", text=data.decode())["ref"],
            )
        ),
        lambda data: hashlib.sha256(rfc8785.dumps(json.loads(data))),
        (kityminder(10_000, seed) for seed in range(REPEATS)),
    )
    work = "`upload_file` and `start_run` on 10,000 cases, over HTTP"
    return Measured(work, "`json.loads`, `rfc8785.dumps`, SHA-256", *times, "s", 3)


def xmind(agent, folder):
    with chdir(folder):  # It writes a log file where it is imported.
        from xmind2testcase.utils import get_xmind_testcase_list

    def ours(path):
        assert start(agent, path.name, path.read_bytes())["item_count"] == 2_000

    def theirs(path):
        assert len(get_xmind_testcase_list(str(path))) == 2_000

    paths = [folder / f"{seed}.xmind" for seed in range(REPEATS)]
    for seed, path in enumerate(paths):
        path.write_bytes(xmind8(2_000, seed))
    work = "2,000 XMind cases to the items of a run, over HTTP"
    return Measured(work, "`xmind2testcase`", *medians(ours, theirs, paths), "s", 0.5)


def characters(agent):
    data = kityminder(2_000, 99)
    run, cursor, served = start(agent, "all.km", data)["run"], "0", 0
    while cursor:
        page = checked(agent.call("get_nodes", run=run, cursor=cursor))
        served, cursor = served + len(as_text(page)), page["next_cursor"]
    work = "Characters served for 2,000 items"
    return Measured(
        work, "The KityMinder file, compact", served, len(data.decode()), "characters", 1
    )


def quotations(hub):
    digest = hub.store.objects.put(samples.manual(samples.invent(seed=1)))
    held = hub.documents.parse(digest, "cli_cn.md")
    prose, citable = held.open().document.prose, Citable([held])
    hub.close()

    def cited(seed):
        """Each section's heading and what follows: text that stands nowhere before it."""
        sections = prose.sections
        leaves = [at for at in range(len(sections)) if sections.lasts[at] == at]
        return [
            (
                f"{held.ref}#{sections.selector(at)}",
                "\n".join(prose.lines[sections.lines[at] - 1 :][:3]),
            )
            for at in random.Random(seed).sample(leaves, 1_000)
        ]

    times = medians(
        lambda pairs: [citable.check(citable.place(ref), quote) for ref, quote in pairs],
        lambda pairs: [quote in prose.text for _, quote in pairs],
        map(cited, range(32)),  # Each is so short that a few would be mostly noise.
    )
    work = "Match 1,000 quotations, cited by section, in a 2.7 MB manual"
    return Measured(work, "`quote in text` for each", *times, "s", 0.5)


def false_quotations(agent):
    """A third have a wrong word, a third stand in another section, and a third are invented."""
    words = [f"{first}{last}" for first in WORDS for last in ("", "s", "ed", "ing", "er")]
    chance = random.Random(0)

    def sentence():
        return " ".join(chance.choices(words, k=10))

    lines = [sentence() if at % 10 else f"## Part {at}" for at in range(50_000)]
    source = {"ref": agent.upload("manual.md", "\n".join(lines)), "group": "manual"}

    def prepared(seed, is_true):
        review = drafting(agent, kityminder(200, seed), sources=[source])
        findings = []
        for number, at in enumerate(chance.sample(range(5, 50_000, 10), 200)):
            false = (lines[at].replace(" ", " never ", 1), lines[at - 10], sentence())
            ref = f"{source['ref']}#lines={at - 3}-{at + 4}"
            evidence = cite(ref, lines[at] if is_true else false[number % 3])
            findings.append(finding(review.at(number), evidence, name=f"F{number}"))
        return review, draft(*findings)

    def submitting(is_true):
        def submit(pair):
            review, result = pair[is_true]
            assert (review.submit(result)["state"] == "completed") == is_true

        return submit

    pairs = ([prepared(2 * seed + at, at) for at in (0, 1)] for seed in range(REPEATS))
    work = "Submit 200 false quotations of a manual of 50,000 lines, over HTTP"
    times = medians(submitting(False), submitting(True), pairs)
    return Measured(work, "As many true ones", *times, "s", 5)


def help_text():
    def command(*words):
        return lambda _: subprocess.run(words, check=True, capture_output=True)

    ours = command(Path(sys.executable).with_name("circle-hub"), "--help")
    times = medians(ours, command(sys.executable, "-c", "import typer"), range(16))
    return Measured("`circle-hub --help`", '`python -c "import typer"`', *times, "s", 2)
