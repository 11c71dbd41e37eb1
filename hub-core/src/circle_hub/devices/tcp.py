"""A plain TCP connection. The pack encodes lines and decodes replies, and sees no password."""

import socket
import time

from circle_hub_contracts import Frame, Output, Reason, RecoverableError

from ..packs import Packs
from .beds import Wiring
from .link import LONGEST_REPLY, DeviceError, DeviceOutput


class TcpLink:
    prompt = ""

    def __init__(self, packs: Packs, wiring: Wiring, password: str) -> None:
        self._packs = packs
        self._wiring = wiring
        self._password = password.encode()
        try:
            self._socket = socket.create_connection(wiring.address, wiring.seconds)
        except OSError as error:
            raise DeviceError(
                Reason.BED_UNREACHABLE, "bed_unreachable", at=wiring.origin, cause=error
            ) from None
        try:
            self._log_in()
        except DeviceError:
            self.close()
            raise

    def encode(self, line: str) -> bytes:
        arguments = {"executor": lambda: self._wiring.executor.name, "line": lambda: line}
        frame = self._packs.call(self._wiring.pack, "hub_encode", Frame, arguments)
        if frame is None:
            raise DeviceError(Reason.NOT_ALLOWED, "line_not_encoded")
        return frame.data

    def exchange(self, data: bytes) -> DeviceOutput:
        deadline, received = time.monotonic() + self._wiring.seconds, b""
        try:
            self._socket.sendall(data)
            while len(received) <= LONGEST_REPLY:
                self._socket.settimeout(max(deadline - time.monotonic(), 0.001))
                if not (chunk := self._socket.recv(LONGEST_REPLY)):
                    raise DeviceError(Reason.NO_REPLY, "bed_hung_up")
                received += chunk
                # The mask has the same length, since the protocol may count bytes.
                shown = received.replace(self._password, b"*" * len(self._password))
                if not self._ends_in_part_of_the_password(shown) and (
                    output := self._decode(shown)
                ):
                    return DeviceOutput(output, shown != received)
        except (OSError, RecoverableError) as error:
            raise DeviceError(Reason.NO_REPLY, "bed_silent", cause=error) from None
        raise DeviceError(Reason.NO_REPLY, "bed_reply_too_long", limit=LONGEST_REPLY)

    def close(self) -> None:
        self._socket.close()

    def _log_in(self) -> None:
        frame = self._wiring.executor.login.encode()
        if not (frame and self._password):
            return
        # The lengths come first, and the password last: no value is read as a placeholder.
        values = {
            "username": self._wiring.settings["username"].encode(),
            "password": self._password,
        }
        for name, value in values.items():
            frame = frame.replace(f"{{{name}_length}}".encode(), str(len(value)).encode())
        before, _, after = frame.partition(b"{password}")
        before, after = (
            each.replace(b"{username}", values["username"]) for each in (before, after)
        )
        output = self.exchange(before + self._password + after).output
        if output.is_error:
            raise DeviceError(Reason.LOGIN_REFUSED, "bed_login_refused", said=output.text[:200])

    def _decode(self, data: bytes) -> Output | None:
        arguments = {"executor": lambda: self._wiring.executor.name, "data": lambda: data}
        return self._packs.call(self._wiring.pack, "hub_decode", Output, arguments)

    def _ends_in_part_of_the_password(self, data: bytes) -> bool:
        """Whether the data ends in a partial password, which can't be masked yet."""
        return any(data.endswith(self._password[:end]) for end in range(3, len(self._password)))
