"""`circle-hub schedule`."""

from typing import Annotated

import typer

from ..service import jobs, schedule
from .shell import AsJson, opened

app = typer.Typer()


@app.command("list")
def list_jobs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the jobs that `serve` runs."""
    with opened(context, as_json) as shell:
        schedule.add_defaults(shell.engine, jobs.ACTIONS)
        found = schedule.list_jobs(shell.engine, shell.caller)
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
        schedule.add_defaults(shell.engine, jobs.ACTIONS)
        shell.done(schedule.set_job(shell.engine, shell.caller, name, when), "job_saved")
