"""The command line. Only the command that was asked for is imported, so that help is instant."""

import atexit
import gc
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from .commands import COMMANDS
from .haste import hurrying

_OPTIONS_WITH_A_VALUE = ("--data", "--lang")
_NEW_OBJECTS, _NEW_OBJECTS_IN_A_CHECK = 100_000, 2_000_000
"""How many objects are made between two garbage collections."""


def main() -> None:
    arguments = sys.argv[1:]
    command = _command_in(arguments)
    # Garbage collection took a third of a command's time, during imports and again at exit.
    gc.set_threshold(_NEW_OBJECTS_IN_A_CHECK if command == "check" else _NEW_OBJECTS)
    atexit.register(gc.freeze)
    try:
        with hurrying() if command == "check" else nullcontext():
            application(arguments)(prog_name="circle-hub")
    except KeyboardInterrupt:  # While the command is imported, typer is not there to catch it.
        sys.exit(130)


def application(arguments: Sequence[str] | None = None) -> typer.Typer:
    """The commands that `arguments` may need; with none given, all of them."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    asked = None if arguments is None else _command_in(arguments)
    for name, (where, summary) in COMMANDS.items():
        module, _, attribute = where.partition(":")
        is_needed = arguments is None or name == asked
        command = (
            getattr(import_module(f".{module}", __name__), attribute) if is_needed else _listed
        )
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name, short_help=summary, help=command.__doc__ or summary)(command)
    return app


def _options(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The data directory [~/.circle-hub].")
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(metavar="zh|en", help="The language [en if the locale is English, else zh]."),
    ] = None,
) -> None:
    """Circle Hub checks an AI agent's work by code.

    Exit 0: done. 1: a check found something, or a call has errors. 2: bad usage or input.
    """
    context.obj = {"data": data, "lang": lang}


def _listed() -> None:
    pass


def _command_in(arguments: Sequence[str]) -> str | None:
    for before, word in zip(("", *arguments), arguments, strict=False):
        if not word.startswith("-") and before not in _OPTIONS_WITH_A_VALUE:
            return word
    return None
