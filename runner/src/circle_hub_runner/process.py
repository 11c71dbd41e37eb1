"""One agent's process: its output, the tokens that it reports, and its end."""

import json
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import psutil

from .agents import WHOLE, Agent, Setting, Usage
from .wording import MESSAGES

_LONGEST_LINE = 1 << 24
_LINES_KEPT = 4
_SECONDS_TO_END = 3


class AgentProcess:
    def __init__(self, agent: Agent, process: "subprocess.Popen[bytes]") -> None:
        self._agent, self._process = agent, process
        self._counts: dict[object, Usage] = {}
        self._last_lines = deque[str](maxlen=_LINES_KEPT)
        self._reader = threading.Thread(target=self._read, args=(process.stdout,), daemon=True)
        self._reader.start()

    @property
    def usage(self) -> Usage:
        return Usage(*map(sum, zip(*self._counts.copy().values(), strict=True)))

    @property
    def last_words(self) -> str:
        return "\n".join(self._last_lines.copy())

    def has_ended(self, within: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(within)
        return self._process.returncode is not None

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    def end(self) -> None:
        """Stop the process and all its descendants, even those that left its process group."""
        started = []
        if self._process.poll() is None:
            with suppress(psutil.Error):
                started = psutil.Process(self._process.pid).children(recursive=True)
        for sent in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, sent)
            for each in started:
                with suppress(psutil.Error):
                    each.send_signal(sent)
            self.has_ended(_SECONDS_TO_END)
        self._reader.join(_SECONDS_TO_END)

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while line := output.readline(_LONGEST_LINE):
                if text := line.decode(errors="replace").strip():
                    self._last_lines.append(text[:400])
                # Most lines are no JSON, or count no tokens.
                with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    name, used = self._agent.kind.usage_in(json.loads(text))
                    earlier = {} if name == WHOLE else self._counts
                    self._counts = earlier | {name or len(earlier): Usage(*map(int, used))}


@contextmanager
def running(agent: Agent, prompt: str, variables: Mapping[str, str]) -> Iterator[AgentProcess]:
    """Run an agent. Its environment has neither the user's token nor the Hub's other settings."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CIRCLE_HUB_")}
    for name in ("NO_PROXY", "no_proxy"):
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        environment[name] = ",".join(filter(None, (listed, "127.0.0.1")))
    with TemporaryDirectory(prefix="circle-hub-agent-") as folder, TemporaryFile() as given:
        (workplace := Path(folder, "work")).mkdir()
        if not agent.is_a_command:  # A command may name files relative to where the user is.
            environment["PWD"] = str(workplace)
        environment |= variables
        mcp_url = variables["CIRCLE_HUB_MCP_URL"]
        given.write(prompt.encode())
        given.seek(0)
        try:
            launch = agent.kind.launch(
                Setting(agent.argument, mcp_url, Path(folder), workplace, environment)
            )
            started = subprocess.Popen(
                launch.command,
                cwd=None if agent.is_a_command else workplace,
                env={**environment, **launch.environment},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise MESSAGES.error("agent_not_started", agent=agent, cause=error.strerror) from None
        process = AgentProcess(agent, started)
        try:
            yield process
        finally:
            process.end()
