"""What every request must pass: the right Host and Origin, and a token's rate."""

import math
import socket
import time
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from circle_hub_contracts import HubError, Language
from circle_hub_contracts.operations import ROUTE

from ..access import Tokens
from ..settings import Settings
from ..wording import MESSAGES, problem_json

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def language_of(headers: Mapping[str, str], default: Language) -> Language:
    """The most wanted of the Hub's languages in `Accept-Language`."""
    wanted: list[tuple[float, Language]] = []
    for entry in headers.get("accept-language", "").lower().split(","):
        tag, _, weight = (part.strip() for part in entry.partition(";"))
        if (primary := tag.replace("_", "-").partition("-")[0]) in tuple(Language):
            quality = weight.removeprefix("q=")
            is_number = quality.replace(".", "", 1).isdecimal()
            wanted.append((float(quality) if is_number else 1, Language(primary)))
    return max(
        (each for each in wanted if each[0]), key=lambda each: each[0], default=(0, default)
    )[1]


def refusal(
    path: str,
    status: int,
    error: HubError,
    language: Language,
    headers: Mapping[str, str] | None = None,
) -> JSONResponse:
    body: dict[str, object] = {"errors": [problem_json(each, language) for each in error.problems]}
    if path.startswith(f"{ROUTE}/"):  # The command line raises the same error again.
        body["problems"] = [each.model_dump(mode="json") for each in error.problems]
    return JSONResponse(body, status, headers)


class Admission:
    """Lets in a POST with a live token, within that token's rate, and notes who is calling."""

    def __init__(self, tokens: Tokens, settings: Settings) -> None:
        self._tokens, self._settings, self._rates = tokens, settings, Rates(settings.rate)

    async def refusal_of(self, request: Request) -> Response | None:
        headers, path = request.headers, request.url.path
        language = language_of(headers, self._settings.lang)
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        # Header values arrive as Latin-1; a session's name may be Chinese.
        named = headers.get("circle-session-id", "").encode("latin-1").decode(errors="replace")
        session, caller = named.strip()[:200] or None, None
        if scheme.lower() == "bearer":
            caller = await to_thread.run_sync(
                self._tokens.caller_of, secret.strip(), language, session
            )
        if caller is None:
            error = MESSAGES.error("token_wrong")
            return refusal(path, 401, error, language, {"WWW-Authenticate": "Bearer"})
        if request.method != "POST":  # Nothing is ever pushed, so there is no stream to open.
            return Response(status_code=405, headers={"Allow": "POST"})
        if seconds := self._rates.wait(caller.token or ""):
            rate = f"{self._settings.rate:g}"
            error = MESSAGES.error("rate_exceeded", rate=rate, seconds=seconds)
            return refusal(path, 429, error, language, {"Retry-After": str(seconds)})
        request.state.caller = caller
        return None


class SameSiteOnly:
    """A page of another site must not reach a Hub on the visitor's machine or network."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._language = settings.lang
        public = urlsplit(settings.base_url)
        self._public_origin = f"{public.scheme}://{public.netloc}".lower()
        self._hosts = _LOOPBACK | {public.hostname}
        if settings.host not in _LOOPBACK:
            self._hosts.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host, origin = headers.get("host", "").lower(), headers.get("origin")
            language = language_of(headers, self._language)
            if _host_name(host) not in self._hosts | {(scope.get("server") or ("localhost",))[0]}:
                app = refusal(scope["path"], 421, MESSAGES.error("host_wrong"), language)
            elif origin is not None and origin.lower() not in (
                f"http://{host}",
                self._public_origin,
            ):
                app = refusal(scope["path"], 403, MESSAGES.error("origin_wrong"), language)
        await app(scope, receive, send)


def _host_name(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")


class Rates:
    """A token bucket for each bearer token, holding one second's calls. Kept per process."""

    def __init__(self, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second = per_second
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait(self, token: str) -> int:
        """Use up one call and return 0, or return the seconds until a call is allowed."""
        if not self._per_second:
            return 0
        now, full = self._clock(), max(self._per_second, 1)
        left, then = self._buckets.get(token, (full, now))
        left = min(left + (now - then) * self._per_second, full)
        self._buckets[token] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else math.ceil((1 - left) / self._per_second)
