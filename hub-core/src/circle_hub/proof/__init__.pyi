from .backups import LAST_BACKUP, back_up, restore
from .bundles import bundle, check_bundle
from .keys import SEALS, SHARED_KEYS, as_pem, from_pem, signing_key, trust, trusted
from .seals import Seal, latest_seal, seal
from .shared_keys import require_shared_keys
from .verifying import Verified, check_seals, verify

__all__ = [
    "LAST_BACKUP",
    "SEALS",
    "SHARED_KEYS",
    "Seal",
    "Verified",
    "as_pem",
    "back_up",
    "bundle",
    "check_bundle",
    "check_seals",
    "from_pem",
    "latest_seal",
    "require_shared_keys",
    "restore",
    "seal",
    "signing_key",
    "trust",
    "trusted",
    "verify",
]
