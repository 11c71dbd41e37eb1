"""`knowledge.place`: a model files a manual's sections under their commands."""

from collections.abc import Sequence

from sqlalchemy import Connection

from circle_hub_contracts import (
    Checked,
    Claim,
    Problem,
    RecoverableError,
    Scheme,
    Submission,
    at_place,
    selector,
    short_ref,
)

from ..knowledge import Knowledge, LockedBuild
from ..records import Provenance
from ..runs import Driver, Run, RunInputs, Setup
from ..wiring import wired
from ..wording import MESSAGES
from .tasks import Placement


@wired
class PlacementTask(Driver):
    knowledge: Knowledge

    def prepare(self, setup: Setup, asked: LockedBuild | None, earlier: RunInputs | None) -> Setup:
        if setup.lock is None:
            raise MESSAGES.error("one_required", "/build", names="product, build")
        return setup

    def check(self, run: Run, submission: Submission | None) -> Checked:
        claims = submission.claims if submission else ()
        refusals = [problem for claim in claims for problem in self._faults(run, claim)]
        placements = (Placement.model_validate(claim.value) for claim in claims)
        count = len({(each.entry, *each.command.casefold().split()) for each in placements})
        return Checked(
            refusals=tuple(refusals), values={"placements": count}, outcome={"placed": count}
        )

    def complete(
        self, connection: Connection, run: Run, claims: Sequence[Claim], by: Provenance
    ) -> None:
        for claim in claims:
            each = Placement.model_validate(claim.value)
            self.knowledge.place(
                connection,
                _lock(run).root,
                each.entry,
                each.command,
                each.evidence.quote,
                claim.author,
                by,
            )

    def _faults(self, run: Run, claim: Claim) -> list[Problem]:
        each, lock, citable = Placement.model_validate(claim.value), _lock(run), run.citable()
        faults = []
        named = self.knowledge.resolve(lock, [each.command])[0].command
        if named is None or named.casefold().split() != each.command.casefold().split():
            at = f"{claim.at}/command"
            faults.append(
                MESSAGES.problem("placement_command_unknown", at, command=each.command[:200])
            )
        try:
            section = citable.place(
                at_place(short_ref(Scheme.TREE, lock.root), selector("entry", each.entry))
            )
        except RecoverableError:
            section = None
        if section is None or not section.selector or not section.document.prose:
            at = f"{claim.at}/entry"
            faults.append(MESSAGES.problem("placement_entry_unknown", at, key=each.entry[:200]))
        elif claim.citations[0].holds and not any(citable.matches(section, each.evidence.quote)):
            faults.append(
                MESSAGES.problem("placement_quote_outside", f"{claim.at}/evidence", ref=section.ref)
            )
        return faults


def _lock(run: Run) -> LockedBuild:
    assert run.inputs.lock is not None
    return run.inputs.lock
