"""Serves the tools over standard input and output, with the MCP SDK."""

import base64
import itertools
import os
import sys
import traceback
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from pytest_rea.desktop.cancellation import cancel_on
from pytest_rea.errors import ReaError
from pytest_rea.mcp.attempt_tools import RecordAttempts
from pytest_rea.mcp.catalog_tools import GenerateVariants, ListTasks
from pytest_rea.mcp.desktop_tools import Act, OpenDesktop
from pytest_rea.mcp.editing_tools import WriteFiles
from pytest_rea.mcp.file_tools import CreateSeed, DeletePath, ReadFile
from pytest_rea.mcp.recording_tools import SaveRecording
from pytest_rea.mcp.task_tools import AnswerDecisions, CheckTask, DraftTask, ShowDiff
from pytest_rea.mcp.tool_base import ServerState, Tool, ToolCall, ToolResult
from pytest_rea.models import parse_model
from pytest_rea.writing import as_bytes

TOOLS: tuple[type[Tool], ...] = (
    *(CreateSeed, OpenDesktop, Act, SaveRecording, DraftTask, AnswerDecisions, RecordAttempts, CheckTask),
    *(GenerateVariants, ListTasks, ShowDiff, ReadFile, WriteFiles, DeletePath),
)
TOOLS_BY_NAME = {tool.get_name(): tool for tool in TOOLS}
INSTRUCTIONS = (
    "These tools author tasks for computer-use agents. The usual order is create_seed, open_desktop, act, "
    "save_recording, record_attempts, answer_decisions. Paths are relative to the server's directory."
)
# A client may reset its timeout at each progress notification.
PROGRESS_INTERVAL_SECONDS = 2
SHUTDOWN_TIMEOUT_SECONDS = 1.5


def convert_result(result: ToolResult, is_error: bool = False) -> types.CallToolResult:
    content: list[types.ContentBlock] = []
    for is_text, items in itertools.groupby(result, lambda item: isinstance(item, str)):
        if is_text:
            # A file's name need not be UTF-8.
            text = b"\n\n".join(map(as_bytes, items)).decode()
            content.append(types.TextContent(type="text", text=text))
        else:
            for item in items:
                data = base64.b64encode(as_bytes(item)).decode()
                content.append(types.ImageContent(type="image", data=data, mimeType="image/png"))
    return types.CallToolResult(content=content, isError=is_error)


def run_tool(name: str, arguments: dict[str, Any], call: ToolCall) -> types.CallToolResult:
    try:
        if name not in TOOLS_BY_NAME:
            raise ReaError(f"there is no tool named {name}; use one of {', '.join(TOOLS_BY_NAME)}")
        with cancel_on(call.state.shutdown_event):
            return convert_result(parse_model(TOOLS_BY_NAME[name], arguments, name).run(call))
    except (ReaError, OSError) as error:
        return convert_result([str(error)], is_error=True)
    except Exception as error:
        traceback.print_exc()
        return convert_result([f"internal error in {name}: {error!r}"], is_error=True)


def build_server(state: ServerState) -> Server[Any, Any]:
    server: Server[Any, Any] = Server("pytest-rea", version("pytest-rea"), INSTRUCTIONS)

    async def list_tools() -> list[types.Tool]:
        return [
            types.Tool(
                name=name,
                description=tool.get_description(),
                inputSchema=tool.build_input_schema(),
                annotations=types.ToolAnnotations(readOnlyHint=tool.is_read_only, openWorldHint=False),
            )
            for name, tool in TOOLS_BY_NAME.items()
        ]

    async def send_progress(call: ToolCall) -> None:
        context = server.request_context
        if context.meta and (token := context.meta.progressToken) is not None:
            for count in itertools.count(1):
                await anyio.sleep(PROGRESS_INTERVAL_SECONDS)
                await context.session.send_progress_notification(token, count, message=call.progress_message or None)

    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        call = ToolCall(state)
        async with anyio.create_task_group() as task_group:
            task_group.start_soon(send_progress, call)
            # A cancelled call runs to its end, so that a client's timeout loses no recording.
            result = await anyio.to_thread.run_sync(run_tool, name, arguments, call, abandon_on_cancel=True)
            task_group.cancel_scope.cancel()
        return result

    server.list_tools()(list_tools)  # type: ignore[no-untyped-call]
    server.call_tool(validate_input=False)(call_tool)
    return server


def detach_standard_streams() -> tuple[TextIO, TextIO]:
    """Return private copies of stdin and stdout. Other code and child processes get /dev/null and stderr instead."""
    input_stream = os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8", errors="replace")
    output_stream = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    with Path(os.devnull).open("rb") as null_stream:
        os.dup2(null_stream.fileno(), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return input_stream, output_stream


async def run_server(server: Server[Any, Any]) -> None:
    input_stream, output_stream = detach_standard_streams()
    async with stdio_server(anyio.wrap_file(input_stream), anyio.wrap_file(output_stream)) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def serve_directory(directory: Path) -> None:
    """Make `directory` the working directory, and serve the tools until the client disconnects."""
    os.chdir(directory)
    state = ServerState()
    try:
        anyio.run(run_server, build_server(state))
    finally:
        state.shutdown_event.set()
        # If a call still uses the desktop, the sandbox's supervisor ends it when this process exits.
        if state.desktop_lock.acquire(timeout=SHUTDOWN_TIMEOUT_SECONDS):
            state.close_desktop()
