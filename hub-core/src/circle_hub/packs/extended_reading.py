"""Reading a target with a pack and its extensions, each in its own worker.

The first extension whose format reads the file makes the document, and the first whose reader
knows its layout finds the items. The task's pack does whatever they leave. Then every extension's
rules see the items. An extension that fails is asked nothing more.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from circle_hub_contracts import (
    Code,
    Fact,
    HubError,
    Items,
    Projection,
    RecoverableError,
    RunContext,
    Text,
)

from ..wording import MESSAGES
from .extension_facts import failure_fact, own_facts
from .hooks import Answerer, Packs, Parsed, Projected
from .versions import BrokenPack, Extension, PackVersion

_FAULTS_OF_THE_FILE = (Code.PARSE_FAILED, Code.PROJECTION_FAILED, Code.LIMIT_EXCEEDED)


@dataclass
class ExtendedReading:
    """One reading of one file."""

    packs: Packs
    pack: PackVersion
    extensions: Sequence[Extension]
    run: RunContext
    answer: Answerer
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
        """The extensions' facts follow the pack's, whose ids therefore stay the same."""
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
        takes_items = "items" in self.pack.hooks.get("hub_project", ())
        for extension in self._working("hub_read_items") if takes_items else ():
            parsed = parsed or self.packs.parse(self.pack, name, data)
            if read := self._read_by(extension, parsed):
                return read
        if parsed is None:
            return self.packs.read(self.pack, self.run, data, self.answer)
        return self.packs.project(self.pack, self.run, parsed, None, self.answer)

    def _parsed(self, name: str, data: bytes) -> Parsed | None:
        for extension in self._working("hub_parse"):
            with self._asking(extension, may_refuse=True):
                if parsed := self.packs.parse_as(extension, name, data):
                    return parsed
        return None

    def _read_by(self, extension: PackVersion, parsed: Parsed) -> Projected | None:
        items, offered = None, {"run": lambda: self.run, "document": lambda: parsed.document}
        with self._asking(extension, may_refuse=True):
            items = self.packs.call(extension, "hub_read_items", Items, offered)
        if items:
            with self._asking(extension):  # Items that the pack can't take are the reader's fault.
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
        """`may_refuse`: to say that the file is damaged is no failure of the extension."""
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
