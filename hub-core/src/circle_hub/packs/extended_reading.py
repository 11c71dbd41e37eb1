"""Reading a target with a pack and its extensions, each in its own worker.

The first extension whose format reads the file makes the document, and the first whose reader
knows its layout finds the items. The task's pack does whatever they leave. Then every extension's
rules see the items. An extension that fails is asked nothing more.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from pydantic_core import to_json

from circle_hub_contracts import (
    Code,
    Document,
    Fact,
    HubError,
    Items,
    Member,
    Projection,
    RecoverableError,
    RunContext,
    Text,
)
from circle_hub_plugins.parsers import ZIP, has_a_parser, media_type_of
from circle_hub_plugins.worker import format_of

from ..wording import MESSAGES
from .extension_facts import failure_fact, own_facts
from .folder_reading import Batch, BatchMemo, FolderReading, document_json, members_json
from .hooks import Answerer, Packs, Parsed, Projected, ReadMembers
from .versions import BrokenPack, Extension, PackVersion

if TYPE_CHECKING:
    from circle_hub_plugins.parsers.archive import Packed

_FAULTS_OF_THE_FILE = (Code.PARSE_FAILED, Code.PROJECTION_FAILED, Code.LIMIT_EXCEEDED)


@dataclass
class ExtendedReading:
    """One reading of one file."""

    packs: Packs
    pack: PackVersion
    extensions: Sequence[Extension]
    run: RunContext
    answer: Answerer
    memo: BatchMemo | None = None
    meanwhile: Callable[[Parsed], object] = field(default=lambda _: None)
    """Called with a folder's document, while the pack applies its rules to the files' items."""
    failures: dict[str, Text] = field(init=False)
    """Why each extension that failed did so, by its name."""

    def __post_init__(self) -> None:
        self.failures = {
            each.name: each.problem for each in self.extensions if isinstance(each, BrokenPack)
        }

    def read(self, data: bytes) -> Projected:
        """The document and its items, with the facts of the task's own pack."""
        try:
            return self._read(data)
        except RecoverableError as error:
            # The extension that failed may be the only one that can read this file.
            named = (
                MESSAGES.problem("extension_left_out", name=name, cause=cause)
                for name, cause in self.failures.items()
            )
            raise HubError(*named, *error.problems) from None

    def with_rules(self, read: Projected) -> Projected:
        """Add the extensions' facts after the pack's, so that the pack's keep their ids."""
        target, items, facts = self.run.target, read.projection.items, []
        assert target is not None
        for extension in self._working("hub_apply_rules"):
            with self._asking(extension):
                offered = {"run": lambda: self.run, "items": lambda: items}
                found = self.packs.call(extension, "hub_apply_rules", tuple[Fact, ...], offered)
                facts += own_facts(extension, found or (), target, items)
        facts += (failure_fact(*each, target) for each in sorted(self.failures.items()))
        return _changed(read, facts=(*read.projection.facts, *facts)) if facts else read

    def _read(self, data: bytes) -> Projected:
        assert self.run.target is not None
        name = self.run.target.name
        parsed = self._parsed(name, data)
        if not parsed and media_type_of(name) == ZIP and self.pack.has("hub_read_member"):
            return self._read_folder(name, data)
        takes_items = "items" in self.pack.hooks.get("hub_project", ())
        for extension in self._working("hub_read_items") if takes_items else ():
            parsed = parsed or self.packs.parse(self.pack, name, data)
            if read := self._read_by(extension, parsed):
                return read
        if parsed is None:
            return self.packs.read(self.pack, self.run, data, self.answer)
        return self.packs.project(self.pack, self.run, parsed, None, self.answer)

    def _read_folder(self, name: str, data: bytes) -> Projected:
        readers = (self.pack, *self._working("hub_parse"), *self._working("hub_read_items"))
        digests = [self.packs.parsers_digest, *(each.digest for each in readers)]
        named = to_json([digests, self._of_members, self.packs.limits])
        folder = FolderReading(self.packs.limits, self._read_batch, named, self.memo)
        batches, empty = folder.read(name, data), Document(media_type=ZIP)
        parsed = cache(lambda: Parsed(empty, document_json(batches), is_open=False))

        def meanwhile() -> None:
            if not self.failures:  # Otherwise a file may have been read without its extension.
                folder.keep()
            self.meanwhile(parsed())

        members = members_json(batches)
        projected = self.packs.project_members(self.pack, self.run, members, self.answer, meanwhile)
        return Projected(empty, parsed().document_json, *projected, is_open=False)

    @property
    def _of_members(self) -> RunContext:
        return RunContext(task=self.run.task, parameters=self.run.parameters)

    def _read_batch(self, files: "Sequence[Packed]") -> Batch:
        """The files that no extension takes go to the pack's worker together."""
        taken: dict[str, tuple[Document | None, Member]] = {}
        for name, data, problem in files:
            if problem or not data:
                taken[name] = None, Member(name=name, problem=problem)
            elif extended := self._extended_member(name, data):
                taken[name] = extended
            elif not (has_a_parser(name) or format_of(self.pack.manifest.formats, name)):
                taken[name] = None, Member(name=name)
        rest = {name: data for name, data, _ in files if name not in taken}
        read = self.packs.read_members(self.pack, self._of_members, rest)
        if not taken:
            return Batch.of(read)
        members = {each.name: each for each in read.members}
        for name, (document, member) in taken.items():
            placed = {"extent": document.extent} if document else None
            members[name] = member.model_copy(update=placed)
        parsed = read.documents | {name: each for name, (each, _) in taken.items() if each}
        documents = {each.name: parsed[each.name] for each in files if each.name in parsed}
        listed = [members[each.name] for each in files]
        return Batch.of(ReadMembers(documents, to_json(documents), listed, to_json(listed)))

    def _extended_member(self, name: str, data: bytes) -> tuple[Document | None, Member] | None:
        """A file that an extension parses, or whose items one finds."""
        parsed, readers = None, self._working("hub_read_items")
        try:
            own = self._parsed(name, data)
            if not own and not (readers and has_a_parser(name)):
                return None
            parsed = own or self.packs.parse(self.pack, name, data)
            for extension in readers:
                if items := self._items_by(extension, parsed, self._of_members):
                    with self._asking(extension):
                        return parsed.document, self._member(name, parsed, items)
            return (parsed.document, self._member(name, parsed, None)) if own else None
        except RecoverableError as error:
            if error.code not in _FAULTS_OF_THE_FILE:
                raise
            return parsed.document if parsed else None, Member(name=name, problem=error.problems[0])

    def _member(self, name: str, parsed: Parsed, items: Items | None) -> Member:
        offered = {
            "run": lambda: self._of_members,
            "name": lambda: name,
            "document": lambda: parsed.document,
            "items": lambda: items,
        }
        return Member(
            name=name, reading=self.packs.call(self.pack, "hub_read_member", str, offered)
        )

    def _items_by(self, extension: PackVersion, parsed: Parsed, run: RunContext) -> Items | None:
        offered = {"run": lambda: run, "document": lambda: parsed.document}
        with self._asking(extension, may_refuse=True):
            return self.packs.call(extension, "hub_read_items", Items, offered)
        return None

    def _parsed(self, name: str, data: bytes) -> Parsed | None:
        for extension in self._working("hub_parse"):
            with self._asking(extension, may_refuse=True):
                if parsed := self.packs.parse_as(extension, name, data):
                    return parsed
        return None

    def _read_by(self, extension: PackVersion, parsed: Parsed) -> Projected | None:
        if items := self._items_by(extension, parsed, self.run):
            with self._asking(extension):  # If the pack rejects the items, blame the extension.
                read = self.packs.project(self.pack, self.run, parsed, items, self.answer)
                return _changed(read, rule=extension.name)
        return None

    def _working(self, hook: str) -> list[PackVersion]:
        return [
            each
            for each in self.extensions
            if isinstance(each, PackVersion) and each.has(hook) and each.name not in self.failures
        ]

    @contextmanager
    def _asking(self, extension: PackVersion, *, may_refuse: bool = False) -> Iterator[None]:
        """Record an extension's failure. With `may_refuse`, a damaged file is not its failure."""
        try:
            yield
        except RecoverableError as error:
            if may_refuse and error.code in _FAULTS_OF_THE_FILE:
                raise
            self.failures[extension.name] = error.problems[0].message


def _changed(read: Projected, **changes: object) -> Projected:
    projection: Projection = read.projection.model_copy(update=changes)
    as_json = projection.model_dump_json().encode()
    return replace(read, projection=projection, projection_json=as_json)
