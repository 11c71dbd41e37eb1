"""What is sent to a device, and what it answers. No connection is made."""

import fuzz_mutations as mutations
from fuzz_documents import sent
from fuzz_running import Target

import circle_hub_pack_devices as devices
from circle_hub_pack_famx.device import identity_in as famx_identity
from circle_hub_pack_valkey.device import identity_in as valkey_identity

REPLIES = [b"+OK\r\n", b"-ERR no\r\n", b"*4\r\n:1\r\n$-1\r\n*1\r\n$4\r\na\r\nb\r\n*0\r\n"]
LINES = ['SET k "a\\x41\\n\\" b"', "ECHO 'it\\'s' 值"]
VERSIONS = [
    "Software: Rel_FAMX_10_6_0_1\n  Serial Number : 12\nHost name: bed-1\n",
    "# Server\r\nvalkey_version:9.0.0\r\nrun_id:1f\r\n",
]


def _decode(data):
    if output := devices.hub_decode(data):
        sent(output)


def _encode(line):
    """A request has the form of a reply, and must be exactly one."""
    assert devices.hub_decode(sent(devices.hub_encode(line)).data) is not None


def _identify(text):
    for identity_in in (famx_identity, valkey_identity):
        sent(identity_in(text))


TARGETS = (
    Target.of("device-reply", lambda: REPLIES, mutations.text_file, _decode),
    Target.of("device-line", lambda: LINES, mutations.text, _encode),
    Target.of("device-identity", lambda: VERSIONS, mutations.text, _identify),
)
