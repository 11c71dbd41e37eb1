"""Beds on servers that the tests start, and cases from their map to their compiled workbook."""

import itertools
import json
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass, field

from hub_programs import from_conda_forge
from hub_reviews import begin, case, cite, draft, drafting, mind_map, module, verifying

PACKS = ("case-review", "automation")
_numbers = itertools.count(1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Valkey:
    """On loopback, with a password. Its slow log takes every command, and so is its own log."""

    password = "lab-pass-5518"

    def __init__(self):
        self._programs = from_conda_forge("valkey-server", "valkey-server").parent
        self.port, self._folder = free_port(), tempfile.mkdtemp(prefix="hub-bed-")
        options = {
            "bind": "127.0.0.1",
            "port": self.port,
            "dir": self._folder,
            "save": "",
            "requirepass": self.password,
            "slowlog-log-slower-than": 0,
            "slowlog-max-len": 100_000,
        }
        flags = [str(each) for name, value in options.items() for each in (f"--{name}", value)]
        self._process = subprocess.Popen(
            [self._programs / "valkey-server", *flags], stdout=subprocess.DEVNULL
        )
        deadline = time.monotonic() + 20
        while self._cli("PING").stdout.strip() != "PONG":
            assert self._process.poll() is None and time.monotonic() < deadline
        self.version = self.ask("INFO", "server").split("valkey_version:")[1].split()[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def ask(self, *words):
        return self._cli(*words).stdout.strip()

    def forget(self):
        self.ask("SLOWLOG", "RESET")

    def arrived(self):
        """Each command since `forget`, as its words, oldest first."""
        entries = json.loads(self.ask("--json", "SLOWLOG", "GET", "-1"))
        commands = (each[3] for each in reversed(entries))
        return [each for each in commands if each[0] not in ("SLOWLOG", "AUTH", "HELLO")]

    def _cli(self, *words):
        login = ["-p", str(self.port), "-a", self.password, "--no-auth-warning"]
        command = [self._programs / "valkey-cli", *login, *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def add_bed(hub, executor, knowledge, classes, password, pin=True, **settings):
    name = f"bed{next(_numbers)}"
    given = {"host": "127.0.0.1", "password": f"${{secret:{name}}}"} | settings
    given = {key: str(value) for key, value in given.items()}
    product, build = knowledge["product"], knowledge["build"]
    hub.bed_admin.add_bed(hub.operator, name, executor, product, build, [classes], given)
    hub.secret_admin.set_secrets(hub.operator, {name: password}, [name])
    if pin:
        assert hub.bed_admin.try_bed(hub.operator, name, pin=True)["problem"] is None
    return name


def authorize(member, bed, classes, duration=None):
    member.hub.bed_admin.authorize(member.hub.operator, member.name, bed, [classes], duration)


def bed_state(hub, name):
    return next(each for each in hub.bed_list.list_beds(hub.operator) if each["name"] == name)


@dataclass
class Plan:
    """A case, and how it is compiled. A step is a command, or that with a kind and a value."""

    title: str
    steps: list
    setup: list = field(default_factory=list)
    cleanup: list = field(default_factory=list)
    manual: str | None = None

    @property
    def results(self):
        checked = (each for each in self.steps if not isinstance(each, str))
        return [f"The reply {kind} {value}".strip() for _, kind, value in checked]

    def node(self, number):
        commands = (each if isinstance(each, str) else each[0] for each in self.steps)
        title = " ".join([self.title, *(f"`{each}`" for each in commands if each.isprintable())])
        return case(number, title, *self.results)

    def entry(self, item):
        if self.manual:
            return {"item": item["id"], "manual": self.manual}
        results, steps = iter(self.results), []
        for step in self.steps:
            command, *check = [step] if isinstance(step, str) else step
            steps.append({"command": command})
            if check:
                expected = cite(item["ref"], next(results))
                steps[-1]["assertions"] = [
                    {"kind": check[0], "value": check[1], "expected": expected}
                ]
        chores = {
            name: [{"command": each} if isinstance(each, str) else each for each in listed]
            for name, listed in (("setup", self.setup), ("cleanup", self.cleanup))
        }
        return {"item": item["id"], "steps": steps, **chores}


def map_of(plans):
    return mind_map(module(1, *(plan.node(at) for at, plan in enumerate(plans, 1))))


def compiling(member, knowledge, bed, plans):
    """An open compilation of the plans' verified review, and its workbook."""
    agent = member.agent()
    drafted = drafting(agent, map_of(plans), sources=[], **knowledge).complete(draft())
    verification = verifying(member.agent("verifying", "model-b"), drafted)
    verified = verification.complete(verification.verification())
    run = begin(agent, "automation.compile", target=verified["result"], parameters={"bed": bed})
    return run, {"cases": [plan.entry(item) for plan, item in zip(plans, run.items, strict=True)]}


def compiled(member, knowledge, bed, *plans):
    run, workbook = compiling(member, knowledge, bed, plans)
    return run.agent, run.complete(workbook)["result"]


def execute(agent, workbook, **parameters):
    given = {"wait": 50} | parameters
    return agent.call("start_run", task="automation.execute", target=workbook, parameters=given)


def steps_of(agent, run):
    facts = agent.nodes(run=run, view="facts")
    return [each for each in facts if each["code"] == "automation.step"]


def until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def ended(agent, run):
    def state():
        now = agent.call("get_nodes", run=run, view="progress", limit=1)["progress"]["state"]
        return now != "open" and now

    return until(state)
