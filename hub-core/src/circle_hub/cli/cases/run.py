"""`circle-hub run`."""

import hashlib
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from circle_hub_contracts import FindingEventKind, JsonObject, RunState
from circle_hub_contracts.operations import IsInput, ListRuns, ShowRun, WriteReport, WrittenReport
from circle_hub_plugins.local import printable

from ...wording import MESSAGES
from ..shell import AsJson, AsUser, Shell, opened
from .computing import start

app = typer.Typer()
app.command()(start)


@app.command("list")
def list_runs(
    context: typer.Context,
    state: Annotated[RunState | None, typer.Option(help="Only runs in this state.")] = None,
    task: Annotated[str | None, typer.Option(help="Only runs of this task.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the latest so many.")] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """List runs, the most recently changed first."""
    with opened(context, as_json, user) as shell:
        found = shell.ask(ListRuns(state=state, task=task, limit=limit and min(limit, 2**31)))
        shell.listing("runs", found, "run", "task", "state", "owner", "title", "outcome")


@app.command()
def show(context: typer.Context, run: str, user: AsUser = None, as_json: AsJson = False) -> None:
    """Show a run and its latest receipt."""
    with opened(context, as_json, user) as shell:
        shown = shell.ask(ShowRun(run=run))
        shell.json(shown) if as_json else _describe(shell, shown)


@app.command()
def report(
    context: typer.Context,
    run: str,
    kind: Annotated[
        str,
        typer.Option(
            "--format", metavar="FORMAT", help="md, html, xlsx, km, xmind, sarif or junit."
        ),
    ] = "md",
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here.")] = None,
    path: Annotated[
        str | None,
        typer.Option("--path", metavar="PATH", help="The target's path in its repository."),
    ] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's report, or write it to a file."""
    with opened(context, as_json, user) as shell:
        made = WrittenReport.model_validate(
            shell.ask(WriteReport(runs=[run], format=kind, path=path))
        )
        about: JsonObject = {"run": run, "format": made.format}
        if output is not None:
            _save(shell, run, output, made.data)
            shell.done(about | {"output": str(output)}, "report_written")
        elif not made.is_text and (as_json or sys.stdout.isatty()):
            raise MESSAGES.error("export_needs_output", format=made.format, name=made.name)
        elif as_json:
            shell.json(about | {"text": made.data.decode()})
        elif sys.stdout.isatty() or made.format == "md":
            shell.write(made.data.decode())
        else:
            shell.echo(made.data, ends_line=False)


@app.command()
def export(
    context: typer.Context,
    run: str,
    output: Annotated[Path, typer.Option(metavar="F.zip", help="Write it here.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Write the lineage's records and cited sources, signed, for `verify` to check anywhere."""
    with opened(context, as_json, user) as shell:
        bundle = shell.hub.integrity.export_run(shell.caller, run)
        _save(shell, run, output, bundle)
        shell.done({"run": run, "output": str(output)}, "run_exported")


@app.command()
def share(
    context: typer.Context,
    run: str,
    other: Annotated[str, typer.Argument(metavar="USER")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Let another user read a run and its sources, and verify its result."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.grants.share(shell.caller, run, other), "run_shared")


@app.command()
def unshare(
    context: typer.Context,
    run: str,
    other: Annotated[str, typer.Argument(metavar="USER")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw a share. The user keeps only the runs that they made from it."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.grants.unshare(shell.caller, run, other), "run_unshared")


@app.command()
def overrule(
    context: typer.Context,
    run: Annotated[str, typer.Argument(help="A completed verification or review.")],
    reason: Annotated[str, typer.Option(help="Kept with the record, and shown in reports.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Decide, as an admin, that a verification no longer counts at the gate or in reports."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.verifications.overrule(shell.caller, run, reason), "run_overruled")


@app.command()
def unwaive(
    context: typer.Context,
    run: str,
    fact: Annotated[str, typer.Argument(help="A waived fact's id, such as fact-3.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Withdraw a waiver."""
    with opened(context, as_json, user) as shell:
        shell.done(
            shell.hub.decisions.on_fact(shell.caller, run, fact, FindingEventKind.REOPENED, "-"),
            "run_unwaived",
        )


@app.command()
def waive(
    context: typer.Context,
    run: str,
    fact: Annotated[str, typer.Argument(help="A fact's id, such as fact-3.")],
    reason: Annotated[str, typer.Option(help="Why it is intended.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Say that one fault is intended. It is no violation while its item is unchanged."""
    with opened(context, as_json, user) as shell:
        shell.done(
            shell.hub.decisions.on_fact(
                shell.caller, run, fact, FindingEventKind.DISMISSED, reason
            ),
            "run_waived",
        )


def _save(shell: Shell, run: str, output: Path, data: bytes) -> None:
    """Write the output file, but never overwrite what the Hub has reviewed."""
    try:
        if output.is_file() and output.stat().st_size:
            with output.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            real = output.resolve()
            if digest != hashlib.sha256(data).hexdigest():
                if real.is_relative_to(shell.settings.data):
                    raise MESSAGES.error("output_is_data", path=output)
                names = [printable(each.name) for each in (output, real)]
                if shell.ask(IsInput(run=run, names=names, sha256=digest)):
                    raise MESSAGES.error("output_is_input", path=output)
        output.write_bytes(data)
    except OSError as error:
        raise MESSAGES.error("output_unwritable", path=output, cause=error.strerror) from None


def _describe(shell: Shell, run: Any) -> None:
    receipt = run["receipt"] or {}
    fields = ("run", "task", "pack_version", "title", "item_count", "fact_count", "rounds_left")
    shell.say("run_head", state=RunState(run["state"]), **{name: run[name] for name in fields})
    if run["shared_with"]:
        shell.say("run_readers", users=", ".join(run["shared_with"]))
    shell.listing("sources", run["sources"], "ref", "title", "role", "group", "origin")
    for gap in run["evidence_gaps"]:
        shell.write(f"- {gap['reason']}")
    if receipt:
        counts = ("id", "tier", "satisfied", "violated", "unknown", "not_applicable", "reasons")
        shell.write("")
        shell.listing("requirements", receipt["requirements"], *counts)
        shell.write("")
        shell.listing("receipt", [receipt], "partitions", "outcome", "result")
        shell.errors(receipt["errors"])
        shell.write(f"\n{receipt['url']}")
    advice = receipt if receipt and run["state"] == RunState.OPEN else run
    shell.write(f"\n{advice['next']}")
