"""Answering what a pack's hook needs, from what its run may read."""

from collections.abc import Callable, Sequence

from pydantic import JsonValue

from circle_hub_contracts import (
    CommandAnswer,
    CommandReason,
    CommandStatus,
    Query,
    QueryKind,
)

from ..knowledge import Lock
from ..packs import Answerer
from ..references import Citable
from ..wording import MESSAGES
from .engine import Engine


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


def answerer(engine: Engine, lock: Lock | None, citable: Callable[[], Citable]) -> Answerer:
    def answer(query: Query) -> JsonValue:
        match query.kind, query.arguments:
            case QueryKind.DOCUMENT, {"ref": str(ref)}:
                return citable().place(ref).document.model_dump(mode="json")
            case QueryKind.COMMANDS, {"lines": list(lines)}:
                answers = resolve_commands(engine, lock, [str(line) for line in lines])
                return [each.model_dump(mode="json", exclude_defaults=True) for each in answers]
        raise MESSAGES.error("query_malformed", kind=query.kind.value)

    return answer
