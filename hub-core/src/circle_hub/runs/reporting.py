"""Gathering a run's records for its pack to lay out."""

from collections import Counter

from circle_hub_contracts import Language, RecoverableError, Report, Standing

from ..packs import PackVersion
from . import commentary
from .blocks import overall
from .index import IS_COMPLETED, runs
from .judging import assessment_at
from .lookup import handed_result, latest, result_of
from .partitions import partitions
from .plain_report import plain_report
from .run import Run


def report(run: Run, language: Language) -> Report:
    now = standing(run)
    arguments = {
        "run": lambda: run.context,
        "items": lambda: run.items,
        "standing": lambda: now,
        "language": lambda: language,
    }
    pack = _renderer(run)
    laid_out = pack and run.engine.packs.call(pack, "hub_render", Report, arguments, run.answer)
    laid_out = laid_out or plain_report(run.locked.title, now, language)
    remarks = commentary.sections(run, language)
    return laid_out.model_copy(update={"sections": (*laid_out.sections, *remarks)})


def standing(run: Run) -> Standing:
    later = follower(run)
    assessment = assessment_at(run, run.turn)
    placed = partitions(run.task.requirements, run.items, assessment, run.turn.rounds_left)
    return Standing(
        run=run.id,
        state=run.state,
        pack_version=run.locked.pack.version,
        rule=run.material.projection.rule,
        item_count=len(placed),
        partitions=Counter(placed),
        gaps=run.locked.gaps,
        facts=run.facts,
        earlier=handed_result(run),
        own=result_of(run),
        later=result_of(later) if later else None,
        overall=overall(later or run),
        sandboxed=run.turn.sandboxed,
    )


def follower(run: Run) -> Run | None:
    """The latest completed run that took this one's result."""
    return latest(run.engine, runs.c.takes == run.id, IS_COMPLETED)


def _renderer(run: Run) -> PackVersion | None:
    """A report must open for years, so a later version of the pack may lay it out."""
    try:
        return run.pack
    except RecoverableError:
        return run.engine.packs.named(run.locked.pack.name)
