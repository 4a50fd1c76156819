"""The MCP server on stdio. It lists the tools itself, and passes each call to the engine."""

from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from cortex_engine.errors import CortexError
from cortex_hooks.client import Client
from cortex_hooks.mcp import schema
from cortex_launcher import __version__


def serve(client: Client) -> None:
    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(t) for t in schema.TOOLS])

    async def call_tool(
        _: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        request = {"name": call.name, "arguments": call.arguments or {}}
        try:
            text, failed = await anyio.to_thread.run_sync(client.post, "/tool", request), False
        except CortexError as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server = Server(
        "cortex",
        version=__version__,
        instructions=schema.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
