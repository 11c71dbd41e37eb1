"""Newer versions of the installed packs, each from the index that was named for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from circle_hub_contracts import JsonObject, Language, RecoverableError

from ..access import Caller, require_admin
from ..packs import Installer, InstallRequest, Packs, Shelf, Staged, changes_since
from ..wording import MESSAGES, problem_json


@dataclass(frozen=True)
class PackUpgrades:
    packs: Packs
    installer_for: Callable[[Caller], Installer]

    def outdated(self, caller: Caller) -> list[JsonObject]:
        """One index that fails does not hide what the others have."""
        rows: list[JsonObject] = []
        for name, shelf in self._followed(caller, None):
            row = _row(name, shelf)
            try:
                with ExitStack() as stack:
                    if staged := self._newer(caller, shelf, stack, row):
                        rows.append(row | self._changes(staged, shelf, caller.language))
            except RecoverableError as error:
                errors = [problem_json(each, caller.language) for each in error.problems]
                rows.append(row | {"errors": [*errors]})
        return rows

    def upgrade(
        self, caller: Caller, name: str | None, approve: Callable[[Sequence[JsonObject]], bool]
    ) -> list[JsonObject]:
        """All or none. `approve` is shown what would change, before anything does."""
        with ExitStack() as stack:
            rows, ready = [], []
            for each, shelf in self._followed(caller, name):
                row = _row(each, shelf)
                if staged := self._newer(caller, shelf, stack, row):
                    rows.append(row | self._changes(staged, shelf, caller.language))
                    ready.append(staged)
            is_approved = bool(rows) and approve(rows)
            if is_approved:
                installer = self.installer_for(caller)
                with installer.applied([installer.installation(each) for each in ready]):
                    pass
        return [row | {"upgraded": is_approved} for row in rows]

    def _followed(self, caller: Caller, name: str | None) -> Iterator[tuple[str, Shelf]]:
        require_admin(caller)
        shelves = sorted(self.packs.roster.shelved.all().items())
        followed = {each: shelf for each, shelf in shelves if shelf.index and shelf.active}
        for each, shelf in followed.items():
            if name in (None, each, _distribution(shelf)):
                yield each, shelf
                if name:
                    return
        if name:
            known = ", ".join(followed) or "-"
            raise MESSAGES.error("pack_has_no_index", name=name[:80], known=known)

    def _newer(
        self, caller: Caller, shelf: Shelf, stack: ExitStack, row: JsonObject
    ) -> Staged | None:
        """Notes the version in `row` first, so that one which is then refused is named."""
        assert shelf.index and shelf.active
        installer, distribution = self.installer_for(caller), _distribution(shelf)
        latest = row["latest"] = installer.newer_on_index(distribution, shelf.active, shelf.index)
        wanted = InstallRequest(f"{distribution}=={latest}", index=shelf.index)
        return stack.enter_context(installer.staged(wanted)) if latest else None

    def _changes(self, staged: Staged, shelf: Shelf, language: Language) -> JsonObject:
        known = self.packs.roster.versions_of(staged.pack.name)
        changes = changes_since(str(shelf.active), staged.pack, known)
        return {
            "criterion_changes": [
                {"version": c.version, "direction": c.direction.value, "what": c.what.to(language)}
                for c in changes
            ]
        }


def _distribution(shelf: Shelf) -> str:
    return next(iter(shelf.versions.values())).distribution


def _row(name: str, shelf: Shelf) -> JsonObject:
    known: JsonObject = {
        "name": name,
        "version": shelf.active,
        "latest": None,
        "index": shelf.index,
    }
    return known | {"criterion_changes": [], "errors": []}
