"""The product pack for Valkey, and for Redis, whose dumps have the same form."""

import re
from pathlib import PurePosixPath

from circle_hub_contracts import (
    BuildFile,
    BuildName,
    Filing,
    Identity,
    Manifest,
    PackKind,
    Produced,
    Product,
)
from circle_hub_plugins import hookimpl, section_entries

from .commands import catalog_of
from .device import device, identity_in
from .dumps import read_arities, read_docs, slot_of
from .wording import MESSAGES

_VERSION = re.compile(
    r"(?:(?:valkey|redis)[-_ ]?)?v?(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?(?:-?rc(\d{1,9}))?", re.ASCII
)


@hookimpl
def hub_manifest() -> Manifest:
    product = Product(
        names=("Valkey", "Redis"),
        builds=MESSAGES.text("builds"),
        files=MESSAGES.text("files"),
        device=device(),
    )
    return Manifest(
        name="valkey", kind=PackKind.PRODUCT, title=MESSAGES.text("title"), product=product
    )


@hookimpl
def hub_name_build(name: str) -> BuildName | None:
    if not (version := _VERSION.fullmatch(name.lower())):
        return None
    major, minor, patch, candidate = (int(each or 0) for each in version.groups())
    numbers = f"{major}.{minor}.{patch}" + (f"-rc{candidate}" if version[4] else "")
    # Both have a version 8.0.0, with different commands.
    own, other = ("redis-", "") if name.lower().startswith("redis") else ("", "redis-")
    return BuildName(
        key=own + numbers,
        twin=other + numbers,
        line=f"{own}{major}.{minor}",
        order=(major, minor, patch, 0 if version[4] else 1, candidate),
    )


@hookimpl
def hub_file_under(name: str, data: bytes) -> Filing | None:
    if name.lower().endswith((".md", ".markdown")):
        return Filing(producer="manual", part=name, is_document=True)
    slot = slot_of(data)
    return Filing(producer="catalog", slot=slot) if slot else None


@hookimpl
def hub_produce(files: tuple[BuildFile, ...]) -> Produced:
    if document := files[0].document:
        # A command's page has no heading of its own: `client-kill.md` is about CLIENT KILL.
        title = PurePosixPath(files[0].name).stem.replace("-", " ")
        return Produced(entries=section_entries(document, title))
    by_slot = {file.slot: file for file in files}
    docs = read_docs(by_slot["docs"]) if "docs" in by_slot else {}
    return catalog_of(docs, read_arities(by_slot["arity"]) if "arity" in by_slot else {})


@hookimpl
def hub_identify(outputs: tuple[str, ...]) -> Identity:
    return identity_in(outputs[0])
