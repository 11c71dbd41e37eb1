"""A real `serve` process on each database, and users with agents on it."""

import itertools
import json
from contextlib import ExitStack
from functools import cache

import pytest
from hub_forking import ForkedHub
from hub_knowledge import add_files

from circle_hub.hub import Hub
from circle_hub.settings import Settings
from circle_hub_demo import connect
from circle_hub_pack_famx import samples

_numbers = itertools.count(1)


class Served(ForkedHub):
    """`admin` opens the same data in the test's process, where a command would take a second."""

    def __init__(self, data, database_url=None, **environment):
        named = {f"CIRCLE_HUB_{name.upper()}": str(value) for name, value in environment.items()}
        database = {"CIRCLE_HUB_DATABASE_URL": database_url} if database_url else {}
        super().__init__(data, {"CIRCLE_HUB_LANG": "en", **database, **named})
        place = {name: value for name, value in environment.items() if name.startswith("objects_")}
        self.admin = Hub(Settings(data=data, database_url=database_url, lang="en", **place))
        self.operator = self.admin.local_caller()

    def __getattr__(self, part):
        return getattr(self.admin, part)

    def __exit__(self, *_):
        self.stop()
        self.admin.close()

    def install(self, source, *find_links, owner=None):
        return self.pack_admin.install(self.operator, str(source), find_links, owner)

    def versions(self, name):
        packs = self.pack_admin.list_packs(self.operator)
        return {each["version"]: each["active"] for each in packs if each["name"] == name}

    def log(self):
        lines = (p.read_text().splitlines() for p in sorted(self.data.glob("logs/calls-*.jsonl")))
        return [json.loads(line) for day in lines for line in day]


class Member:
    def __init__(self, hub, stack, packs=("case-review",), admin=False):
        self.hub, self._stack, self.name = hub, stack, f"tester{next(_numbers)}"
        hub.people.add_user(hub.operator, self.name, admin)
        hub.people.assign(hub.operator, self.name, packs)
        self.token = hub.people.create_token(hub.operator, self.name)["token"]

    def agent(self, session="drafting", model="model-a", url=None, **headers):
        sent = ({"Circle-Session-Id": session} if session else {}) | headers
        return self._stack.enter_context(connect(url or self.hub.url, self.token, model, sent))


@pytest.fixture(scope="session")
def lasting(tmp_path_factory):
    """Gives a Hub that is started once for each name and database.

    pytest itself would stop a fixture's Hub whenever the next test is on the other database.
    """
    with ExitStack() as stack:

        @cache
        def hub(name, new_database, **environment):
            data = tmp_path_factory.mktemp(name) / "data"
            return stack.enter_context(Served(data, new_database(), **environment))

        yield hub


@pytest.fixture(scope="session")
def served(lasting, new_database):
    """Tests share it, and keep apart by each having its own users."""
    return lasting("hub", new_database)


@pytest.fixture
def member_of():
    with ExitStack() as stack:
        yield lambda hub, **options: Member(hub, stack, **options)


@pytest.fixture
def member(served, member_of):
    return member_of(served)


@pytest.fixture
def drafter(member):
    return member.agent()


@pytest.fixture
def verifier(member):
    return member.agent("verifying", "model-b")


@pytest.fixture(scope="session")
def famx(served):
    """The arguments of `start_run` for a small build that has `slb timeout <1-3600>`."""
    commands, build = samples.invent(seed=7, count=40), "Rel_FAMX_10_6_0_179"
    files = {
        "tree.xml": samples.command_tree(commands),
        "cli_cn.md": samples.manual(commands, 20_000),
    }
    add_files(served.knowledge, "famx", build, files)
    return {"product": "famx", "build": build}


@pytest.fixture(scope="session")
def workshop(lasting, new_database):
    """A Hub of its own for tests that install packs, each under names of its own."""
    return lasting("packs", new_database, limit_pack_seconds=8)
