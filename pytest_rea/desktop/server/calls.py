"""What happens around each of an agent's tool calls: it is counted, held against the limit of steps, and logged."""

# The protocol package ships no types.
# mypy: disable-error-code="import-untyped"

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from typing import Any

from agentenv_protocol.computer.errors import LimitExceeded
from mcp.types import CallToolResult, TextContent

from pytest_rea.desktop.server.hosted import HostedApp
from pytest_rea.desktop.server.optional_tools import TREE_TOOL
from pytest_rea.desktop.x11.keys import normalize_key_arguments

# They only observe, so they are not counted as steps.
UNCOUNTED_TOOLS = ("computer_screenshot", TREE_TOOL)
GONE = "The application cannot be started again, and what it saved is graded as it stands."
# The protocol's conformance mutation requires that "ctrl" is refused.
STRICT_KEYS_VARIABLE = "REA_STRICT_KEYS"
JSON_TEXT = re.compile(r'\[\s*["\]]|null$')


def build_step_limit_error(max_steps: int | None) -> CallToolResult:
    """Return the result for a call beyond `max_steps`, in the protocol's error format."""
    message = f"all {max_steps} steps are used up. Stop now: the work is graded as it stands"
    fields = LimitExceeded(message).fields() | {"retryable": False}
    text = TextContent(type="text", text=f"{fields['code']}: {message}")
    return CallToolResult(content=[text], structuredContent=fields, isError=True)


class ToolCalls:
    """Stands in for the MCP server's own dispatch."""

    def __init__(self, hosted: HostedApp, dispatch: Callable[..., Awaitable[Any]]) -> None:
        self.hosted = hosted
        self.dispatch = dispatch
        # Calls that a model makes together are carried out in turn, so that each has its own screen.
        self.turn = asyncio.Lock()

    async def __call__(self, tool: str, arguments: dict[str, Any], **options: Any) -> Any:
        log = self.hosted.log
        async with self.turn:
            if log.out_of_steps or (tool not in UNCOUNTED_TOOLS and not log.take_step()):
                return build_step_limit_error(log.max_steps)
            if tool in UNCOUNTED_TOOLS:
                return await self.answer(tool, arguments, options)
            try:
                result = await self.answer(tool, arguments, options)
            except Exception as error:
                await asyncio.to_thread(self.hosted.log_action, tool, arguments, str(error), True)
                raise
            said = " ".join(block.text for block in result.content if isinstance(block, TextContent))
            await asyncio.to_thread(self.hosted.log_action, tool, arguments, said, result.isError)
            return result

    async def answer(self, tool: str, arguments: dict[str, Any], options: dict[str, Any]) -> CallToolResult:
        """Call `tool`, and return its result followed by notes on the episode's state."""
        episode = self.hosted.episode
        turn = episode.conversation.turn
        result: CallToolResult = await self.dispatch(tool, self.rewrite_arguments(arguments), **options)
        if result.isError:
            return result
        changes = result.structuredContent or {}
        notes = []
        if parent := changes.get("parent_frame_id"):
            notes.append(
                f"Points and regions are now pixels of this crop, from (0, 0) at its top left corner. To use those of "
                f'{parent} again, add "frame_id": "{parent}", or take a whole screenshot.'
            )
        if tool not in UNCOUNTED_TOOLS and episode.conversation.count_step(turn):
            notes.append(episode.conversation.describe_outcome())
            # Some clients show the model only the structured content of a result that has any.
            changes["follow_up"] = notes[-1]
        if not episode.conversation.final_step and (ending := await asyncio.to_thread(episode.get_end_reason)):
            notes.append(f"{ending}. {GONE}")
        result.content += [TextContent(type="text", text=note) for note in notes]
        return result

    def rewrite_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if os.environ.get(STRICT_KEYS_VARIABLE):
            return arguments
        # Some clients send a list as its JSON text, which the MCP server reads for itself.
        as_json = {name: text for name, text in arguments.items() if isinstance(text, str) and JSON_TEXT.match(text)}
        return normalize_key_arguments(arguments) | as_json
