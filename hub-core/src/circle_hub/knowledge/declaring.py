"""Adding, listing and removing products."""

from dataclasses import dataclass

from ..packs import Packs
from ..records import Provenance
from ..wording import MESSAGES
from .answers import ProductInfo
from .builds import Builds
from .declarations import Declaration, Declarations, product_id
from .products import Products
from .trees import Root, Trees


@dataclass(frozen=True)
class ProductDeclarer:
    packs: Packs
    trees: Trees
    builds: Builds
    declarations: Declarations
    products: Products

    def kinds(self) -> list[str]:
        return sorted(self.products.kinds())

    def listed(self) -> list[ProductInfo]:
        """All products, including those whose pack is no longer installed."""
        declared = self.declarations.all()
        own = (each for each in self.products.all() if each.name not in declared)
        return [
            *(self._info(each.name, each.names, each.pack.name, declared=False) for each in own),
            *(self._info(name, (each.name,), each.pack) for name, each in declared.items()),
        ]

    def add(self, name: str, pack: str, by: Provenance) -> ProductInfo:
        """Adding it again with the same pack changes nothing."""
        product, new = product_id(name), Declaration(name=name.strip(), pack=pack.strip().lower())
        if product is None:
            raise MESSAGES.error("product_misnamed", name=ascii(name[:200]))
        if new.pack not in self.kinds():
            known = ", ".join(self.kinds()) or "-"
            raise MESSAGES.error("product_pack_unknown", pack=ascii(pack[:200]), known=known)
        if old := self.declarations.get(name):
            if old.pack != new.pack:
                raise MESSAGES.error("product_exists", product=product, pack=old.pack)
            return self._info(product, (old.name,), old.pack)
        rivals = (each for each in self.products.all() if each.is_called(name))
        if self.packs.named(product) or any(rivals):
            raise MESSAGES.error("product_name_taken", product=product)
        if other := self._catalog_makers(product) - {new.pack}:
            raise MESSAGES.error("product_has_other_builds", product=product, pack=min(other))
        if not self.declarations.change(product, None, new, by):
            return self.add(name, pack, by)
        return self._info(product, (new.name,), new.pack)

    def remove(self, name: str, by: Provenance) -> ProductInfo:
        """Remove a product. Its builds and index are kept for old runs, or for adding it again."""
        product, old = product_id(name), self.declarations.get(name)
        if product is None or old is None:
            raise MESSAGES.error("product_is_a_pack", product=self.products.named(name).name)
        if not self.declarations.change(product, old, None, by):
            return self.remove(name, by)
        return self._info(product, (old.name,), old.pack)

    def _catalog_makers(self, product: str) -> set[str]:
        """The packs that made the catalogs that are stored under this id."""
        roots = (self.trees.get(Root, b.tree.root) for b in self.builds.all(product) if b.tree)
        return {root.pack or product for root in roots if root.catalog}

    def _info(
        self, product: str, names: tuple[str, ...], pack: str, *, declared: bool = True
    ) -> ProductInfo:
        builds = len(self.builds.all(product))
        return ProductInfo(
            product=product, names=names, pack=pack, declared=declared, builds=builds
        )
