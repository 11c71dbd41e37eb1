"""An invented appliance behind real SSH: a prompt, a configuration mode, paging, and a log."""

import re
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Self

import paramiko
from paramiko.common import AUTH_FAILED, AUTH_SUCCESSFUL, OPEN_SUCCEEDED

_PAGE = 20
_MORE = b" --More-- "


class Appliance:
    """Any line in configuration mode is a setting, `no` removes it, and `show` lists them.

    Like a careless device, it begins a new command at `;`, `|` and `&`, even inside quotes.
    """

    def __init__(
        self, build: str, password: str = "lab-pass-9271", serial: str = "SN-0042"
    ) -> None:
        self.build, self.password, self.serial = build, password, serial
        self.host_key = paramiko.ECDSAKey.generate()
        self.settings: list[str] = []
        self.log: list[str] = []
        """Every command that arrived."""
        self.passwords: list[str] = []
        """Every password that was tried."""
        self.scripted: dict[str, Callable[[], str]] = {}
        """Commands whose output a test decides."""
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._transports: list[paramiko.Transport] = []
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        for transport in self._transports:
            transport.close()

    def output(self, command: str, is_configuring: bool) -> str:
        self.log.append(command)
        verb, _, rest = command.partition(" ")
        named = [each for each in self.settings if f"{each} ".startswith(f"{rest} ")]
        if command in self.scripted:
            return self.scripted[command]()
        if command == "show version":
            return f"Software: {self.build}\nHost name: lab\nSerial number: {self.serial}"
        if verb == "show":
            return "\n".join(self.settings if rest == "running" else named)
        if command in ("config terminal", "exit"):
            return ""
        if not is_configuring:
            return "% This command needs configuration mode"
        if verb == "no":
            self.settings = [each for each in self.settings if each not in named]
            return "" if named else "% Not found"
        if command.endswith(" 0"):
            return "% Value out of range"
        self.settings.append(command)
        return ""

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._transports.append(transport := paramiko.Transport(connection))
                threading.Thread(target=self._serve, args=[transport], daemon=True).start()

    def _serve(self, transport: paramiko.Transport) -> None:
        with suppress(OSError, EOFError, paramiko.SSHException), transport:
            transport.add_server_key(self.host_key)
            transport.start_server(server=(door := _Door(self)))
            if (channel := transport.accept(30)) and door.has_shell.wait(30):
                _Terminal(self, channel).run()


class _Door(paramiko.ServerInterface):
    def __init__(self, appliance: Appliance) -> None:
        self._appliance = appliance
        self.has_shell = threading.Event()

    def check_auth_password(self, username: str, password: str) -> int:
        self._appliance.passwords.append(password)
        return AUTH_SUCCESSFUL if password == self._appliance.password else AUTH_FAILED

    def check_channel_request(self, kind: str, chanid: int) -> int:
        return OPEN_SUCCEEDED

    def check_channel_pty_request(self, *_: object) -> bool:
        return True

    def check_channel_shell_request(self, channel: paramiko.Channel) -> bool:
        self.has_shell.set()
        return True


class _Terminal:
    def __init__(self, appliance: Appliance, channel: paramiko.Channel) -> None:
        self._appliance = appliance
        self._channel = channel
        self._is_configuring = False

    def run(self) -> None:
        self._channel.sendall(b"Welcome. This appliance is invented.\r\n\r\nlab#")
        for line in self._lines():
            self._channel.sendall(f"{line}\r\n".encode())
            for command in filter(None, map(str.strip, re.split("[;|&]", line))):
                self._page(self._appliance.output(command, self._is_configuring).splitlines())
                if command in ("config terminal", "exit"):
                    self._is_configuring = command != "exit"
            self._channel.sendall(b"lab(config)#" if self._is_configuring else b"lab#")

    def _lines(self) -> Iterator[str]:
        typed = b""
        while key := self._channel.recv(1):
            if key in b"\r\n":
                yield typed.decode(errors="replace")
            typed = b"" if key in b"\r\n" else typed + key

    def _page(self, lines: list[str]) -> None:
        for start in range(0, len(lines), _PAGE):
            if start:
                self._channel.sendall(b"\x1b[7m" + _MORE + b"\x1b[m")
                if self._channel.recv(1) != b" ":
                    return
                self._channel.sendall(b"\r" + b" " * len(_MORE) + b"\r")
            data = "".join(f"{line}\r\n" for line in lines[start : start + _PAGE]).encode()
            # Send two packets, which may split in the middle of a character.
            self._channel.sendall(data[: len(data) // 2])
            self._channel.sendall(data[len(data) // 2 :])
