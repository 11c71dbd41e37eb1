"""An in-toto statement in a DSSE envelope."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..records import canonical, digest_of, sha256
from .keys import is_signed_by

_PAYLOAD_TYPE = "application/vnd.in-toto+json"


def signed_statement(
    key: Ed25519PrivateKey, files: Mapping[str, bytes], predicate: object
) -> bytes:
    payload = canonical(
        {
            "_type": "https://in-toto.io/Statement/v1",
            "subject": [
                {"name": name, "digest": {"sha256": sha256(data)}} for name, data in files.items()
            ],
            "predicateType": "urn:circle-hub:run:1",
            "predicate": predicate,
        }
    )
    signature = {"keyid": _key_id(key.public_key()), "sig": _base64(key.sign(_encoded(payload)))}
    envelope = {
        "payloadType": _PAYLOAD_TYPE,
        "payload": _base64(payload),
        "signatures": [signature],
    }
    return json.dumps(envelope).encode()


def opened_statement(key: Ed25519PublicKey, envelope: bytes) -> Any:
    """The statement, or `None` where that key did not sign it."""
    try:
        parts = json.loads(envelope)
        payload = base64.b64decode(parts["payload"])
        signatures = [base64.b64decode(each["sig"]) for each in parts["signatures"]]
        is_ours = parts["payloadType"] == _PAYLOAD_TYPE
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    is_signed = is_ours and any(is_signed_by(key, each, _encoded(payload)) for each in signatures)
    return json.loads(payload) if is_signed else None


def _encoded(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return f"DSSEv1 {len(_PAYLOAD_TYPE)} {_PAYLOAD_TYPE} {len(payload)} ".encode() + payload


def _key_id(key: Ed25519PublicKey) -> str:
    """The key id as securesystemslib computes it, to match signatures to keys."""
    public = {"public": key.public_bytes_raw().hex()}
    return digest_of({"keytype": "ed25519", "scheme": "ed25519", "keyval": public})


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
