"""Answering what a pack's hook asks for, from what its run may read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pydantic import JsonValue, ValidationError
from pydantic_core import to_jsonable_python

import circle_hub_contracts
from circle_hub_contracts import (
    CommandAnswer,
    CommandReason,
    CommandStatus,
    HubError,
    Problem,
    Query,
    QueryKind,
    RecoverableError,
)

from ..access import Offers
from ..packs import Answerer
from ..records import Accounts, ShapeStore
from ..wiring import wired
from ..wording import MESSAGES

if TYPE_CHECKING:
    from ..knowledge import Knowledge, LockedBuild
    from ..references import Citable
    from .trackers import Trackers


@wired
class PackQueries:
    shapes: ShapeStore
    accounts: Accounts
    knowledge: Knowledge
    offers: Offers
    trackers: Trackers
    refusals: Callable[[str, LockedBuild, Sequence[str]], Sequence[Problem | None]]
    """For each line, why a bed would refuse it."""

    def resolve(self, lock: LockedBuild | None, lines: Sequence[str]) -> list[CommandAnswer]:
        if lock and lines:
            return self.knowledge.resolve(lock, lines)
        unknown = {"status": CommandStatus.UNKNOWN, "reason": CommandReason.NO_CATALOG}
        return [CommandAnswer(text=line, **unknown) for line in lines]

    def answerer(
        self,
        owner: str,
        lock: LockedBuild | None,
        citable: Callable[[], Citable],
        bed: str | None = None,
    ) -> Answerer:
        """`owner` is the id of the user whose rights apply."""

        def answer(query: Query) -> JsonValue:
            match query.kind, query.arguments:
                case QueryKind.DOCUMENT, {"ref": str(ref)}:
                    return citable().place(ref).document.model_dump(mode="json")
                case QueryKind.COMMANDS, {"lines": list(lines)}:
                    answers = self.resolve(lock, _texts(lines))
                    return [each.model_dump(mode="json", exclude_defaults=True) for each in answers]
                case QueryKind.NAMED, {"lines": list(lines)} if lock:
                    return [*map(self.knowledge.named(_texts(lines), lock).get, _texts(lines))]
                case QueryKind.FINDABLE, _:
                    found: object = self.knowledge.findable(lock) if lock else None
                case QueryKind.FOUND, {"steps": list(steps)} if lock:
                    found = self.knowledge.found(lock, _steps(steps))
                case QueryKind.TEMPLATE, _:
                    found = (
                        self.knowledge.template(lock.product)
                        if lock
                        else circle_hub_contracts.CaseTemplate()
                    )
                case QueryKind.REFUSALS, {"lines": list(lines)} if lock and bed:
                    found = self.refusals(bed, lock, _texts(lines))
                case _:
                    self.offers.require_knowledge(self.accounts.with_id(owner))
                    found = self._beyond_the_run(lock, query)
            answered: JsonValue = to_jsonable_python(found)
            return answered

        return answer

    def _beyond_the_run(self, lock: LockedBuild | None, query: Query) -> object:
        knowledge = self.knowledge
        match query.kind, query.arguments:
            case QueryKind.BUILDS, _:
                return knowledge.known_builds()
            case QueryKind.LISTED, _:
                return self.trackers.listed()
            case QueryKind.LINKED, {"ids": list(ids)}:
                return self.trackers.linked(_texts(ids))
        if lock is None:
            raise MESSAGES.error("one_required", "/product", names="product, build")
        from .index_view import IndexView

        index = IndexView.of(self.shapes, lock, str(query.arguments.get("kind")))

        def other(build: str) -> LockedBuild:
            try:
                return knowledge.lock(lock.product, build)
            except RecoverableError as error:
                raise HubError(*(each.placed("/parameters") for each in error.problems)) from None

        match query.kind, query.arguments:
            case QueryKind.FITTING, {"lines": list(lines), "build": str(build)}:
                return knowledge.fitting(
                    lock if build == lock.build else other(build), _texts(lines)
                )
            case QueryKind.DIFFERENCE, {"build": str() | None as former}:
                return knowledge.redefinitions(
                    other(former) if former else knowledge.lock_before(lock), lock
                )
            case QueryKind.INDEXED, {"kind": str()}:
                return [each.told(index.kind) for each in index.documents]
            case QueryKind.FILED, {"kind": str(), "commands": list(commands), "build": str(build)}:
                locks = lock, other(build)
                return index.filed(_texts(commands), lambda lines: knowledge.named(lines, *locks))
            case QueryKind.SAME, {"kind": str(), "digests": list(digests)}:
                return index.same(_texts(digests))
        raise MESSAGES.error("query_malformed", kind=query.kind.value)


def _texts(values: Sequence[JsonValue]) -> list[str]:
    return [str(each) for each in values]


def _steps(values: Sequence[JsonValue]) -> list[circle_hub_contracts.StepText]:
    try:
        return [circle_hub_contracts.StepText.model_validate(each) for each in values]
    except ValidationError:
        raise MESSAGES.error("query_malformed", kind=QueryKind.FOUND.value) from None
