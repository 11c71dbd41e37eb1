"""The Hub's Ed25519 key, and the public keys whose seals it trusts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..records import (
    Kind,
    Provenance,
    Store,
    digest_of,
    disk_errors,
    locked,
    pointers,
    sha256,
    write_durably,
)
from ..wording import MESSAGES

SHARED_KEYS = "shared-keys"
"""A pointer: the fingerprint of the keys that every process on a bucket must have."""
SIGNING_KEY = "signing-key"
"""A pointer: the public half of the key in use, by which a lost or replaced key is noticed."""
SEALS = "seal"
"""The subject of the seals' records."""
_VOUCHED = "keys/vouched-seals.txt"


@dataclass(frozen=True, slots=True)
class Trusted:
    keys: tuple[Ed25519PublicKey, ...]
    """The Hub's own, and those that it had before a restore or a loss."""
    vouched: frozenset[str]
    """The digests of seals that an admin accepted, because even their public key was lost."""


def signing_key(store: Store) -> Ed25519PrivateKey:
    """The signing key, made on first use. It is replaced only if an admin confirms its loss."""
    data = store.settings.data
    if store.bucket:  # Its keys were compared with the other machines' when the Hub opened.
        return read_or_make_key(data)
    with disk_errors(), locked(data / "keys.lock"):
        with store.read() as connection:
            known: str | None = pointers.get(connection, SIGNING_KEY)
        if (data / "keys" / "signing.key").exists():
            is_lost = known not in (None, as_pem(read_or_make_key(data).public_key()))
        else:
            is_lost = bool(known or store.find(Kind.ACTION, SEALS, last=1))
        if is_lost:
            _accept_loss(store, known)
        key = read_or_make_key(data)
        if (public := as_pem(key.public_key())) != known:
            with store.write() as connection:
                pointers.put(connection, SIGNING_KEY, public)
                if is_lost:
                    body = {"action": "keys.replace", "keys": _fingerprint(public)}
                    about = Provenance(subject=body["action"])
                    store.append(connection, Kind.ACTION, body, about, "admin@1")
    return key


def read_or_make_key(data: Path) -> Ed25519PrivateKey:
    path = data / "keys" / "signing.key"
    with disk_errors(), locked(data / "open.lock"):
        if not path.exists():
            write_durably(path, Ed25519PrivateKey.generate().private_bytes_raw())
        try:
            return Ed25519PrivateKey.from_private_bytes(path.read_bytes())
        except ValueError:
            raise MESSAGES.error("key_damaged", path=path) from None


def _accept_loss(store: Store, known: str | None) -> None:
    """Raises unless the admin has confirmed it. The old seals then stay trusted."""
    data = store.settings.data
    seals = [] if known else [digest_of(each.body) for each in store.find(Kind.ACTION, SEALS)]
    fingerprint = _fingerprint(known or seals[0])
    if store.settings.lost_keys != fingerprint:
        raise MESSAGES.error("key_lost", path=data / "keys" / "signing.key", known=fingerprint)
    (data / "keys").mkdir(mode=0o700, exist_ok=True)
    if known:
        trust(data, from_pem(known.encode()))
    vouch(data, seals)


def _fingerprint(text: str) -> str:
    return sha256(text.encode())[:12]


def trusted(store: Store) -> Trusted:
    data, own = store.settings.data, signing_key(store).public_key()
    earlier = (from_pem(path.read_bytes()) for path in sorted(data.glob("keys/trusted-*.pem")))
    vouched = (data / _VOUCHED).read_text().split() if (data / _VOUCHED).exists() else ()
    return Trusted((own, *earlier), frozenset(vouched))


def vouch(data: Path, seals: Sequence[str]) -> None:
    if seals:
        write_durably(data / _VOUCHED, "\n".join(seals).encode())


def trust(data: Path, key: Ed25519PublicKey) -> None:
    write_durably(
        data / "keys" / f"trusted-{sha256(key.public_bytes_raw())[:16]}.pem", as_pem(key).encode()
    )


def as_pem(key: Ed25519PublicKey) -> str:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, form).decode()


def from_pem(pem: bytes) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(pem)
    except ValueError:
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise MESSAGES.error("key_not_public")
    return key


def is_signed_by(key: Ed25519PublicKey, signature: bytes, message: bytes) -> bool:
    try:
        key.verify(signature, message)
    except InvalidSignature:
        return False
    return True
