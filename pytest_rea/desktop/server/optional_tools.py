"""The tools that a bundle has only if it was exported with an action format or with the accessibility tree."""

import asyncio
import base64
from typing import Any

from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent

from pytest_rea.desktop.accessibility.tree import read_accessibility_tree
from pytest_rea.desktop.action_formats.execution import perform_steps, translate_for_episode
from pytest_rea.desktop.action_formats.registry import NATIVE_FORMAT, describe_format
from pytest_rea.desktop.server.hosted import HostedApp
from pytest_rea.desktop.solution import RESPONSE_ACTIONS
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.errors import ReaError

ACTION_TOOL = "computer_action"
TREE_TOOL = "computer_accessibility_tree"
TREE_DESCRIPTION = (
    "List the visible elements as tab-separated rows, with positions and sizes in pixels of the whole screen. "
    "To click an element, click the center of its rectangle."
)


def perform_action(hosted: HostedApp, action: Any) -> CallToolResult:
    """Perform `action`, which is in the bundle's format, and return a message and the screenshot that follows."""
    with hosted.lock:
        episode = hosted.episode
        try:
            steps = translate_for_episode(
                episode, action, hosted.app.action_format, episode.session.display.screen_size
            )
        except ReaError as error:
            return CallToolResult(content=[TextContent(type="text", text=f"bad step: {error}")], isError=True)
        perform_steps(episode, steps)
        for step in steps:
            if "x" in step.arguments:
                hosted.point = (step.arguments["x"], step.arguments["y"])
        last_step = steps[-1]
        if last_step.action in RESPONSE_ACTIONS or episode.conversation.final_step:
            message = episode.conversation.describe_outcome()
        elif last_step.action == "pointer_position" and not episode.get_end_reason():
            message = f"The pointer is at {episode.session.driver.get_pointer_position()}."
        else:
            message = "This is the screen after the action."
        screenshot = base64.b64encode(episode.png(last_step)).decode()
    content: list[ContentBlock] = [TextContent(type="text", text=message)]
    return CallToolResult(content=[*content, ImageContent(type="image", data=screenshot, mimeType="image/png")])


def read_tree(hosted: HostedApp) -> CallToolResult:
    with hosted.lock:
        tree = read_accessibility_tree(hosted.episode.session)
    return CallToolResult(content=[TextContent(type="text", text=tree or "")])


def add_optional_tools(server: FastMCP, hosted: HostedApp) -> None:
    """Add to `server` the tools that `hosted.app` asks for."""

    async def call_action_tool(action: str | dict[str, Any] | list[Any]) -> CallToolResult:
        return await asyncio.to_thread(perform_action, hosted, action)

    async def call_tree_tool() -> CallToolResult:
        return await asyncio.to_thread(read_tree, hosted)

    app = hosted.app
    if app.action_format != NATIVE_FORMAT:
        usage = describe_format(app.action_format, ScreenSize(*app.screen_size))
        server.add_tool(call_action_tool, ACTION_TOOL, description=f"Take an action and see the screen. {usage}")
    if app.accessibility_tree:
        server.add_tool(call_tree_tool, TREE_TOOL, description=TREE_DESCRIPTION)
