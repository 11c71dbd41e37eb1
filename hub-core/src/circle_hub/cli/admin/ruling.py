"""`circle-hub ruling`."""

from typing import Annotated

import typer

from ..shell import AsJson, AsUser, opened

app = typer.Typer()


@app.command()
def add(
    context: typer.Context,
    task: str,
    requirement: str,
    value: str,
    reason: Annotated[str, typer.Option(help="Why it is acceptable.")],
    as_json: AsJson = False,
) -> None:
    """Approve a value for a task's requirement. A ruling can't be removed."""
    with opened(context, as_json) as shell:
        added = shell.hub.rulings.add(shell.caller, task, requirement, value, reason)
        shell.done(added, "ruling_added")


@app.command("list")
def list_rulings(
    context: typer.Context,
    task: Annotated[str | None, typer.Option(help="Only this task's.")] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """List the approved values, with who approved each, when and why."""
    with opened(context, as_json, user) as shell:
        found = shell.hub.rulings.listed(shell.caller, task)
        shell.listing("rulings", found, "task", "requirement", "value", "by", "at", "reason")
