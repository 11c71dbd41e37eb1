"""`circle-hub serve` and `circle-hub stdio`."""

import os
import signal
from contextlib import suppress
from typing import Annotated

import typer

from ...proof import seal
from ...wording import MESSAGES
from ..shell import AsUser, Shell, opened


def serve(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(help="The port; 0 takes a free one [8731].")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on [127.0.0.1].")] = None,
) -> None:
    """Serve MCP over HTTP at /mcp, with /healthz."""
    with opened(context, port=port, host=host) as shell:
        hub = shell.hub
        from ...server import listen, serve_http

        hub.integrity.require_key()
        listener = listen(shell.settings)
        url = shell.settings.model_copy(update={"port": listener.getsockname()[1]}).base_url
        _warn(shell)
        # uvicorn raises the signal again once it has stopped, and the seal must still be made.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), hub.schedule.running(hub.jobs):
            serve_http(hub, listener, lambda: shell.say("serving", url=url))
        hub.background.finish(early=True)
        seal(hub.store)


def stdio(
    context: typer.Context,
    user: AsUser = None,
    needs: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIABLE", help="Refuse to start unless this variable is set."),
    ] = None,
) -> None:
    """Serve MCP over standard input and output, as one session."""
    with opened(context, user=user) as shell:
        for name in needs or ():
            value = os.environ.get(name, "")
            # Some clients leave the placeholder of an unset variable as it is.
            if not value or value.endswith(f"{name}}}"):
                raise MESSAGES.error("variable_needed", name=name)
        caller = shell.caller
        from ...server import serve_stdio

        shell.hub.integrity.require_key()
        _warn(shell)
        with suppress(KeyboardInterrupt):
            serve_stdio(shell.hub, caller)
        seal(shell.hub.store)


def _warn(shell: Shell) -> None:
    packs = shell.hub.packs
    warnings = [
        MESSAGES.text("pack_is_broken", name=p.name, problem=p.problem) for p in packs.broken()
    ]
    if not any(pack.manifest.tasks for pack in packs.active()):
        warnings.append(MESSAGES.text("next_install"))
    if not shell.settings.sandboxed:
        warnings.append(MESSAGES.text("sandbox_is_off"))
    for warning in warnings:
        shell.write(warning.to(shell.language), error=True)
