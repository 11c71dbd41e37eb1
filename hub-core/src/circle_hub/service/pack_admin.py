"""What admins do with packs, and members with their personal ones."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import select

from circle_hub_contracts import Code, HubError, JsonObject, PackKind, RecoverableError, Text

from ..packs import BrokenPack, Installer, PackVersion, Wanted
from ..records import Kind, pointers, tables
from ..runs import (
    IS_UNFINISHED,
    Caller,
    Engine,
    defaults_pointer,
    saved_defaults,
    usable_packs,
    violations_of,
)
from ..wording import MESSAGES
from .actions import hold_to_admin, note_action, recorded

_REFUSED = "pack.refused"
_REFUSALS_SHOWN = 10


def list_packs(engine: Engine, caller: Caller) -> list[JsonObject]:
    """Every version for an admin; for a member, those of the packs that they may use."""
    listing = engine.packs.roster.listing(recheck=True)
    owners = engine.accounts.names()

    def working(pack: PackVersion) -> JsonObject:
        if pack.files.folder and not pack.files.have(pack.digest):
            return broken(
                BrokenPack(
                    pack.name,
                    pack.version,
                    MESSAGES.text("pack_folder_changed", folder=pack.files.folder),
                )
            )
        return {
            "name": pack.name,
            "version": pack.version,
            "kind": pack.manifest.kind.value,
            "active": listing.active.get(pack.name) is pack,
            "status": "ok",
            "problem": None,
            "owner": owners.get(pack.owner or ""),
            "installed": pack.files.folder is not None,
        }

    def broken(pack: BrokenPack) -> JsonObject:
        unknown = dict.fromkeys(("kind", "owner", "installed"))
        state: JsonObject = {
            "active": False,
            "status": "broken",
            "problem": pack.problem.to(caller.language),
        }
        return {"name": pack.name, "version": pack.version, **state, **unknown}

    versions = [*listing.active.values(), *listing.inactive]
    if not caller.user.admin:
        usable = {pack.name for pack in usable_packs(engine, caller.user)}
        versions = [pack for pack in versions if pack.name in usable]
    rows = [*map(working, versions), *map(broken, listing.broken if caller.user.admin else ())]
    return sorted(rows, key=lambda row: str(row["name"]))


def refused_installs(engine: Engine, caller: Caller) -> list[JsonObject]:
    """The latest, newest first. They changed nothing, so they are no packs."""
    records = engine.store.find(Kind.ACTION, _REFUSED, _REFUSALS_SHOWN) if caller.user.admin else []
    return [
        {
            "source": record.body["source"],
            "at": record.created_at,
            "problem": Text.model_validate(record.body["problem"]).to(caller.language),
        }
        for record in reversed(records)
    ]


def install(
    engine: Engine,
    caller: Caller,
    source: str,
    find_links: Sequence[Path] = (),
    owner: str | None = None,
) -> JsonObject:
    if owner != caller.user.name:
        hold_to_admin(caller)
    wanted = Wanted(source, find_links, engine.accounts.named(owner).id if owner else None)
    try:
        installed = _installer(engine, caller).install(wanted)
    except RecoverableError as error:
        # Only the last part: a URL may hold a password.
        name = source.rstrip("/").rpartition("/")[2].rpartition("@")[2]
        problem = error.problems[0].message.model_dump()
        note_action(engine, caller, _REFUSED, source=name, problem=problem)
        raise
    return _row(engine, caller, installed.name, installed.version) | {"wheel": installed.wheel}


def activate(engine: Engine, caller: Caller, name: str, version: str) -> JsonObject:
    _hold_to_keeper(engine, caller, name)
    _installer(engine, caller).activate(name, version)
    return _row(engine, caller, name, version)


def remove(engine: Engine, caller: Caller, name: str, version: str | None = None) -> JsonObject:
    _hold_to_keeper(engine, caller, name)
    with engine.store.read() as connection:
        locked = select(tables.runs.c.pack_digest).where(IS_UNFINISHED).distinct()
        in_use = set(connection.scalars(locked))
    return {"name": name, "removed": [*_installer(engine, caller).remove(name, version, in_use)]}


def configure(engine: Engine, caller: Caller, name: str, changes: JsonObject) -> JsonObject:
    """A workflow's default parameters, or a product's tables. Null takes a default back."""
    _hold_to_keeper(engine, caller, name)
    pack = engine.packs.named(name)
    if pack is None:
        raise MESSAGES.error("pack_version_unknown", name=name, known="-")
    if pack.manifest.kind is PackKind.PRODUCT:
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in changes.items()}
        tables_now = engine.knowledge.configure(name, texts, caller.stamp(name))
        return {"name": name, "settings": {**tables_now}}
    saved = saved_defaults(engine, name)
    if changes:
        saved = {key: value for key, value in (saved | changes).items() if value is not None}
        _hold_to_schemas(pack, saved)
        with recorded(engine, caller, "pack.configure", pack=name, settings=saved) as connection:
            pointers.put(connection, defaults_pointer(name), saved)
    return {"name": name, "settings": saved}


def _hold_to_schemas(pack: PackVersion, values: JsonObject) -> None:
    """Each value must suit every task that has such a parameter, and some task must."""
    schemas: list[Any] = [task.parameters_schema for task in pack.manifest.tasks]
    known: dict[str, object] = {name: {} for each in schemas for name in each.get("properties", ())}
    open_schemas = (each | {"additionalProperties": True, "required": []} for each in schemas)
    problems = [
        problem
        for schema in ({"properties": known, "additionalProperties": False}, *open_schemas)
        for problem in violations_of(schema, values, Code.INVALID_ARGUMENT, "")
    ]
    if problems:
        raise HubError(*dict.fromkeys(problems))


def _hold_to_keeper(engine: Engine, caller: Caller, name: str) -> None:
    shelf = engine.packs.roster.shelved.all().get(name)
    if not (shelf and shelf.owner == caller.user.id):
        hold_to_admin(caller)


def _installer(engine: Engine, caller: Caller) -> Installer:
    return Installer(engine.packs.roster, caller.stamp(None))


def _row(engine: Engine, caller: Caller, name: str, version: str) -> JsonObject:
    rows = [r for r in list_packs(engine, caller) if (r["name"], r["version"]) == (name, version)]
    return rows[0]
