"""Which values a result may have, and who approved each."""

import json
from collections.abc import Sequence

from circle_hub_contracts import Claim, JsonObject, Language, RequirementKind, Ruling, Task, Text

from ..access import Caller, Offers, require_admin
from ..packs import PackVersion
from ..records import Kind, Store
from ..wiring import wired
from ..wording import MESSAGES

RuledValue = tuple[str, str]
"""A requirement's id, and a value of its `ruled_field`."""

_SCHEMA, _SUBJECT = "ruling@1", "rulings"


def ruled_value(task: Task, claim: Claim) -> RuledValue | None:
    """The value of a claim that needs a ruling, if it has one."""
    field = next((r.ruled_field for r in task.requirements if r.id == claim.requirement), None)
    value = claim.value.get(field or "") if isinstance(claim.value, dict) else claim.value
    if field is None or value is None:
        return None
    return claim.requirement, value if isinstance(value, str) else json.dumps(value)


@wired
class Rulings:
    store: Store
    offers: Offers

    def approved(self, pack: PackVersion, task: str) -> set[RuledValue]:
        return {(each.requirement, each.value) for each in self._all([pack]) if each.task == task}

    def listed(self, caller: Caller, task: str | None = None) -> list[JsonObject]:
        """The packs' own, then the admins'."""
        visible = {
            offer.name for offer in self.offers.of(caller.user) if task in (None, offer.name)
        }
        rulings = self._all(self.offers.usable_packs(caller.user))
        return [_shown(each, caller.language) for each in rulings if each.task in visible]

    def add(
        self, caller: Caller, task: str, requirement: str, value: str, reason: str
    ) -> JsonObject:
        require_admin(caller)
        declared = self.offers.named(caller.user, task).task.requirements
        judgments = [each.id for each in declared if each.kind is RequirementKind.JUDGMENT]
        if requirement not in judgments:
            raise MESSAGES.error(
                "ruling_requirement_unknown", task=task, known=", ".join(judgments) or "-"
            )
        if not value.strip():
            raise MESSAGES.error("ruling_needs_value")
        if not reason.strip():
            raise MESSAGES.error("ruling_needs_reason")
        signed = {"by": caller.user.name, "at": self.store.now(), "why": Text.plain(reason.strip())}
        ruling = Ruling(task=task, requirement=requirement, value=value, **signed)
        with self.store.write() as connection:
            self.store.append(
                connection, Kind.AUTHORIZATION, ruling, caller.provenance(_SUBJECT), _SCHEMA
            )
        return _shown(ruling, caller.language)

    def _all(self, packs: Sequence[PackVersion]) -> list[Ruling]:
        shipped = [
            ruling.model_copy(update={"task": f"{pack.name}.{ruling.task}"})
            for pack in packs
            for ruling in pack.manifest.rulings
        ]
        added = self.store.find(Kind.AUTHORIZATION, _SUBJECT)
        return [*shipped, *(Ruling.model_validate(each.body) for each in added)]


def _shown(ruling: Ruling, language: Language) -> JsonObject:
    return ruling.model_dump(mode="json", exclude={"why"}) | {"reason": ruling.why.to(language)}
