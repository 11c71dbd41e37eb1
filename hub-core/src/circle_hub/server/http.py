"""The HTTP server: `/mcp`, `/api`, one-time uploads, `/healthz` and the console."""

import gc
import json
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import uvicorn
from anyio import to_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from circle_hub_contracts import Code, HubError
from circle_hub_contracts.operations import ROUTE

from ..access import Caller
from ..console import console_routes
from ..hub import Hub
from ..settings import ANSWER_BYTES, MOST_ANSWER_BYTES, Settings
from ..tools import TOOLS, UPLOAD_ROUTE, Channel
from ..wording import MESSAGES
from .guards import Admission, SameSiteOnly, language_of, refusal
from .protocol import Context, mcp_server, traceparent_of

_ON_LOOPBACK = {"host": "127.0.0.1", "port": 0}
_STATUS = {
    Code.NOT_PERMITTED: 403,
    Code.LIMIT_EXCEEDED: 413,
    Code.SOURCE_UNAVAILABLE: 404,
    Code.STORAGE_FAILED: 503,
    Code.INTERNAL_ERROR: 500,
}


class McpEndpoint:
    """Stateless, with JSON responses: any call can go to any process."""

    def __init__(self, hub: Hub, admission: Admission) -> None:
        self._hub, self._admission = hub, admission
        self.sessions = StreamableHTTPSessionManager(
            mcp_server(hub, self._channel),
            stateless=True,
            json_response=True,
            max_request_body_size=hub.settings.limit.request,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = await self._admit(Request(scope))
        await (refused or self.sessions.handle_request)(scope, receive, send)

    async def _admit(self, request: Request) -> Response | None:
        if refused := await self._admission.refusal_of(request):
            return refused
        self._hub.settings.limit.hold("request", _declared_size(request))
        request.state.answer_bytes = _answer_bytes(request.headers.get("circle-answer-bytes"))
        return None

    def _channel(self, context: Context) -> Channel:
        request = context.request
        assert isinstance(request, Request)
        public = self._hub.settings.public_url
        base_url = public.rstrip("/") if public else f"http://{request.headers['host']}"
        traceparent = request.headers.get("traceparent") or traceparent_of(context)
        return Channel(
            request.state.caller, False, base_url, traceparent, request.state.answer_bytes
        )


def application(hub: Hub) -> Starlette:
    settings, admission = hub.settings, Admission(hub.tokens, hub.settings)
    endpoint = McpEndpoint(hub, admission)

    async def operation(request: Request) -> Response:
        if refused := await admission.refusal_of(request):
            return refused
        # A request may hold a file, as base64.
        body = await _body(request, lambda size: settings.limit.hold("file", size * 2 // 3))
        name, caller = request.path_params["name"], request.state.caller
        answer = await to_thread.run_sync(hub.operations.perform_named, caller, name, body)
        return Response(json.dumps(answer), media_type="application/json")

    async def upload(request: Request) -> Response:
        secret = request.path_params["secret"]
        ticket = await to_thread.run_sync(hub.uploads.ticket_for, secret)
        data = await _body(request, partial(settings.limit.hold, "file"))
        caller = Caller(ticket.user, language_of(request.headers, settings.lang))
        answer = await to_thread.run_sync(
            hub.tools.logged,
            TOOLS["upload_file"],
            {"name": ticket.value["name"], "bytes": len(data)},
            Channel(caller, traceparent=request.headers.get("traceparent")),
            lambda call: hub.uploads.redeem(call, ticket, data),
        )
        return JSONResponse(answer.body, _upload_status(answer.body) if answer.is_error else 200)

    def healthz(_: Request) -> Response:
        hub.store.probe()
        return JSONResponse({"status": "ok"})

    def refused(request: Request, error: Exception) -> Response:
        assert isinstance(error, HubError)
        status = next((status for code, status in _STATUS.items() if code == error.code), 400)
        return refusal(request.url.path, status, error, language_of(request.headers, settings.lang))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with endpoint.sessions.run():
            yield

    return Starlette(
        routes=[
            Route("/mcp", endpoint),
            Route(UPLOAD_ROUTE + "/{secret}", upload, methods=["PUT"]),
            Route(ROUTE + "/{name}", operation, methods=["POST"]),
            Route("/healthz", healthz),
            *console_routes(hub, lambda headers: language_of(headers, settings.lang)),
        ],
        middleware=[Middleware(SameSiteOnly, settings)],
        exception_handlers={
            HubError: refused,
            ClientDisconnect: lambda *_: Response(status_code=400),
        },
        lifespan=lifespan,
    )


def listen(settings: Settings) -> socket.socket:
    """Bound before anything else starts, so that a port in use is a clear error."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        where = f"{settings.host}:{settings.port}"
        raise MESSAGES.error("cannot_listen", where=where, cause=error.strerror) from None
    # Accepted connections inherit it. Without it a small reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve_http(hub: Hub, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    hub.packs.warm()
    bound = hub.settings.model_copy(update={"port": listener.getsockname()[1]})
    hub.addresses.note_serving(bound.base_url)
    server = _server(hub)
    gc.freeze()  # Imported objects live forever, so spare the collector from scanning them.
    on_ready()
    server.run([listener])


@contextmanager
def served_on_loopback(hub: Hub) -> Iterator[str]:
    """Serve for one command. It runs no jobs, and is not recorded as the Hub's address."""
    listener, server = listen(hub.settings.model_copy(update=_ON_LOOPBACK)), _server(hub)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


def _server(hub: Hub) -> uvicorn.Server:
    # No access log: an upload's URL is a secret, and each call has its line in the call log.
    config = uvicorn.Config(
        application(hub),
        log_config=None,
        access_log=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


async def _body(request: Request, check_size: Callable[[int], None]) -> bytes:
    check_size(_declared_size(request))
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        check_size(len(data))
    return bytes(data)


def _upload_status(refused: Any) -> int:
    return 503 if any(each["code"] == Code.STORAGE_FAILED for each in refused["errors"]) else 400


def _answer_bytes(header: str | None) -> int | None:
    if not header:
        return None
    wanted = int(header) if header.isdecimal() and len(header) < 10 else 0
    if not ANSWER_BYTES <= wanted <= MOST_ANSWER_BYTES:
        raise MESSAGES.error("answer_bytes_wrong", least=ANSWER_BYTES, most=MOST_ANSWER_BYTES)
    return wanted


def _declared_size(request: Request) -> int:
    declared = request.headers.get("content-length", "")
    return int(declared) if declared.isdecimal() else 0
