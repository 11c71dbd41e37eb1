"""What every request must pass: the right Host and Origin, and a token's rate."""

import math
import socket
import time
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from circle_hub_contracts import HubError, Language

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
    status: int, error: HubError, language: Language, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    errors = [problem_json(problem, language) for problem in error.problems]
    return JSONResponse({"errors": errors}, status, headers)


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
                app = refusal(421, MESSAGES.error("host_wrong"), language)
            elif origin is not None and origin.lower() not in (
                f"http://{host}",
                self._public_origin,
            ):
                app = refusal(403, MESSAGES.error("origin_wrong"), language)
        await app(scope, receive, send)


def _host_name(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")


class Rates:
    """A bucket for each token, which holds one second's calls. Each process has its own."""

    def __init__(self, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second = per_second
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait(self, token: str) -> int:
        """Take one call; or, if there is none left, the seconds until there is."""
        if not self._per_second:
            return 0
        now, full = self._clock(), max(self._per_second, 1)
        left, then = self._buckets.get(token, (full, now))
        left = min(left + (now - then) * self._per_second, full)
        self._buckets[token] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else math.ceil((1 - left) / self._per_second)
