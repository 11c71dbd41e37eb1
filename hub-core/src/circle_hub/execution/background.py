"""The executions that this process has under way."""

import threading
from collections.abc import Callable


class Background:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        """Once set, each execution ends after its current line and its cleanup."""
        self._ends: dict[str, threading.Event] = {}

    def start(self, run: str, work: Callable[[], None]) -> None:
        def working() -> None:
            try:
                work()
            finally:
                self._ends.pop(run).set()

        self._ends[run] = threading.Event()
        threading.Thread(target=working, name=run, daemon=True).start()

    def wait(self, run: str, seconds: float) -> None:
        if end := self._ends.get(run):
            end.wait(seconds)

    def finish(self, *, early: bool = False) -> None:
        """Wait for them all. Ctrl-C makes them end early; a second one abandons them."""
        if early:
            self.stopping.set()
        try:
            for end in list(self._ends.values()):
                end.wait()
        except KeyboardInterrupt:
            if self.stopping.is_set():
                raise
            self.finish(early=True)
