"""Where a browser finds this Hub, which a command can't know from its own settings."""

from ..records import Store, pointers
from ..runs import Run
from ..wiring import wired

_SERVED = "served-at"
"""The pointer that lists each address `serve` has used, with its start time, oldest first."""


@wired
class Addresses:
    store: Store

    def note_serving(self, url: str) -> None:
        while True:
            served = self._served()
            if served and served[-1][1] == url:
                return
            with self.store.write() as connection:
                if pointers.swap(
                    connection, _SERVED, served, [*(served or ()), [self.store.now(), url]]
                ):
                    return

    def console_url(self, when: str | None = None) -> str:
        """The public URL, or else the address served at the time `when` (by default, now)."""
        settings = self.store.settings
        served = None if settings.public_url else self._served()
        if not served:
            return settings.base_url
        return next((url for since, url in served[::-1] if not when or since <= when), served[0][1])

    def run_url(self, run: Run) -> str:
        """Uses the address from when the run started, so that a replayed receipt is identical."""
        return f"{self.console_url(run.row.created_at if run.row else None)}/runs/{run.id}"

    def _served(
        self,
    ) -> list[list[str]] | None:
        with self.store.read() as connection:
            served: list[list[str]] | None = pointers.get(connection, _SERVED)
        return served
