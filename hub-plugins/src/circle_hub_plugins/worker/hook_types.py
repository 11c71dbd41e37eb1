"""Encodes hook arguments and results by their annotations, so a new hook needs no code here."""

from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import from_json

from .. import hookspecs
from ..hook_calls import WrongShapeError

HOOKS: dict[str, dict[str, Any]] = {
    name: get_type_hints(function)
    for name, function in vars(hookspecs).items()
    if hasattr(function, f"{hookspecs.PROJECT}_spec")
}
"""For each hook, the type of each argument and of `return`."""


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def encode_argument(hook: str, name: str, value: Any) -> bytes:
    annotation = HOOKS[hook][name]
    if annotation is bytes:
        return bytes(value)
    checked = adapter(annotation).validate_python(value)
    return adapter(annotation).dump_json(checked, exclude_defaults=True)


def decode_argument(hook: str, name: str, data: bytes) -> object:
    annotation = HOOKS[hook][name]
    # In two steps, because `validate_json` takes a quarter more memory and is no faster.
    return data if annotation is bytes else adapter(annotation).validate_python(from_json(data))


def encode_result(hook: str, value: object) -> bytes:
    """Encode a hook's result. Its class is checked, because shapes ignore unknown fields."""
    for allowed in get_args(HOOKS[hook]["return"]):
        if isinstance(value, get_origin(allowed) or allowed):
            return adapter(allowed).dump_json(value, warnings="error")
    raise WrongShapeError(f"{hook} returned {type(value).__name__}")
