"""The six tools and the procedures, on the MCP SDK. The same for HTTP and stdio."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import mcp_types as types
from anyio import to_thread
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from circle_hub_contracts import Code, HubError, Language

from ..hub import Hub
from ..tools import INSTRUCTIONS, TOOLS, Channel, as_text

Context = ServerRequestContext[Any]

_LISTED = [
    types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        output_schema=tool.output_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=tool.destructive,
            open_world_hint=tool.open_world,
        ),
    )
    for tool in TOOLS.values()
]


def mcp_server(hub: Hub, channel_of: Callable[[Context], Channel]) -> Server[Any]:
    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_LISTED)

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        answer = await to_thread.run_sync(
            lambda: hub.tools.call(params.name, arguments, channel_of(context))
        )
        return types.CallToolResult(
            content=[types.TextContent(text=as_text(answer.body))],
            structured_content=answer.body,
            is_error=answer.is_error,
        )

    async def list_prompts(context: Context, _: object) -> types.ListPromptsResult:
        caller = channel_of(context).caller
        with _as_protocol_errors(caller.language):
            found = await to_thread.run_sync(hub.offers.of, caller.user)
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=offer.name,
                    title=offer.task.title.to(caller.language),
                    description=offer.task.summary.to(caller.language),
                )
                for offer in found
                if offer.task.procedure
            ]
        )

    async def get_prompt(
        context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        caller = channel_of(context).caller
        with _as_protocol_errors(caller.language):
            offer = await to_thread.run_sync(hub.offers.named, caller.user, params.name)
        text = types.TextContent(text=offer.task.procedure)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])

    server: Server[Any] = Server(
        "circle-hub",
        version=version("circle-hub"),
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: TOOLS[name].input_schema if name in TOOLS else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    # The SDK's own spans would export whatever a client sends as a name, and exceptions' messages.
    server.middleware.clear()
    return server


@contextmanager
def _as_protocol_errors(language: Language) -> Iterator[None]:
    try:
        yield
    except HubError as error:
        code = types.INTERNAL_ERROR if error.code == Code.STORAGE_FAILED else types.INVALID_PARAMS
        raise MCPError(code, f"{error.code}: {error.problems[0].message.to(language)}") from None


def traceparent_of(context: Context) -> str | None:
    found = (context.meta or {}).get("traceparent")
    return found if isinstance(found, str) else None
