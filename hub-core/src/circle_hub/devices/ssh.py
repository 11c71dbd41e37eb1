"""A command line over SSH: one line, then everything up to the next prompt."""

import logging
import re
import time

import paramiko
from netmiko import NetmikoAuthenticationException
from netmiko.terminal_server import TerminalServerSSH
from paramiko.ssh_exception import IncompatiblePeer

from circle_hub_contracts import Output, Reason

from .beds import Wiring
from .host_keys import fingerprint, fingerprints
from .link import LONGEST_REPLY, DeviceError, DeviceOutput
from .patterns import finder
from .screen import COLUMNS, shown_lines

_HOST_NAME = re.compile(r"\W*[\w.-]*")
_QUIET_SECONDS = 1.0
"""An unfamiliar prompt is accepted only after this much silence."""

# Paramiko logs a traceback for each connection that a device drops.
logging.getLogger("paramiko").setLevel(logging.CRITICAL)


class _Pinned(paramiko.MissingHostKeyPolicy):
    """Checks the pinned host key before the password is sent. `known_hosts` is not read."""

    def __init__(self, pinned: str) -> None:
        self._pinned = fingerprints(pinned)

    def missing_host_key(self, client: paramiko.SSHClient, host: str, key: paramiko.PKey) -> None:
        if (shown := fingerprint(key.asbytes())) not in self._pinned:
            raise DeviceError(Reason.WRONG_DEVICE, "host_key_differs", shown=shown)


class SshLink:
    def __init__(self, wiring: Wiring, password: str) -> None:
        self._wiring = wiring
        self._encoding = wiring.settings["encoding"]
        self._password = password
        self._is_prompt, self._is_pager, self._is_error = (
            finder(wiring.settings[name]) for name in ("prompt", "pager", "error")
        )
        self.prompt = ""
        # The one driver that sends nothing of its own. A vendor's would set up the terminal, and
        # log out, with commands that no class has allowed.
        self._session = TerminalServerSSH(
            host=wiring.address[0],
            port=wiring.address[1],
            username=wiring.settings["username"],
            password=password,
            conn_timeout=wiring.seconds,
            auth_timeout=wiring.seconds,
            banner_timeout=wiring.seconds,
            auto_connect=False,
        )
        self._session.key_policy = _Pinned(wiring.settings["host_key"])
        try:
            self._open()
        except DeviceError:
            self.close()
            raise

    def encode(self, line: str) -> bytes:
        return f"{line}\n".encode(self._encoding)

    def exchange(self, data: bytes) -> DeviceOutput:
        try:
            while self._channel.recv_ready():  # Discard earlier output, such as a log message.
                self._channel.recv(LONGEST_REPLY)
            self._channel.sendall(data)
            received = self._until_prompt()
        except (OSError, EOFError, paramiko.SSHException) as error:
            raise DeviceError(Reason.NO_REPLY, "bed_silent", cause=repr(error)) from None
        lines = self._lines(received)[:-1]
        if lines and lines[0].endswith(self._lines(data)[0].strip()):  # The echo.
            del lines[0]
        text = "\n".join(lines).strip("\n")
        output = Output(text=self._masked(text), is_error=any(map(self._is_error, lines)))
        return DeviceOutput(output, output.text != text)

    def close(self) -> None:
        self._session.disconnect()

    def _open(self) -> None:
        try:
            self._session.establish_connection(width=COLUMNS)
            assert isinstance(self._session.remote_conn, paramiko.Channel)
            self._channel = self._session.remote_conn
            self._until_prompt()
        except NetmikoAuthenticationException:
            raise DeviceError(Reason.LOGIN_REFUSED, "bed_login_refused", said="SSH") from None
        except (OSError, EOFError, paramiko.SSHException) as error:
            source = error.__context__ or error
            is_too_old = isinstance(source, IncompatiblePeer)
            key = "bed_algorithms_too_old" if is_too_old else "bed_unreachable"
            raise DeviceError(
                Reason.BED_UNREACHABLE, key, at=self._wiring.origin, cause=str(source).strip()
            ) from None

    def _until_prompt(self) -> bytes:
        """Read as bytes: Netmiko's own reading drops a character that two packets share."""
        deadline, received, last = time.monotonic() + self._wiring.seconds, bytearray(), ""
        while len(received) <= LONGEST_REPLY:
            left = deadline - time.monotonic()
            wait = min(left, _QUIET_SECONDS) if self._is_prompt(last) else left
            self._channel.settimeout(max(wait, 0.001))
            try:
                chunk = self._channel.recv(LONGEST_REPLY)
            except TimeoutError:
                if not self._is_prompt(last):
                    raise TimeoutError(ascii(self._masked(last)[-80:])) from None
                self.prompt = last
                return bytes(received)
            if not chunk:
                raise EOFError
            received += chunk
            start = received.rfind(b"\n") + 1
            last = self._lines(bytes(received[start:]))[0]
            if self._is_pager(last):
                del received[start:]
                self._channel.sendall(b" ")
            elif self._is_prompt(last) and self._follows(last, has_line=start > 0):
                self.prompt = last
                return bytes(received)
            elif left <= 0:
                raise TimeoutError(ascii(self._masked(last)[-80:]))
        raise DeviceError(Reason.NO_REPLY, "bed_reply_too_long", limit=LONGEST_REPLY)

    def _follows(self, prompt: str, has_line: bool) -> bool:
        """Whether it names the same device as the prompt before, on a line of its own."""
        names = [_HOST_NAME.findall(each)[0] for each in (self.prompt, prompt)]
        return not self.prompt or (has_line and names[0] == names[1])

    def _lines(self, data: bytes) -> list[str]:
        return shown_lines(data.decode(self._encoding, errors="replace"))

    def _masked(self, text: str) -> str:
        return text.replace(self._password, "*" * len(self._password))
