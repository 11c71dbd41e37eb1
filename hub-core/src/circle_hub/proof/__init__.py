"""Showing that nothing was changed, and that nothing is lost: seals, bundles and backups."""

from .backups import LAST_BACKUP, back_up, restore
from .bundles import bundle, check_bundle
from .keys import as_pem, from_pem, signing_key
from .seals import seal
from .verifying import verify

__all__ = [
    "LAST_BACKUP",
    "as_pem",
    "back_up",
    "bundle",
    "check_bundle",
    "from_pem",
    "restore",
    "seal",
    "signing_key",
    "verify",
]
