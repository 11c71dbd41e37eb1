"""Gathering a run's records for its pack to lay out."""

import json
import shlex
from collections import Counter

from circle_hub_contracts import (
    JsonObject,
    Language,
    Report,
    Section,
    Standing,
    TargetKind,
)
from circle_hub_plugins import escaped

from ..wording import MESSAGES
from . import commentary
from .blocks import overall
from .judging import assessment_at, outcome_of
from .lookup import handed_result, result_of
from .partitions import partitions
from .plain_report import plain_report
from .run import Run
from .verifications import Verifications, verifications_of


def report(run: Run, language: Language) -> Report:
    verifications = verifications_of(run)
    now = standing(run, verifications)
    arguments = {
        "run": lambda: run.context,
        "items": lambda: run.items,
        "standing": lambda: now,
        "language": lambda: language,
    }
    pack = run.pack_or_successor
    laid_out = pack and run.engine.packs.call(pack, "hub_render", Report, arguments, run.answer)
    laid_out = laid_out or plain_report(run.locked.title, now, language)
    first, *rest = laid_out.sections or [Section(title=MESSAGES.say(language, "reading"), text="")]
    # These are the Hub's own words, so that no pack's report can leave them out.
    notes = [*map(escaped, filter(None, [reading_of_target(run, language)]))]
    notes += _caveats(run, verifications, language)
    first = first.model_copy(update={"text": "\n\n".join(filter(None, (first.text, *notes)))})
    closing = (*_listed(verifications, language), *commentary.sections(run, language))
    sections = (first, *rest, *closing)
    return laid_out.model_copy(update={"sections": tuple(s for s in sections if s.text)})


def standing(run: Run, verifications: Verifications) -> Standing:
    later = None if verifications.draft != run.id else verifications.standing
    assessment = assessment_at(run, run.turn)
    placed = partitions(run.task.requirements, run.items, assessment, run.turn.rounds_left)
    own = result_of(run)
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
        own=own and own.model_copy(update={"outcome": outcome_of(run)}),
        later=result_of(later) if later else None,
        overall=overall(later or run),
        sandboxed=run.turn.sandboxed,
    )


def reading_of_target(run: Run, language: Language) -> str | None:
    """One plain sentence or two: how the target was read, and what that left out."""
    projection, coverage = run.material.projection, run.locked.coverage
    if run.task.target is TargetKind.NONE or not run.locked.projection:
        return None
    rule = MESSAGES.text("reading_rule", rule=projection.rule) if projection.rule else ""
    counts = {
        "count": len(projection.items),
        "outside": len(projection.outside) + len(projection.ignored),
    }
    said = [MESSAGES.say(language, "reading_found", rule=rule, **counts)]
    if coverage and coverage.settings:
        key = "reading_no_default" if coverage.default_items is None else "reading_differs"
        values = coverage.model_dump() | {"settings": as_flags(coverage.settings)[:600]}
        said.append(MESSAGES.say(language, key, **values))
    return " ".join(said)


def as_flags(settings: JsonObject) -> str:
    """As `--set` flags that can be pasted into a shell."""

    def typed(value: object) -> str:
        is_word = (
            isinstance(value, str)
            and value.isidentifier()
            and value not in ("true", "false", "null")
        )
        return (
            str(value) if is_word else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        )

    return " ".join(f"--set {shlex.quote(f'{k}={typed(v)}')}" for k, v in settings.items())


def _caveats(run: Run, verifications: Verifications, language: Language) -> list[str]:
    stands, caveats = verifications.standing, []
    if lifted := verifications.overruled.get(run.id):
        values = {"by": escaped(lifted.by), "reason": escaped(lifted.reason)}
        caveats.append(MESSAGES.say(language, "this_one_overruled", **values))
    elif stands and run.id not in (verifications.draft, stands.id) and verifications.is_better(run):
        caveats.append(
            MESSAGES.say(language, "worse_one_stands", run=stands.id, outcome=_outcome(stands))
        )
    if verifications.hidden:
        caveats.append(MESSAGES.say(language, "verifications_hidden", count=verifications.hidden))
    return caveats


def _listed(verifications: Verifications, language: Language) -> list[Section]:
    lines = []
    for each in verifications.readable:
        models = dict.fromkeys(author.model for author in each.turn.authors if author.model)
        line = f"- {each.id} ({escaped(', '.join(models) or '-')}): {_outcome(each)}"
        if lifted := verifications.overruled.get(each.id):
            values = {"by": escaped(lifted.by), "reason": escaped(lifted.reason)}
            line += " " + MESSAGES.say(language, "verification_overruled", **values)
        elif each is verifications.standing:
            line += " " + MESSAGES.say(language, "verification_stands")
        lines.append(line)
    return [Section(title=MESSAGES.say(language, "verifications"), text="\n".join(lines))]


def _outcome(run: Run) -> str:
    return escaped(", ".join(f"{k} {v}" for k, v in (run.turn.outcome or {}).items()))
