"""Which packs and tasks a user may use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from circle_hub_contracts import HubError, PackKind, Task
from circle_hub_plugins.worker import format_of

from ..packs import Extension, Packs, PackVersion
from ..records import Accounts, User
from ..wiring import wired
from ..wording import MESSAGES
from .caller import unavailable


@dataclass(frozen=True, slots=True)
class Offer:
    """A task, with the pack that has it."""

    pack: PackVersion
    task: Task
    extensions: tuple[Extension, ...] = ()
    """The extensions that apply to the user who starts the task."""

    @property
    def name(self) -> str:
        return f"{self.pack.name}.{self.task.name}"

    def extensions_reading(self, names: Sequence[str]) -> list[PackVersion]:
        """The extensions that declare the format of any of these files."""
        working = (each for each in self.extensions if isinstance(each, PackVersion))
        return [p for p in working if any(format_of(p.manifest.formats, name) for name in names)]


@wired
class Offers:
    accounts: Accounts
    packs: Packs
    built_in: Callable[[bool], Sequence[PackVersion]]
    """The Hub's own packs, given whether the user may read the products' knowledge."""

    def usable_packs(self, user: User) -> list[PackVersion]:
        workflows = [
            pack for pack in self.packs.active() if pack.manifest.kind is PackKind.WORKFLOW
        ]
        assigned = () if user.admin else self.accounts.packs_of(user)
        return [
            pack
            for pack in workflows
            if (pack.owner == user.id if pack.owner else user.admin or pack.name in assigned)
        ]

    def extensions(self, user: User, pack_name: str) -> tuple[Extension, ...]:
        """The user's own extensions of a pack, and the team's if they are assigned or admin."""
        found = self.packs.extensions_of(pack_name)
        assigned = self.accounts.packs_of(user) if found and not user.admin else ()
        return tuple(
            each
            for each in found
            if (each.owner == user.id if each.owner else user.admin or each.name in assigned)
        )

    def of(self, user: User) -> list[Offer]:
        usable = self.usable_packs(user)
        packs = (*usable, *self.built_in(user.admin or bool(usable)))
        extensions = {name: self.extensions(user, name) for name in self.packs.extended()}
        return [
            Offer(pack, task, extensions.get(pack.name, ()))
            for pack in packs
            for task in pack.manifest.tasks
        ]

    def named(self, user: User, name: str) -> Offer:
        pack_name, _, task_name = name.partition(".")
        # Most calls name an installed pack, and the built-in ones take time to describe.
        own = (Offer(p, task) for p in self.usable_packs(user) for task in p.manifest.tasks)
        found = next((offer for offer in own if offer.name == name), None)
        found = found or next((offer for offer in self.of(user) if offer.name == name), None)
        if found:
            return replace(found, extensions=self.extensions(user, pack_name))
        pack = self.packs.named(pack_name)
        if pack and pack.owner:
            raise unavailable("another user's personal pack", "/task")
        if pack and any(task.name == task_name for task in pack.manifest.tasks):
            raise self._not_assigned(user, pack.name, "/task")
        raise unavailable("no such task", "/task")

    def may_read_knowledge(self, user: User) -> bool:
        """Admins, and users who have any workflow pack, may use knowledge and external ids."""
        return user.admin or bool(self.usable_packs(user))

    def require_knowledge(self, user: User, at: str | None = None) -> None:
        if not self.may_read_knowledge(user):
            raise unavailable("no workflow pack is assigned", at)

    def require_assigned(self, user: User, pack_name: str, at: str) -> None:
        """Check again during a run, since the pack may have been unassigned after it started."""
        if user.admin or pack_name in self.accounts.packs_of(user):
            return
        if all(offer.pack.name != pack_name for offer in self.of(user)):
            raise self._not_assigned(user, pack_name, at)

    def _not_assigned(self, user: User, pack_name: str, at: str) -> HubError:
        admins = [each.name for each in self.accounts.all() if each.admin and not each.disabled]
        values = {"pack": pack_name, "user": user.name, "admins": ", ".join(admins)}
        return MESSAGES.error("pack_not_assigned", at, **values)
