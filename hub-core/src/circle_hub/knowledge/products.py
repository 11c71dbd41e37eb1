"""Looking up products and builds by the names that people give them."""

from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

from circle_hub_contracts import BuildName, HubError, PackSettings, Product

from ..packs import Packs, PackVersion
from ..records import Kind, Provenance, Store, pointers
from ..wording import MESSAGES
from .builds import Build, Builds
from .declarations import Declarations

_NEAREST = 5
_LONGEST_NAME = 200


@dataclass(frozen=True)
class KnownProduct:
    name: str
    """Its id."""
    names: tuple[str, ...]
    pack: PackVersion

    @property
    def described(self) -> Product:
        assert self.pack.manifest.product is not None
        return self.pack.manifest.product

    @property
    def setting_keys(self) -> tuple[str, ...]:
        """Patterns for the product's setting keys. The Hub itself reads the `class.*` ones."""
        own, device = self.described.settings, self.described.device
        if own is None:
            own = ("*",) if any("settings" in each for each in self.pack.hooks.values()) else ()
        return (*own, *(f"class.{each.id}" for each in (device.classes if device else ())))

    def takes_setting(self, key: str) -> bool:
        if self.described.device and key.lower().startswith("class."):
            return key.lower() in self.setting_keys
        return any(fnmatchcase(key, pattern) for pattern in self.setting_keys)

    def is_called(self, name: str) -> bool:
        return _folded(name) in (self.name, *map(_folded, self.names))


class Products:
    def __init__(
        self, store: Store, packs: Packs, builds: Builds, declarations: Declarations
    ) -> None:
        self._store = store
        self._packs = packs
        self._builds = builds
        self._declarations = declarations

    def all(self) -> list[KnownProduct]:
        """A declared product keeps its id, even if a pack of that name is installed later."""
        declared, kinds = self._declarations.all(), self.kinds()
        own = [
            KnownProduct(pack.name, product.names, pack)
            for pack in self._packs.active()
            if (product := pack.manifest.product)
            and not product.by_declaration
            and pack.name not in declared
        ]
        return own + [
            KnownProduct(name, (each.name,), kinds[each.pack])
            for name, each in declared.items()
            if each.pack in kinds
        ]

    def kinds(self) -> dict[str, PackVersion]:
        """The packs that serve declared products."""
        return {
            pack.name: pack
            for pack in self._packs.active()
            if pack.manifest.product and pack.manifest.product.by_declaration
        }

    def named(self, name: str) -> KnownProduct:
        for product in (products := self.all()):
            if product.is_called(name):
                return product
        shown = _shown(name)
        if declared := self._declarations.get(name):
            raise MESSAGES.error(
                "product_lacks_pack", "/product", product=shown, pack=declared.pack
            )
        if not products:
            raise MESSAGES.error("no_product_installed", "/product", product=shown)
        known = ", ".join(product.name for product in products)
        raise MESSAGES.error("product_unknown", "/product", product=shown, known=known)

    def in_order(self, product: KnownProduct, named: Build) -> Build:
        """A build whose name gives no order keeps its place, or comes after the newest."""
        if named.order:
            return named
        builds = self._builds.all(product.name)
        kept = next((each.order for each in builds if each.key == named.key), ())
        *first, last = builds[-1].order if builds else (0, 0)
        return named.model_copy(update={"order": kept or (*first, last + 1)})

    def read_name(self, product: KnownProduct, name: str) -> Build | None:
        """An empty build with this name, or `None` if it is not a valid build name."""
        read = self._read(product, name)
        if read is None:
            return None
        return Build(key=_folded(read.key), name=name.strip(), line=read.line, order=read.order)

    def _read(self, product: KnownProduct, name: str) -> BuildName | None:
        name = name.strip()
        if len(name) > _LONGEST_NAME or not name.isprintable():
            return None
        arguments = {"name": lambda: name, "settings": lambda: self.settings(product)}
        return self._packs.call(product.pack, "hub_name_build", BuildName, arguments)

    def find(self, product: KnownProduct, name: str) -> Build | None:
        """By a build's name in any spelling, by an alias, or by a line."""
        if not name.strip().isprintable():
            return None
        found = self._builds.get(product.name, _folded(name))
        found = found or self._builds.current(product.name, name.strip())
        if found is None and (read := self._read(product, name)):
            return self._builds.get(product.name, _folded(read.key))
        return found

    def require(self, product: KnownProduct, name: str) -> Build:
        if build := self.find(product, name):
            return build
        raise self.unknown_build(product, name)

    def unknown_build(self, product: KnownProduct, name: str) -> HubError:
        names = {_folded(build.name): build.name for build in self._builds.all(product.name)}
        values = {"product": product.name, "build": _shown(name)}
        if not names:
            return MESSAGES.error("no_build_imported", "/build", **values)
        read = self._read(product, name)
        if twin := read and read.twin and self._builds.get(product.name, _folded(read.twin)):
            return MESSAGES.error("build_only_a_twin", "/build", twin=twin.name, **values)
        close = get_close_matches(_folded(name)[:_LONGEST_NAME], names, _NEAREST, cutoff=0)
        nearest = ", ".join(names[each] for each in close)
        lines = ", ".join(sorted(self._builds.lines(product.name)))
        return MESSAGES.error("build_unknown", "/build", nearest=nearest, lines=lines, **values)

    def settings(self, product: KnownProduct) -> PackSettings:
        with self._store.read() as connection:
            return pointers.get(connection, settings_pointer(product.name)) or {}

    def configure(
        self, product: KnownProduct, changes: PackSettings, by: Provenance
    ) -> PackSettings:
        """An empty value removes its key."""
        name = settings_pointer(product.name)
        with self._store.write() as connection:
            saved = pointers.get(connection, name) or {}
            for key, value in changes.items():
                if not product.takes_setting(key) and (value or key not in saved):
                    known = ", ".join(product.setting_keys) or "-"
                    raise MESSAGES.error(
                        "pack_setting_unknown", pack=product.name, key=_shown(key), known=known
                    )
            merged = saved | changes
            settings = {key: value for key, value in sorted(merged.items()) if value}
            pointers.put(connection, name, settings)
            provenance = by.model_copy(update={"subject": name})
            body = {"pack": product.name, "settings": settings}
            self._store.append(connection, Kind.ACTION, body, provenance, "pack_settings@1")
        return settings


def settings_pointer(product: str) -> str:
    return f"pack-settings/{product}"


def _folded(name: str) -> str:
    return name.strip().casefold()


def _shown(name: str) -> str:
    return name[:_LONGEST_NAME].encode(errors="replace").decode()
