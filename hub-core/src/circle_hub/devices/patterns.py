"""Patterns that a pack or an admin gave. They take linear time, whatever a device prints."""

from collections.abc import Callable
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from circle_hub_contracts import DeviceMode


@lru_cache(maxsize=256)
def finder(pattern: str) -> Callable[[str], bool]:
    """Whether the pattern is found in a text. Raises `ValueError` for one that is malformed."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError as error:
        raise ValueError(str(error)) from None


def is_in(mode: DeviceMode, prompt: str) -> bool:
    return finder(mode.prompt)(prompt)
