"""The runner's client for the Hub: the MCP tools, and the operations that agents can't use."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from circle_hub_contracts import HubError, Problem, Text
from circle_hub_contracts.operations import Operation, RunStatus, WatchRun
from circle_hub_plugins.local.remote import RemoteHub

from .wording import MESSAGES

_SECONDS = 600


@dataclass(frozen=True)
class Hub:
    remote: RemoteHub

    @property
    def mcp_url(self) -> str:
        return f"{self.remote.url}/mcp"

    def ask(self, operation: Operation) -> Any:
        return self.remote.ask(operation)

    def status(self, run: str) -> RunStatus:
        return RunStatus.model_validate(self.ask(WatchRun(run=run)))

    def call(self, tool: str, /, **arguments: object) -> Any:
        """Call a tool on a new connection, since calls are few and may be hours apart."""
        with (
            self._reaching(),
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(self._session()) as client,
        ):
            answer = portal.call(partial(client.call_tool, tool, arguments))
        return _without_errors(answer.structured_content)

    def upload(self, name: str, data: bytes) -> str:
        # The Hub's configured address may differ from the one that reaches it from here.
        path = urlsplit(self.call("upload_file", name=name)["upload_url"]).path
        url = self.remote.url + path[path.rindex("/", 0, path.rindex("/")) :]
        with self._reaching():
            answer = httpx2.put(url, content=data, **self._options()).json()
        return str(_without_errors(answer)["ref"])

    def _options(self) -> dict[str, Any]:
        remote = self.remote
        headers = {
            "Authorization": f"Bearer {remote.token}",
            "Accept-Language": remote.language.value,
            "Circle-Session-Id": "runner",
        }
        return {"headers": headers, "timeout": _SECONDS, "trust_env": not remote.is_loopback}

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Client]:
        async with (
            httpx2.AsyncClient(**self._options()) as http,
            Client(streamable_http_client(self.mcp_url, http_client=http)) as client,
        ):
            yield client

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The MCP client wraps what the network raises in groups.
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            raise MESSAGES.error("hub_lost", url=self.remote.url, cause=cause) from None


def _without_errors(answer: Any) -> Any:
    if answer["errors"]:
        raise HubError(
            *(
                Problem(code=e["code"], message=Text.plain(e["message"]), fix=Text.plain(e["fix"]))
                for e in answer["errors"]
            )
        )
    return answer
