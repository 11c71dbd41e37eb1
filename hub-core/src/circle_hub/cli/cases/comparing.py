"""`circle-hub eval run`: each drafter reviews the same planted copies, and is scored."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from circle_hub_contracts.operations import ReviewOrder
from circle_hub_plugins.local import project_file_for

from ...wording import MESSAGES
from ..shell import AsJson, Assignments, AsUser, Shell, assignments, opened
from .review import (
    UNFINISHED,
    Build,
    Jobs,
    MaxMinutes,
    MaxTokens,
    Product,
    Sources,
    hub_for_the_runner,
    run_runner,
)

if TYPE_CHECKING:
    from ...history.scoring import Key


def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE_OR_DIR", help="The cases.")],
    drafters: Annotated[
        list[str], typer.Option("--drafter", metavar="KIND[:MODEL]", help="As for review.")
    ],
    seeds: Annotated[int, typer.Option(min=1, max=20, help="How many copies to plant.")] = 3,
    sources: Sources = None,
    product: Product = None,
    build: Build = None,
    parameters: Assignments = None,
    jobs: Jobs = 4,
    max_minutes: MaxMinutes = None,
    max_tokens: MaxTokens = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Plant faults in copies of the cases, have each drafter review them, and score them.

    Exit 2 if a review could not be finished.
    """
    with (
        opened(context, as_json, user, error_exit=UNFINISHED) as shell,
        TemporaryDirectory() as folder,
    ):
        if shell.remote:
            raise MESSAGES.error("remote_cannot", command="eval run")
        project = project_file_for(file).with_flags(product, build, None, assignments(parameters))
        common = {
            "sources": sources or project.sources,
            "product": project.product,
            "build": project.build,
            "verifier": "none",
            "draft_only": True,
            "reports": folder,
            "jobs": jobs,
            "max_minutes": max_minutes,
            "max_tokens": max_tokens,
            "as_json": True,
            "language": shell.language,
        }
        drafters, (name, data) = [*dict.fromkeys(drafters)], shell.read_path(file)
        orders: list[ReviewOrder] = []
        keys = []
        for seed in range(1, seeds + 1):
            copy = shell.hub.scoring.plant(
                shell.caller,
                name,
                data,
                seed,
                project.parameters,
                None,
                project.product,
                project.build,
            )
            for drafter in drafters:
                # Each copy gets its own path, so that no draft counts as the next round of another.
                target = Path(folder, str(len(orders)), f"cases{copy.suffix}")
                target.parent.mkdir()
                target.write_bytes(copy.data)
                order = common | {"target": str(target), "drafter": drafter}
                orders.append(ReviewOrder.model_validate(order))
                keys.append(copy.key)
        with hub_for_the_runner(shell) as hub:
            done = run_runner(hub, *orders, capture=True)
        reviews = list(zip(keys, map(json.loads, done.stdout.splitlines()), strict=False))
        scores = _scores(shell, drafters, reviews)
        if as_json:
            errors = [error for _, review in reviews for error in review["errors"]]
            shell.json({"seeds": seeds, "drafters": scores, "errors": errors})
        elif any(each["runs"] for each in scores):
            shell.table("eval_run_columns", map(_row, scores))
            shell.say("eval_run_legend")
    raise typer.Exit(done.returncode and UNFINISHED)


def recall_cells(recall: Any) -> list[str]:
    return [
        f"{recall['count']}/{recall['of']}",
        f"{recall['share'] or 0:.0%}",
        f"{recall['low']:.0%}–{recall['high']:.0%}",
        f"{recall['random']:.0%}",
    ]


def _scores(shell: Shell, drafters: list[str], reviews: list[tuple["Key", Any]]) -> list[Any]:
    """Score the drafts. A failed agent scores zero; a draft stopped by a limit is left out."""
    attempts: list[list[tuple[Key, list[str]]]] = [[] for _ in drafters]
    tokens, spent = [0] * len(drafters), 0
    for number, (key, review) in enumerate(reviews):
        # The runner counts the tokens of all its reviews together.
        tokens[number % len(drafters)] += review["usage"]["total_tokens"] - spent
        spent = review["usage"]["total_tokens"]
        if review["draft"] and not review.get("stopped"):
            drafts = [each["draft"] for each in review.get("blocks", [review])]
            attempts[number % len(drafters)].append((key, drafts))
    return [
        {
            "drafter": drafter,
            **shell.hub.scoring.score_attempts(shell.caller, own),
            "drafts": [run for _, drafts in own for run in drafts],
            "tokens": used,
        }
        for drafter, own, used in zip(drafters, attempts, tokens, strict=True)
    ]


def _row(score: Any) -> list[object]:
    others = score["other_findings"]["count"]
    cells = recall_cells(score["beyond_code"])
    return [score["drafter"], score["runs"], *cells, others, score["tokens"] or "-"]
