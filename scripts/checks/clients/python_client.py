"""Lists tools and makes the given calls with the official Python SDK. Usage: URL MODE CALLS"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(url: str, mode: str, calls: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['VAULTWRIGHT_KEY']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
        async with Client(streamable_http_client(url, http_client=http), mode=mode) as client:
            listed = await client.list_tools()
            results = [await client.call_tool(call["name"], call["arguments"]) for call in json.loads(calls)]
            report = {
                "revision": client.protocol_version,
                "tools": [{"name": tool.name} for tool in listed.tools],
                "results": [result.model_dump(mode="json", by_alias=True) for result in results],
            }
    print(json.dumps(report))


asyncio.run(main(*sys.argv[1:]))
