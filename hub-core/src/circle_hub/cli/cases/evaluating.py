"""`circle-hub eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from circle_hub_contracts import JsonObject
from circle_hub_plugins.local import read_local

from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, assignments, opened
from .comparing import recall_cells, run

app = typer.Typer()
app.command()(run)


@app.command()
def plant(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE_OR_DIR", help="The cases.")],
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**32, help="It picks the faults.")],
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="For the copy.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="K", help="For the key.")] = None,
    pack: Annotated[str | None, typer.Option(help="The pack whose faults to plant.")] = None,
    product: Annotated[str | None, typer.Option(help="Any of the product's names.")] = None,
    build: Annotated[str | None, typer.Option(help="It must lack the planted commands.")] = None,
    parameters: Assignments = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Write a copy with known faults and, apart from it, the key. No file is overwritten."""
    with opened(context, as_json, user) as shell:
        (name, data), given = shell.read_path(file), assignments(parameters)
        copy = shell.hub.scoring.plant(shell.caller, name, data, seed, given, pack, product, build)
        file = file.resolve() if file.is_dir() else file
        output = output or file.with_name(f"{file.stem}-{seed}{copy.suffix}")
        key = key or output.with_name(f"{output.stem}.key.json")
        if output.suffix.lower() != copy.suffix or key == output:
            raise MESSAGES.error("eval_output_misnamed", suffix=copy.suffix)
        _write_new({output: copy.data, key: copy.key.model_dump_json(indent=1).encode()})
        told: JsonObject = {
            "copy": str(output),
            "key": str(key),
            "faults": len(copy.key.faults),
            "skipped": [*copy.key.skipped],
        }
        shell.done(told, "eval_planted", skipped=", ".join(copy.key.skipped) or "-")


@app.command()
def score(
    context: typer.Context,
    runs: Annotated[list[str], typer.Argument(metavar="RUN...")],
    key: Annotated[Path, typer.Option(metavar="K", help="The key that plant wrote.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Give the runs' recall on the planted faults, beside what random locations would score."""
    with opened(context, as_json, user) as shell:
        data = read_local(key, shell.settings.limit)
        scored: Any = shell.hub.scoring.score(shell.caller, runs, data)
        if not as_json:
            beyond = MESSAGES.say(shell.language, "eval_beyond_code")
            rows = scored["kinds"] | {"Σ": scored["recall"], beyond: scored["beyond_code"]}
            shell.table("eval_columns", ([kind, *recall_cells(e)] for kind, e in rows.items()))
            if scored["mixed_versions"]:
                shell.say("ui_mixed_versions", versions=", ".join(scored["mixed_versions"]))
        shell.done(scored, "eval_scored", **scored["other_findings"])


def _write_new(files: dict[Path, bytes]) -> None:
    try:
        for path, data in files.items():
            if path.exists() and path.read_bytes() != data:
                raise MESSAGES.error("eval_output_exists", path=path)
        for path, data in files.items():
            path.write_bytes(data)
    except OSError as error:
        raise MESSAGES.error(
            "output_unwritable", path=error.filename, cause=error.strerror
        ) from None
