"""What a pack may ask of the business systems. A system that fails leaves things unknown."""

from collections.abc import Sequence

from circle_hub_contracts import Code, HubError, Linked, Listed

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
    systems = system_resources(engine)
    failing: set[str] = set()

    def find(named: str) -> Linked:
        candidates = candidate_ids(systems, named)
        for external_id in candidates:
            if (resource := external_id.partition(":")[0]) in failing:
                continue
            try:
                text = engine.connectors.fetch(external_id).data.decode(errors="replace")
                return Linked(id=external_id, text=text[:_LONGEST_TEXT])
            except HubError as error:
                # Only "no such id" may lead on to the next kind, whose numbers are its own.
                if error.code != Code.READ_REFUSED:
                    failing.add(resource)
        asked = {each.partition(":")[0] for each in candidates}
        return Linked(is_absent=bool(asked) and asked.isdisjoint(failing))

    return [find(named) for named in ids]
