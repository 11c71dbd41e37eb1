"""Entering secrets, and saying who gets each. Nothing here gives out a secret's value."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dotenv.parser import parse_stream

from circle_hub_contracts import JsonObject, RecoverableError, Term

from ..access import Audit, Caller, require_admin
from ..connectors import Connectors, Resource, require_valid_name
from ..devices import Lab
from ..packs import index_address
from ..wiring import wired
from ..wording import MESSAGES
from .resources import fit_value


class SecretState(Term):
    ENTERED = "entered", "已录入", "entered"
    MISSING = "missing", "尚未录入", "not entered"
    UNREADABLE = "unreadable", "无法解密", "can’t be decrypted"
    NOT_FOR_ALL = "not_for_all", "有地址尚未获得它", "not entered for every address"


@dataclass(frozen=True, slots=True)
class SecretUse:
    name: str
    state: SecretState
    version: int | None
    entered_at: str | None
    goes_to: dict[str, str]
    """The consumers that get the next version, each with its address."""
    offered: dict[str, str]
    """Consumers that borrow the login for another address. They get it only if named."""


@wired
class SecretAdmin:
    connectors: Connectors
    lab: Lab
    audit: Audit

    def list_secrets(self, caller: Caller) -> list[JsonObject]:
        require_admin(caller)
        vault = self.connectors.vault
        return [
            each.model_dump(exclude={"sealed"}) | {"readable": vault.is_readable(each)}
            for each in vault.all()
        ]

    def secret_uses(self, caller: Caller) -> dict[str, SecretUse]:
        """By name: those that were entered, and those that a resource or a bed waits for."""
        require_admin(caller)
        named = (each.secret for each in self._consumers().values() if each.secret)
        entered = (each.name for each in self.connectors.vault.all())
        return {name: self._use(name) for name in sorted({*named, *entered})}

    def use_of(self, caller: Caller, name: str) -> SecretUse:
        require_admin(caller)
        return self._use(name)

    def set_secrets(
        self,
        caller: Caller,
        values: Mapping[str, str],
        consumers: Sequence[str] = (),
        also: Sequence[str] = (),
    ) -> list[JsonObject]:
        """Store all secrets or none. Each is granted to exactly the `consumers`.

        A package index is named by its URL. With no `consumers`, a secret goes to those that name
        it now, those that had it, and those in `also`.
        """
        require_admin(caller)
        origins, vault = {}, self.connectors.vault
        for name, value in values.items():
            require_valid_name(name)
            fit_value(name, value)
            naming = [each.name for each in self._consumers().values() if each.secret == name]
            origins[name] = {} if consumers else self._use(name).goes_to
            origins[name] |= dict(map(self._granted, consumers or (*naming, *also)))
            if not origins[name]:
                raise MESSAGES.error("secret_unused", name=name)
        had = {each.name: each.consumers for each in vault.all()}
        with self.audit.admin_action(caller, "secret.set", secrets=origins) as connection:
            for name in values:
                for consumer in origins[name].keys() | had.get(name, {}):
                    self.connectors.forget_health(connection, consumer)
            entered = [
                vault.enter(connection, name, values[name], origins[name]) for name in values
            ]
        return [
            each.model_dump(exclude={"sealed"})
            | {"cut_off": [one for one in had.get(each.name, ()) if one not in each.consumers]}
            for each in entered
        ]

    def _consumers(self) -> dict[str, Resource]:
        found = (*self.connectors.resources.all(), *self.lab.beds.all())
        return {each.name: each for each in found}

    def _granted(self, consumer: str) -> tuple[str, str]:
        """The consumer's name in the vault, and its current address."""
        if "://" in consumer:
            return index_address(consumer).with_user, index_address(consumer).url
        if bed := self.lab.beds.get(consumer):
            return consumer, self.lab.beds.wiring(bed).origin
        resources = self.connectors.resources
        return consumer, resources.configured(resources.named(consumer)).origin

    def _origins(self, consumers: Iterable[Resource]) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in consumers:
            with suppress(RecoverableError):  # A wrong setting is shown with its resource.
                found.update([self._granted(each.name)])
        return found

    def _use(self, name: str) -> SecretUse:
        vault, known = self.connectors.vault, self._consumers()
        secret = vault.get(name)
        had = secret.consumers if secret else {}
        naming = [each for each in known.values() if each.secret == name]
        # A consumer that was granted it explicitly keeps the address that the admin agreed to.
        goes_to = {each: at for each, at in had.items() if each in known or "://" in each}
        goes_to |= self._origins(naming)
        offered = {
            borrower: at
            for lender in naming
            for borrower, at in self._origins(
                self.connectors.resources.borrowers(lender.name)
            ).items()
            if at not in (goes_to.get(lender.name), goes_to.get(borrower))
        }
        if secret is None:
            state = SecretState.MISSING
        elif not vault.is_readable(secret):
            state = SecretState.UNREADABLE
        elif offered or not goes_to.items() <= had.items():
            state = SecretState.NOT_FOR_ALL
        else:
            state = SecretState.ENTERED
        version, at = (secret.version, secret.entered_at) if secret else (None, None)
        return SecretUse(name, state, version, at, goes_to, offered)


def secrets_in(text: str) -> dict[str, str]:
    """The `NAME=VALUE` lines of a .env file. Nothing in a value is expanded."""
    values = {}
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None):
            raise MESSAGES.error("secrets_unreadable", line=line.original.line)
        if line.key:
            values[line.key] = line.value or ""
    if not values:
        raise MESSAGES.error("secrets_unreadable", line=1)
    return values
