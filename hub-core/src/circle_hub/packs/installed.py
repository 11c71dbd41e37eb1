"""The installed versions, as the store keeps them. Their folders are only copies."""

import io
import shutil
import tempfile
import time
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field
from sqlalchemy import Connection

from circle_hub_contracts import HubError, Shape
from circle_hub_plugins.host import Files
from circle_hub_plugins.worker import Description

from ..records import Store, disk_errors, new_id, pointers
from ..wording import MESSAGES
from .sources.origins import Wheel

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

_SHELVES, _CHANGED = "pack/", "packs-changed"
_RETRY_SECONDS = 2


class Installed(Shape):
    """A `pack_version` record."""

    name: str
    version: str
    distribution: str
    content: str
    """A digest of all that the wheel holds; the same for a rebuilt wheel of the same files."""
    wheel: str | None
    """The SHA-256 of the wheel, where the source was or gave one."""
    wheels: tuple[Wheel, ...] = ()
    """Its own, then its dependencies'. Release 1.0.0 kept none."""
    folder: str
    digest: str
    archive: str
    """The digest of the stored folder, which includes the pack's own dependencies."""
    description: str
    """The digest of the stored description."""
    entry_point: str
    modules: dict[str, str]
    requires: tuple[str, ...]
    criteria: str


class PackEntry(Shape):
    """The versions of one pack."""

    versions: dict[str, Installed] = Field(default_factory=dict)
    active: str | None = None
    """The active version. If None, the one in the Hub's own environment is used, if any."""
    owner: str | None = None
    index: str | None = None
    """The one index that its name is looked up on."""


class InstalledPacks:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.root = store.settings.data / "packs"
        self._failed_at: float | None = None
        self._retries = 0

    def generation(self) -> str:
        """A cache key that changes with the installed packs, and soon after a failure."""
        if (failed_at := self._failed_at) and time.monotonic() - failed_at > _RETRY_SECONDS:
            self._failed_at, self._retries = None, self._retries + 1
        with self.store.read() as connection:
            return f"{pointers.get(connection, _CHANGED)}/{self._retries}"

    def all(self) -> dict[str, PackEntry]:
        with self.store.read() as connection:
            found = pointers.under(connection, _SHELVES)
        return {name: PackEntry.model_validate(value) for name, value in found.items()}

    def change(
        self, connection: Connection, name: str, old: PackEntry | None, new: PackEntry | None
    ) -> None:
        held = pointers.get(connection, _SHELVES + name)
        is_as_seen = (held and PackEntry.model_validate(held)) == old
        value = new and new.model_dump(mode="json")
        if not is_as_seen or not pointers.swap(connection, _SHELVES + name, held, value):
            raise MESSAGES.error("pack_changed_meanwhile", name=name)
        pointers.put(connection, _CHANGED, new_id("change"))

    def index_of(self, distributions: Collection[str]) -> str | None:
        for pack_entry in self.all().values():
            if any(each.distribution in distributions for each in pack_entry.versions.values()):
                return pack_entry.index
        return None

    def wheel_for(self, distribution: str, versions: "SpecifierSet") -> Wheel | None:
        """A team pack's wheel that meets the requirement, preferring the active version's."""
        fitting = [
            (each.version == pack_entry.active, each.wheels[0])
            for pack_entry in self.all().values()
            for each in pack_entry.versions.values()
            if each.wheels and not pack_entry.owner and each.distribution == distribution
            if versions.contains(each.version, prereleases=True)
        ]
        return max(fitting, key=lambda each: each[0])[1] if fitting else None

    def description(self, installed: Installed) -> Description:
        with self._retried_later():
            return Description.model_validate_json(self.store.objects.get(installed.description))

    def files(self, installed: Installed) -> Files:
        """Unpacked first if this machine lacks the folder: another Hub may have installed it."""
        folder = self.root / installed.folder
        if not folder.is_dir():
            with self._retried_later(), self.staging() as staging:
                archive = zipfile.ZipFile(io.BytesIO(self.store.objects.get(installed.archive)))
                archive.extractall(staging / installed.folder)
                self.move_in(staging / installed.folder)
        modules = {name: folder / place for name, place in installed.modules.items()}
        return Files(modules, installed.entry_point, installed.requires, folder)

    def archive(self, folder: Path) -> str:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for path in sorted(folder.rglob("*")):
                if path.is_file() and "__pycache__" not in path.parts:
                    archive.write(path, path.relative_to(folder))
        return self.store.objects.put(file.getvalue(), packed=True)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        with disk_errors():
            self.root.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.root, prefix=".staging-") as folder:
                yield Path(folder)

    def move_in(self, folder: Path) -> None:
        try:
            folder.rename(self.root / folder.name)
        except OSError:
            if not (self.root / folder.name).is_dir():  # Else another process was quicker.
                raise

    def discard(self, installed: Installed) -> None:
        shutil.rmtree(self.root / installed.folder, ignore_errors=True)

    @contextmanager
    def _retried_later(self) -> Iterator[None]:
        try:
            yield
        except HubError:
            self._failed_at = time.monotonic()
            raise
