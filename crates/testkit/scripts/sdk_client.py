"""Drives `PROGRAM mcp` with the official Python SDK, and prints what it saw.

Arguments: PROGRAM, and the lifecycle, `initialize` or `discover`.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def main(program: str, lifecycle: str) -> None:
    server = StdioServerParameters(command=program, args=["mcp"], env=dict(os.environ))
    async with Client(server, mode="auto" if lifecycle == "discover" else "legacy") as client:
        listing = await client.list_tools()
        question = {"operation": "findReferences", "symbol": "shop.py:total"}
        found = await client.call_tool("lsp", question)
        refusal = await client.call_tool("lsp", {"operation": "hover"})
        seen = {
            "version": client.protocol_version,
            "tools": [tool.name for tool in listing.tools],
            "text": "".join(it.text for it in found.content if isinstance(it, TextContent)),
            "refused": refusal.is_error,
        }
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
