"""`upload_file`, and the one-time URLs that spare a model from retyping a file."""

import base64
import secrets
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from circle_hub_contracts import Limits, Scheme, short_ref
from circle_hub_plugins.local import read_file_or_folder

from ..access import Caller, unavailable
from ..evidence import Originals
from ..packs import Packs
from ..records import Accounts, Store, User, pointers, sha256, timestamp
from ..wiring import wired
from ..wording import MESSAGES
from .answers import UploadAnswer
from .arguments import UploadFile
from .calls import Call

UPLOAD_ROUTE = "/uploads"
_TICKETS = "upload-ticket/"
_TICKET_LIFE = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Ticket:
    pointer: str
    value: dict[str, str]
    user: User


@wired
class Uploads:
    store: Store
    limits: Limits
    accounts: Accounts
    originals: Originals
    packs: Packs

    def upload_file(self, call: Call, arguments: UploadFile) -> UploadAnswer:
        given = [name for name in ("text", "base64", "path") if name in arguments.model_fields_set]
        if len(given) > 1:
            raise MESSAGES.error("one_of", f"/{given[1]}", names="text, base64, path")
        if given == ["path"] and not call.channel.local:
            raise MESSAGES.error("path_over_http", "/path")
        name = (arguments.name or "").strip() or arguments.path
        if not name:
            raise MESSAGES.error("name_required", "/name")
        if not given:
            return self._issue_ticket(call, name)
        if arguments.path is None:
            return self._answer(call.caller, name, _content(arguments))
        path = Path(arguments.path)
        # Over stdio, it could be the protocol's own stream.
        if path.is_fifo() or path.is_char_device():
            raise MESSAGES.error("file_not_regular", "/path")
        own, data = self.read_path(path, "/path")
        if name == arguments.path:
            name = own
        elif own != path.name and own.endswith(".zip") and not name.lower().endswith(".zip"):
            name += ".zip"  # It is a folder, and the suffix decides how the bytes are read.
        return self._answer(call.caller, name, data)

    def read_path(self, path: Path, at: str | None = None) -> tuple[str, bytes]:
        """The name and bytes of a file or a folder of this machine."""
        return read_file_or_folder(path, self.limits, self.packs.suffixes, at)

    def ticket_for(self, secret: str) -> Ticket:
        name = _TICKETS + sha256(secret.encode())
        with self.store.read() as connection:
            value = pointers.get(connection, name)
        user = self.accounts.named(value["user"]) if value else None
        if user is None or user.disabled or value["expires_at"] < self.store.now():
            raise unavailable("the upload URL is unknown, used or expired")
        return Ticket(name, value, user)

    def redeem(self, call: Call, ticket: Ticket, data: bytes) -> UploadAnswer:
        self.store.objects.put(data)  # Store it first, so that a full disk does not use up the URL.
        with self.store.write() as connection:
            if not pointers.swap(connection, ticket.pointer, ticket.value, None):
                raise unavailable("the upload URL was used")
        return self._answer(call.caller, ticket.value["name"], data)

    def _answer(self, caller: Caller, name: str, data: bytes) -> UploadAnswer:
        kept = self.originals.upload(caller, name, data)
        ref = short_ref(Scheme.SOURCE, kept.digest)
        return UploadAnswer(
            ref=ref, media_type=kept.media_type, bytes=kept.bytes, sha256=kept.digest
        )

    def _issue_ticket(self, call: Call, name: str) -> UploadAnswer:
        store, secret = self.store, secrets.token_urlsafe(32)
        expires_at = timestamp(store.clock() + _TICKET_LIFE)
        with store.write() as connection:
            pointers.remove_expired(connection, _TICKETS, store.now())
            value = {"user": call.caller.user.name, "name": name, "expires_at": expires_at}
            pointers.put(connection, _TICKETS + sha256(secret.encode()), value)
        url = f"{call.channel.base_url or store.settings.base_url}{UPLOAD_ROUTE}/{secret}"
        advice = call.say("next_put_local" if call.channel.local else "next_put")
        return UploadAnswer(upload_url=url, expires_at=expires_at, next=advice)


def _content(arguments: UploadFile) -> bytes:
    if arguments.text is not None:
        return arguments.text.encode()
    try:
        return base64.b64decode("".join((arguments.base64 or "").split()), validate=True)
    except ValueError:
        raise MESSAGES.error("base64_wrong", "/base64") from None
