"""A `circle-hub serve` process with a data directory of its own."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self


class HubFailedError(Exception):
    """A command ended badly; the text is what it printed."""


class ScratchHub:
    """None of the user's own `CIRCLE_HUB_*` settings reach it, so it can't touch their data."""

    def __init__(self, data: Path, environment: Mapping[str, str] | None = None) -> None:
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("CIRCLE_HUB_") or name == "CIRCLE_HUB_SANDBOX"
        }
        self.data = data
        self.environment = kept | {"CIRCLE_HUB_DATA": str(data), **(environment or {})}
        self.url = ""
        self.process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, port: int = 0) -> None:
        self.process = subprocess.Popen(
            _command("serve", "--port", str(port)),
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert self.process.stdout is not None
        announced = re.search(r"http://[\w.:\[\]]+", self.process.stdout.readline())
        if announced is None:
            raise HubFailedError(f"circle-hub serve: exit {self.process.wait()}")
        self.url = announced[0]

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.communicate()
            self.process = None

    def run(self, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            _command(*map(str, arguments)),
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def command(self, *arguments: object, stdin: str = "") -> Any:
        """The JSON of a command that must succeed."""
        done = self.run(*arguments, "--json", stdin=stdin)
        if done.returncode:
            raise HubFailedError(f"circle-hub {arguments[0]}: {done.stdout}{done.stderr}")
        return json.loads(done.stdout)


def _command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "circle_hub", *arguments]
