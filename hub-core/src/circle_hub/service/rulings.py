"""Reading the rulings ledger, and adding to it."""

from circle_hub_contracts import JsonObject, Language, RequirementKind, Ruling, Text

from ..records import Kind
from ..runs import Caller, Engine, offer_named, offers, rulings, usable_packs
from ..wording import MESSAGES
from .actions import hold_to_admin


def list_rulings(engine: Engine, caller: Caller, task: str | None = None) -> list[JsonObject]:
    """The packs' own, then the admins'."""
    visible = {offer.name for offer in offers(engine, caller.user) if task in (None, offer.name)}
    shipped = (each for pack in usable_packs(engine, caller.user) for each in rulings.shipped(pack))
    ledger = (*shipped, *rulings.appended(engine.store))
    return [_shown(each, caller.language) for each in ledger if each.task in visible]


def add_ruling(
    engine: Engine, caller: Caller, task: str, requirement: str, value: str, reason: str
) -> JsonObject:
    hold_to_admin(caller)
    declared = offer_named(engine, caller.user, task).task.requirements
    judgments = [each.id for each in declared if each.kind is RequirementKind.JUDGMENT]
    if requirement not in judgments:
        raise MESSAGES.error(
            "ruling_requirement_unknown", task=task, known=", ".join(judgments) or "-"
        )
    if not reason.strip():
        raise MESSAGES.error("ruling_needs_reason")
    store, why = engine.store, Text.plain(reason.strip())
    ruling = Ruling(
        task=task,
        requirement=requirement,
        value=value,
        by=caller.user.name,
        at=store.now(),
        why=why,
    )
    with store.write() as connection:
        store.append(
            connection, Kind.AUTHORIZATION, ruling, caller.stamp(rulings.SUBJECT), rulings.SCHEMA
        )
    return _shown(ruling, caller.language)


def _shown(ruling: Ruling, language: Language) -> JsonObject:
    return ruling.model_dump(mode="json", exclude={"why"}) | {"reason": ruling.why.to(language)}
