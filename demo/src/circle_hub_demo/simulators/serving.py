"""A loopback HTTP server that logs every request, and can be told to misbehave."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from posixpath import normpath
from typing import Self
from urllib.parse import unquote


@dataclass(frozen=True)
class Logged:
    method: str
    target: str
    """The request target, exactly as it was sent."""
    headers: Mapping[str, str]
    body: bytes

    @property
    def path(self) -> str:
        """Decoded, then with dots resolved, as a careless server would route it."""
        decoded = unquote(self.target.partition("?")[0])
        return normpath(decoded).rstrip("/") + ("/" if decoded.endswith("/") else "")


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, value: object) -> Self:
        body = json.dumps(value, ensure_ascii=False).encode()
        return cls(body, headers={"Content-Type": "application/json"})


class Simulator:
    def __init__(self) -> None:
        self.log: list[Logged] = []
        self.overrides: dict[str, Callable[[Logged], Response | None]] = {}
        """Handlers by path. One that returns `None` leaves the request to the simulator."""
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.simulator = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def requests(self, part: str) -> list[Logged]:
        return [each for each in self.log if part in each.path]

    def answer(self, request: Logged) -> Response:
        return Response(b"Not Found", 404)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    simulator: Simulator


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def _serve(self) -> None:
        simulator = self.server.simulator
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Logged(self.command, self.path, headers, body)
        simulator.log.append(request)
        override = simulator.overrides.get(request.path)
        response = (override and override(request)) or simulator.answer(request)
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": len(response.body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_DELETE = do_PROPFIND = _serve  # noqa: N815

    def log_message(self, format: str, *args: object) -> None:
        """The simulator's own log has every request."""
