"""Where a browser finds this Hub, which a command can't know from its own settings."""

from ..records import pointers
from ..runs import Engine, Run

_SERVED = "served-at"
"""A pointer: each address that `serve` has had, with the time since when, oldest first."""


def note_serving(engine: Engine, url: str) -> None:
    while True:
        served = _served(engine)
        if served and served[-1][1] == url:
            return
        with engine.store.write() as connection:
            if pointers.swap(
                connection, _SERVED, served, [*(served or ()), [engine.store.now(), url]]
            ):
                return


def console_url(engine: Engine, when: str | None = None) -> str:
    """The public URL; else the address that was served at a time, by default the latest."""
    settings = engine.store.settings
    served = None if settings.public_url else _served(engine)
    if not served:
        return settings.base_url
    return next((url for since, url in served[::-1] if not when or since <= when), served[0][1])


def run_url(run: Run) -> str:
    """At the address of the run's start, so that every process replays the same receipt."""
    return f"{console_url(run.engine, run.row.created_at if run.row else None)}/runs/{run.id}"


def _served(engine: Engine) -> list[list[str]] | None:
    with engine.store.read() as connection:
        served: list[list[str]] | None = pointers.get(connection, _SERVED)
    return served
