"""The Hub's own check of what a worker sent back."""

from collections.abc import Sequence
from typing import TypeVar, cast

from pydantic import ValidationError
from pydantic_core import from_json

from circle_hub_contracts import Code, HubError, Manifest, Problem, Projection
from circle_hub_plugins.host import WorkerError
from circle_hub_plugins.worker import adapter

T = TypeVar("T")

_CODES_OF_HOOKS = frozenset(
    {
        Code.PARSE_FAILED,
        Code.PROJECTION_FAILED,
        Code.LIMIT_EXCEEDED,
        Code.TARGET_REQUIRED,
        Code.INVALID_ARGUMENT,
        Code.CATALOG_REFUSED,
    }
)


def decoded(returns: type[T], data: bytes) -> T:
    try:
        value = adapter(cast(type, returns)).validate_json(data)
    except ValidationError as error:
        raise WorkerError("worker_shape", detail=first_fault(error)) from None
    if isinstance(value, Projection) and not all(map(_is_json_object, value.items.fields)):
        raise WorkerError("worker_shape", detail="items.fields: each must be a JSON object")
    return cast(T, value)


def passed_on(problems: Sequence[Problem], manifest: Manifest | None) -> Exception:
    """Pass on a pack's errors, unless they use the Hub's own codes, such as `UNAUTHORIZED`."""
    declared = manifest.codes if manifest else {}
    for problem in problems:
        is_own = problem.code in declared and problem.code not in tuple(Code)
        if problem.code not in _CODES_OF_HOOKS and not is_own:
            return WorkerError("worker_code_undeclared", code=problem.code[:100])
    return HubError(*problems)


def first_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, fault['loc'])) or error.title}: {fault['msg']}"[:400]


def _is_json_object(text: str) -> bool:
    try:  # Given a str, pydantic would leave a UTF-8 copy inside it for as long as it lives.
        return isinstance(from_json(text.encode(), allow_inf_nan=False, cache_strings="keys"), dict)
    except ValueError:
        return False
