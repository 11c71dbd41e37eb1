"""`circle-hub schedule`."""

from typing import Annotated

import typer

from ..shell import AsJson, opened

app = typer.Typer()


@app.command("list")
def list_jobs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the jobs that `serve` runs."""
    with opened(context, as_json) as shell:
        shell.hub.schedule.add_defaults(shell.hub.jobs)
        found = shell.hub.schedule.list_jobs(shell.caller)
        shell.listing("jobs", found, "name", "when", "next", "last", "problem")


@app.command("set")
def set_job(
    context: typer.Context,
    name: str,
    when: Annotated[str, typer.Argument(help="Five cron fields in UTC, 30m, 6h, 1d, or off.")],
    as_json: AsJson = False,
) -> None:
    """Change when a job runs. It needs no restart."""
    with opened(context, as_json) as shell:
        shell.hub.schedule.add_defaults(shell.hub.jobs)
        shell.done(shell.hub.schedule.set_job(shell.caller, name, when), "job_saved")
