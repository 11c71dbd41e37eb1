"""The Hub's Ed25519 key, and the public keys whose seals it trusts."""

from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from filelock import FileLock

from ..records import disk_errors, sha256, write_durably
from ..wording import MESSAGES

SHARED_KEYS = "shared-keys"
"""A pointer: the fingerprint of the keys that every process on a bucket must have."""


def signing_key(data: Path) -> Ed25519PrivateKey:
    """Made on first use."""
    path = data / "keys" / "signing.key"
    with disk_errors(), FileLock(data / "open.lock"):
        if not path.exists():
            write_durably(path, Ed25519PrivateKey.generate().private_bytes_raw())
    try:
        return Ed25519PrivateKey.from_private_bytes(path.read_bytes())
    except ValueError:
        raise MESSAGES.error("key_damaged", path=path) from None


def trusted_keys(data: Path) -> list[Ed25519PublicKey]:
    """Its own, and those of the Hubs whose backups it was restored from."""
    earlier = (from_pem(path.read_bytes()) for path in sorted(data.glob("keys/trusted-*.pem")))
    return [signing_key(data).public_key(), *earlier]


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
