"""Secrets under AES-256-GCM. Each version is bound to its name, number and consumers."""

import base64
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from circle_hub_contracts import Shape, cached_property

from ..records import Store, canonical, locked, pointers, write_durably
from ..wording import MESSAGES

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_PREFIX = "secret/"
_NONCE = 12
_KEY = 32


class Secret(Shape):
    """A secret's latest version. Earlier versions are not kept."""

    name: str
    version: int
    consumers: dict[str, str]
    """Each resource with the origin that it had when the value was entered."""
    entered_at: str
    sealed: str = ""

    @property
    def binding(self) -> list[object]:
        return ["secret", self.name, self.version, self.consumers]

    def named_with(self, *more: str) -> str:
        """The consumers to pass to `--for`, which revokes access for any that it leaves out."""
        return " ".join(dict.fromkeys([*self.consumers, *more]))


class Vault:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.key_path = store.settings.data / "keys" / "vault.key"

    def enter(
        self, connection: Connection, name: str, value: str, consumers: Mapping[str, str]
    ) -> Secret:
        while True:
            before = pointers.get(connection, _PREFIX + name)
            secret = Secret(
                name=name,
                version=before["version"] + 1 if before else 1,
                consumers=dict(consumers),
                entered_at=self._store.now(),
            )
            secret = secret.model_copy(update={"sealed": self.seal(value, secret.binding)})
            if pointers.swap(connection, _PREFIX + name, before, secret.model_dump()):
                return secret

    def all(self) -> list[Secret]:
        with self._store.read() as connection:
            found = pointers.under(connection, _PREFIX)
        return [Secret.model_validate(found[name]) for name in sorted(found)]

    def get(self, name: str) -> Secret | None:
        with self._store.read() as connection:
            value = pointers.get(connection, _PREFIX + name)
        return Secret.model_validate(value) if value else None

    def reveal(self, secret: Secret, consumer: str, origin: str) -> str:
        if secret.consumers.get(consumer) != origin:
            to = secret.named_with(consumer)
            raise MESSAGES.error("secret_not_for", name=secret.name, to=to, origin=origin)
        value = self.unseal(secret.sealed, secret.binding)
        if value is None:
            raise MESSAGES.error("secret_unreadable", name=secret.name, to=secret.named_with())
        return value

    def is_readable(self, secret: Secret) -> bool:
        return self.unseal(secret.sealed, secret.binding) is not None

    def seal(self, value: str, binding: object) -> str:
        nonce = os.urandom(_NONCE)
        sealed = self._cipher.encrypt(nonce, value.encode(), canonical(binding))
        return base64.b64encode(nonce + sealed).decode()

    def unseal(self, sealed: str, binding: object) -> str | None:
        """Decrypt a value. `None` if it was encrypted under another key or binding."""
        if not self.key_path.exists():  # A new key would hide that the old one is missing.
            return None
        from cryptography.exceptions import InvalidTag

        data = base64.b64decode(sealed)
        try:
            return self._cipher.decrypt(data[:_NONCE], data[_NONCE:], canonical(binding)).decode()
        except InvalidTag:
            return None

    @cached_property
    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            with locked(self._store.settings.data / "vault.lock"):
                if not self.key_path.exists():
                    write_durably(self.key_path, os.urandom(_KEY))
            return AESGCM(self.key_path.read_bytes())
        except (OSError, ValueError) as error:
            raise MESSAGES.error("vault_key_unusable", path=self.key_path, cause=error) from None
