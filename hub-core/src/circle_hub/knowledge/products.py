"""From the names that people give to products and builds."""

from difflib import get_close_matches

from circle_hub_contracts import BuildName, HubError, PackSettings, Product

from ..packs import Packs, PackVersion
from ..records import Kind, Provenance, Store, pointers
from ..wording import MESSAGES
from .builds import Build, Builds

_NEAREST = 5
_LONGEST_NAME = 200


class Products:
    def __init__(self, store: Store, packs: Packs, builds: Builds) -> None:
        self._store = store
        self._packs = packs
        self._builds = builds

    def all(self) -> list[PackVersion]:
        return [pack for pack in self._packs.active() if pack.manifest.product]

    def named(self, name: str) -> PackVersion:
        wanted = _folded(name)
        for pack in (products := self.all()):
            if wanted == pack.name or wanted in map(_folded, described(pack).names):
                return pack
        if not products:
            raise MESSAGES.error("no_product_installed", "/product", product=name[:_LONGEST_NAME])
        known = ", ".join(pack.name for pack in products)
        raise MESSAGES.error(
            "product_unknown", "/product", product=name[:_LONGEST_NAME], known=known
        )

    def read_name(self, pack: PackVersion, name: str) -> Build | None:
        """A build of that name, with nothing in it; `None` if no build could be called so."""
        read = self._read(pack, name)
        if read is None:
            return None
        return Build(key=_folded(read.key), name=name.strip(), line=read.line, order=read.order)

    def _read(self, pack: PackVersion, name: str) -> BuildName | None:
        name = name.strip()
        if len(name) > _LONGEST_NAME or not name.isprintable():
            return None
        arguments = {"name": lambda: name, "settings": lambda: self.settings(pack)}
        return self._packs.call(pack, "hub_name_build", BuildName, arguments)

    def find(self, pack: PackVersion, name: str) -> Build | None:
        """By a build's name in any spelling, by an alias, or by a line."""
        if not name.strip().isprintable():
            return None
        found = self._builds.get(pack.name, _folded(name))
        found = found or self._builds.current(pack.name, name.strip())
        if found is None and (read := self._read(pack, name)):
            return self._builds.get(pack.name, _folded(read.key))
        return found

    def require(self, pack: PackVersion, name: str) -> Build:
        if build := self.find(pack, name):
            return build
        raise self.unknown_build(pack, name)

    def unknown_build(self, pack: PackVersion, name: str) -> HubError:
        names = {_folded(build.name): build.name for build in self._builds.all(pack.name)}
        values = {"product": pack.name, "build": _shown(name)}
        if not names:
            return MESSAGES.error("no_build_imported", "/build", **values)
        read = self._read(pack, name)
        if twin := read and read.twin and self._builds.get(pack.name, _folded(read.twin)):
            return MESSAGES.error("build_only_a_twin", "/build", twin=twin.name, **values)
        close = get_close_matches(_folded(name)[:_LONGEST_NAME], names, _NEAREST, cutoff=0)
        nearest = ", ".join(names[each] for each in close)
        lines = ", ".join(sorted(self._builds.lines(pack.name)))
        return MESSAGES.error("build_unknown", "/build", nearest=nearest, lines=lines, **values)

    def settings(self, pack: PackVersion) -> PackSettings:
        with self._store.read() as connection:
            return pointers.get(connection, settings_pointer(pack.name)) or {}

    def configure(self, pack: PackVersion, changes: PackSettings, by: Provenance) -> PackSettings:
        """An empty value removes its key."""
        name = settings_pointer(pack.name)
        with self._store.write() as connection:
            merged = (pointers.get(connection, name) or {}) | changes
            settings = {key: value for key, value in sorted(merged.items()) if value}
            pointers.put(connection, name, settings)
            provenance = by.model_copy(update={"subject": name})
            body = {"pack": pack.name, "settings": settings}
            self._store.append(connection, Kind.ACTION, body, provenance, "pack_settings@1")
        return settings


def described(pack: PackVersion) -> Product:
    assert pack.manifest.product is not None
    return pack.manifest.product


def settings_pointer(pack: str) -> str:
    return f"pack-settings/{pack}"


def _folded(name: str) -> str:
    return name.strip().casefold()


def _shown(name: str) -> str:
    return name[:_LONGEST_NAME].encode(errors="replace").decode()
