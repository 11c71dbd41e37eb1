"""What a pack may ask of the business systems. A system that fails leaves things unknown."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from circle_hub_contracts import Code, Linked, Listed, RecoverableError

from ..connectors import Connectors
from .engine import Engine
from .linking import candidate_ids, listed_documents, system_resources

_LONGEST_TEXT = 4_000


def listed(engine: Engine) -> list[Listed]:
    return [
        each.model_copy(update={"id": f"{resource}:{each.id}"})
        for resource, system in system_resources(engine).items()
        for each in listed_documents(engine, resource, system)
    ]


def linked(engine: Engine, ids: Sequence[str]) -> list[Linked]:
    """Each id's first candidate is read for all ids together, then the second for those left."""
    systems = system_resources(engine)
    candidates = [candidate_ids(systems, named) for named in ids]
    found: dict[int, Linked] = {}
    failing: set[str] = set()
    for turn in range(max(map(len, candidates), default=0)):
        asked = {
            at: each[turn]
            for at, each in enumerate(candidates)
            if at not in found and turn < len(each)
        }
        texts = _texts(engine, asked.values(), failing)
        found |= {
            at: Linked(id=each, text=texts[each][:_LONGEST_TEXT])
            for at, each in asked.items()
            if each in texts
        }
    return [
        found.get(at) or Linked(is_absent=bool(each) and failing.isdisjoint(map(_resource, each)))
        for at, each in enumerate(candidates)
    ]


def _texts(engine: Engine, external_ids: Iterable[str], failing: set[str]) -> dict[str, str]:
    """Only "no such id" may lead on to the next kind, whose numbers are its own."""
    texts: dict[str, str] = {}
    for resource, group in groupby(sorted(set(external_ids)), _resource):
        if resource in failing:
            continue
        try:
            for wanted, text in _read(engine.connectors, resource, [*map(_own_id, group)]):
                texts[f"{resource}:{wanted}"] = text
        except RecoverableError:
            failing.add(resource)
    return texts


def _read(connectors: Connectors, resource: str, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    # A system may refuse a whole list for one id that it lacks.
    with _unless_refused():
        if connectors.reads_many(resource):
            yield from connectors.texts(resource, ids).items()
            return
    for each in ids:
        with _unless_refused():
            yield each, connectors.fetch(f"{resource}:{each}").data.decode(errors="replace")


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except RecoverableError as error:
        if error.code != Code.READ_REFUSED:
            raise


def _resource(external_id: str) -> str:
    return external_id.partition(":")[0]


def _own_id(external_id: str) -> str:
    return external_id.partition(":")[2]
