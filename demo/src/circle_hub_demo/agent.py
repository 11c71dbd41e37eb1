"""The official MCP client, for scripts that read from top to bottom."""

import base64
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CallToolResult


class Agent:
    def __init__(self, portal: BlockingPortal, client: Client, model: str) -> None:
        self.portal = portal
        self.client = client
        self.model = model

    def raw(self, tool: str, /, **arguments: object) -> CallToolResult:
        return self.portal.call(partial(self.client.call_tool, tool, arguments))

    def call(self, tool: str, /, **arguments: object) -> Any:
        return self.raw(tool, **arguments).structured_content

    def upload(self, name: str, content: str | bytes) -> str:
        data = content.encode() if isinstance(content, str) else content
        ref: str = self.call("upload_file", name=name, base64=base64.b64encode(data).decode())[
            "ref"
        ]
        return ref

    def nodes(self, **arguments: object) -> list[Any]:
        """Every page of a `get_nodes` call."""
        page = self.call("get_nodes", **arguments)
        nodes = list(page["nodes"])
        while page["next_cursor"]:
            page = self.call("get_nodes", **(arguments | {"cursor": page["next_cursor"]}))
            nodes += page["nodes"]
        return nodes

    def submit(self, run: str, result: object, **more: object) -> Any:
        return self.call(
            "submit_result", **({"run": run, "result": result, "model": self.model} | more)
        )


@contextmanager
def connect(url: str, token: str, model: str, headers: Mapping[str, str]) -> Iterator[Agent]:
    @asynccontextmanager
    async def session() -> AsyncIterator[Client]:
        sent = {"Authorization": f"Bearer {token}", **headers}
        async with (
            httpx2.AsyncClient(headers=sent, timeout=120, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session()) as client:
        yield Agent(portal, client, model)
