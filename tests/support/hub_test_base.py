"""One Hub for the questions across a whole test base, and maps whose commands are known."""

import atexit
import json
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hub_reviews import mind_map, node
from hub_systems import Admin
from typer.testing import CliRunner

from circle_hub.cli import application
from circle_hub.records import pointers
from circle_hub.runs import RunRequest

ON_BOTH = pytest.mark.parametrize("base", ["sqlite", "postgresql"], indirect=True)


class Base(Admin):
    def emptied(self):
        self.forget_systems()
        with self.store.write() as connection:
            for prefix in (f"knowledge/{each}/" for each in ("index", "build", "line", "product")):
                for name in pointers.under(connection, prefix):
                    pointers.put(connection, prefix + name, None)
        return self

    def index(self, product, *documents, caller=None, **parameters):
        caller = caller or self.caller
        wanted = self.indexing.wanted(caller, [*map(str, documents)])
        return self.indexing.add(caller, product, wanted, parameters)

    def run(self, task, product=None, build=None, target=None, caller=None, **parameters):
        asked = RunRequest(
            task=task, product=product, build=build, target=target, parameters=parameters
        )
        return self.computed_runs.compute(caller or self.caller, asked)

    def shell(self, *words):
        settings = self.hub.settings
        words = ["--data", str(settings.data), "--lang", "en", *map(str, words)]
        runner = CliRunner(env={"CIRCLE_HUB_DATABASE_URL": settings.database_url})
        return runner.invoke(application(), words)

    def shell_json(self, *words):
        return json.loads(self.shell(*words, "--json").stdout)


@cache
def shared_base():
    folder = tempfile.TemporaryDirectory(prefix="hub-base-")
    base = Base(Path(folder.name, "data"))
    atexit.register(folder.cleanup)
    atexit.register(base.hub.close)
    return base


def data_of(run, code):
    return [fact.data for fact in run.facts if fact.code == code]


def map_of_lines(lines, title="Cases"):
    """A case for each title, with its lines as steps."""
    cases = (
        node(f"tc: {name}", *(node(f"step: {line}", "exp: 配置生效") for line in steps))
        for name, steps in lines.items()
    )
    return mind_map(*cases, title=title)
