"""What every command shares: the open Hub, output for people or programs, and exit codes."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from operator import length_hint
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from circle_hub_contracts import Code, HubError, JsonObject, Language, Text, cached_property

from ..assignments import texts_of, values_of
from ..settings import Settings, load_settings
from ..wording import MESSAGES, problem_json
from .commands import ABOUT_THE_INSTALLATION, NEED_A_HUB, SERVERS

if TYPE_CHECKING:
    from circle_hub_contracts.operations import Operation
    from circle_hub_plugins.local.remote import RemoteHub

    from ..access import Caller
    from ..hub import Hub

T = TypeVar("T")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsUser = Annotated[
    str | None, typer.Option("--user", metavar="NAME", help="Act as this user [operator].")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A value, read as JSON where it is JSON."),
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LANGUAGE_VARIABLES = ("CIRCLE_HUB_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
_FOUND_SOMETHING = (
    Code.SOURCE_UNAVAILABLE,
    Code.PACK_FAILED,
    Code.STORAGE_FAILED,
    Code.PROOF_FAILED,
)


class Shell:
    def __init__(
        self, command: str, options: dict[str, Any], as_json: bool, user: str | None
    ) -> None:
        self._command = command
        self.cleanup = ExitStack()
        self._options = options
        self._user = user
        self.as_json = as_json
        self.folders: Sequence[Path] = ()
        """Those that the command is about to check."""

    @cached_property
    def settings(self) -> Settings:
        """Load the settings. A server ignores the locale of the shell that starts it."""
        is_set = self._options.get("lang") or os.environ.get("CIRCLE_HUB_LANG")
        of_locale = {} if is_set or self._command in SERVERS else {"lang": self.language}
        return load_settings(**self._options | of_locale)

    @cached_property
    def language(self) -> Language:
        """The output language. It needs no settings, so that it can be used to report bad ones."""
        named = (self._options.get("lang"), *map(os.environ.get, _LANGUAGE_VARIABLES))
        wanted = next(filter(None, named), "").strip().lower()
        return Language.EN if re.match(r"en\b|en_", wanted) else Language.ZH

    @cached_property
    def remote(self) -> "RemoteHub | None":
        if not self.settings.url:
            return None
        from circle_hub_plugins.local.remote import RemoteHub

        if self._user:
            raise MESSAGES.error("remote_has_no_user")
        token = self.settings.token.get_secret_value()
        return RemoteHub.at(self.settings.url, token, self.language)

    def ask(self, operation: "Operation") -> Any:
        """Run an operation on the Hub that `CIRCLE_HUB_URL` names, or else on the local one."""
        if self.remote:
            return self.remote.ask(operation)
        return self.hub.operations.perform(self.caller, operation)

    def read_path(self, path: Path) -> tuple[str, bytes]:
        """The name and bytes of a file or a folder."""
        from circle_hub_contracts.operations import DescribeHub
        from circle_hub_plugins.local import read_file_or_folder

        limits = self.settings.limit
        return read_file_or_folder(path, limits, lambda: self.ask(DescribeHub())["suffixes"])

    @cached_property
    def hub(self) -> "Hub":
        """Open the Hub. Read-only commands never create one, so a mistyped --data is an error."""
        from ..packs import Packs

        settings, command, packs = self.settings, self._command, None
        if settings.url and not {"data", "database_url"} & settings.model_fields_set:
            raise MESSAGES.error("remote_cannot", command=command)
        if command == "check" and settings.data.is_dir():
            # The pack's worker starts on another core while the rest is imported.
            packs = self.cleanup.enter_context(closing(Packs(settings)))
            packs.start_ahead(self.folders)
        from ..hub import Hub
        from ..records import holds_a_hub

        only_reads = command in (*NEED_A_HUB, *ABOUT_THE_INSTALLATION) or command.endswith(" list")
        if only_reads and not holds_a_hub(settings):
            is_mistyped = "data" in settings.model_fields_set and not settings.data.is_dir()
            if command in NEED_A_HUB or (is_mistyped and command not in ABOUT_THE_INSTALLATION):
                raise MESSAGES.error("no_hub_there", place=settings.data)
            empty = Path(self.cleanup.enter_context(TemporaryDirectory())).resolve()
            settings = settings.model_copy(
                update={"data": empty, "database_url": None, "objects_url": None}
            )
        return self.cleanup.enter_context(closing(Hub(settings, packs=packs)))

    @cached_property
    def caller(self) -> "Caller":
        return self.hub.local_caller(self._user)

    def say(self, key: str, /, **values: object) -> None:
        self.write(MESSAGES.say(self.language, key, **values))

    def write(self, text: str, *, error: bool = False) -> None:
        """Print text without control characters, so that a document can't control the terminal."""
        shown = _CONTROL.sub("\ufffd", text).encode(errors="replace").decode()
        self.echo(shown, error=error)

    def echo(self, output: str | bytes, *, error: bool = False, ends_line: bool = True) -> None:
        """Print as it is. If the reader has left, as `head` does, the exit code is not changed."""
        try:
            typer.echo(output, err=error, nl=ends_line)
        except OSError as failure:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), (sys.stderr if error else sys.stdout).fileno())
            if not error and not isinstance(failure, BrokenPipeError):
                self.as_json = False  # The error must go to standard error.
                raise MESSAGES.error(
                    "output_unwritable", path="stdout", cause=failure.strerror
                ) from None

    def json(self, value: object) -> None:
        """Print JSON. It is compact when piped, since every character uses an agent's context."""
        layout: Any = {"indent": 2} if sys.stdout.isatty() else {"separators": (",", ":")}
        text = json.dumps(value, ensure_ascii=False, **layout)
        if sys.stdout.isatty():
            text = _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
        self.echo(text.encode(errors="backslashreplace"))

    def done(self, value: JsonObject, key: str, /, **values: object) -> None:
        """The value as JSON, or a message filled from it."""
        if self.as_json:
            self.json(value)
        else:
            self.say(key, **(value | values))

    def remark(self, *texts: Text) -> None:
        """Print a change's side effects. With --json they go to standard error."""
        for text in texts:
            self.write(text.to(self.language), error=self.as_json)

    def listing(self, name: str, rows: Sequence[JsonObject], *fields: str) -> None:
        """`{name: rows}` as JSON, or some fields under the titles of `<name>_columns`."""
        if self.as_json:
            self.json({name: rows})
        else:
            self.table(f"{name}_columns", ([row[field] for field in fields] for row in rows))

    def table(self, key: str, rows: Iterable[Sequence[object]]) -> None:
        """`key` names a message with the columns' titles, separated by `|`."""
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        titles = MESSAGES.say(self.language, key).split("|")
        table = Table(
            *(Column(title, overflow="fold") for title in titles), box=None, pad_edge=False
        )
        for row in rows:
            table.add_row(*(Text(_CONTROL.sub("\ufffd", _cell(cell))) for cell in row))
        Console(width=None if sys.stdout.isatty() else 240).print(table)

    def progress(self, values: Iterable[T], key: str, total: int | None = None) -> Iterable[T]:
        total = total or length_hint(values)
        if total < 2 or not sys.stderr.isatty():
            return values
        from rich.console import Console
        from rich.progress import track

        title = MESSAGES.say(self.language, key)
        return track(values, title, total, console=Console(stderr=True), transient=True)

    @contextmanager
    def working(self) -> Iterator[None]:
        """A moving bar with the time so far, for long work of no known length."""
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        columns = (MESSAGES.say(self.language, "working"), BarColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            bar.add_task("", total=None)
            yield

    @contextmanager
    def counting_files(self) -> Iterator[None]:
        """A bar for the files of a folder, from when the first of them are read."""
        from ..packs import FILES_READ

        with ExitStack() as stack:
            bars: list[Any] = []

            def show(done: int, total: int) -> None:
                if not bars and done < total:
                    from rich.console import Console
                    from rich.progress import MofNCompleteColumn, Progress

                    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
                    bar = Progress(*columns, console=Console(stderr=True), transient=True)
                    bar.add_task(MESSAGES.say(self.language, "checking"), total=total)
                    bars.append(stack.enter_context(bar))
                for bar in bars:
                    bar.update(bar.task_ids[0], completed=done, refresh=True)

            stack.callback(FILES_READ.reset, FILES_READ.set(show if sys.stderr.isatty() else None))
            yield

    def errors(self, errors: Any) -> None:
        """Print errors, given in their JSON form, for a person to read."""
        for error in errors:
            place, _, name = (error.get("at") or "").rpartition("/")
            is_unnamed = place == "/parameters" and name not in error["message"]
            message = f"{name}: " * is_unnamed + error["message"]
            self.write(f"{error['code']}: {message}\n  → {error['fix']}", error=True)


@contextmanager
def opened(
    context: typer.Context,
    as_json: bool = False,
    user: str | None = None,
    error_exit: int | None = None,
    **settings: object,
) -> Iterator[Shell]:
    """Every command's body runs in this, so that an error is a message and an exit code."""
    shell = Shell(context.command_path.partition(" ")[2], context.obj | settings, as_json, user)
    try:
        _log_to(shell.settings)
        yield shell
    except HubError as error:
        errors = [problem_json(problem, shell.language) for problem in error.problems]
        shell.json({"errors": errors}) if shell.as_json else shell.errors(errors)
        raise typer.Exit(error_exit or (1 if error.code in _FOUND_SOMETHING else 2)) from None
    finally:
        shell.cleanup.close()


def assignments(pairs: Sequence[str] | None) -> JsonObject:
    return values_of(texts_of(pairs or ()))


class _DataLog(logging.FileHandler):
    """Tracebacks, a pack's too, go to `logs/hub.log` and never to the user's screen."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # `raiseExceptions` covers the writing, but not the opening.
            super().emit(record)


def _log_to(settings: Settings) -> None:
    handler = _DataLog(settings.data / "logs" / "hub.log", encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    # Otherwise a full disk prints a traceback for each line that can't be logged.
    logging.raiseExceptions = False


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "✓" if value else ""
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, dict):
        return " ".join(f"{name}={_cell(each)}" for name, each in value.items())
    return "" if value is None else str(value)
