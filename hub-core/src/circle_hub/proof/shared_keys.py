"""Processes on one bucket each have a data directory, and must all have the same keys in it.

Another key would make seals that the others reject, and secrets that they can't read.
"""

from ..connectors import Vault
from ..records import Kind, Provenance, Store, pointers, sha256
from ..wording import MESSAGES
from .keys import SHARED_KEYS, as_pem, from_pem, signing_key, trust


def require_shared_keys(store: Store, vault: Vault) -> None:
    """The first process's keys are the Hub's. The database has only their fingerprint."""
    data = store.settings.data
    public = signing_key(store).public_key()
    vault.seal("", None)  # Makes its key now, so that a copy of the folder is whole.
    fingerprint = sha256(public.public_bytes_raw() + vault.key_path.read_bytes())[:12]
    ours = {"fingerprint": fingerprint, "public_key": as_pem(public)}
    while True:
        with store.read() as connection:
            known = pointers.get(connection, SHARED_KEYS)
        if known and known["fingerprint"] == fingerprint:
            return
        if known and known["fingerprint"] != store.settings.lost_keys:
            raise MESSAGES.error("keys_differ", path=data / "keys", known=known["fingerprint"])
        if known:
            trust(data, from_pem(known["public_key"].encode()))
        with store.write() as connection:
            if pointers.swap(connection, SHARED_KEYS, known, ours):
                body = {"action": "keys.replace" if known else "keys.share", "keys": fingerprint}
                about = Provenance(subject=body["action"])
                store.append(connection, Kind.ACTION, body, about, "admin@1")
