"""Plays a solution through an app's `computer_*` tools, as an agent would."""

import asyncio
import sys
from collections.abc import Iterable
from pathlib import Path

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

from pytest_rea.desktop.solution import Step, load_solution
from pytest_rea.errors import ReaError

CALL_SECONDS = 600
# A point is a pixel of the caller's latest screenshot, so there has to be one.
FIRST_SCREENSHOT = Step("screenshot", {})


async def find_first_failure(session: ClientSession, steps: Iterable[Step]) -> str | None:
    for number, step in enumerate([FIRST_SCREENSHOT, *steps]):
        result = await session.call_tool(step.tool, step.arguments)
        if result.isError:
            said = " ".join(block.text for block in result.content if isinstance(block, TextContent))
            return f"step {number}, {str(step)[:100]}, failed: {said}"
    return None


async def play_through_tools(mcp_url: str, solution: Path) -> None:
    steps = load_solution(solution)
    async with (
        httpx.AsyncClient(timeout=CALL_SECONDS, trust_env=False) as client,
        streamable_http_client(mcp_url, http_client=client) as (reader, writer, _),
        ClientSession(reader, writer) as session,
    ):
        await session.initialize()
        failure = await find_first_failure(session, steps)
    # Raised out here, where the client does not wrap it in an exception group.
    if failure:
        raise ReaError(failure)


if __name__ == "__main__":
    asyncio.run(play_through_tools(sys.argv[1], Path(sys.argv[2])))
