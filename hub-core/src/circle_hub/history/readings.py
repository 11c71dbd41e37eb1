"""Trying another reading of a file that is uploaded already, and remembering a good one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import (
    Code,
    Document,
    HubError,
    JsonObject,
    Projection,
    ReadingChoices,
    RecoverableError,
    Source,
)

from ..access import Caller, Offer, Offers
from ..documents import Documents
from ..evidence import Original, Originals, as_target
from ..records import Store, pointers
from ..runs import Setup, TargetReader
from ..wiring import wired

_HEADER_ROWS = 20
_MOST_HEADERS = 200
_MOST_SAVED = 50


@dataclass(frozen=True, slots=True)
class Preview:
    """A trial reading, for which no run is started."""

    source: Source
    choices: ReadingChoices | None
    headers: list[str]
    """The headers that a field can be mapped to."""
    projection: Projection | None = None
    error: HubError | None = None


@wired
class Readings:
    store: Store
    offers: Offers
    originals: Originals
    documents: Documents
    reader: TargetReader

    def preview(self, caller: Caller, task: str, target: str, given: JsonObject) -> Preview:
        offer, original = self._resolved(caller, task, target)
        source, choices = as_target(offer.task, original.source), offer.pack.manifest.reading
        try:
            setup = Setup(self.reader.parameters(offer, given), None)
            data = self.store.objects.get(original.digest)
            found = self.reader.read(caller.user, offer, setup, source, data).projection
        except RecoverableError as error:
            if error.code not in (Code.PROJECTION_FAILED, Code.INVALID_ARGUMENT):
                raise
            return Preview(source, choices, self._headers(offer, original), error=error)
        unread = self._headers(offer, original) if found.unreadable or not found.columns else ()
        return Preview(source, choices, [*dict.fromkeys([*found.columns, *unread])], found)

    def save(self, caller: Caller, task: str, target: str, given: JsonObject) -> None:
        """Save a reading for the caller's later files with the same headers, or else name."""
        offer, original = self._resolved(caller, task, target)
        self.reader.parameters(offer, given)
        this = {"name": original.source.name, "headers": self._headers(offer, original)}
        with self.store.write() as connection:
            saved = pointers.get(connection, _pointer(caller, offer)) or []
            others = [each for each in saved if not _is_alike(each, this)][:_MOST_SAVED]
            own = [this | {"parameters": given}] if given else []
            pointers.put(connection, _pointer(caller, offer), [*own, *others])

    def saved(self, caller: Caller, task: str, target: str) -> JsonObject | None:
        offer, original = self._resolved(caller, task, target)
        with self.store.read() as connection:
            saved = pointers.get(connection, _pointer(caller, offer))
        if not saved:
            return None
        this = {"name": original.source.name, "headers": self._headers(offer, original)}
        return next((each["parameters"] for each in saved if _is_alike(each, this)), None)

    def _resolved(self, caller: Caller, task: str, target: str) -> tuple[Offer, Original]:
        return self.offers.named(caller.user, task), self.originals.whole(caller, target, "/target")

    def _headers(self, offer: Offer, original: Original) -> list[str]:
        try:
            handle = self.documents.parse(original.digest, original.source.name, offer.pack)
        except RecoverableError:  # It may be of an extension's format.
            return []
        return [*dict.fromkeys(_headers(handle.open().document))][:_MOST_HEADERS]


def _headers(document: Document) -> Iterator[str]:
    """The cells of each table's likeliest header, or the keys of a list's records."""
    for member in document.members.values():
        yield from _headers(member)
    for sheet in document.table.sheets if document.table else ():
        row = max(sheet.rows[:_HEADER_ROWS], key=lambda cells: sum(map(bool, cells)), default=[])
        yield from (cell.strip() for cell in row if 0 < len(cell.strip()) <= 80)
    if document.outline and document.outline.id_selector == "ptr":
        keys = (each.rpartition("/")[2] for each in document.outline.ids[: 10 * _MOST_HEADERS])
        yield from (key for key in keys if key and not key.isdecimal())
    elif document.prose and "|" in document.prose.text:
        row_line = next((line for line in document.prose.lines if line.startswith("|")), "")
        yield from (cell.strip() for cell in row_line.split("|") if 0 < len(cell.strip()) <= 80)


def _is_alike(saved: Any, file: Any) -> bool:
    if saved["headers"] or file["headers"]:
        return set(saved["headers"]) == set(file["headers"])
    return bool(saved["name"] == file["name"])


def _pointer(caller: Caller, offer: Offer) -> str:
    return f"saved-readings/{caller.user.id}/{offer.pack.name}"
