"""Freezing a Hub's packs into a file, and making a Hub match such a file."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from circle_hub_contracts import JsonObject, PackKind, Term

from ..access import Audit, Caller, require_admin
from ..knowledge import settings_pointer
from ..packs import (
    BESIDE,
    Deployment,
    FrozenPack,
    Installed,
    Installer,
    InstallRequest,
    PackChange,
    PackEntry,
    Packs,
    PackVersion,
    Wheel,
)
from ..records import Store, pointers, sha256
from ..runs import defaults_pointer
from ..wiring import wired
from ..wording import MESSAGES
from .packs import require_valid_defaults


class SyncAction(Term):
    INSTALL = "install", "安装", "install"
    REPLACE = "replace", "换成文件所列的 wheel", "replace its wheels"
    ACTIVATE = "activate", "启用", "activate"
    REMOVE = "remove", "移除", "remove"
    CONFIGURE = "configure", "修改默认值", "change its defaults"
    LEAVE = (
        "leave",
        "保留：它在 Hub 旁边，文件未列出",
        "leave: it is beside the Hub, and not in the file",
    )
    BLOCKED = "blocked", "须先用 pip 或 uv 处理", "needs pip or uv first"


@dataclass(frozen=True, slots=True)
class _Step:
    name: str
    action: SyncAction
    before: str | JsonObject | None
    after: str | JsonObject | None

    def shown(self) -> JsonObject:
        return {
            "name": self.name,
            "action": self.action.value,
            "from": self.before,
            "to": self.after,
        }


@wired
class PackDeployments:
    """Freezes and syncs the team's packs. Personal packs are left alone."""

    store: Store
    packs: Packs
    audit: Audit
    installer_for: Callable[[Caller], Installer]

    def freeze(self, caller: Caller, wheels: Path | None = None) -> Deployment:
        require_admin(caller)
        listing, pack_entries = self.packs.registry.listing(recheck=True), self._team_entries()
        for each in listing.broken:
            is_in_force = (
                each.name not in pack_entries or pack_entries[each.name].active == each.version
            )
            if is_in_force and not each.owner and each.name not in listing.active:
                raise MESSAGES.error("freeze_broken", name=each.name, problem=each.problem)
        packs = {
            name: self._frozen(
                pack, pack_entries[name].versions[pack.version] if pack.files.folder else None
            )
            for name, pack in listing.active.items()
            if not pack.owner
        }
        if wheels:
            self._write(wheels, (wheel for pack in packs.values() for wheel in pack.wheels))
        return Deployment(format=1, packs=packs)

    def sync(
        self, caller: Caller, wanted: Deployment, find_links: Sequence[Path], dry_run: bool
    ) -> list[JsonObject]:
        """Apply the deployment and return the differences. A dry run fetches nothing."""
        require_admin(caller)
        pack_entries, installer = self._team_entries(), self.installer_for(caller)
        steps = list(self._steps(wanted, pack_entries))
        shown = [step.shown() for step in steps]
        if dry_run or all(step.action is SyncAction.LEAVE for step in steps):
            return shown
        if blocked := [step.name for step in steps if step.action is SyncAction.BLOCKED]:
            raise MESSAGES.error("sync_blocked", names=", ".join(blocked))
        with ExitStack() as stack:
            changes: list[PackChange] = []
            staged, kinds = [], {}
            for step in steps:
                if step.action in (SyncAction.INSTALL, SyncAction.REPLACE):
                    frozen = wanted.packs[step.name]
                    request = InstallRequest("", find_links, pinned=frozen.wheels)
                    staged.append(stack.enter_context(installer.staged(request)))
                    _require_as_named(staged[-1].pack, step.name, frozen)
                elif step.action is SyncAction.ACTIVATE:
                    frozen = wanted.packs[step.name]
                    version = None if frozen.source == BESIDE else frozen.version
                    changes.append(
                        installer.activation(step.name, version, pack_entries[step.name])
                    )
                elif step.action is SyncAction.REMOVE:
                    changes.append(installer.removal(step.name, None, pack_entries[step.name]))
            for step in steps:
                if step.action is SyncAction.CONFIGURE:
                    frozen = wanted.packs[step.name]
                    known = [each.pack for each in staged] + self.packs.registry.versions_of(
                        step.name
                    )
                    kinds[step.name] = _checked_kind(step.name, frozen, known)
            changes += [_with_index_of_file(installer.installation(each)) for each in staged]
            with installer.applied(changes) as connection:
                for name, kind in kinds.items():
                    pointers.put(connection, _pointer(name, kind), wanted.packs[name].defaults)
                self.audit.add(connection, caller, "pack.sync", changes=shown)
        return shown

    def _steps(self, wanted: Deployment, pack_entries: dict[str, PackEntry]) -> Iterator[_Step]:
        listing = self.packs.registry.listing(recheck=True)
        beside = {
            p.name: p for p in (*listing.inactive, *listing.active.values()) if not p.files.folder
        }
        for name in sorted({*wanted.packs, *pack_entries, *beside}):
            frozen, pack_entry, active = (
                wanted.packs.get(name),
                pack_entries.get(name),
                listing.active.get(name),
            )
            now = active.version if active else pack_entry.active if pack_entry else None
            if frozen is None:
                if pack_entry:
                    yield _Step(name, SyncAction.REMOVE, now, None)
                if other := beside.get(name):
                    # An extension applies to every admin's runs, so their findings would differ.
                    action = SyncAction.BLOCKED if other.manifest.extends else SyncAction.LEAVE
                    yield _Step(name, action, other.version, None)
                continue
            if needed := _action_for(frozen, pack_entry, beside.get(name)):
                yield _Step(name, needed, now, frozen.version)
            if _spelled(saved := self._defaults(name)) != _spelled(frozen.defaults):
                yield _Step(name, SyncAction.CONFIGURE, saved, frozen.defaults)

    def _frozen(self, pack: PackVersion, installed: Installed | None) -> FrozenPack:
        if installed and not installed.wheels:
            raise MESSAGES.error("freeze_lacks_wheels", name=pack.name, version=pack.version)
        own = installed.wheels[0] if installed else None
        return FrozenPack(
            distribution=pack.distribution,
            version=pack.version,
            source=own.source if own else BESIDE,
            file=own.file if own else None,
            sha256=own.sha256 if own else pack.digest,
            defaults=self._defaults(pack.name),
            dependencies=tuple(sorted(installed.wheels[1:], key=lambda w: w.name))
            if installed
            else (),
        )

    def _write(self, folder: Path, wheels: Iterable[Wheel]) -> None:
        """Save the wheels. One whose name is taken by a different file goes into a subfolder."""
        try:
            for wheel in wheels:
                path = folder / wheel.file
                if path.exists() and sha256(path.read_bytes()) != wheel.sha256:
                    path = folder / wheel.sha256 / wheel.file
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.store.objects.get(wheel.sha256))
        except OSError as error:
            raise MESSAGES.error("wheels_not_written", path=folder, cause=error.strerror) from None

    def _team_entries(self) -> dict[str, PackEntry]:
        return {
            name: s for name, s in self.packs.registry.installed_packs.all().items() if not s.owner
        }

    def _defaults(self, name: str) -> JsonObject:
        with self.store.read() as connection:
            saved = pointers.get(connection, defaults_pointer(name))
            return saved or pointers.get(connection, settings_pointer(name)) or {}


def _action_for(
    frozen: FrozenPack, pack_entry: PackEntry | None, beside: PackVersion | None
) -> SyncAction | None:
    if frozen.source == BESIDE:
        if not beside or (beside.version, beside.digest) != (frozen.version, frozen.sha256):
            return SyncAction.BLOCKED
        return SyncAction.ACTIVATE if pack_entry and pack_entry.active else None
    if pack_entry is None or (installed := pack_entry.versions.get(frozen.version)) is None:
        return SyncAction.INSTALL
    if set(installed.wheels) != set(frozen.wheels):
        return SyncAction.REPLACE
    return None if pack_entry.active == frozen.version else SyncAction.ACTIVATE


def _with_index_of_file(change: PackChange) -> PackChange:
    """Record the file's package index, which a later `pack upgrade` will use."""
    assert change.after and change.version
    index = change.after.versions[change.version].wheels[0].index
    return replace(change, after=change.after.model_copy(update={"index": index}))


def _require_as_named(pack: PackVersion, name: str, frozen: FrozenPack) -> None:
    if (pack.name, pack.version) != (name, frozen.version):
        cause = f"{frozen.file}: {pack.name} {pack.version} ≠ {name} {frozen.version}"
        raise MESSAGES.error("deployment_wrong", cause=cause)


def _checked_kind(name: str, frozen: FrozenPack, known: Sequence[PackVersion]) -> PackKind:
    """Raises unless the defaults suit the version that the file names."""
    pack = next((p for p in known if (p.name, p.version) == (name, frozen.version)), None)
    if pack is None:
        raise MESSAGES.error("pack_version_unknown", name=name, known="-")
    if pack.manifest.kind is not PackKind.PRODUCT:
        require_valid_defaults(pack, frozen.defaults)
    elif wrong := [key for key, value in frozen.defaults.items() if not isinstance(value, str)]:
        raise MESSAGES.error("deployment_wrong", cause=f"packs.{name}.defaults.{wrong[0]}")
    return pack.manifest.kind


def _pointer(name: str, kind: PackKind) -> str:
    return settings_pointer(name) if kind is PackKind.PRODUCT else defaults_pointer(name)


def _spelled(values: JsonObject) -> str:
    """Serialize for comparison: in Python `1 == True`, but their JSON differs."""
    return json.dumps(values, sort_keys=True)
