"""A pack inside its worker: its hooks, and the conversations that the Hub has with them."""

from collections.abc import Generator, Iterable, Mapping
from importlib import import_module
from importlib.metadata import EntryPoint
from typing import Any

import pluggy

from circle_hub_contracts import Answers, Document, Format, Limits, Manifest, Needs, RunContext

from .. import hookspecs
from .hook_types import HOOKS, WrongShapeError, decode_argument, encode_result
from .wire import Description

Conversation = Generator[Needs, Answers, list[bytes]]
"""It yields what it needs, is sent the answers, and returns its results."""


def format_of(formats: Iterable[Format], name: str) -> Format | None:
    return next((each for each in formats if name.lower().endswith(each.suffixes)), None)


class Hooks:
    """The hook implementations of one module or object."""

    def __init__(self, plugin: object) -> None:
        plugins = pluggy.PluginManager(hookspecs.PROJECT)
        plugins.add_hookspecs(hookspecs)
        plugins.register(plugin, name="pack")
        plugins.check_pending()
        self._implementations = {
            name: implementation
            for name in HOOKS
            for implementation in getattr(plugins.hook, name).get_hookimpls()
        }
        self.arguments = {
            name: tuple(
                each for each in (*found.argnames, *found.kwargnames) if each in HOOKS[name]
            )
            for name, found in self._implementations.items()
        }

    def call(self, hook: str, /, **offered: object) -> Any:
        if hook not in self.arguments:
            return None
        named = {name: offered[name] for name in self.arguments[hook]}
        return self._implementations[hook].function(**named)

    def converse(self, hook: str, /, **offered: object) -> Generator[Needs, Answers, Any]:
        answers: Answers = {}
        while isinstance(result := self.call(hook, **offered, answers=answers), Needs):
            answers = answers | (yield result)
        return result


class Loaded:
    """Before `load` it has the built-in parsers and no pack."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._pack = Hooks(object())
        self._formats: tuple[Format, ...] = ()

    def load(self, entry_point: str) -> list[bytes]:
        self._pack = Hooks(EntryPoint("pack", entry_point, "").load())
        manifest = self._pack.call("hub_manifest")
        if not isinstance(manifest, Manifest):
            raise WrongShapeError(f"hub_manifest is missing, or returned {type(manifest).__name__}")
        self._formats = manifest.formats
        description = Description(manifest=manifest, hooks=self._pack.arguments)
        return [description.model_dump_json(warnings="error").encode()]

    def parse(self, name: str, data: bytes) -> list[bytes]:
        return [encode_result("hub_parse", self._document(name, data))]

    def read(self, run_json: bytes, data: bytes) -> Conversation:
        run = RunContext.model_validate_json(run_json)
        assert run.target is not None
        document = self._document(run.target.name, data)
        # Dumped first: what the Hub stores is what the parser made, whatever the pack does to it.
        document_json = encode_result("hub_parse", document)
        target = run.target.model_copy(update={"title": document.title or run.target.title})
        run = run.model_copy(update={"target": target})
        projection = yield from self._pack.converse("hub_project", run=run, document=document)
        if projection is None:
            raise WrongShapeError("hub_project is missing, or returned None")
        return [document_json, encode_result("hub_project", projection)]

    def call(self, hook: str, sent: Mapping[str, bytes]) -> Conversation:
        arguments = {name: decode_argument(hook, name, data) for name, data in sent.items()}
        result = yield from self._pack.converse(hook, **{"limits": self._limits, **arguments})
        return [b"null" if result is None else encode_result(hook, result)]

    def _document(self, name: str, data: bytes) -> Document:
        offered = {"data": data, "name": name, "limits": self._limits}
        document = None
        if own := format_of(self._formats, name):
            document = self._pack.call("hub_parse", media_type=own.media_type, **offered)
        if document is None:
            parsers = import_module("circle_hub_plugins.parsers")
            media_type = parsers.media_type_of(name)
            document = Hooks(parsers).call("hub_parse", media_type=media_type, **offered)
        if not isinstance(document, Document):
            raise WrongShapeError(f"hub_parse returned {type(document).__name__}")
        return document
