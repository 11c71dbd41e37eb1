"""MCP over standard input and output. The process is one session."""

from dataclasses import replace

import anyio
from mcp.server.stdio import stdio_server

from ..access import Caller
from ..hub import Hub
from ..records import new_id
from ..tools import Channel
from .protocol import mcp_server, traceparent_of


def serve_stdio(hub: Hub, caller: Caller) -> None:
    caller = replace(caller, transport_session=new_id("stdio"))
    server = mcp_server(hub, lambda context: Channel(caller, True, None, traceparent_of(context)))

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(serve)
