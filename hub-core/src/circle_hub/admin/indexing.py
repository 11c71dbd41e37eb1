"""`knowledge index`: passing documents to the packs that make index entries from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from circle_hub_contracts import (
    CaseTemplate,
    Code,
    Document,
    IndexLayer,
    JsonObject,
    Limits,
    RecoverableError,
    Source,
    Text,
)
from circle_hub_plugins.local import printable

from ..access import Caller, Offers, require_admin
from ..connectors import Connectors
from ..documents import Documents
from ..evidence import Originals
from ..knowledge import Incoming, Index, Indexed, KeptLayer, Knowledge
from ..packs import Packs, PackVersion
from ..records import ShapeStore, Store
from ..runs import TargetReader
from ..wiring import wired
from ..wording import MESSAGES
from .knowledge import files_at

_NO_FAULT_OF_THE_DOCUMENT = (Code.SANDBOX_UNAVAILABLE, Code.INVALID_ARGUMENT)


@dataclass(frozen=True, slots=True)
class IndexTarget:
    place: str
    name: str
    file: Incoming | None = None


@wired
class Indexing:
    store: Store
    shapes: ShapeStore
    limits: Limits
    packs: Packs
    documents: Documents
    knowledge: Knowledge
    connectors: Connectors
    offers: Offers
    originals: Originals
    reader: TargetReader

    def wanted(self, caller: Caller, arguments: Sequence[str]) -> list[IndexTarget]:
        """Expand files, folders, external ids, and ids that mean all of a system's documents."""
        found = []
        for argument in arguments:
            path, (name, _, rest) = Path(argument), argument.strip().partition(":")
            resource = self.connectors.resources.get(name) if rest and name.isprintable() else None
            if resource is None:
                for file in files_at([path], self.limits):
                    whole = path / file.name if path.is_dir() else path
                    found.append(
                        IndexTarget(
                            f"{caller.user.id}/{printable(str(whole.resolve()))}", file.name, file
                        )
                    )
                continue
            require_admin(caller)  # The index is shared by the whole team.
            ids, system = [rest], self.connectors.resources.system_of(resource)
            if system and system.index == rest:
                ids = [each.id for each in self.connectors.fetch(argument).listed]
            found += (IndexTarget(f"{name}:{each}", f"{name}:{each}") for each in ids)
        return found

    def add(
        self,
        caller: Caller,
        product: str,
        documents: Iterable[IndexTarget],
        parameters: JsonObject | None = None,
    ) -> list[JsonObject]:
        """Index the documents. One that can't be read is listed with its cause, and skipped."""
        packs = [
            p for p in self.offers.usable_packs(caller.user) if p.has("hub_index") and not p.owner
        ]
        if not packs:
            raise MESSAGES.error("index_no_pack")
        product = self.knowledge.product_id(product)
        tree, template = Index(self.store, product), self.knowledge.template(product)
        settings = [
            (pack, self.reader.saved_defaults(pack.name) | (parameters or {})) for pack in packs
        ]
        rows: list[JsonObject] = []
        for each in documents:
            existed, count, cause = tree.has(each.place), 0, None
            try:
                indexed, count = self._indexed(caller, each, settings, template)
                tree.put(each.place, indexed, caller.provenance(None))
                cause = indexed.problem
            except RecoverableError as error:
                if error.problems[0].at == "/parameters":
                    raise
                cause = error.problems[0].message
                # While a system is down, its documents keep their earlier entries.
                if each.file is None and not existed:
                    lacking = Indexed(id=each.name, name=each.name, problem=cause)
                    tree.put(each.place, lacking, caller.provenance(None))
                cause = Text.plain(error.reason) if error.reason else cause
            status = "unreadable" if cause else "replaced" if existed else "added"
            said = cause.to(caller.language) if cause else None
            rows.append({"document": each.name, "status": status, "entries": count, "cause": said})
        return rows

    def remove(
        self, caller: Caller, product: str, documents: Iterable[IndexTarget]
    ) -> list[JsonObject]:
        tree, rows = Index(self.store, self.knowledge.product_id(product)), list[JsonObject]()
        for each in documents:
            status = "removed" if tree.has(each.place) else "absent"
            tree.put(each.place, None, caller.provenance(None))
            rows.append({"document": each.name, "status": status, "entries": 0, "cause": None})
        return rows

    def _indexed(
        self,
        caller: Caller,
        document: IndexTarget,
        packs: Sequence[tuple[PackVersion, JsonObject]],
        template: CaseTemplate,
    ) -> tuple[Indexed, int]:
        file = document.file
        ref = self.originals.keep(caller, file.name, file.read()) if file else document.name
        original = self.originals.whole(caller, ref, "/target")
        layers, title, problem, count = {}, original.source.name if file else "", None, 0
        for pack, parameters in packs:
            try:
                parsed = self.documents.parse(original.digest, original.source.name, pack).open()
                title = parsed.document.title.strip()[:200] or title
                source = original.source.model_copy(update={"title": title})
                layer = self._layer(pack, source, parsed.document, parameters, template)
            except RecoverableError as error:
                if error.code in _NO_FAULT_OF_THE_DOCUMENT:
                    raise
                problem = problem or error.problems[0].message
                continue
            if layer:
                layers[layer.kind] = KeptLayer(digest=self.shapes.put(layer), summary=layer.summary)
                count = max(count, len(layer.keys))
        indexed = Indexed(
            id=ref.partition(":")[2] if file else document.name,
            name=document.name,
            owner=caller.user.id if file else None,
            digest=original.digest,
            title=title,
            layers=layers,
            problem=problem,
        )
        return indexed, count

    def _layer(
        self,
        pack: PackVersion,
        source: Source,
        document: Document,
        parameters: JsonObject,
        template: CaseTemplate,
    ) -> IndexLayer | None:
        arguments = {
            "source": lambda: source,
            "document": lambda: document,
            "parameters": lambda: parameters,
            "template": lambda: template,
        }
        return self.packs.call(pack, "hub_index", IndexLayer, arguments)
