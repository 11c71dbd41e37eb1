"""`circle-hub` in real processes that are forked from one which has done the imports.

The imports are most of a command's time, and the suite runs hundreds. The tutorials and the demo
start Python itself.
"""

import atexit
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

from circle_hub.cli import main
from circle_hub_demo import ScratchHub

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["hub_warmed"])


class Forked:
    """As much of `Popen` as the tests use."""

    def __init__(self, arguments, environment, streams, folder="."):
        _start_the_fork_server()
        given = (arguments, environment, [*map(str, streams)], _import_path(), str(folder))
        self._process = _FORKS.Process(target=_command, args=given, daemon=True)
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):  # It has just ended.
                os.kill(self.pid, number)

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.poll()


class ForkedHub(ScratchHub):
    def start(self, port=0):
        if self._needs_its_own_python:
            return super().start(port)
        with tempfile.TemporaryDirectory() as folder:
            (said := Path(folder, "out")).touch()
            arguments = ["serve", "--port", str(port)]
            self.process = Forked(arguments, self.environment, [os.devnull, said])
            while not (announced := re.search(r"(http://[\w.:\[\]]+).*\n", said.read_text())):
                assert self.process.wait(0.02) is None, said.read_text()
        self.url = announced[1]
        return None

    def stop(self):
        if isinstance(self.process, Forked):
            self.process.send_signal(signal.SIGTERM)
            self.process.wait()
            self.process = None
        super().stop()

    def run(self, *arguments, stdin=""):
        if self._needs_its_own_python:
            return super().run(*arguments, stdin=stdin)
        return run_forked(arguments, self.environment, stdin)

    @property
    def _needs_its_own_python(self):
        return "PYTHONPATH" in self.environment


def run_forked(arguments, environment, stdin="", folder="."):
    with tempfile.TemporaryDirectory() as scratch:
        given, *printed = streams = [Path(scratch, name) for name in ("in", "out", "err")]
        given.write_text(stdin)
        code = Forked([*map(str, arguments)], environment, streams, folder).wait()
        return subprocess.CompletedProcess(arguments, code, *map(Path.read_text, printed))


@cache
def _start_the_fork_server():
    """It is not given this process's `sys.path`, and would skip what it can't import."""
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        forkserver.ensure_running()


@cache
def _import_path():
    """Without the folders that pytest has added."""
    script = "import json, sys; print(json.dumps(sys.path[1:]))"
    return json.loads(subprocess.check_output([sys.executable, "-E", "-c", script]))


def _command(arguments, environment, streams, import_path, folder):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.path[:] = ["circle-hub", *arguments], import_path
    for number, (name, path) in enumerate(
        zip(("stdin", "stdout", "stderr"), streams, strict=False)
    ):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
        setattr(sys, name, os.fdopen(number, "w" if number else "r", 1, "utf-8", closefd=False))
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # multiprocessing would skip them.
