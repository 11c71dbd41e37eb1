"""Which tasks a user may run."""

from collections.abc import Sequence
from dataclasses import dataclass

from circle_hub_contracts import HubError, PackKind, Task

from ..packs import PackVersion
from ..records import User
from ..wording import MESSAGES
from .built_in import knowledge_pack, referral_pack
from .caller import unavailable
from .engine import Engine


@dataclass(frozen=True, slots=True)
class Offer:
    pack: PackVersion
    task: Task

    @property
    def name(self) -> str:
        return f"{self.pack.name}.{self.task.name}"


def usable_packs(engine: Engine, user: User) -> list[PackVersion]:
    workflows = [pack for pack in engine.packs.active() if pack.manifest.kind is PackKind.WORKFLOW]
    assigned = () if user.admin else engine.accounts.packs_of(user)
    return [
        pack
        for pack in workflows
        if (pack.owner == user.id if pack.owner else user.admin or pack.name in assigned)
    ]


def offers(engine: Engine, user: User) -> list[Offer]:
    return offers_of(user, usable_packs(engine, user))


def offers_of(user: User, usable: Sequence[PackVersion]) -> list[Offer]:
    own = [knowledge_pack()] if reads_knowledge(user, usable) else []
    packs = (*usable, *own, referral_pack())
    return [Offer(pack, task) for pack in packs for task in pack.manifest.tasks]


def may_read_knowledge(engine: Engine, user: User) -> bool:
    return reads_knowledge(user, usable_packs(engine, user))


def hold_to_knowledge_reader(engine: Engine, user: User, at: str | None = None) -> None:
    if not may_read_knowledge(engine, user):
        raise unavailable("no workflow pack is assigned", at)


def reads_knowledge(user: User, usable: Sequence[PackVersion]) -> bool:
    """Products' knowledge and external ids come with any workflow pack."""
    return user.admin or bool(usable)


def offer_named(engine: Engine, user: User, name: str) -> Offer:
    for offer in offers(engine, user):
        if offer.name == name:
            return offer
    pack_name, _, task_name = name.partition(".")
    pack = engine.packs.named(pack_name)
    if pack and pack.owner:
        raise unavailable("another user's personal pack", "/task")
    if pack and any(task.name == task_name for task in pack.manifest.tasks):
        raise _not_assigned(engine, user, pack.name, "/task")
    raise unavailable("no such task", "/task")


def hold_to_assigned(engine: Engine, user: User, pack_name: str, at: str) -> None:
    """For a run that is under way: its pack may have been taken from the user since."""
    if user.admin or pack_name in engine.accounts.packs_of(user):
        return
    if all(offer.pack.name != pack_name for offer in offers(engine, user)):
        raise _not_assigned(engine, user, pack_name, at)


def _not_assigned(engine: Engine, user: User, pack_name: str, at: str) -> HubError:
    admins = [each.name for each in engine.accounts.all() if each.admin and not each.disabled]
    return MESSAGES.error(
        "pack_not_assigned", at, pack=pack_name, user=user.name, admins=", ".join(admins)
    )
