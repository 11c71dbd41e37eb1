"""Importing files into a build. Pointers move last and together, so a refusal changes nothing."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from circle_hub_contracts import (
    BuildFile,
    Code,
    Filing,
    Limits,
    Produced,
    RecoverableError,
    Text,
)
from circle_hub_plugins.worker import format_of

from ..documents import Documents
from ..packs import Packs
from ..records import Kind, Provenance, Recent, Store, digest_of
from ..wording import MESSAGES
from .answers import Skipped
from .builds import Build, BuildMovedError, Builds, Tree
from .products import KnownProduct, Products
from .trees import Branch, BuildOriginal, BuildOriginals, Layer, Root, Trees

_LAYERS_REMEMBERED = 10_000


@dataclass(frozen=True)
class Incoming:
    name: str
    read: Callable[[], bytes]
    is_optional: bool = False
    """The file was found in a folder, so it is skipped if it can't be used."""


@dataclass(frozen=True)
class Prepared:
    """A layer of one file, ready to join any number of builds."""

    layer: str
    files: dict[str, BuildOriginal]
    branch: Branch


@dataclass
class Outcome:
    tree: Tree | None = None
    changed: list[str] = field(default_factory=list)
    repairs: list[Text] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True)
class _BuildFiles:
    """What a build holds."""

    tree: Tree | None = None
    branches: dict[str, Branch] = field(default_factory=dict)
    originals: dict[str, dict[str, BuildOriginal]] = field(default_factory=dict)
    is_stale: bool = False
    """Another version of the pack produced it."""


@dataclass(frozen=True)
class Importer:
    store: Store
    packs: Packs
    documents: Documents
    trees: Trees
    builds: Builds
    products: Products
    limits: Limits
    _again: Recent[Prepared] = field(default_factory=lambda: Recent(_LAYERS_REMEMBERED))
    """A cache of regenerated layers, since many builds share one manual."""

    def current_tree(self, product: KnownProduct, build: Build) -> Tree:
        """The build's tree, produced again from its originals if another pack version made it.

        This is checked on use, because pip can change a pack while no Hub is running.
        """
        owner = self.builds.owner(product.name, build)
        tree = (
            owner.tree
            if self.builds.is_produced_by(product.name, owner, product.pack.digest)
            else None
        )
        while tree is None:
            with suppress(BuildMovedError):
                present = self._files_of(product, owner)
                tree = self._commit(product, owner, {}, (), present, [], Provenance(), False).tree
        return tree

    def add(
        self,
        product: KnownProduct,
        named: Build,
        files: Iterable[Incoming],
        by: Provenance,
        ready: Sequence[Prepared] = (),
        *,
        moves_line: bool = True,
    ) -> Outcome:
        outcome, named = Outcome(), self.products.in_order(product, named)
        similar = self._files_of(product, self._most_like(product, named))
        arrived: dict[tuple[str, str], dict[str, BuildOriginal]] = {}
        for file in files:
            try:
                filing, original = self._take(product, file, similar)
            except RecoverableError as error:
                if not file.is_optional or error.code not in (
                    Code.PARSE_FAILED,
                    Code.CATALOG_REFUSED,
                ):
                    raise
                outcome.skipped.append(Skipped(name=file.name, cause=error.problems[0].message))
                continue
            slots = arrived.setdefault((filing.producer, _layer_name(filing)), {})
            take_slot(slots, filing.slot, original)
        if not arrived and not ready:
            raise MESSAGES.error("import_empty", files=product.described.files)
        while True:
            try:
                return self._commit(
                    product, named, arrived, ready, similar, outcome.skipped, by, moves_line
                )
            except BuildMovedError:
                continue  # Another import came first, so retry on top of it.

    def prepare(self, product: KnownProduct, file: Incoming) -> Prepared:
        filing, original = self._take(product, file, _BuildFiles())
        files = {filing.slot: original}
        produced = self.produce(product, filing.producer, files)
        branch = self.trees.put_layer(produced, original.digest if original.parsed else None, None)
        return Prepared(_layer_name(filing), files, branch)

    def _take(
        self, product: KnownProduct, file: Incoming, similar: _BuildFiles
    ) -> tuple[Filing, BuildOriginal]:
        data = file.read()
        self.limits.hold("file", len(data))
        if not data.strip():
            raise MESSAGES.error("import_blank", name=file.name)
        arguments = {"name": lambda: file.name, "data": lambda: data}
        filing = self.packs.call(product.pack, "hub_file_under", Filing, arguments)
        if filing is None:
            raise MESSAGES.error(
                "import_foreign",
                name=file.name,
                product=product.name,
                files=product.described.files,
            )
        like = similar.originals.get(_layer_name(filing), {}).get(filing.slot)
        digest = self.store.objects.put(data, packed=True, base=like.digest if like else None)
        if not filing.is_document:
            return filing, BuildOriginal(name=file.name, digest=digest)
        present = self.documents.parse(
            digest, file.name, product.pack, like.parsed if like else None
        )
        return filing, BuildOriginal(name=file.name, digest=digest, parsed=present.key)

    def _commit(
        self,
        product: KnownProduct,
        named: Build,
        arrived: dict[tuple[str, str], dict[str, BuildOriginal]],
        ready: Sequence[Prepared],
        similar: _BuildFiles,
        skipped: list[Skipped],
        by: Provenance,
        moves_line: bool,
    ) -> Outcome:
        before = self.builds.get(product.name, named.key)
        present, outcome = self._files_of(product, before), Outcome(skipped=skipped)
        branches, originals = dict(present.branches), dict(present.originals)
        replaced = {made.layer for made in ready} | {layer for _, layer in arrived}
        stale = sorted(present.originals.keys() - replaced) if present.is_stale else []
        ready = [*ready, *(self._produced_again(product, named, present, layer) for layer in stale)]
        for made in ready:
            branches[made.layer], originals[made.layer] = made.branch, made.files
            if made.branch != present.branches.get(made.layer):
                outcome.changed.append(made.layer)
        for (producer, layer), slots in sorted(arrived.items()):
            files = originals[layer] = dict(sorted((originals.get(layer, {}) | slots).items()))
            produced = self.produce(product, producer, files)
            document = next((each.digest for each in files.values() if each.parsed), None)
            branches[layer] = self.trees.put_layer(produced, document, similar.branches.get(layer))
            outcome.repairs += produced.repairs
            if branches[layer] != present.branches.get(layer):
                outcome.changed.append(layer)
        root = Root(
            product=product.name,
            branches=dict(sorted(branches.items())),
            pack=None if product.pack.name == product.name else product.pack.name,
        )
        listed = BuildOriginals(layers=dict(sorted(originals.items())))
        tree = Tree(
            root=self.trees.put(root, similar.tree.root if similar.tree else None),
            originals=self.trees.put(listed, similar.tree.originals if similar.tree else None),
        )
        after = named.model_copy(update={"tree": tree, "name": (before or named).name})
        outcome.tree = tree
        if after == before:
            if present.is_stale:
                with self.store.write() as connection:
                    self.builds.note_producer(connection, product.name, after, product.pack.digest)
            return outcome
        new_files = [original for slots in arrived.values() for original in slots.values()]
        # Files that the similar build also has are already registered and recorded.
        unlike = [made for made in ready if made.files != similar.originals.get(made.layer)]
        new_files += [original for made in unlike for original in made.files.values()]
        shared = {made.layer for made in ready if made.branch == similar.branches.get(made.layer)}
        nodes = [
            self._node(branches[name], similar.branches.get(name))
            for name in outcome.changed
            if name not in shared
        ]
        # One more manual for a known build must not undo an admin's choice of the current one.
        is_news = before is None or any(
            branches[name].commands is not None for name in outcome.changed
        )
        about = by.model_copy(update={"subject": tree.root})
        body = {
            "product": product.name,
            "build": after.name,
            "pack": product.pack.digest,
            **tree.model_dump(),
        }
        with self.store.write() as connection:
            self.builds.move_build(connection, product.name, before, after, by)
            self.builds.note_producer(connection, product.name, after, product.pack.digest)
            if moves_line and is_news:
                self.builds.move_line(connection, product.name, after, by)
            self.builds.register(connection, tree, new_files)
            for node in nodes:
                self.store.append(connection, Kind.TREE_NODE, node, about)
            self.store.append(connection, Kind.TREE_ROOT, body, about)
        return outcome

    def _produced_again(
        self, product: KnownProduct, build: Build, present: _BuildFiles, layer: str
    ) -> Prepared:
        files, base = present.originals[layer], present.branches[layer]

        def again() -> tuple[Prepared, int]:
            read = {slot: self._parsed_again(product, file) for slot, file in files.items()}
            produced = self.produce(product, layer.partition("/")[0], read)
            return Prepared(layer, read, self.trees.put_layer(produced, base.document, base)), 1

        listed = {slot: file.model_dump() for slot, file in files.items()}
        key = digest_of([product.pack.digest, self.products.settings(product), layer, listed])
        try:
            return self._again.get(key, again)
        except RecoverableError as error:
            raise MESSAGES.error(
                "build_not_produced",
                pack=product.pack.name,
                version=product.pack.version,
                build=build.name,
                files=", ".join(file.name for file in files.values()),
                cause=error.problems[0].message,
            ) from None

    def _parsed_again(self, product: KnownProduct, file: BuildOriginal) -> BuildOriginal:
        """Parse a file again if the pack parses its format, since only that can have changed."""
        if not (file.parsed and format_of(product.pack.manifest.formats, file.name)):
            return file
        key = self.documents.parse(file.digest, file.name, product.pack, file.parsed).key
        return file.model_copy(update={"parsed": key})

    def _node(self, branch: Branch, base: Branch | None) -> dict[str, object]:
        """A layer's record names only the buckets that its base doesn't."""
        known = set(self.trees.get(Layer, base.layer).buckets) if base else set()
        buckets = set(self.trees.get(Layer, branch.layer).buckets) - known
        return {"layer": branch.layer, "base": base and base.layer, "buckets": sorted(buckets)}

    def produce(
        self, product: KnownProduct, producer: str, files: dict[str, BuildOriginal]
    ) -> Produced:
        arguments = {
            "producer": lambda: producer,
            "files": lambda: tuple(self._opened(slot, each) for slot, each in files.items()),
            "settings": lambda: self.products.settings(product),
        }
        produced = self.packs.call(product.pack, "hub_produce", Produced, arguments)
        if produced is None:
            raise MESSAGES.error("producer_missing", pack=product.pack.name, producer=producer)
        return produced

    def _opened(self, slot: str, file: BuildOriginal) -> BuildFile:
        if file.parsed is None:
            return BuildFile(name=file.name, slot=slot, data=self.store.objects.get(file.digest))
        document = self.documents.handle(file.digest, file.name, file.parsed).open().document
        return BuildFile(name=file.name, slot=slot, document=document)

    def _most_like(self, product: KnownProduct, named: Build) -> Build | None:
        """The build against which new files are likely to compress best."""
        build = self.builds.get(product.name, named.key) or self.builds.current(
            product.name, named.line
        )
        return build or next(reversed(self.builds.all(product.name)), None)

    def _files_of(self, product: KnownProduct, build: Build | None) -> _BuildFiles:
        if build is None:
            return _BuildFiles()
        tree = self.builds.tree_of(product.name, build)
        branches = self.trees.get(Root, tree.root).branches
        owner = self.builds.owner(product.name, build).model_copy(update={"tree": tree})
        is_stale = not self.builds.is_produced_by(product.name, owner, product.pack.digest)
        return _BuildFiles(
            tree, branches, self.trees.get(BuildOriginals, tree.originals).layers, is_stale
        )


def take_slot(slots: dict[str, BuildOriginal], slot: str, original: BuildOriginal) -> None:
    if (rival := slots.setdefault(slot, original)).digest != original.digest:
        raise MESSAGES.error("import_rivals", first=rival.name, second=original.name)


def _layer_name(filing: Filing) -> str:
    return f"{filing.producer}/{filing.part}" if filing.part else filing.producer
