"""Comparing two readings of one target, so that a narrow one can't pass for the whole."""

from circle_hub_contracts import Items, JsonObject, RunContext, Source, Task

from ..packs import PackVersion
from ..references import Citable
from .answers import answerer
from .engine import Engine

NO_BEARING = ("context_budget",)
"""Parameters that change no judgment."""


def settings_beyond(defaults: JsonObject, parameters: JsonObject) -> JsonObject:
    return {
        name: value
        for name, value in parameters.items()
        if name not in NO_BEARING and (name not in defaults or defaults[name] != value)
    }


def read_items(
    engine: Engine,
    user_id: str,
    pack: PackVersion,
    task: Task,
    parameters: JsonObject,
    source: Source,
    data: bytes,
) -> Items:
    """The items that a run with these parameters would have."""
    context = RunContext(task=task.name, parameters=parameters, target=source)
    answer = answerer(engine, user_id, None, lambda: Citable([]))
    return engine.packs.read(pack, context, data, answer).projection.items


def covered(wanted: Items, read: Items, *, by_place_alone: bool = False) -> set[int]:
    """The indexes of the wanted items that `read` has at the same place, with the same content."""

    def keys(items: Items) -> list[object]:
        return (
            [*items.firsts] if by_place_alone else [*zip(items.firsts, items.digests, strict=True)]
        )

    present = set(keys(read))
    return {index for index, key in enumerate(keys(wanted)) if key in present}
