"""A pack inside its worker: its hooks, and the conversations that the Hub has with them."""

import gc
from collections.abc import Generator, Iterable, Mapping
from importlib import import_module
from importlib.metadata import EntryPoint
from typing import Any

from pydantic_core import from_json, to_json

from circle_hub_contracts import (
    Answers,
    Document,
    Format,
    HubError,
    Items,
    Limits,
    Manifest,
    Member,
    Needs,
    Projection,
    RunContext,
)

from ..hook_calls import Hooks, WrongShapeError
from .hook_types import adapter, decode_argument, encode_result
from .wire import Description

Conversation = Generator[Needs, Answers, list[bytes]]
"""It yields what it needs, is sent the answers, and returns its results."""


def format_of(formats: Iterable[Format], name: str) -> Format | None:
    return next((each for each in formats if name.lower().endswith(each.suffixes)), None)


class Loaded:
    """The hooks in a worker. Until `load` is called, these are only the built-in parsers."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._pack = Hooks()
        self._formats: tuple[Format, ...] = ()
        self._is_extension = False

    def load(self, entry_point: str) -> list[bytes]:
        self._pack = Hooks(EntryPoint("pack", entry_point, "").load())
        manifest = self._pack.call("hub_manifest")
        if not isinstance(manifest, Manifest):
            raise WrongShapeError(f"hub_manifest is missing, or returned {type(manifest).__name__}")
        self._formats, self._is_extension = manifest.formats, bool(manifest.extends)
        description = Description(manifest=manifest, hooks=self._pack.arguments)
        return [description.model_dump_json(warnings="error").encode()]

    def parse(self, name: str, data: bytes) -> list[bytes]:
        return [encode_result("hub_parse", self._document(name, data))]

    def read(self, run_json: bytes, data: bytes) -> Conversation:
        run = RunContext.model_validate_json(run_json)
        assert run.target is not None
        document = self._document(run.target.name, data)
        gc.collect(0)  # Collection is off, and a parser's cycles would keep the file in memory.
        # Serialised first, so that the Hub stores the parser's output even if the pack changes it.
        document_json = encode_result("hub_parse", document)

        def conversation(document: Document) -> Conversation:
            """Apart from the parsing, so that the file's bytes are freed before it begins."""
            projection = yield from self._projection(run, document, None)
            del document
            return [document_json, encode_result("hub_project", projection)]

        return conversation(document)

    def project(self, run_json: bytes, document_json: bytes, items_json: bytes) -> Conversation:
        """Project a document, or items, that an extension made."""
        run = RunContext.model_validate_json(run_json)
        document = Document.model_validate_json(document_json)
        items = Items.model_validate_json(items_json) if items_json else None
        return [encode_result("hub_project", (yield from self._projection(run, document, items)))]

    def members(self, run_json: bytes, sizes_json: bytes, data: bytes) -> list[bytes]:
        """Parse and read a folder's files, concatenated in `data`.

        Returns documents and readings.
        """
        from ..parsers import Original, media_type_of
        from ..parsers.markdown_text import MARKDOWN, read_text_only

        def parsed(name: str, data: bytes) -> Document:
            if media_type_of(name) != MARKDOWN or format_of(self._formats, name):
                return self._document(name, data)
            return read_text_only(Original(data, name, MARKDOWN, self._limits))

        run = RunContext.model_validate_json(run_json)
        documents, members, start = [], [], 0
        for name, size in from_json(sizes_json).items():
            reading, problem, extent = None, None, (0, -1)
            try:
                document = parsed(name, data[start : start + size])
                documents.append(b"%b:%b" % (to_json(name), encode_result("hub_parse", document)))
                extent = document.extent
                reading = self._pack.call("hub_read_member", run=run, name=name, document=document)
            except HubError as error:
                problem = error.problems[0]
            members.append(Member(name=name, reading=reading, problem=problem, extent=extent))
            start += size
        return [b"{%b}" % b",".join(documents), adapter(list[Member]).dump_json(members)]

    def folder(self, run_json: bytes, members_json: bytes) -> Conversation:
        run = RunContext.model_validate_json(run_json)
        members = decode_argument("hub_project", "members", members_json)
        document = Document(media_type="application/zip")
        projection = yield from self._projection(run, document, None, members)
        return [encode_result("hub_project", projection)]

    def call(self, hook: str, sent: Mapping[str, bytes]) -> Conversation:
        arguments = {name: decode_argument(hook, name, data) for name, data in sent.items()}
        result = yield from self._converse(hook, **{"limits": self._limits, **arguments})
        return [b"null" if result is None else encode_result(hook, result)]

    def _projection(
        self, run: RunContext, document: Document, items: Items | None, members: object = None
    ) -> Generator[Needs, Answers, object]:
        """The pack's own readers and rules answer the same hooks as an extension's."""
        assert run.target is not None
        target = run.target.model_copy(update={"title": document.title or run.target.title})
        run = run.model_copy(update={"target": target})
        if items is None and members is None and not self._is_extension:
            items = self._pack.call("hub_read_items", run=run, document=document)
        found = yield from self._converse(
            "hub_project", run=run, document=document, items=items, members=members
        )
        if found is None:
            raise WrongShapeError("hub_project is missing, or returned None")
        has_own_rules = isinstance(found, Projection) and not self._is_extension
        if has_own_rules and (
            facts := self._pack.call("hub_apply_rules", run=run, items=found.items)
        ):
            found = found.model_copy(update={"facts": (*found.facts, *facts)})
        return found

    def _converse(self, hook: str, /, **offered: object) -> Generator[Needs, Answers, Any]:
        answers: Answers = {}
        while isinstance(result := self._pack.call(hook, **offered, answers=answers), Needs):
            answers = answers | (yield result)
        return result

    def _document(self, name: str, data: bytes) -> Document:
        offered = {"data": data, "name": name, "limits": self._limits}
        document = None
        if own := format_of(self._formats, name):
            document = self._pack.call("hub_parse", media_type=own.media_type, **offered)
        if document is None:
            parsers = import_module("circle_hub_plugins.parsers")
            document = parsers.hub_parse(media_type=parsers.media_type_of(name), **offered)
        if not isinstance(document, Document):
            raise WrongShapeError(f"hub_parse returned {type(document).__name__}")
        return document
