"""The public interface to the knowledge trees. The caller must check access rights first."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from sqlalchemy import Connection

from circle_hub_contracts import (
    Author,
    BuildDifference,
    CaseTemplate,
    CommandAnswer,
    FoundCommand,
    JsonObject,
    KnownBuild,
    PackSettings,
    RecoverableError,
    Redefinition,
    Scheme,
    StepText,
    short_ref,
)
from circle_hub_plugins import COVERAGE_CHECK

from ..connectors import Connectors
from ..documents import Documents
from ..packs import Packs
from ..records import Provenance, Store
from ..references import DocumentHandle
from ..settings import Settings
from ..wording import MESSAGES
from .answers import BuildInfo, Difference, Imported, LockedBuild
from .builds import Build, BuildMovedError, Builds, Tree
from .catalogs import Catalogs
from .declarations import Declarations
from .declaring import ProductDeclarer
from .importing import Importer, Incoming
from .pack_answers import PackAnswers
from .products import KnownProduct, Products
from .reading import Reader
from .sync_report import SyncReport, last_report
from .sync_state import UnfinishedSync, under_way, unfinished
from .syncing import Progress, Sync
from .trees import BuildOriginals, Root, Trees
from .uploaded import UploadedCatalogs


class Knowledge:
    def __init__(
        self, store: Store, packs: Packs, documents: Documents, settings: Settings
    ) -> None:
        self._store = store
        self._limits = settings.limit
        self._trees = trees = Trees(store.objects)
        self._builds = builds = Builds(store, trees)
        declarations = Declarations(store)
        self._products = products = Products(store, packs, builds, declarations)
        self.declaring = ProductDeclarer(packs, trees, builds, declarations, products)
        self._catalogs = Catalogs(trees, builds, PackAnswers(packs, trees))
        self._reader = Reader(store, documents, trees, builds, self._catalogs)
        self._importer = Importer(store, packs, documents, trees, builds, products, settings.limit)
        self.uploaded = UploadedCatalogs(store, packs, trees, products, self._importer)

    def products(self) -> list[JsonObject]:
        """As `list_task_packs` shows them."""
        return [
            {
                "product": known.name,
                "names": list(known.names),
                "lines": [*self._lines(known)],
            }
            for known in self._products.all()
        ]

    def builds(self, product: str | None = None) -> list[BuildInfo]:
        products = [self._products.named(product)] if product else self._products.all()
        return [
            self._info(known, build) for known in products for build in self._builds.all(known.name)
        ]

    def bring_up_to_date(self, product: str | None = None) -> None:
        """Produce again each build that another version of its pack made.

        A build that the pack refuses is left; locking it gives the cause.
        """
        for known in [self._products.named(product)] if product else self._products.all():
            for build in self._builds.all(known.name):
                with suppress(RecoverableError):
                    self._importer.current_tree(known, build)

    def lock(self, product: str | None, build: str | None) -> LockedBuild:
        """Lock a build, alias or line. An omitted argument must have only one possible value."""
        known = self._products.named(product) if product else self._product_of(build)
        if not build:
            lines = sorted(self._builds.lines(known.name))
            if not lines:
                raise self._products.unknown_build(known, "")
            if len(lines) > 1:
                raise MESSAGES.error("build_required", "/build", lines=", ".join(lines))
            return self._lock_line(known, lines[0])
        return self._lock(known, self._products.require(known, build))

    def _lock_line(self, known: KnownProduct, line: str) -> LockedBuild:
        """The line's current build, even if another build has the line's name."""
        current = self._builds.current(known.name, line)
        assert current is not None
        return self._lock(known, current)

    def _lock(self, known: KnownProduct, build: Build) -> LockedBuild:
        root = self._importer.current_tree(known, build).root
        return LockedBuild(product=known.name, build=build.name, root=root)

    def has_catalog(self, root: str) -> bool:
        return self._trees.get(Root, root).catalog is not None

    def resolve(self, lock: LockedBuild, lines: Sequence[str]) -> list[CommandAnswer]:
        self._limits.hold("command", max(map(len, lines), default=0))
        return self._catalogs.resolve(lock.root, lines)

    def may_run(self, lock: LockedBuild, line: str) -> list[str]:
        catalog = self._catalogs.of(lock.root)
        return catalog.may_run(line) if catalog else []

    def is_same_build(self, product: str, one: str, other: str) -> bool:
        """Whether two names or aliases refer to the same build."""
        known = self._products.named(product)
        found = [self._products.find(known, name) for name in (one, other)]
        keys = [self._builds.owner(known.name, build).key for build in found if build]
        return len(keys) == 2 and keys[0] == keys[1]

    def diff(self, old: LockedBuild, new: LockedBuild) -> Difference:
        layers = []
        for lock in (old, new):
            if (catalog := self._trees.get(Root, lock.root).catalog) is None:
                raise MESSAGES.error("build_has_no_catalog", product=lock.product, build=lock.build)
            layers.append(catalog.layer)
        return self._catalogs.difference(*layers)

    def lock_product(self, product: str | None) -> LockedBuild:
        """The newest line's build; or, where none is known, a root that holds nothing."""
        known = self._products.named(product) if product else self._product_of(None)
        if lines := self._lines(known):
            return self._lock_line(known, str(lines[-1]["line"]))
        root = self._trees.put(Root(product=known.name, branches={}))
        tree = Tree(root=root, originals=self._trees.put(BuildOriginals(layers={})))
        with self._store.write() as connection:
            self._builds.register(connection, tree, [])
        return LockedBuild(product=known.name, build="", root=root)

    def lock_before(self, lock: LockedBuild) -> LockedBuild:
        """The latest earlier build of the same line that has a catalog of its own."""
        known = self._products.named(lock.product)
        if not lock.build:
            raise MESSAGES.error("no_builds_to_compare", product=known.name)
        own = self._builds.owner(known.name, self._products.require(known, lock.build))
        for build in reversed(self._builds.all(known.name)):
            is_earlier = build.line == own.line and build.order < own.order
            if is_earlier and build.tree and self.has_catalog(build.tree.root):
                return LockedBuild(
                    product=known.name,
                    build=build.name,
                    root=self._importer.current_tree(known, build).root,
                )
        raise MESSAGES.error("no_earlier_build", build=lock.build)

    def known_builds(self) -> list[KnownBuild]:
        return [
            KnownBuild(
                product=known.name,
                product_names=known.names,
                build=build.name,
                line=build.line,
                alias_of=self._builds.owner(known.name, build).name if build.alias_of else None,
            )
            for known in self._products.all()
            for build in self._builds.all(known.name)
        ]

    def current_builds(self, product: str) -> dict[str, str]:
        """The current build of each line."""
        lines = self._lines(self._products.named(product))
        return {str(each["line"]): str(each["current"]) for each in lines}

    def named(
        self, lines: Sequence[str], lock: LockedBuild, *more: LockedBuild
    ) -> dict[str, str | None]:
        """The command that each line names in these builds. Code begins with a backtick."""
        roots = [each.root for each in (lock, *more)]
        return self._catalogs.named(roots, lines, self._limits.command)

    def findable(self, lock: LockedBuild) -> list[str] | None:
        """The build's commands, if its pack can find them in steps."""
        return self._catalogs.findable(lock.root)

    def found(
        self, lock: LockedBuild, steps: Sequence[StepText]
    ) -> list[tuple[FoundCommand, CommandAnswer]]:
        """The commands in the steps. Overlong lines are skipped, so they can't fail the file."""
        found = self._catalogs.find(lock.root, steps)
        found = [each for each in found if len(each.line) <= self._limits.command]
        lines = list(dict.fromkeys(each.line for each in found))
        answers = dict(zip(lines, self._catalogs.resolve(lock.root, lines), strict=True))
        return [(each, answers[each.line]) for each in found]

    def fitting(self, lock: LockedBuild, lines: Sequence[str]) -> list[CommandAnswer]:
        self._limits.hold("command", max(map(len, lines), default=0))
        return self._catalogs.fitting(lock.root, lines)

    def redefinitions(self, old: LockedBuild, new: LockedBuild) -> BuildDifference:
        found = self.diff(old, new)
        before, after = self._catalogs.of(old.root), self._catalogs.of(new.root)
        assert before and after
        changed = [each.command for each in found.changed]
        olds = {name: before.definition(name) for name in (*found.removed, *changed)}
        news = {name: after.definition(name) for name in (*found.added, *changed)}
        commands = {n: Redefinition(old=olds.get(n), new=news.get(n)) for n in sorted(olds | news)}
        return BuildDifference(old_build=old.build, commands=commands)

    def root_of(self, digest_prefix: str) -> str | None:
        tree = self._builds.tree(digest_prefix)
        return tree.root if tree else None

    def open(self, root: str) -> DocumentHandle:
        """The root as a document, whose places are its entries."""
        return self._reader.open(root)

    def manuals(self, root: str) -> list[DocumentHandle]:
        return self._reader.manuals(root)

    def documents(self, root: str) -> list[tuple[str, DocumentHandle]]:
        """The manuals and other documents, each with the producer that it was filed for."""
        return self._reader.documents(root)

    def source(self, digest_prefix: str) -> DocumentHandle | None:
        """A manual or a catalog file of any root."""
        original = self._builds.original(digest_prefix)
        return self._reader.handle(original) if original else None

    def place(
        self,
        connection: Connection,
        root: str,
        key: str,
        command: str,
        quote: str,
        author: Author,
        by: Provenance,
    ) -> None:
        """File an entry under a command, as its author's judgment. The quotation must match."""
        self._limits.hold("quotation", len(quote))
        self._reader.place(connection, root, key, command, quote, author, by)

    def add(self, product: str, build: str, files: Iterable[Incoming], by: Provenance) -> Imported:
        """Add files to a build. An alias that is given files becomes a build of its own."""
        known = self._products.named(product)
        named = self._products.read_name(known, build)
        if named is None:
            rule = known.described.builds
            raise MESSAGES.error("build_misnamed", "/build", build=ascii(build[:200]), rule=rule)
        if known.described.by_declaration and not self._builds.get(known.name, named.key):
            self._refuse_hiding_a_line(known, named)
        outcome = self._importer.add(known, named, files, by)
        return Imported(
            build=self._info(known, self._products.require(known, named.key)),
            changed=tuple(outcome.changed),
            repairs=tuple(outcome.repairs),
            skipped=tuple(outcome.skipped),
        )

    def _refuse_hiding_a_line(self, known: KnownProduct, new: Build) -> None:
        """A build's name comes before a line's, so it would take over all who name that line."""
        if current := self._builds.current(known.name, new.key):
            raise MESSAGES.error("build_is_a_line", "/build", line=new.key, current=current.name)

    def alias(self, product: str, name: str, target: str, by: Provenance) -> BuildInfo:
        """Make a name lock the root of another build. It needn't look like a build's name."""
        known, name = self._products.named(product), name.strip()
        owner = self._builds.owner(known.name, self._products.require(known, target))
        if not name or not name.isprintable() or name in self._builds.lines(known.name):
            raise MESSAGES.error("alias_misnamed", name=ascii(name[:200]))
        named = self._products.read_name(known, name)
        named = named or Build(key=name.casefold(), name=name, line=owner.line, order=())
        alias = named.model_copy(update={"alias_of": owner.key})
        while True:
            before = self._builds.get(known.name, alias.key)
            if before and before.tree:
                raise MESSAGES.error("alias_has_files", build=before.name)
            try:
                with self._store.write() as connection:
                    self._builds.move_build(connection, known.name, before, alias, by)
                    if alias.order:
                        self._builds.move_line(connection, known.name, alias, by)
            except BuildMovedError:
                continue
            return self._info(known, alias)

    def alias_target(self, product: str, name: str) -> str | None:
        """The build that the name stands for, if it is an alias."""
        known = self._products.named(product)
        found = self._products.find(known, name)
        return self._builds.owner(known.name, found).name if found and found.alias_of else None

    def template(self, product: str) -> CaseTemplate:
        """The product's case template. Empty if its pack has none or is no longer installed."""
        for known in self._products.all():
            if known.name == product and (words := known.pack.manifest.tables.get(COVERAGE_CHECK)):
                return CaseTemplate.model_validate(
                    {"words": words, "labels": known.pack.manifest.labels}
                )
        return CaseTemplate()

    def product_id(self, product: str) -> str:
        return self._products.named(product).name

    def sync(
        self,
        product: str,
        connectors: Connectors,
        by: Provenance,
        progress: Progress,
        *,
        refetch: bool = False,
    ) -> SyncReport:
        def alias(name: str, base: str) -> BuildInfo:
            return self.alias(product, name, base, by)

        known = self._products.named(product)
        with under_way(self._store, known.name, by):
            return Sync(self._importer, connectors, known, alias, by, progress).run(refetch=refetch)

    def unfinished_sync(self, product: str) -> UnfinishedSync | None:
        return unfinished(self._store, self.product_id(product))

    def last_sync(self, product: str) -> SyncReport | None:
        return last_report(self._store, self.product_id(product))

    def make_current(self, product: str, build: str, by: Provenance) -> BuildInfo:
        """Point a build's line to it, even if that is a step back."""
        known = self._products.named(product)
        found = self._products.require(known, build)
        found = found if found.order else self._builds.owner(known.name, found)
        try:
            with self._store.write() as connection:
                self._builds.move_line(connection, known.name, found, by, even_back=True)
        except BuildMovedError:
            return self.make_current(product, build, by)
        return self._info(known, found)

    def configure(self, product: str, changes: PackSettings, by: Provenance) -> PackSettings:
        """Extend a product's tables. Builds that are imported afterwards follow them."""
        if not changes:
            return self.settings(product)
        return self._products.configure(self._products.named(product), changes, by)

    def settings(self, product: str) -> PackSettings:
        return self._products.settings(self._products.named(product))

    def _product_of(self, build: str | None) -> KnownProduct:
        products = self._products.all()
        products = [known for known in products if self._builds.lines(known.name)] or products
        having = [
            known for known in products if build and self._products.find(known, build)
        ] or products
        if len(having) != 1:
            names = ", ".join(known.name for known in having) or "-"
            raise MESSAGES.error("product_required", "/product", known=names)
        return having[0]

    def _lines(self, known: KnownProduct) -> list[JsonObject]:
        keys = self._builds.lines(known.name)
        current = [(self._builds.get(known.name, key), line) for line, key in keys.items()]
        ordered = sorted((build.order, line, build.name) for build, line in current if build)
        return [{"line": line, "current": name} for _, line, name in ordered]

    def _info(self, known: KnownProduct, build: Build) -> BuildInfo:
        digest = self._builds.tree_of(known.name, build).root
        root, current = self._trees.get(Root, digest), self._builds.current(known.name, build.line)
        return BuildInfo(
            product=known.name,
            build=build.name,
            line=build.line,
            root=short_ref(Scheme.TREE, digest),
            alias_of=self._builds.owner(known.name, build).name if build.alias_of else None,
            commands=(root.catalog.commands or 0) if root.catalog else 0,
            documents=sum(branch.document is not None for branch in root.branches.values()),
            current=current is not None and current.key == build.key,
        )
