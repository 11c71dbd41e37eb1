"""The client for a Hub on a server. It authenticates with a user's token."""

import json
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from circle_hub_contracts import HubError, Language, Problem
from circle_hub_contracts.operations import ROUTE, Operation

from ..wording import MESSAGES

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SECONDS = 600
_TRIES_WHEN_BUSY = 5


@dataclass(frozen=True)
class RemoteHub:
    url: str
    token: str = field(repr=False)
    language: Language

    @classmethod
    def at(cls, url: str, token: str, language: Language) -> "RemoteHub":
        """The address may be the one that MCP clients are given."""
        url, token = url.strip().rstrip("/").removesuffix("/mcp"), token.strip()
        if not url.lower().startswith(("http://", "https://")):
            raise MESSAGES.error("remote_url_wrong")
        if not (token and token.isascii() and token.isprintable()):
            raise MESSAGES.error("remote_token_missing")
        return cls(url, token, language)

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK

    def ask(self, operation: Operation) -> Any:
        """Send an operation and return its JSON answer.

        A refusal is raised as the same `HubError`.
        """
        for tries_left in reversed(range(_TRIES_WHEN_BUSY)):
            status, body = self._post(operation)
            if status != HTTPStatus.TOO_MANY_REQUESTS or not tries_left:
                break
            time.sleep(1)
        try:
            answer = json.loads(body)
            if status == HTTPStatus.OK:
                return answer
            problems = [Problem.model_validate(each) for each in answer["problems"]]
        except (ValueError, LookupError, TypeError):
            raise MESSAGES.error("remote_is_no_hub", url=self.url, status=status) from None
        raise HubError(*problems)

    def _post(self, operation: Operation) -> tuple[int, bytes]:
        try:
            request = Request(
                f"{self.url}{ROUTE}/{type(operation).__name__}",
                operation.model_dump_json().encode(),
                {"Content-Type": "application/json", "Accept-Language": self.language},
            )
            # A redirect must not take the token elsewhere.
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
            opener = build_opener(ProxyHandler({} if self.is_loopback else None))
            with opener.open(request, timeout=_SECONDS) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise MESSAGES.error("remote_unreachable", url=self.url, cause=cause) from None
