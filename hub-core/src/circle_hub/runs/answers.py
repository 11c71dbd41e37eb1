"""Answering what a pack's hook needs, from what its run may read."""

from collections.abc import Callable, Sequence

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from circle_hub_contracts import (
    CaseTemplate,
    CommandAnswer,
    CommandReason,
    CommandStatus,
    HubError,
    Query,
    QueryKind,
    RecoverableError,
)

from ..devices import Guard
from ..knowledge import Lock
from ..packs import Answerer
from ..references import Citable
from ..wording import MESSAGES
from . import external
from .engine import Engine
from .indexed import LockedIndex
from .offers import hold_to_knowledge_reader


def resolve_commands(
    engine: Engine, lock: Lock | None, lines: Sequence[str]
) -> list[CommandAnswer]:
    if lock is None or not lines:
        unknown = CommandStatus.UNKNOWN
        return [
            CommandAnswer(text=line, status=unknown, reason=CommandReason.NO_CATALOG)
            for line in lines
        ]
    return engine.knowledge.resolve(lock, lines)


def answerer(
    engine: Engine,
    owner: str,
    lock: Lock | None,
    citable: Callable[[], Citable],
    bed: str | None = None,
) -> Answerer:
    """`owner` is the id of the user whose rights apply."""

    def answer(query: Query) -> JsonValue:
        match query.kind, query.arguments:
            case QueryKind.DOCUMENT, {"ref": str(ref)}:
                return citable().place(ref).document.model_dump(mode="json")
            case QueryKind.COMMANDS, {"lines": list(lines)}:
                answers = resolve_commands(engine, lock, _texts(lines))
                return [each.model_dump(mode="json", exclude_defaults=True) for each in answers]
            case QueryKind.NAMED, {"lines": list(lines)} if lock:
                return [*map(engine.knowledge.naming(lock).of, _texts(lines))]
            case QueryKind.TEMPLATE, _:
                template = engine.knowledge.template(lock.product) if lock else CaseTemplate()
                return template.model_dump(mode="json")
            case QueryKind.REFUSALS, {"lines": list(lines)} if lock and bed:
                guard = engine.lab.station(engine.lab.bed(bed), lock).guard
                return [_refusal(guard, line) for line in _texts(lines)]
        user = engine.accounts.with_id(owner)
        hold_to_knowledge_reader(engine, user)
        answered: JsonValue = to_jsonable_python(_beyond_the_run(engine, lock, query))
        return answered

    return answer


def _beyond_the_run(engine: Engine, lock: Lock | None, query: Query) -> object:
    match query.kind, query.arguments:
        case QueryKind.BUILDS, _:
            return engine.knowledge.known_builds()
        case QueryKind.LISTED, _:
            return external.listed(engine)
        case QueryKind.LINKED, {"ids": list(ids)}:
            return external.linked(engine, _texts(ids))
    if lock is None:
        raise MESSAGES.error("one_required", "/product", names="product, build")
    knowledge, index = engine.knowledge, LockedIndex(engine, lock, str(query.arguments.get("kind")))

    def other(build: str) -> Lock:
        try:
            return knowledge.lock(lock.product, build)
        except RecoverableError as error:
            raise HubError(*(each.placed("/parameters") for each in error.problems)) from None

    match query.kind, query.arguments:
        case QueryKind.FITTING, {"lines": list(lines), "build": str(build)}:
            return knowledge.fitting(lock if build == lock.build else other(build), _texts(lines))
        case QueryKind.DIFFERENCE, {"build": str() | None as former}:
            old = other(former) if former else knowledge.lock_before(lock)
            return knowledge.redefinitions(old, lock)
        case QueryKind.INDEXED, {"kind": str()}:
            return index.documents()
        case QueryKind.FILED, {"kind": str(), "commands": list(commands), "build": str(build)}:
            return index.filed(_texts(commands), other(build))
        case QueryKind.SAME, {"kind": str(), "digests": list(digests)}:
            return index.same(_texts(digests))
    raise MESSAGES.error("query_malformed", kind=query.kind.value)


def _refusal(guard: Guard, line: str) -> JsonValue:
    try:
        guard.clear(line)
    except RecoverableError as error:
        return error.problems[0].model_dump(mode="json")
    return None


def _texts(values: Sequence[JsonValue]) -> list[str]:
    return [str(each) for each in values]
