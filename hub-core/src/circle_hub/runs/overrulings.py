"""An admin's decision that a verification no longer counts."""

from circle_hub_contracts import Shape

from ..records import Kind, Store

SCHEMA, SUBJECT = "overruling@1", "overrulings"


class Overruling(Shape):
    """An `authorization` record."""

    run: str
    by: str
    reason: str


def overrulings(store: Store) -> dict[str, Overruling]:
    """By the id of the overruled run."""
    found = (Overruling.model_validate(r.body) for r in store.find(Kind.AUTHORIZATION, SUBJECT))
    return {each.run: each for each in found}
