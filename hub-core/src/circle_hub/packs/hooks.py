"""Calls to the packs' hooks and to the built-in parsers."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from pydantic import JsonValue
from pydantic_core import PydanticSerializationError, to_json

from circle_hub_contracts import (
    MIB,
    Document,
    Items,
    Member,
    PackKind,
    Projection,
    Query,
    RecoverableError,
    RunContext,
    Task,
)
from circle_hub_plugins.host import (
    Files,
    Worker,
    WorkerError,
    readable_by_all,
    refuse_exposed_data,
    sdk_files,
)
from circle_hub_plugins.worker import Request, encode_argument, format_of

from ..settings import Settings
from ..wording import MESSAGES
from .head_start import workers_for
from .inventory import Inventory
from .pool import Pool, Pools
from .results import decoded, passed_on
from .versions import ASSIGNABLE_KINDS, BrokenPack, Extension, PackVersion

if TYPE_CHECKING:
    from ..records import Store
    from .registry import PackRegistry

T = TypeVar("T")
Answerer = Callable[[Query], JsonValue]
Chore = Callable[[], object]
"""Work of the Hub's own, for the time in which it would only wait for a worker."""

_MOST_ROUNDS = 16
_MOST_BYTES_OF_A_KEPT_WORKER = 32 * MIB
"""A worker keeps the memory that a call took, so after a call this large it is replaced."""
_KNOWN_TO_THE_WORKER = ("answers", "limits")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parsed:
    document: Document
    document_json: bytes
    """As the worker sent it."""
    is_open: bool = field(default=True, kw_only=True)
    """False for a folder, whose `document` lacks the members that `document_json` has."""


@dataclass(frozen=True)
class Projected(Parsed):
    projection: Projection
    projection_json: bytes


class ReadMembers(NamedTuple):
    documents: dict[str, Document]
    documents_json: bytes
    members: list[Member]
    members_json: bytes


class Packs:
    """Safe to call from many threads."""

    def __init__(self, settings: Settings) -> None:
        sdk = sdk_files()
        refuse_exposed_data(settings, [*readable_by_all(), *sdk.modules.values()])
        self.limits = settings.limit
        self.parsers_digest = sdk.digest()
        """Changes when the built-in parsers, or the shapes that they make, do."""
        self._cache = settings.data / "cache"
        self._pools = Pools(settings)
        self._inventory = Inventory(settings, self._pools, self.parsers_digest)
        self._registry: Inventory | PackRegistry = self._inventory

    def share_through(self, store: "Store") -> None:
        """Packs that an admin installs are kept in the store, for every process to find."""
        # Imported here, so that a worker can start before the database's modules are loaded.
        from .installed import InstalledPacks
        from .registry import PackRegistry

        self._registry = self.registry = PackRegistry(
            self._inventory, InstalledPacks(store), self._pools
        )

    def active(self) -> list[PackVersion]:
        return list(self._registry.listing().active.values())

    def tasks(self) -> dict[str, Task]:
        """The tasks of the active packs, by full name."""
        return {f"{p.name}.{task.name}": task for p in self.active() for task in p.manifest.tasks}

    def suffixes(self) -> set[str]:
        """The file suffixes of the active packs' own formats."""
        return {
            s for pack in self.active() for each in pack.manifest.formats for s in each.suffixes
        }

    def broken(self) -> list[BrokenPack]:
        return list(self._registry.listing().broken)

    def extended(self) -> set[str]:
        """The names of the packs that have an extension."""
        listing = self._registry.listing()
        active = (name for each in listing.active.values() for name in each.manifest.extends)
        return {*active, *(name for each in listing.broken for name in each.extends)}

    def extensions_of(self, name: str) -> list[Extension]:
        """A pack's extensions, sorted by name, which is the order in which they are called."""
        listing = self._registry.listing()
        found: dict[str, Extension] = {
            each.name: each
            for each in listing.broken
            if name in each.extends and each.name not in listing.active
        }
        for pack in listing.active.values():
            if name in pack.manifest.extends and pack.manifest.kind in ASSIGNABLE_KINDS:
                found[pack.name] = pack
        return [found[each] for each in sorted(found) if each != name]

    def named(self, name: str) -> PackVersion | None:
        pack = self._registry.listing().active.get(name)
        if pack and pack.is_unchanged():
            return pack
        return self._registry.listing(recheck=True).active.get(name)

    def pinned(self, name: str, digest: str) -> PackVersion:
        """The version that a run started with, active or not."""
        for pack in (self.named(name), *self._registry.listing().inactive):
            if pack and pack.digest == digest and pack.is_unchanged():
                return pack
        raise MESSAGES.error("pack_changed", pack=name)

    def parse(self, pack: PackVersion | None, name: str, data: bytes) -> Parsed:
        """By the pack's own formats first, then by the built-in ones."""
        if pack and not format_of(pack.manifest.formats, name):
            pack = None

        def parsed(document_json: bytes) -> Parsed:
            return Parsed(self._document(document_json), document_json)

        request = Request(action="parse", subject=name.encode(errors="replace").decode())
        return self._converse(pack, request, [data], None, parsed, 1)

    def parse_as(self, extension: PackVersion, name: str, data: bytes) -> Parsed | None:
        """By that pack's formats alone. None if it leaves the file to others."""
        declared = format_of(extension.manifest.formats, name)
        if declared is None or not extension.has("hub_parse"):
            return None

        def parsed(document_json: bytes) -> Parsed | None:
            if document_json == b"null":
                return None
            return Parsed(self._document(document_json), document_json)

        offered = {"data": data, "media_type": declared.media_type, "name": name}
        values = [_encoded("hub_parse", *each) for each in offered.items()]
        request = Request(action="call", subject="hub_parse", arguments=tuple(offered))
        return self._converse(extension, request, values, None, parsed, 1)

    def project(
        self,
        pack: PackVersion,
        run: RunContext,
        parsed: Parsed,
        items: Items | None,
        answer: Answerer,
    ) -> Projected:
        """Project a document that is parsed already, with the items that an extension found."""

        def projected(projection_json: bytes) -> Projected:
            projection = decoded(Projection, projection_json)
            return Projected(parsed.document, parsed.document_json, projection, projection_json)

        items_json = b"" if items is None else _encoded("hub_project", "items", items)
        values = [_encoded("hub_project", "run", run), parsed.document_json, items_json]
        request = Request(action="project", subject="hub_project")
        return self._converse(pack, request, values, answer, projected, 1)

    def read(self, pack: PackVersion, run: RunContext, data: bytes, answer: Answerer) -> Projected:
        """Parse the run's target and project it, in one round trip."""

        def reading(document_json: bytes, projection_json: bytes) -> Projected:
            document = self._document(document_json)
            projection = decoded(Projection, projection_json)
            return Projected(document, document_json, projection, projection_json)

        values = [_encoded("hub_project", "run", run), data]
        request = Request(action="read", subject="hub_project")
        return self._converse(pack, request, values, answer, reading, 2)

    def read_members(
        self, pack: PackVersion, run: RunContext, files: Mapping[str, bytes]
    ) -> ReadMembers:
        """Parse and read some files of a folder."""

        def read(documents_json: bytes, members_json: bytes) -> ReadMembers:
            documents = decoded(dict[str, Document], documents_json)
            members = decoded(list[Member], members_json)
            extents = {name: each.extent for name, each in documents.items()}
            if (
                [each.name for each in members] != [*files]
                or [*documents] != [name for name in files if name in documents]
                or any(each.extent != extents.get(each.name, (0, -1)) for each in members)
            ):
                raise WorkerError("worker_garbled")
            problems = [each.problem for each in members if each.problem]
            if isinstance(error := passed_on(problems, pack.manifest), WorkerError):
                raise error
            return ReadMembers(documents, documents_json.strip(), members, members_json.strip())

        sizes = to_json({name: len(data) for name, data in files.items()})
        values = [_encoded("hub_read_member", "run", run), sizes, b"".join(files.values())]
        request = Request(action="members", subject="hub_read_member")
        return self._converse(pack, request, values, None, read, 2)

    def project_members(
        self,
        pack: PackVersion,
        run: RunContext,
        members_json: bytes,
        answer: Answerer,
        meanwhile: Chore,
    ) -> tuple[Projection, bytes]:
        def projected(projection_json: bytes) -> tuple[Projection, bytes]:
            return decoded(Projection, projection_json), projection_json

        values = [_encoded("hub_project", "run", run), members_json]
        request = Request(action="folder", subject="hub_project")
        return self._converse(pack, request, values, answer, projected, 1, meanwhile)

    def call(
        self,
        pack: PackVersion,
        hook: str,
        returns: type[T],
        arguments: Mapping[str, Callable[[], object]],
        answer: Answerer | None = None,
    ) -> T | None:
        """Only the arguments that the pack's implementation names are evaluated and sent."""
        if not pack.has(hook):
            return None
        names = tuple(name for name in pack.hooks[hook] if name not in _KNOWN_TO_THE_WORKER)
        values = [_encoded(hook, name, arguments[name]()) for name in names]

        def result(data: bytes) -> T | None:
            return None if data == b"null" else decoded(returns, data)

        request = Request(action="call", subject=hook, arguments=names)
        return self._converse(pack, request, values, answer, result, 1)

    def warm(self) -> None:
        """Start a worker for the built-in parsers, and for the workflow that `check` would use.

        Any other waits for its first call: an idle worker takes 35 MiB.
        """
        workflows = [pack for pack in self.active() if pack.manifest.kind is PackKind.WORKFLOW]
        main = sorted(workflows, key=lambda pack: pack.manifest.check_task is None)[:1]
        for pack in (*main, None):
            try:
                with self._pool(pack).worker():
                    pass
            except (WorkerError, RecoverableError) as error:
                log.warning("No worker could be started ahead of its first call: %s", error)

    def start_ahead(self, folders: Sequence[Path]) -> None:
        """Start workers for the pack that `check` would use, and don't wait for them."""
        usual = [pack for pack in self.active() if pack.manifest.check_task]
        if len(usual) == 1:
            self._pool(usual[0]).start_ahead(*workers_for(usual[0], folders, self._cache))

    def close(self) -> None:
        self._pools.close()

    def _pool(self, pack: PackVersion | None) -> Pool:
        if pack:
            return self._pools.of(pack.digest, pack.files)
        return self._pools.of(self.parsers_digest, Files({}))

    def _document(self, document_json: bytes) -> Document:
        document = decoded(Document, document_json)
        self.limits.hold("nodes", len(document.outline or ()))
        return document

    def _converse(
        self,
        pack: PackVersion | None,
        request: Request,
        values: Sequence[bytes],
        answer: Answerer | None,
        finish: Callable[..., T],
        result_count: int,
        meanwhile: Chore | None = None,
    ) -> T:
        pool = self._pool(pack)
        try:
            with pool.worker() as worker:
                results = self._until_done(pack, worker, request, values, pool, answer, meanwhile)
                if len(results) != result_count:
                    raise WorkerError("worker_garbled")
                if sum(map(len, (*values, *results))) > _MOST_BYTES_OF_A_KEPT_WORKER:
                    pool.replace(worker)
                return finish(*results)
        except WorkerError as error:
            if pack is None:
                raise MESSAGES.error(
                    "parser_failed", name=request.subject, cause=error.cause
                ) from None
            hook = "hub_parse" if request.action == "parse" else request.subject
            raise MESSAGES.error(
                "pack_failed", pack=pack.name, hook=hook, cause=error.cause
            ) from None

    def _until_done(
        self,
        pack: PackVersion | None,
        worker: Worker,
        request: Request,
        values: Sequence[bytes],
        pool: Pool,
        answer: Answerer | None,
        meanwhile: Chore | None,
    ) -> list[bytes]:
        seconds = self.limits.pack_seconds
        for _ in range(_MOST_ROUNDS):
            reply, results = worker.exchange(request, values, seconds, meanwhile)
            seconds, meanwhile = worker.seconds_left, None
            if reply.problems:
                raise passed_on(reply.problems, pack.manifest if pack else None)
            if reply.needs is None:
                return results
            if answer is None:
                raise WorkerError("worker_needs_unanswered")
            with pool.stepping_aside():
                answers = {key: answer(query) for key, query in reply.needs.queries.items()}
            request, values = Request(action="answer"), [to_json(answers)]
        raise WorkerError("worker_needs_endless", rounds=_MOST_ROUNDS)


def _encoded(hook: str, name: str, value: object) -> bytes:
    try:
        return encode_argument(hook, name, value)
    except PydanticSerializationError as error:
        raise MESSAGES.error("argument_not_unicode", name=name, cause=error) from None
