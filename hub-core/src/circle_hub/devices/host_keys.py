"""A pinned SSH host key, as an admin copies it: a fingerprint, or the public key itself."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256

_FINGERPRINT = re.compile(r"(?i:SHA256):([A-Za-z0-9+/]{43})")
_PUBLIC_KEY = re.compile(r"\bAAAA[A-Za-z0-9+/]{40,}={0,2}")


def fingerprint(key: bytes) -> str:
    """As `ssh-keygen -l` prints it."""
    return "SHA256:" + b64encode(sha256(key).digest()).decode().rstrip("=")


def fingerprints(pinned: str) -> set[str]:
    """A device may have a key of each type, so several can be pinned."""
    keys = _PUBLIC_KEY.findall(_FINGERPRINT.sub("", pinned))
    given = {f"SHA256:{each}" for each in _FINGERPRINT.findall(pinned)}
    return given | {fingerprint(b64decode(key)) for key in keys}
