"""What admins do with packs, and members with their personal ones."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from circle_hub_contracts import Code, HubError, JsonObject, PackKind, RecoverableError, Text

from ..access import Audit, Caller, Offers, require_admin
from ..assignments import setting_texts, values_of
from ..checks import rule_problems, violations_of
from ..connectors import Vault
from ..knowledge import Knowledge
from ..packs import BrokenPack, Installer, InstallRequest, Packs, PackVersion, index_address
from ..records import Accounts, Kind, Store, pointers
from ..runs import RunIndex, TargetReader, defaults_pointer
from ..wiring import wired
from ..wording import MESSAGES

_REFUSED = "pack.refused"
_REFUSALS_SHOWN = 10


@wired
class PackAdmin:
    store: Store
    accounts: Accounts
    packs: Packs
    knowledge: Knowledge
    offers: Offers
    audit: Audit
    index: RunIndex
    reader: TargetReader
    vault: Vault

    def list_packs(self, caller: Caller) -> list[JsonObject]:
        """Every version for an admin; for a member, those of the packs that they may use."""
        listing = self.packs.registry.listing(recheck=True)
        owners = self.accounts.names()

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
            usable = {pack.name for pack in self.offers.usable_packs(caller.user)}
            usable |= {e.name for name in usable for e in self.offers.extensions(caller.user, name)}
            versions = [pack for pack in versions if pack.name in usable]
        rows = [*map(working, versions), *map(broken, listing.broken if caller.user.admin else ())]
        return sorted(rows, key=lambda row: str(row["name"]))

    def refused_installs(self, caller: Caller) -> list[JsonObject]:
        """The latest refused installs, newest first."""
        records = (
            self.store.find(Kind.ACTION, _REFUSED, _REFUSALS_SHOWN) if caller.user.admin else []
        )
        return [
            {
                "source": record.body["source"],
                "at": record.created_at,
                "problem": Text.model_validate(record.body["problem"]).to(caller.language),
            }
            for record in reversed(records)
        ]

    def install(
        self,
        caller: Caller,
        source: str,
        find_links: Sequence[Path] = (),
        owner: str | None = None,
        index: str | None = None,
    ) -> JsonObject:
        if owner != caller.user.name:
            require_admin(caller)
        owner_id = self.accounts.named(owner).id if owner else None
        address = None if index is None else index_address(index).url
        wanted = InstallRequest(source, find_links, owner_id, address)
        try:
            installed = self.installer_for(caller).install(wanted)
        except RecoverableError as error:
            # Only the last part: a URL may hold a password.
            name = source.rstrip("/").rpartition("/")[2].rpartition("@")[2]
            problem = error.problems[0].message.model_dump()
            self.audit.note(caller, _REFUSED, source=name, problem=problem)
            raise
        return self._row(caller, installed.name, installed.version) | {"wheel": installed.wheel}

    def activate(self, caller: Caller, name: str, version: str) -> JsonObject:
        self._require_owner_or_admin(caller, name)
        self.installer_for(caller).activate(name, version)
        return self._row(caller, name, version)

    def remove(self, caller: Caller, name: str, version: str | None = None) -> JsonObject:
        self._require_owner_or_admin(caller, name)
        return {"name": name, "removed": [*self.installer_for(caller).remove(name, version)]}

    def configure_typed(self, caller: Caller, name: str, texts: Mapping[str, str]) -> JsonObject:
        """Like `configure`, but parses values that a person typed as text."""
        pack = self.packs.named(name)
        is_product = pack and pack.manifest.product
        return self.configure(
            caller, name, {**setting_texts(texts)} if is_product else values_of(texts)
        )

    def configure(self, caller: Caller, name: str, changes: JsonObject) -> JsonObject:
        """Set a workflow's default parameters or a product's tables. Null removes a default."""
        self._require_owner_or_admin(caller, name)
        pack = self.packs.named(name)
        if pack is None:
            raise MESSAGES.error("pack_version_unknown", name=name, known="-")
        if pack.manifest.product and not pack.manifest.product.by_declaration:
            texts = {
                key: "" if value is None else value if isinstance(value, str) else json.dumps(value)
                for key, value in changes.items()
            }
            tables_now = self.knowledge.configure(name, texts, caller.provenance(name))
            return {"name": name, "settings": {**tables_now}}
        saved = self.reader.saved_defaults(name)
        if changes:
            known = _parameters(pack)
            if unknown := [key for key in changes if key not in (*known, *saved)]:
                values = {"key": unknown[0][:200], "known": ", ".join(known) or "-"}
                raise MESSAGES.error("pack_setting_unknown", pack=name, **values)
            saved = {key: value for key, value in (saved | changes).items() if value is not None}
            require_valid_defaults(pack, saved)
            with self.audit.recorded(
                caller, "pack.configure", pack=name, settings=saved
            ) as connection:
                pointers.put(connection, defaults_pointer(name), saved)
        return {"name": name, "settings": saved}

    def write_new(self, name: str, kind: str, folder: Path) -> Path:
        """Write a new pack from one of the SDK's templates, or from one of a team's pack."""
        from circle_hub_plugins.template import KINDS, ExtensionTemplate, write_pack

        if kind in KINDS:
            return write_pack(name, PackKind(kind), folder)
        offered = {
            key: ExtensionTemplate(template, pack.distribution, pack.version, pack.files)
            for pack in reversed(self.packs.active())
            for key, template in pack.manifest.templates.items()
            if not pack.owner
        }
        if kind not in offered:
            known = ", ".join([*KINDS, *offered])
            raise MESSAGES.error("pack_kind_unknown", kind=kind[:80], known=known)
        return write_pack(name, offered[kind], folder)

    def packs_for(self, caller: Caller) -> list[PackVersion]:
        """The caller's workflows, their extensions, then the products. Admins also get the rest."""
        user = caller.user
        offered = {offer.pack.name: offer.pack for offer in self.offers.of(user)}
        products = self.offers.may_read_knowledge(user)
        for name in [*offered]:
            extensions = self.offers.extensions(user, name)
            offered |= {each.name: each for each in extensions if isinstance(each, PackVersion)}
        others = (
            pack
            for pack in sorted(self.packs.active(), key=lambda each: each.manifest.kind)
            if not pack.owner
            and (user.admin or (products and pack.manifest.kind is PackKind.PRODUCT))
        )
        return [*offered.values(), *(pack for pack in others if pack.name not in offered)]

    def _require_owner_or_admin(self, caller: Caller, name: str) -> None:
        pack_entry = self.packs.registry.installed_packs.all().get(name)
        if not (pack_entry and pack_entry.owner == caller.user.id):
            require_admin(caller)

    def installer_for(self, caller: Caller) -> Installer:
        return Installer(
            self.packs.registry, caller.provenance(None), self._login_at, self.index.packs_in_use
        )

    def _login_at(self, index: str) -> tuple[str, str] | None:
        """The login from the secret that was last entered for exactly this index."""
        for secret in sorted(self.vault.all(), key=lambda each: each.entered_at, reverse=True):
            for consumer, origin in secret.consumers.items():
                if "://" in consumer and origin == index:
                    password = self.vault.reveal(secret, consumer, index)
                    return index_address(consumer).login_name, password
        return None

    def _row(self, caller: Caller, name: str, version: str) -> JsonObject:
        rows = [r for r in self.list_packs(caller) if (r["name"], r["version"]) == (name, version)]
        return rows[0]


def _parameters(pack: PackVersion) -> list[str]:
    schemas: list[Any] = [task.parameters_schema for task in pack.manifest.tasks]
    return sorted({name for each in schemas for name in each.get("properties", ())})


def require_valid_defaults(pack: PackVersion, values: JsonObject) -> None:
    """Each value must suit every task that has such a parameter, and some task must."""
    schemas: list[Any] = [task.parameters_schema for task in pack.manifest.tasks]
    known: dict[str, object] = {name: {} for name in _parameters(pack)}
    open_schemas = (each | {"additionalProperties": True, "required": []} for each in schemas)
    problems = [
        problem
        for schema in ({"properties": known, "additionalProperties": False}, *open_schemas)
        for problem in violations_of(schema, values, Code.INVALID_ARGUMENT, "")
    ]
    if problems := problems or rule_problems(values, {}, pack.manifest, ""):
        raise HubError(*dict.fromkeys(problems))
