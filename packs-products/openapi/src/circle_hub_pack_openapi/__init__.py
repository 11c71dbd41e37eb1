"""The pack for HTTP APIs that a Swagger 2.0 or an OpenAPI 3 document describes."""

from functools import lru_cache

from circle_hub_contracts import (
    BuildFile,
    BuildName,
    CommandAnswer,
    ExampleCall,
    Examples,
    Filing,
    FoundCommand,
    JsonObject,
    Limits,
    Manifest,
    PackKind,
    Produced,
    Product,
    StepText,
)
from circle_hub_plugins import free_build_name, hookimpl, manual_filing, manual_layer

from .api import Api, Operation
from .document import SUFFIXES, catalog_of, filing_of
from .judging import Judge
from .steps import requests_in
from .wording import MESSAGES


@hookimpl
def hub_manifest() -> Manifest:
    product = Product(
        names=("OpenAPI",),
        builds=MESSAGES.text("builds"),
        files=MESSAGES.text("files"),
        by_declaration=True,
        source_suffixes=SUFFIXES,
    )
    return Manifest(
        name="openapi", kind=PackKind.PRODUCT, title=MESSAGES.text("title"), product=product
    )


@hookimpl
def hub_examples() -> Examples:
    operation = Operation(name="GET /pets", method="GET", path="/pets", statuses=("200",))
    definition = Api(operations=(operation,)).model_dump_json()
    lines: JsonObject = {"definition": definition, "lines": ["GET /pets -> 201", "GET /pet"]}
    steps: JsonObject = {"definition": definition, "steps": [{"text": "Send GET /pets."}]}
    return Examples(
        calls=(
            ExampleCall(hook="hub_resolve", arguments=lines),
            ExampleCall(hook="hub_find_commands", arguments=steps),
        )
    )


@hookimpl
def hub_name_build(name: str) -> BuildName | None:
    return free_build_name(name)


@hookimpl
def hub_file_under(name: str, data: bytes) -> Filing | None:
    return filing_of(name, data) or manual_filing(name)


@hookimpl
def hub_produce(files: tuple[BuildFile, ...], limits: Limits) -> Produced:
    return manual_layer(files[0]) if files[0].document else catalog_of(files, limits)


@hookimpl
def hub_resolve(definition: bytes, lines: tuple[str, ...]) -> tuple[CommandAnswer, ...]:
    return tuple(map(_judge(definition).answer, lines))


@hookimpl
def hub_find_commands(definition: bytes, steps: tuple[StepText, ...]) -> tuple[FoundCommand, ...]:
    judge = _judge(definition)
    return tuple(found for at, step in enumerate(steps) for found in requests_in(judge, at, step))


@lru_cache(maxsize=4)
def _judge(definition: bytes) -> Judge:
    return Judge(Api.model_validate_json(definition))
