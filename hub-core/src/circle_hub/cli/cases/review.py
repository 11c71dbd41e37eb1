"""`circle-hub review`, which starts the runner's own wheel. The Hub itself calls no model."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Annotated

import typer

from circle_hub_contracts import Severity
from circle_hub_contracts.operations import ReviewOrder
from circle_hub_plugins.local.remote import RemoteHub

from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, Shell, assignments, opened
from .options import REQUIREMENTS, FailOn

_MODULE = "circle_hub_runner"
UNFINISHED = 2
_AGENT = "KIND[:MODEL]"

Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="FILE_OR_DIR",
        help="What the product should do. defect=FILE or history=FILE gives it another group.",
    ),
]
Jobs = Annotated[int, typer.Option(min=1, max=32, help="The most agents at a time.")]
MaxMinutes = Annotated[float | None, typer.Option(min=0.001, help="Stop after this.")]
MaxTokens = Annotated[int | None, typer.Option(min=1, help="Stop once the agents report so many.")]
Product = Annotated[str | None, typer.Option(help="The product to check commands for.")]
Build = Annotated[str | None, typer.Option(help="Its build, alias or line.")]


def review(
    context: typer.Context,
    target: Annotated[str, typer.Argument(metavar="FILE_OR_DIR", help="The cases.")],
    sources: Sources = None,
    requirements: Annotated[list[str] | None, REQUIREMENTS] = None,
    drafter: Annotated[
        str | None,
        typer.Option(
            metavar=_AGENT,
            help="claude-code, codex, gemini, opencode, api:PROVIDER:MODEL, command:PROGRAM ARGS.",
        ),
    ] = None,
    verifier: Annotated[
        str | None, typer.Option(metavar=_AGENT, help="Another model, or none.")
    ] = None,
    product: Product = None,
    build: Build = None,
    parameters: Assignments = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Continue this run, not the last review of the path."),
    ] = None,
    fail_on: Annotated[
        FailOn, typer.Option(help="The lowest severity that exits 1.", case_sensitive=False)
    ] = FailOn.MAJOR,
    output: Annotated[
        str | None, typer.Option(metavar="FILE", help="For the report. Its suffix is the format.")
    ] = None,
    jobs: Jobs = 4,
    max_minutes: MaxMinutes = None,
    max_tokens: MaxTokens = None,
    stall_minutes: Annotated[
        float, typer.Option(min=0.001, help="Restart an agent that makes no progress for so long.")
    ] = 10,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Have one agent review the cases and another verify it, and write the report.

    Run again, it is the next round, or goes on where it stopped. Exit 0 or 1 as the gate would;
    2 if the review could not be finished.
    """
    with opened(context, as_json, user, error_exit=UNFINISHED) as shell:
        order = ReviewOrder.model_construct(
            target=target,
            sources=sources or [],
            requirements=requirements or [],
            product=product,
            build=build,
            parameters=assignments(parameters),
            after=after,
            drafter=drafter,
            verifier=verifier,
            fail_on=Severity(fail_on),
            output=output,
            reports=str(shell.settings.data / "reports"),
            jobs=jobs,
            max_minutes=max_minutes,
            max_tokens=max_tokens,
            stall_minutes=stall_minutes,
            as_json=as_json,
            language=shell.language,
        )
        with hub_for_the_runner(shell) as hub:
            code = run_runner(hub, order).returncode
    raise typer.Exit(code if code in (0, 1) else UNFINISHED)


@contextmanager
def hub_for_the_runner(shell: Shell) -> Iterator[RemoteHub]:
    """The team's Hub, or else this machine's, served for as long as it is needed."""
    if find_spec(_MODULE) is None:
        raise MESSAGES.error("runner_absent")
    if shell.remote:
        yield shell.remote
        return
    from ...proof import seal
    from ...server import served_on_loopback

    hub, caller = shell.hub, shell.caller
    hub.integrity.require_key()
    with hub.tokens.lent(caller.user) as secret, served_on_loopback(hub) as url:
        yield RemoteHub(url, secret, shell.language)
    seal(hub.store)


def run_runner(
    hub: RemoteHub, *orders: ReviewOrder, capture: bool = False
) -> "subprocess.CompletedProcess[bytes]":
    """A signal is passed on, and the Hub stays up until the runner has ended its agents."""
    environment = os.environ | {"CIRCLE_HUB_URL": hub.url, "CIRCLE_HUB_TOKEN": hub.token}
    # With -P, no module is imported from the folder under review.
    command = [sys.executable, "-P", "-m", _MODULE, *(json.dumps(dict(each)) for each in orders)]
    output = subprocess.PIPE if capture else None
    with subprocess.Popen(command, env=environment, stdout=output) as runner:
        before = {
            each: signal.signal(each, lambda number, _: runner.send_signal(number))
            for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        }
        printed = runner.communicate()[0]
    for each, handler in before.items():
        signal.signal(each, handler)
    return subprocess.CompletedProcess(command, runner.returncode, printed)
