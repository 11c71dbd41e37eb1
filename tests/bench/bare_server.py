"""The MCP SDK alone, answering every call with the page on its standard input."""

import json
import socket
import sys

import mcp_types as types
import uvicorn
from mcp.server.lowlevel import Server

page = json.load(sys.stdin)


async def list_tools(*_):
    return types.ListToolsResult(
        tools=[types.Tool(name="get_nodes", input_schema={"type": "object"})]
    )


async def call_tool(*_):
    text = json.dumps(page, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=page)


server = Server("bare", on_list_tools=list_tools, on_call_tool=call_tool)
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
app = server.streamable_http_app(stateless_http=True, json_response=True)
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
