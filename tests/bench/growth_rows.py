"""Ten times the cases, records or builds, and the memory that 100,000 cases take."""

import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import httpx2
from hub_knowledge import add_files
from hub_reviews import begin, draft, drafting, finding, plain_map, verifying
from hub_serving import Member, Served
from invented_maps import kityminder
from measuring import Measured, medians

from circle_hub.proof import seal, verify
from circle_hub.tools import Channel
from circle_hub_contracts import MIB
from circle_hub_pack_famx import samples

JOB, CALL = 12, 1.3
DRAFT = "case-review.draft"


def rows():
    for group in (cases, report, memory, records, builds):
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

            def member(name, folder=folder, stack=stack):
                return Member(stack.enter_context(Served(Path(folder, name), rate=0)), stack)

            yield from group(member)


def each_call(work, baseline, call, large, small):
    """`call` is given each of the two in turn, ten times a sample."""
    batches = (lambda _, at=at: [checked(call(at)) for _ in range(10)] for at in (large, small))
    many, few = medians(*batches, range(16))
    return Measured(work, baseline, many / 10, few / 10, "s", CALL)


def checked(answer):
    assert not answer["errors"], answer["errors"]
    return answer


def reviewed(agent, data, every=50):
    """Uploaded, read to the last page, and completed with a finding on one case in `every`."""
    url = agent.call("upload_file", name="cases.km")["upload_url"]
    target = httpx2.put(url, content=data, timeout=120, trust_env=False).json()["ref"]
    review = begin(agent, DRAFT, target=target)
    spots = range(0, len(review.items), every)
    return review, review.complete(draft(*(finding(review.at(at), name=f"F{at}") for at in spots)))


def cases(member):
    agent = member("hub").agent()
    maps = ([kityminder(size, seed) for size in (100_000, 10_000)] for seed in range(4))
    runs = {}

    def job(at):
        return lambda pair: runs.update({at: reviewed(agent, pair[at])[0].run})

    times = medians(job(0), job(1), maps)
    yield Measured("A whole draft of 100,000 cases", "Of 10,000", *times, "s", JOB)
    yield each_call(
        "A `get_nodes` page of 100,000 cases",
        "Of 10,000",
        lambda run: agent.call("get_nodes", run=run, cursor="5000"),
        runs[0],
        runs[1],
    )


def report(member):
    """Each repeat has a new draft, with a finding on every fifth case."""
    agent = member("hub").agent()

    def drafts(seed):
        return [reviewed(agent, kityminder(size, seed), every=5)[0] for size in (10_000, 1_000)]

    jobs = (lambda pair, at=at: pair[at].view("report") for at in (0, 1))
    work = "The whole report of 10,000 cases through `get_nodes`"
    yield Measured(work, "Of 1,000", *medians(*jobs, map(drafts, range(4))), "s", JOB)


def memory(member):
    tester = member("hub")
    with peak_of(tester.hub.process.pid) as peak:
        _, receipt = reviewed(tester.agent(), kityminder(100_000, 0))
        verification = verifying(tester.agent("verifying", "model-b"), receipt)
        verification.complete(verification.verification())
        assert verification.view("report")
    work = "Peak memory of the Hub and its workers, from upload to verified report of 100,000 cases"
    yield Measured(work, "The goal", peak[0] / MIB, 600, "MiB", 1)


@contextmanager
def peak_of(pid):
    """The greatest sum of resident sets, looked at every 10 ms. Shared pages count in each."""
    peak, done = [0], threading.Event()

    def resident(each):
        with suppress(OSError):
            pages = int(Path(f"/proc/{each}/statm").read_text().split()[1])
            listed = (path.read_text() for path in Path(f"/proc/{each}/task").glob("*/children"))
            return pages * 4096 + sum(resident(child) for text in listed for child in text.split())
        return 0

    def watch():
        while not done.wait(0.01):
            peak[0] = max(peak[0], resident(pid))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def records(member):
    """Real reviews of their own maps, each left waiting for its verification."""
    large, small = testers = member("large"), member("small")
    for tester, count in zip(testers, (1_000, 100), strict=True):
        caller = replace(tester.hub.admin.local_caller(tester.name), session="filling")

        def call(tool, hub=tester.hub.admin, channel=Channel(caller), **arguments):  # noqa: B008
            return checked(hub.tools.call(tool, arguments, channel).body)

        for number in range(count):
            text = plain_map().replace("Session", f"Session {number}")
            target = call("upload_file", name="cases.km", text=text)["ref"]
            run = call("start_run", task=DRAFT, target=target, client_key=target)["run"]
            call("get_nodes", run=run)
            call("submit_result", run=run, result=draft(), model="m")
        seal(tester.hub.store)
    jobs = (lambda _, each=each: verify(each.hub.store) for each in testers)
    yield Measured("`verify` after 1,000 reviews", "After 100", *medians(*jobs, range(4)), "s", JOB)

    agents, numbers = (large.agent(), small.agent()), iter(range(10**6))

    def review(agent):
        content = plain_map().replace("Session", f"Another {next(numbers)}")
        return drafting(agent, content, sources=[]).complete(draft())

    yield each_call("The four calls of a small draft, after 1,000", "After 100", review, *agents)
    yield each_call(
        "`list_task_packs` with 1,000 runs waiting",
        "With 100",
        lambda agent: agent.call("list_task_packs"),
        *agents,
    )
    assert len(large.hub.history.list_runs(large.hub.operator)) > 1_000


def builds(member):
    commands, trees = samples.invent(seed=1, count=400), []
    for number in range(100):
        trees.append(samples.command_tree(commands))
        commands = samples.evolve(commands, seed=number)
    testers = {}

    def importing(count):
        def job(repeat):
            knowledge = testers[count, repeat].hub.knowledge
            for number, tree in enumerate(trees[-count:]):
                add_files(knowledge, "famx", f"Rel_FAMX_10_6_0_{number}", {"tree.xml": tree})

        return job

    for repeat in range(4):
        testers |= {(count, repeat): member(f"{count}-{repeat}") for count in (100, 10)}
    times = medians(importing(100), importing(10), range(4))
    yield Measured("Import 100 builds of 400 commands", "Import 10", *times, "s", JOB)
    agents = [testers[count, 0].agent() for count in (100, 10)]
    for what, line in (("a valid line", "slb timeout 60"), ("a missing command", "slb timout 60")):
        yield each_call(
            f"`resolve_reference` of {what}, among 100 builds",
            "Among 10",
            lambda agent, line=line: agent.call(
                "resolve_reference", command=line, product="famx", build="10.6"
            ),
            *agents,
        )
