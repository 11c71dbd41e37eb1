"""`knowledge index`: handing documents to the packs that file entries of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from circle_hub_contracts import (
    CaseTemplate,
    Code,
    Document,
    IndexLayer,
    JsonObject,
    RecoverableError,
    Source,
    Text,
)

from ..knowledge import Incoming, Index, Indexed, KeptLayer
from ..packs import PackVersion
from ..runs import Caller, Engine, saved_defaults, usable_packs, whole_original
from ..wording import MESSAGES
from .actions import hold_to_admin
from .knowledge import files_at
from .uploading import printable, uploaded

_NO_FAULT_OF_THE_DOCUMENT = (Code.SANDBOX_UNAVAILABLE, Code.INVALID_ARGUMENT)


@dataclass(frozen=True, slots=True)
class Wanted:
    place: str
    name: str
    file: Incoming | None = None


def wanted(engine: Engine, caller: Caller, arguments: Sequence[str]) -> list[Wanted]:
    """Files, folders, external ids, and the id that stands for all of a system's documents."""
    found = []
    for argument in arguments:
        path, (name, _, rest) = Path(argument), argument.strip().partition(":")
        resource = engine.connectors.resources.get(name) if rest and name.isprintable() else None
        if resource is None:
            for file in files_at([path], engine.limits):
                whole = path / file.name if path.is_dir() else path
                found.append(
                    Wanted(f"{caller.user.id}/{printable(str(whole.resolve()))}", file.name, file)
                )
            continue
        hold_to_admin(caller)  # Its entries are the whole team's.
        ids, system = [rest], engine.connectors.resources.system_of(resource)
        if system and system.index == rest:
            ids = [each.id for each in engine.connectors.fetch(argument).listed]
        found += (Wanted(f"{name}:{each}", f"{name}:{each}") for each in ids)
    return found


def index(
    engine: Engine,
    caller: Caller,
    product: str,
    documents: Iterable[Wanted],
    parameters: JsonObject | None = None,
) -> list[JsonObject]:
    """A document that can't be read is listed with its cause, and stops nothing."""
    packs = [p for p in usable_packs(engine, caller.user) if p.has("hub_index") and not p.owner]
    if not packs:
        raise MESSAGES.error("index_no_pack")
    product = engine.knowledge.product_id(product)
    tree, template = Index(engine.store, product), engine.knowledge.template(product)
    settings = [(pack, saved_defaults(engine, pack.name) | (parameters or {})) for pack in packs]
    rows: list[JsonObject] = []
    for each in documents:
        existed, count, cause = tree.has(each.place), 0, None
        try:
            indexed, count = _indexed(engine, caller, each, settings, template)
            tree.put(each.place, indexed, caller.stamp(None))
            cause = indexed.problem
        except RecoverableError as error:
            if error.problems[0].at == "/parameters":
                raise
            cause = error.problems[0].message
            # While a system is down, what was indexed of it stays.
            if each.file is None and not existed:
                lacking = Indexed(id=each.name, name=each.name, problem=cause)
                tree.put(each.place, lacking, caller.stamp(None))
            cause = Text.plain(error.reason) if error.reason else cause
        status = "unreadable" if cause else "replaced" if existed else "added"
        said = cause.to(caller.language) if cause else None
        rows.append({"document": each.name, "status": status, "entries": count, "cause": said})
    return rows


def remove(
    engine: Engine, caller: Caller, product: str, documents: Iterable[Wanted]
) -> list[JsonObject]:
    tree, rows = Index(engine.store, engine.knowledge.product_id(product)), list[JsonObject]()
    for each in documents:
        status = "removed" if tree.has(each.place) else "absent"
        tree.put(each.place, None, caller.stamp(None))
        rows.append({"document": each.name, "status": status, "entries": 0, "cause": None})
    return rows


def _indexed(
    engine: Engine,
    caller: Caller,
    document: Wanted,
    packs: Sequence[tuple[PackVersion, JsonObject]],
    template: CaseTemplate,
) -> tuple[Indexed, int]:
    file = document.file
    ref = str(uploaded(engine, caller, file.name, file.read())["ref"]) if file else document.name
    original = whole_original(engine, caller, ref, "/target")
    layers, title, problem, count = {}, original.source.name if file else "", None, 0
    for pack, parameters in packs:
        try:
            parsed = engine.documents.parse(original.digest, original.source.name, pack).open()
            title = parsed.document.title.strip()[:200] or title
            source = original.source.model_copy(update={"title": title})
            layer = _layer(engine, pack, source, parsed.document, parameters, template)
        except RecoverableError as error:
            if error.code in _NO_FAULT_OF_THE_DOCUMENT:
                raise
            problem = problem or error.problems[0].message
            continue
        if layer:
            layers[layer.kind] = KeptLayer(digest=engine.shelf.put(layer), summary=layer.summary)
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
    engine: Engine,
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
    return engine.packs.call(pack, "hub_index", IndexLayer, arguments)
