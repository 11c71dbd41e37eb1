"""What the user sees. With `--json`, standard output has the JSON alone."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

from circle_hub_contracts import HubError, Language
from circle_hub_contracts.operations import RunStatus

from .wording import MESSAGES

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Terminal:
    def __init__(self, language: Language, as_json: bool) -> None:
        self.language, self._as_json = language, as_json
        self._progress = Progress(
            *("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._bars: dict[str, TaskID] = {}
        self._statuses: dict[str, dict[str | None, RunStatus]] = {}

    def write(self, text: str, *, aside: bool = False) -> None:
        """Print text without control characters, which could take over the terminal."""
        stream = sys.stderr if aside or self._as_json else sys.stdout
        print(_CONTROL.sub("\ufffd", text), file=stream, flush=True)

    def say(self, key: str, /, **values: object) -> None:
        self.write(MESSAGES.say(self.language, key, **values))

    def note(self, key: str, /, **values: object) -> None:
        self.write(MESSAGES.say(self.language, key, **values), aside=True)

    def error(self, error: HubError) -> None:
        for each in error.problems:
            message, fix = each.message.to(self.language), each.fix.to(self.language)
            self.write(f"{each.code}: {message}\n  → {fix}", aside=True)

    @contextmanager
    def bars(self, totals: dict[str, int]) -> Iterator[None]:
        """Show a progress bar for the draft and one for the verification, counted in cases."""
        for part, total in totals.items():
            title = MESSAGES.say(self.language, f"bar_{part}")
            self._bars[part], self._statuses[part] = self._progress.add_task(title, total=total), {}
        with self._progress:
            yield

    def advance(self, part: str, block: str | None, status: RunStatus) -> None:
        self._statuses[part][block] = status
        self._progress.update(
            self._bars[part], completed=sum(e.read for e in self._statuses[part].copy().values())
        )
