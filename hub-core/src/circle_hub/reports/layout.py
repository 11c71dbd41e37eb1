"""Gathering a run's records for its pack to lay out."""

from collections import Counter

from circle_hub_contracts import (
    Language,
    Report,
    Section,
    Standing,
    TargetKind,
)
from circle_hub_plugins import escaped, marked

from ..assignments import as_flags
from ..checks import partitions
from ..findings import summary_of
from ..runs import (
    Comment,
    FindingLists,
    PackCalls,
    Run,
    Runs,
    RunSummary,
    VerificationList,
    Verifications,
)
from ..wiring import wired
from ..wording import MESSAGES
from .plain import plain_report


@wired
class Layouts:
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists
    pack_calls: PackCalls

    def report(self, run: Run, language: Language) -> Report:
        verifications = self.verifications.of(run)
        now = self.standing(run, verifications)
        pack = self.pack_calls.pinned_or_later(run)
        told = {
            "standing": lambda: now,
            "language": lambda: language,
            "cited_items": lambda: run.items.only(now.cited_ids()),
        }
        laid_out = pack and self.pack_calls.call(run, pack, "hub_render", Report, **told)
        laid_out = laid_out or plain_report(run.inputs.title, now, language)
        first, *rest = laid_out.sections or [
            Section(title=MESSAGES.say(language, "reading"), text="")
        ]
        # The Hub adds these notes itself, so that no pack's report can leave them out.
        notes = [*map(escaped, filter(None, [reading_of_target(run, language)]))]
        notes += _caveats(run, verifications, language)
        is_round = run.inputs.target and (run.inputs.findings or now.findings or run.task.findings)
        opening = (
            f"**{summary_of(now.findings, language)}**" if is_round and not run.inputs.bed else ""
        )
        first = first.model_copy(
            update={"text": "\n\n".join(filter(None, (opening, first.text, *notes)))}
        )
        closing = (*_listed(verifications, language), *self._commentary(run, language))
        sections = (first, *rest, *closing)
        return laid_out.model_copy(update={"sections": tuple(s for s in sections if s.text)})

    def standing(self, run: Run, verifications: VerificationList) -> Standing:
        later = verifications.following(run)
        assessment = self.runs.assessment(run, run.revision)
        placed = partitions(run.task.requirements, run.items, assessment, run.revision.rounds_left)
        own = self.runs.result_of(run)
        return Standing(
            run=run.id,
            state=run.state,
            pack_version=run.inputs.pack.version,
            rule=run.projection.rule,
            item_count=len(placed),
            partitions=Counter(placed),
            gaps=run.inputs.gaps,
            facts=run.facts,
            findings=self.finding_lists.of(run).shown,
            earlier=self.runs.handed_result(run),
            own=own and own.model_copy(update={"outcome": self.pack_calls.outcome(run)}),
            later=self.runs.result_of(later) if later else None,
            overall=self.verifications.overall(later or run),
            sandboxed=run.revision.sandboxed,
        )

    def _commentary(self, run: Run, language: Language) -> tuple[Section, ...]:
        """A model's commentary, as a last section that is separate from what code found."""
        judged = self.runs.accepted(run, run.revision.commentary)
        if judged is None or not judged.claims:
            return ()
        facts, author = {fact.id: fact for fact in run.facts}, judged.authors[0]
        by = {"model": escaped(author.model), "user": escaped(author.user)}
        lines = [MESSAGES.say(language, "commentary_by", **by), ""]
        for claim in judged.claims:
            lines.append(f"- {escaped(Comment.model_validate(claim.value).text)}")
            lines += (f"  - {escaped(facts[each].message.to(language))}" for each in claim.rests_on)
            lines += (f"  - {marked(each)} ({escaped(each.ref)})" for each in claim.citations)
        return (Section(title=MESSAGES.say(language, "commentary"), text="\n".join(lines)),)


def reading_of_target(run: Run, language: Language) -> str | None:
    """How the target was read, what that left out, and which extensions applied."""
    projection, coverage = run.projection, run.inputs.coverage
    if run.task.target is TargetKind.NONE or not run.inputs.projection:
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
    return " ".join([*said, *extensions_named(run, language)])


def extensions_named(run: Run, language: Language) -> tuple[str, ...]:
    """A sentence for each of the run's extensions."""
    return tuple(
        MESSAGES.say(language, f"extension_named{'_failed' if pin.failure else ''}", **dict(pin))
        for pin in run.inputs.extensions
    )


def _caveats(run: Run, verifications: VerificationList, language: Language) -> list[str]:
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


def _listed(verifications: VerificationList, language: Language) -> list[Section]:
    lines = []
    for each in verifications.readable:
        models = dict.fromkeys(author.model for author in each.revision.authors if author.model)
        line = f"- {each.id} ({escaped(', '.join(models) or '-')}): {_outcome(each)}"
        if lifted := verifications.overruled.get(each.id):
            values = {"by": escaped(lifted.by), "reason": escaped(lifted.reason)}
            line += " " + MESSAGES.say(language, "verification_overruled", **values)
        elif each is verifications.standing:
            line += " " + MESSAGES.say(language, "verification_stands")
        lines.append(line)
    return [Section(title=MESSAGES.say(language, "verifications"), text="\n".join(lines))]


def _outcome(run: RunSummary) -> str:
    return escaped(", ".join(f"{k} {v}" for k, v in (run.revision.outcome or {}).items()))
