"""Helpers with which a hook sends a query to the Hub and reads the answer."""

from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from circle_hub_contracts import Answers, Needs, Query, QueryKind

T = TypeVar("T")


def asking(kind: QueryKind, /, key: str | None = None, **arguments: object) -> Needs:
    """A `Needs` with one query.

    The answer arrives under `key`, which defaults to the query's kind.
    """
    query = Query(kind=kind, arguments=to_jsonable_python(arguments))
    return Needs(queries={key or kind.value: query})


def answered(answers: Answers, key: str, shape: type[T]) -> T:
    return TypeAdapter(shape).validate_python(answers[key])
