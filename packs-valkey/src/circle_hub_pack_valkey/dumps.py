"""What `valkey-cli --json` prints for `COMMAND DOCS` and for `COMMAND`."""

import json
import re
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from circle_hub_contracts import BuildFile

from .wording import MESSAGES

_NAME = re.compile(r"[!-{}~]+(\|[!-{}~]+)?")
_STARTS_AS_ARITIES = re.compile(r"\s*\[\s*\[")
_STARTS_AS_DOCS = re.compile(r'\s*(\{|\[\s*")')


def _as_map(value: Any) -> Any:
    """Over RESP2 a map is printed as a flat list of keys and values."""
    is_flat = isinstance(value, list) and all(isinstance(key, str) for key in value[::2])
    return dict(zip(value[::2], value[1::2], strict=True)) if is_flat else value


class _Map(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _from_either_protocol(cls, value: Any) -> Any:
        value = _as_map(value)
        if isinstance(value, dict) and "subcommands" in value:
            return value | {"subcommands": _as_map(value["subcommands"])}
        return value


class Argument(_Map):
    name: str
    type: str
    token: str | None = None
    display_text: str | None = None
    flags: tuple[str, ...] = ()
    arguments: "tuple[Argument, ...]" = ()

    def flagged(self, *flags: str) -> Self:
        return self.model_copy(update={"flags": (*self.flags, *flags)})


class Doc(_Map):
    group: str
    summary: str = ""
    since: str = ""
    complexity: str = ""
    arguments: tuple[Argument, ...] = ()
    subcommands: "dict[str, Doc]" = Field(default_factory=dict)


def slot_of(data: bytes) -> str | None:
    """Recognise a dump by its start alone, so that a truncated one is reported as truncated."""
    text = data[:200].decode("ascii", errors="ignore").replace("\0", "")
    if _STARTS_AS_ARITIES.match(text):
        return "arity"
    return "docs" if _STARTS_AS_DOCS.match(text) else None


def read_docs(file: BuildFile) -> dict[str, Doc]:
    """By names such as `get` and `object|freq`."""
    try:
        docs = TypeAdapter(dict[str, Doc]).validate_python(_as_map(_loaded(file)))
    except (ValidationError, ValueError):
        docs = {}
    every = docs | {name: sub for doc in docs.values() for name, sub in doc.subcommands.items()}
    if not docs or not all(map(_NAME.fullmatch, every)):
        raise MESSAGES.error("dump_foreign", file=file.name)
    return {name.lower(): doc for name, doc in every.items()}


def read_arities(file: BuildFile) -> dict[str, int]:
    """Each command's arity: the exact number of words if positive, the minimum if negative."""
    try:
        rows = _loaded(file)
        rows += [sub for row in rows if len(row) > 9 for sub in row[9]]
        arities = {row[0].lower(): row[1] for row in rows}
    except (TypeError, LookupError, AttributeError):
        arities = {}
    if not arities or not all(
        isinstance(arity, int) and 0 < abs(arity) < 100 and _NAME.fullmatch(name)
        for name, arity in arities.items()
    ):
        raise MESSAGES.error("dump_foreign", file=file.name)
    return arities


def _loaded(file: BuildFile) -> Any:
    try:
        value = json.loads(file.data)
        # This rejects lone surrogates, which no server prints.
        json.dumps(value, ensure_ascii=False).encode()
        return value
    except UnicodeDecodeError as error:
        raise MESSAGES.error(
            "dump_cut_off", file=file.name, place=error.start, cause=error.reason
        ) from None
    except json.JSONDecodeError as error:
        raise MESSAGES.error(
            "dump_cut_off", file=file.name, place=error.pos, cause=error.msg
        ) from None
    except (RecursionError, ValueError):
        raise MESSAGES.error("dump_foreign", file=file.name) from None
