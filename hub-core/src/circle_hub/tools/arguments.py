"""Each tool's arguments, and reading them as models really send them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from circle_hub_contracts import Code, HubError, Limits, Mode, Role

from ..checks import violations_of
from ..wording import MESSAGES
from .views import View

_MOST_LOOKUPS = 100
_DEEPEST = 64
_ADDED_BY_CLIENTS = ("wait_for_previous",)
"""Gemini CLI orders its calls by this argument, and sends it on."""


def _text(description: str, longest: int | None = 4_000) -> Any:
    """With no `longest`, the tool checks the length against a limit of the settings."""
    return Field(None, description=description, max_length=longest)


RunId = Annotated[str, Field(description="The id that start_run gave.", max_length=4_000)]
Cursor = Annotated[str | None, _text("next_cursor of the page before.")]
Product = Annotated[str | None, _text("A product that list_task_packs lists.")]
Build = Annotated[str | None, _text("A build, an alias, or a line for its current build.")]


class _Closed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Arguments(_Closed):
    session: str | None = _text(
        "Any name for this conversation of yours; keep it the same in every call. "
        "Needed to start a run unless your client sends one.",
        200,
    )


class ListTaskPacks(Arguments):
    task: str | None = _text("A task's full name.")
    cursor: Cursor = None


class UploadFile(Arguments):
    name: str | None = _text("The file's name. Its suffix tells the format.", 1_000)
    text: str | None = _text("The content, for a text file.", None)
    base64: str | None = _text("The content, for any file.", None)
    path: str | None = _text("A local file or folder. Not over HTTP.")


class SourceToBind(_Closed):
    ref: str
    group: str | None = None
    role: Role | None = None


class StartRun(Arguments):
    task: str = Field(description="A task's full name, from list_task_packs.", max_length=4_000)
    target: str | None = _text(
        "A `src:` ref from upload_file, an external id, or the `rec:` result of an earlier run. "
        "Never guess it."
    )
    product: Product = None
    build: Build = None
    sources: list[SourceToBind] = Field(
        default=[],
        description="More documents to cite. The task's `group` decides the role; with neither, "
        "a source is only a hint.",
        max_length=1_000,
    )
    parameters: dict[str, Any] | None = Field(None, description="By the task's parameters_schema.")
    predecessor: str | None = _text(
        "An earlier run. With a target, this is its next round, with its findings and, unless "
        "given, its sources, build and parameters. With none, its unfinished work is continued."
    )
    block: str | None = _text("One of the `blocks` of a large target.")
    client_key: str | None = _text("Makes a repeat of this call return the same run.")
    with_items: bool = Field(
        default=False, description="Also return the first page of `items`, `facts` and `claims`."
    )


class GetNodes(Arguments):
    run: RunId | None = None
    ref: str | None = _text("A document, a place in one, or the `rest` of a shortened answer.")
    view: View = Field(
        default=View.ITEMS,
        description="Of a run: items (default); facts that code found; findings of all rounds; "
        "sources; claims handed over or made; violations of the last submission; report; "
        "progress of an execution.",
    )
    query: str | None = _text("Words to search for, in Chinese or English.")
    cursor: Cursor = None
    limit: int | None = Field(None, description="Most nodes on a page.", ge=1)


class QuoteToFind(_Closed):
    quote: str
    ref: str | None = None


class ResolveReference(Arguments):
    run: RunId | None = None
    ref: str | None = _text("A reference, or an external id.")
    quote: str | None = _text("Text to find verbatim.", None)
    command: str | None = _text("One command line.", None)
    quotes: list[str | QuoteToFind] | None = Field(
        None, description="Texts to find, each alone or with its `ref`.", max_length=_MOST_LOOKUPS
    )
    commands: list[str] | None = Field(None, description="Command lines.", max_length=_MOST_LOOKUPS)
    product: Product = None
    build: Build = None


class SubmitResult(Arguments):
    run: RunId
    result: dict[str, Any] | None = Field(None, description="By the task's result_schema.")
    model: str = Field(
        description="The name of the model that you are.", max_length=200, pattern=r"\S"
    )
    mode: Mode = Field(
        default=Mode.FINAL,
        description="final (default) is stored, and may spend a round. check stores nothing. "
        "checkpoint keeps a partial result; handoff also leaves the run to a successor; cancel "
        "ends it.",
    )
    note: str | dict[str, Any] | None = Field(
        None, description="For checkpoint and handoff: done, left, next step."
    )


def encoded(arguments: object, limits: Limits) -> bytes:
    """Encode the arguments as UTF-8 JSON, and refuse those that can't be, before any tool runs."""
    level: list[object] = [arguments]
    for _ in range(min(limits.depth, _DEEPEST)):
        level = [
            inner
            for each in level
            if isinstance(each, dict | list)
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
    if level:
        raise MESSAGES.error("arguments_too_deep", depth=min(limits.depth, _DEEPEST))
    try:
        return json.dumps(arguments, ensure_ascii=False, allow_nan=False, sort_keys=True).encode()
    except ValueError:
        raise MESSAGES.error("arguments_not_json") from None


def checked(
    schema: Mapping[str, Any], arguments: Mapping[str, Any], limits: Limits
) -> dict[str, Any]:
    """Validate the arguments. Null means omitted, and JSON sent as a string is decoded.

    The schema is checked before the model is built, because its errors come with a fix.
    """
    fields = schema["properties"]
    read = {
        name: _as_type(value, fields.get(name, {}).get("type"))
        for name, value in arguments.items()
        if value is not None and name not in _ADDED_BY_CLIENTS
    }
    if any(value is not arguments[name] for name, value in read.items()):
        encoded(read, limits)
    if problems := violations_of(schema, read, Code.INVALID_ARGUMENT, ""):
        raise HubError(*problems)
    return read


def _as_type(value: Any, wanted: object) -> Any:
    if isinstance(value, str) and wanted in ("object", "array", "integer", "boolean"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if wanted == "string" and type(value) is int:
        return str(value)
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if wanted == "array" and isinstance(value, list):
        return [
            {name: inner for name, inner in each.items() if inner is not None}
            if isinstance(each, dict)
            else each
            for each in value
        ]
    return value
