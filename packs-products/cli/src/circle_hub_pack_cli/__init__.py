"""The pack for command lines: from help texts, man pages or synopses. It runs no program."""

from functools import lru_cache

from circle_hub_contracts import (
    BuildFile,
    BuildName,
    CommandAnswer,
    Filing,
    FoundCommand,
    Manifest,
    PackKind,
    PackSettings,
    Produced,
    Product,
    StepText,
)
from circle_hub_plugins import free_build_name, hookimpl, manual_filing, manual_layer

from .catalog import catalog_of, filing_of
from .judging import Judge
from .programs import Definition
from .steps import commands_in
from .wording import MESSAGES


@hookimpl
def hub_manifest() -> Manifest:
    product = Product(
        names=("CLI",),
        builds=MESSAGES.text("builds"),
        files=MESSAGES.text("files"),
        by_declaration=True,
        settings=("unlisted.*",),
    )
    return Manifest(
        name="cli", kind=PackKind.PRODUCT, title=MESSAGES.text("title"), product=product
    )


@hookimpl
def hub_name_build(name: str) -> BuildName | None:
    return free_build_name(name)


@hookimpl
def hub_file_under(name: str, data: bytes) -> Filing | None:
    return filing_of(name, data) or manual_filing(name)


@hookimpl
def hub_produce(files: tuple[BuildFile, ...], settings: PackSettings) -> Produced:
    return manual_layer(files[0]) if files[0].document else catalog_of(files, settings)


@hookimpl
def hub_resolve(definition: bytes, lines: tuple[str, ...]) -> tuple[CommandAnswer | None, ...]:
    return tuple(map(_judge(definition).answer, lines))


@hookimpl
def hub_find_commands(definition: bytes, steps: tuple[StepText, ...]) -> tuple[FoundCommand, ...]:
    judge = _judge(definition)
    return tuple(
        FoundCommand(step=number, line=line)
        for number, step in enumerate(steps)
        for line in commands_in(judge, step.text)
    )


@lru_cache(maxsize=4)
def _judge(definition: bytes) -> Judge:
    return Judge(Definition.model_validate_json(definition))
