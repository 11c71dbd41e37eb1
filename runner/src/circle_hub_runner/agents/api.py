"""The program behind `api:PROVIDER:MODEL`: a pydantic-ai agent with the Hub's tools alone."""

import asyncio
import json
import os
import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.usage import UsageLimits

from .launch import TOKEN_VARIABLE

_MOST_REQUESTS = 1_000
_MOST_REFUSALS = 20
"""pydantic-ai counts each of the Hub's refusals as a retry."""


async def work(model: str, prompt: str) -> None:
    provider, _, name = model.partition(":")
    if provider == "openai" and os.environ.get("OPENAI_BASE_URL"):
        model = f"openai-chat:{name}"  # Local servers have this API, and few have the newer one.
    hub = MCPToolset(
        os.environ["CIRCLE_HUB_MCP_URL"],
        headers={"Authorization": f"Bearer {os.environ[TOKEN_VARIABLE]}"},
        include_instructions=True,
        init_timeout=60,
        max_retries=_MOST_REFUSALS,
    )
    limits = UsageLimits(request_limit=_MOST_REQUESTS)
    async with Agent(model, toolsets=[hub]).iter(prompt, usage_limits=limits) as run:
        async for node in run:
            if Agent.is_call_tools_node(node):
                used = node.model_response.usage
                counts = {"input_tokens": used.input_tokens, "output_tokens": used.output_tokens}
                print(json.dumps({"usage": counts}), flush=True)


def main() -> None:
    try:
        asyncio.run(work(sys.argv[1], sys.stdin.read()))
    except* Exception as failures:
        failure: BaseException = failures
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        print(f"{type(failure).__name__}: {failure}", file=sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    main()
