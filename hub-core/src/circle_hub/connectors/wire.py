"""One HTTP exchange, within its limits of time and size."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Self
from urllib.parse import quote

import httpx2
from pydantic import JsonValue

from circle_hub_contracts import Envelope, HubError, Limits, RecoverableError, cached_property

from ..wording import MESSAGES
from .rate_limits import Pause, pause_asked

_HIDDEN = "[hidden]"
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


@dataclass(frozen=True)
class HttpAnswer:
    url: httpx2.URL
    status: int
    media_type: str
    location: str
    body: bytes
    next_page: str
    pause: Pause | None

    def without(self, secrets: Iterable[str]) -> Self:
        """Mask the secrets, which a server may echo as they are or JSON-, HTML- or URL-escaped."""
        spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
        body, headers = self.body, [self.location, self.media_type, self.next_page]
        for each in sorted(spellings, key=len, reverse=True):
            body = body.replace(each.encode(), _HIDDEN.encode())
            headers = [text.replace(each, _HIDDEN) for text in headers]
        location, media_type, link = headers
        return replace(self, body=body, location=location, media_type=media_type, next_page=link)

    @cached_property
    def json(self) -> JsonValue:
        try:
            value: JsonValue = json.loads(self.body)
        except (ValueError, RecursionError):
            return None
        return value

    def at(self, *keys: str) -> JsonValue:
        value = self.json
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def refusal(self, envelope: Envelope | None) -> tuple[str, str] | None:
        """The code and the words with which the system refused, if it did."""
        if self.status == httpx2.codes.UNAUTHORIZED:
            return str(self.status), "Unauthorized"
        code = self.at(envelope.code) if envelope and self.status == httpx2.codes.OK else None
        if envelope is None or code is None or str(code) == envelope.success:
            return None
        return _printable(code), _printable(self.at(envelope.message))

    def unexpected(self, lacking: str) -> HubError:
        keys = ", ".join(self.json) if isinstance(self.json, dict) else "-"
        return MESSAGES.error(
            "reply_lacks",
            url=self.url,
            lacking=lacking,
            status=self.status,
            media_type=_printable(self.media_type) or "-",
            size=len(self.body),
            keys=_printable(keys),
        )


class UntriedError(RecoverableError):
    """The request failed before the server could check the password."""


class Wire:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # No proxy variable and no .netrc: a request goes to the resource's own origin only.
        self._client = httpx2.Client(trust_env=False, follow_redirects=False)

    def send(
        self,
        method: str,
        url: httpx2.URL,
        body: JsonValue,
        headers: Mapping[str, str],
        seconds: float,
    ) -> HttpAnswer:
        sent = {"User-Agent": "circle-hub", "Accept-Encoding": "identity", **headers}
        sent |= {"Depth": "1"} if method == "PROPFIND" else {}
        timeout = {"timeout": httpx2.Timeout(seconds).as_dict()}
        # Not built by the client, which would add the cookies that any resource has set.
        request = httpx2.Request(method, url, json=body, headers=sent, extensions=timeout)
        deadline = time.monotonic() + seconds
        try:
            response = self._client.send(request, stream=True)
            try:
                content = self._body(response, deadline)
            finally:
                response.close()
        except _NEVER_SENT as error:
            problem = MESSAGES.problem("host_unreachable", url=url, cause=error)
            raise UntriedError(problem) from None
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            # Report only the error's type: a protocol error's text repeats what the server sent.
            cause = type(error).__name__
            raise MESSAGES.error("no_reply", url=url, cause=cause, seconds=seconds) from None
        media_type, location = (response.headers.get(n, "") for n in ("content-type", "location"))
        status, next_page = response.status_code, response.links.get("next", {}).get("url", "")
        pause = pause_asked(status, response.headers, content)
        return HttpAnswer(url, status, media_type, location, content, next_page, pause)

    def close(self) -> None:
        self._client.close()

    def _body(self, response: httpx2.Response, deadline: float) -> bytes:
        declared = response.headers.get("content-length", "")
        self._limits.hold("file", int(declared) if declared.isdecimal() else 0)
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            self._limits.hold("file", len(content))
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("")
        return bytes(content)


def _spellings(secret: str) -> set[str]:
    in_json = {json.dumps(secret, ensure_ascii=flag)[1:-1] for flag in (True, False)}
    with_slashes = {each.replace("/", "\\/") for each in in_json}
    return {secret, escape(secret), quote(secret), quote(secret, safe=""), *in_json, *with_slashes}


def _printable(value: object) -> str:
    return "".join(each for each in str(value or "")[:200] if each.isprintable())
