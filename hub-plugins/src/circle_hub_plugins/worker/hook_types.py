"""Encodes hook arguments and results by their annotations, so a new hook needs no code here."""

from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import from_json

import circle_hub_contracts

from .. import hookspecs
from ..hook_calls import WrongShapeError

HOOKS = tuple(
    name for name, each in vars(hookspecs).items() if hasattr(each, f"{hookspecs.PROJECT}_spec")
)


class _Shapes(dict[str, object]):
    """The contracts' names. Each is imported only when a hook that is called names it."""

    def __missing__(self, name: str) -> object:
        if name not in circle_hub_contracts.__all__:
            raise KeyError(name)
        return getattr(circle_hub_contracts, name)


@cache
def types_of(hook: str) -> dict[str, Any]:
    """The type of each of the hook's arguments, and of `return`."""
    return get_type_hints(getattr(hookspecs, hook), localns=_Shapes())


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def encode_argument(hook: str, name: str, value: Any) -> bytes:
    annotation = types_of(hook)[name]
    if annotation is bytes:
        return bytes(value)
    checked = adapter(annotation).validate_python(value)
    return adapter(annotation).dump_json(checked, exclude_defaults=True)


def decode_argument(hook: str, name: str, data: bytes) -> object:
    annotation = types_of(hook)[name]
    # In two steps, because `validate_json` takes a quarter more memory and is no faster.
    return data if annotation is bytes else adapter(annotation).validate_python(from_json(data))


def encode_result(hook: str, value: object) -> bytes:
    """Encode a hook's result. Its class is checked, because shapes ignore unknown fields."""
    for allowed in get_args(types_of(hook)["return"]):
        if isinstance(value, get_origin(allowed) or allowed):
            return adapter(allowed).dump_json(value, warnings="error")
    raise WrongShapeError(f"{hook} returned {type(value).__name__}")
