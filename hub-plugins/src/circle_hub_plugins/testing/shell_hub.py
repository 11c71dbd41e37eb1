"""Whole runs, through the Hub's own command line: the SDK never imports the Hub."""

import base64
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ShellHub:
    data: Path

    def call(self, tool: str, /, session: str = "test", **arguments: object) -> Any:
        """Call one tool and return its answer.

        Errors are part of the answer, and are not raised.
        """
        ours = {
            k: v
            for k, v in os.environ.items()
            if not k.startswith("CIRCLE_HUB_") or k.endswith("SANDBOX")
        }
        command = [sys.executable, "-m", "circle_hub", "--data", str(self.data), "--lang", "en"]
        done = subprocess.run(
            [*command, "call", tool, "-", "--session", session],
            input=json.dumps(arguments).encode(),
            stdout=subprocess.PIPE,
            env=ours,
            check=False,
        )
        return json.loads(done.stdout)

    def upload(self, name: str, content: str | bytes) -> str:
        data = content.encode() if isinstance(content, str) else content
        return str(
            self.call("upload_file", name=name, base64=base64.b64encode(data).decode())["ref"]
        )

    def start(self, task: str, name: str, content: str | bytes, **arguments: Any) -> str:
        """Start a run on a file, and give its id."""
        started = self.call("start_run", task=task, target=self.upload(name, content), **arguments)
        assert not started["errors"], started["errors"]
        return str(started["run"])

    def read(self, run: str, **arguments: Any) -> list[Any]:
        """Every page of a view; by default, the items."""
        nodes, cursor = [], "0"
        while cursor:
            page = self.call("get_nodes", run=run, cursor=cursor, **arguments)
            nodes += page["nodes"]
            cursor = page["next_cursor"]
        return nodes

    def submit(self, run: str, result: object, model: str = "test", **arguments: Any) -> Any:
        return self.call("submit_result", run=run, result=result, model=model, **arguments)
