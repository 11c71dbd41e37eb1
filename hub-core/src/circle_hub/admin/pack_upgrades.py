"""Newer versions of the installed packs, each from the index that was named for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from circle_hub_contracts import JsonObject, Language, RecoverableError

from ..access import Caller, require_admin
from ..packs import Installer, InstallRequest, PackEntry, Packs, Staged, changes_since
from ..wiring import wired
from ..wording import MESSAGES, problem_json


@wired
class PackUpgrades:
    packs: Packs
    installer_for: Callable[[Caller], Installer]

    def outdated(self, caller: Caller) -> list[JsonObject]:
        """One index that fails does not hide what the others have."""
        rows: list[JsonObject] = []
        for name, pack_entry in self._followed(caller, None):
            row = _row(name, pack_entry)
            try:
                with ExitStack() as stack:
                    if staged := self._newer(caller, pack_entry, stack, row):
                        rows.append(row | self._changes(staged, pack_entry, caller.language))
            except RecoverableError as error:
                errors = [problem_json(each, caller.language) for each in error.problems]
                rows.append(row | {"errors": [*errors]})
        return rows

    def upgrade(
        self, caller: Caller, name: str | None, approve: Callable[[Sequence[JsonObject]], bool]
    ) -> list[JsonObject]:
        """Upgrade all packs or none. `approve` is shown the changes before they are made."""
        with ExitStack() as stack:
            rows, ready = [], []
            for each, pack_entry in self._followed(caller, name):
                row = _row(each, pack_entry)
                if staged := self._newer(caller, pack_entry, stack, row):
                    rows.append(row | self._changes(staged, pack_entry, caller.language))
                    ready.append(staged)
            is_approved = bool(rows) and approve(rows)
            if is_approved:
                installer = self.installer_for(caller)
                with installer.applied([installer.installation(each) for each in ready]):
                    pass
        return [row | {"upgraded": is_approved} for row in rows]

    def _followed(self, caller: Caller, name: str | None) -> Iterator[tuple[str, PackEntry]]:
        require_admin(caller)
        pack_entries = sorted(self.packs.registry.installed_packs.all().items())
        followed = {
            each: pack_entry
            for each, pack_entry in pack_entries
            if pack_entry.index and pack_entry.active
        }
        for each, pack_entry in followed.items():
            if name in (None, each, _distribution(pack_entry)):
                yield each, pack_entry
                if name:
                    return
        if name:
            known = ", ".join(followed) or "-"
            raise MESSAGES.error("pack_has_no_index", name=name[:80], known=known)

    def _newer(
        self, caller: Caller, pack_entry: PackEntry, stack: ExitStack, row: JsonObject
    ) -> Staged | None:
        """Stage a newer version. `row` gets its number first, so that a refusal can name it."""
        assert pack_entry.index and pack_entry.active
        installer, distribution = self.installer_for(caller), _distribution(pack_entry)
        latest = row["latest"] = installer.newer_on_index(
            distribution, pack_entry.active, pack_entry.index
        )
        wanted = InstallRequest(f"{distribution}=={latest}", index=pack_entry.index)
        return stack.enter_context(installer.staged(wanted)) if latest else None

    def _changes(self, staged: Staged, pack_entry: PackEntry, language: Language) -> JsonObject:
        known = self.packs.registry.versions_of(staged.pack.name)
        changes = changes_since(str(pack_entry.active), staged.pack, known)
        return {
            "criterion_changes": [
                {"version": c.version, "direction": c.direction.value, "what": c.what.to(language)}
                for c in changes
            ]
        }


def _distribution(pack_entry: PackEntry) -> str:
    return next(iter(pack_entry.versions.values())).distribution


def _row(name: str, pack_entry: PackEntry) -> JsonObject:
    known: JsonObject = {
        "name": name,
        "version": pack_entry.active,
        "latest": None,
        "index": pack_entry.index,
    }
    return known | {"criterion_changes": [], "errors": []}
