"""Writing a report or a bundle to a file, but never over what the Hub has reviewed."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ..access import Caller
from ..records import Store
from ..runs import Runs
from ..wording import MESSAGES


@dataclass(frozen=True)
class ReportSaver:
    store: Store
    runs: Runs

    def save(self, caller: Caller, run_id: str, output: Path, data: bytes) -> None:
        try:
            if output.is_file() and output.stat().st_size:
                self._hold_to_replaceable(caller, run_id, output, data)
            output.write_bytes(data)
        except OSError as error:
            raise MESSAGES.error("output_unwritable", path=output, cause=error.strerror) from None

    def _hold_to_replaceable(self, caller: Caller, run_id: str, output: Path, data: bytes) -> None:
        """An input is known by its bytes; one that was edited since the run, by its name."""
        with output.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if digest == hashlib.sha256(data).hexdigest():
            return
        real = output.resolve()
        if real.is_relative_to(self.store.settings.data):
            raise MESSAGES.error("output_is_data", path=output)
        sources = self.runs.get(caller.user, run_id, None).sources.values()
        names = {Path(each.name).name.casefold() for each in sources}
        if names & {output.name.casefold(), real.name.casefold()} or self.store.objects.has(digest):
            raise MESSAGES.error("output_is_input", path=output)
