"""`circle-hub run start`."""

import sys
from typing import Annotated

import typer

from circle_hub_contracts import ReportTable

from ...assignments import texts_of
from ...runs import Run, RunRequest
from ..shell import AsJson, Assignments, AsUser, Shell, opened

_ROWS_SHOWN = 100


def start(
    context: typer.Context,
    task: Annotated[str, typer.Argument(help="A task that needs no model.")],
    target: Annotated[
        str | None,
        typer.Option(metavar="FILE_OR_ID", help="A file, run, reference or external id."),
    ] = None,
    product: Annotated[str | None, typer.Option(help="Any of the product's names.")] = None,
    build: Annotated[str | None, typer.Option(help="A build, an alias or a line.")] = None,
    parameters: Assignments = None,
    schedule: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Have serve run it instead: cron in UTC, 6h, 1d or off."),
    ] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Run a task that needs no model, and print its tables. Exit 1 when a fault is found, or an
    execution leaves a result unknown."""
    with opened(context, as_json, user) as shell:
        given = shell.hub.computed_runs.as_declared(shell.caller, task, texts_of(parameters or ()))
        request = RunRequest(
            task=task, target=target, product=product, build=build, parameters=given
        )
        if schedule:
            name = "/".join(filter(None, (task, product, build, target)))
            job = shell.hub.computed_runs.plan(shell.caller, request, name, schedule)
            shell.done(job, "job_saved")
            return
        run = shell.hub.computed_runs.compute(shell.caller, request)
        if run.is_executing:
            run = _awaited(shell, run)
        if as_json:
            shell.json(shell.hub.computed_runs.whole(run, shell.caller))
        else:
            summary, tables = shell.hub.computed_runs.tables_of(run, shell.caller)
            shell.write("\n".join(summary))
            for table in tables:
                shell.write(f"\n{table.title} ({len(table.rows)})")
                _print(table)
            shell.say("computed", run=run.id, rows=_ROWS_SHOWN)
        code = int(run.has_a_fault or shell.hub.executions.is_inconclusive(run))
    raise typer.Exit(code)


def _awaited(shell: Shell, run: Run) -> Run:
    """Ctrl-C cancels the execution, whose cleanup still runs."""
    try:
        for _ in shell.progress(
            shell.hub.executions.followed(run), "executing", shell.hub.executions.progress(run)[1]
        ):
            pass
    except KeyboardInterrupt:
        shell.hub.executions.cancel(run, shell.caller)
        shell.hub.background.finish()
    return shell.hub.runs.again(run)


def _print(table: ReportTable) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    def shown(cell: object) -> Text:
        text = "" if cell is None else str(cell)
        return Text("".join(each if each.isprintable() else " " for each in text))

    columns = (Column(shown(title), overflow="fold") for title in table.columns)
    drawn = Table(*columns, box=None, pad_edge=False)
    for row in table.rows[:_ROWS_SHOWN]:
        drawn.add_row(*map(shown, row))
    Console(width=None if sys.stdout.isatty() else 240).print(drawn)
