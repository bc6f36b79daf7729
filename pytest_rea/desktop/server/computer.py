"""The hosted application behind agent-env's protocol: the `computer_*` tools, `data/get` and `data/reset`."""

# The protocol package ships no types.
# mypy: allow-subclassing-any, allow-untyped-decorators, disable-error-code="import-untyped"

import asyncio
import base64
import io
import json
from collections.abc import Sequence
from typing import Annotated, Any

from agentenv_protocol import ToolContext, computer, reset_data, tool
from agentenv_protocol.computer.errors import InvalidArgument, TargetUnavailable, Unsupported
from agentenv_protocol.computer.results import InputResult
from agentenv_protocol.computer.tools import FrameId, NormScale, Number, Screenshot, SpaceArg
from agentenv_protocol.types import DATA_OBJECTS_EXTENSION_URI, RPC_PATH
from mcp.types import CallToolResult, ImageContent, TextContent
from PIL.Image import Image
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pytest_rea.desktop import solution
from pytest_rea.desktop.playback import take_screenshot
from pytest_rea.desktop.server.calls import GONE, ToolCalls
from pytest_rea.desktop.server.hosted import HostedApp
from pytest_rea.desktop.server.optional_tools import add_optional_tools
from pytest_rea.desktop.x11.keys import get_keysym
from pytest_rea.errors import ReaderError, ReaError

INVALID_PARAMS, SERVER_ERROR = -32602, -32000
# The protocol releases held keys after this time. It is the largest value allowed, since environments never do so.
KEY_RELEASE_TIMEOUT_MS = 600_000


def require_keys(keys: Sequence[str]) -> None:
    try:
        for key in keys:
            get_keysym(key)
    except ReaError as error:
        raise Unsupported(str(error)) from None


class Computer(computer.ComputerDriverEnvironment):
    buttons = solution.BUTTONS
    max_click_count = solution.MAX_CLICKS
    max_drag_points = solution.MAX_DRAG_POINTS
    max_text_length = solution.MAX_TEXT

    def __init__(self, hosted: HostedApp) -> None:
        super().__init__()
        self.hosted = hosted
        self.settings.max_hold_ms = KEY_RELEASE_TIMEOUT_MS
        # The protocol's own method only sleeps, so the keys would not repeat. Its version is pinned.
        self._computer._hold_for = self.hold_keys

    # The framework would otherwise let whoever reaches this port run commands and write files.
    def has(self, capability: str) -> bool:
        return capability not in ("run_in_session", "write_files") and bool(super().has(capability))

    async def send(self, action: str, **arguments: Any) -> None:
        for name in ("keys", "modifiers", "text"):
            require_keys(arguments.get(name, ()))
        episode = self.hosted.episode
        if ending := await asyncio.to_thread(episode.get_end_reason):
            raise TargetUnavailable(f"{ending}, so nothing was sent. {GONE}")
        if "x" in arguments:
            self.hosted.point = (arguments["x"], arguments["y"])
        elif "path" in arguments:
            self.hosted.point = arguments["path"][-1]
        await asyncio.to_thread(episode.perform, solution.Step(action, arguments))

    @computer.display
    def screen_size(self) -> Any:
        return computer.Display(*self.hosted.episode.session.display.screen_size)

    @computer.capture
    async def screenshot(self) -> Image:
        return await asyncio.to_thread(self.hosted.episode.session.driver.screenshot)

    @computer.click
    async def click(self, x: int, y: int, button: str, count: int, modifiers: list[str]) -> None:
        await self.send("click", x=x, y=y, button=button, count=count, modifiers=modifiers)

    @computer.drag
    async def drag(self, path: list[tuple[int, int]], button: str, duration_ms: int, modifiers: list[str]) -> None:
        await self.send("drag", path=path, button=button, duration_ms=duration_ms, modifiers=modifiers)

    @computer.scroll
    async def scroll(self, x: int, y: int, direction: str, amount: int, modifiers: list[str]) -> None:
        await self.send("scroll", x=x, y=y, direction=direction, amount=amount, modifiers=modifiers)

    @computer.type_text
    async def type_text(self, text: str) -> None:
        await self.send("type", text=text)

    @computer.press
    async def press(self, keys: list[str]) -> None:
        await self.send("key", keys=keys)

    @computer.pointer_move
    async def move_pointer(self, x: int, y: int) -> None:
        await self.send("hover", x=x, y=y)

    @computer.pointer_down
    async def press_button(self, button: str) -> None:
        await self.send("pointer_down", button=button)

    @computer.pointer_up
    async def release_button(self, button: str) -> None:
        await self.send("pointer_up", button=button)

    @computer.pointer_position
    async def get_pointer_position(self) -> tuple[int, int]:
        return await asyncio.to_thread(self.hosted.episode.session.driver.get_pointer_position)

    @computer.key_down
    async def press_keys(self, keys: list[str]) -> None:
        await self.send("keyboard_down", keys=keys)

    @computer.key_up
    async def release_keys(self, keys: list[str]) -> None:
        await self.send("keyboard_up", keys=keys)

    async def hold_keys(self, hold_ms: int, keys: list[str]) -> None:
        """Keep `keys`, which are already down, pressed for `hold_ms`, and then release them."""
        if hold_ms > solution.MAX_HOLD_MS:
            await self.release_keys(keys)
            raise InvalidArgument(f"hold_ms is from 0 to {solution.MAX_HOLD_MS}, got {hold_ms}")
        await self.send("keyboard_down", keys=keys, hold_ms=hold_ms)

    @tool(name="computer_hover")
    async def hover(
        self,
        ctx: ToolContext,
        x: Number,
        y: Number,
        frame_id: FrameId = None,
        screenshot: Screenshot = False,
        space: SpaceArg = None,
        norm_scale: NormScale = None,
    ) -> Annotated[CallToolResult, InputResult]:
        """Rest the pointer on a point of a frame without clicking, to show a tooltip or open a submenu."""
        result: CallToolResult = await self.computer_pointer_move(ctx, x, y, frame_id, screenshot, space, norm_scale)
        return result

    @tool(name="computer_zoom")
    async def zoom(self, region: list[int]) -> CallToolResult:
        """Enlarge the region [x0, y0, x1, y1], in screen pixels. Later points still refer to your latest frame."""
        session = self.hosted.episode.session
        try:
            step = solution.parse_step({"action": "zoom", "region": region}, session.display.screen_size)
        except ReaError as error:
            raise InvalidArgument(str(error)) from None
        image = await asyncio.to_thread(take_screenshot, session.driver, step)
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=1)
        summary = TextContent(type="text", text=f"Enlarged the region {region}")
        content = ImageContent(type="image", data=base64.b64encode(png.getvalue()).decode(), mimeType="image/png")
        return CallToolResult(content=[summary, content])

    async def respond(self, action: str, answer: str) -> CallToolResult:
        try:
            message = await asyncio.to_thread(self.hosted.respond, action, answer)
        except ReaError as error:
            raise InvalidArgument(str(error)) from None
        return CallToolResult(content=[TextContent(type="text", text=message)])

    @tool(name="computer_done")
    async def report_done(self, answer: str = "") -> CallToolResult:
        """Always call this once the request is complete and saved. The result may be the user's next request.

        If the request asks a question, put your one answer in `answer`: the user reads no other message.
        If you need information from the user, `answer` may instead be a question to them.
        Read the results of your other calls first, since any of them may have a new request.
        """
        return await self.respond("done", answer)

    @tool(name="computer_fail")
    async def report_infeasible(self, answer: str = "") -> CallToolResult:
        """Call this instead of computer_done if the request cannot be carried out, and change nothing.

        `answer` may explain why. This ends the episode.
        """
        return await self.respond("fail", answer)

    @reset_data
    async def reset(self) -> None:
        self._computer.held.clear()
        await asyncio.to_thread(self.hosted.reset)


def answer_data_get(hosted: HostedApp, call: dict[str, Any]) -> str:
    params = call["params"] if isinstance(call.get("params"), dict) else {}
    answer: dict[str, Any] = {"jsonrpc": "2.0", "id": call.get("id")}
    try:
        answer["result"] = {"parts": hosted.build_data_parts(params.get("files"), params.get("settle") is True)}
    except (ReaError, OSError) as error:
        code = SERVER_ERROR if isinstance(error, ReaderError | OSError) else INVALID_PARAMS
        answer["error"] = {"code": code, "message": str(error)}
    return json.dumps(answer, separators=(",", ":"))


def build_web_application(hosted: HostedApp) -> Starlette:
    environment = Computer(hosted)
    server = environment.create_app()
    add_optional_tools(server, hosted)
    # FastMCP has no public hook around a call. The protocol package wraps this same method, and both are pinned.
    server._tool_manager.call_tool = ToolCalls(hosted, server._tool_manager.call_tool)
    web: Starlette = server.streamable_http_app()
    # Files come inline: this server uploads nothing.
    capabilities = environment.mounted_card().capabilities
    capabilities.extensions = [found for found in capabilities.extensions if found.uri != DATA_OBJECTS_EXTENSION_URI]
    dispatch = next(route.endpoint for route in web.routes if isinstance(route, Route) and route.path == RPC_PATH)

    async def handle_data_plane(request: Request) -> Response:
        """Serve data/get. The framework's handler takes no parameters, serves no views and cannot be overridden."""
        try:
            call = await request.json()
        except ValueError:
            call = None
        if isinstance(call, dict) and call.get("method") == "data/get":
            return Response(await asyncio.to_thread(answer_data_get, hosted, call), media_type="application/json")
        response: Response = await dispatch(request)
        return response

    async def serve_recording(_: Request) -> Response:
        return Response(await asyncio.to_thread(hosted.recording.webp), media_type="image/webp")

    async def serve_actions(_: Request) -> Response:
        return Response(await asyncio.to_thread(hosted.log.as_json), media_type="application/json")

    async def serve_home(_: Request) -> Response:
        return Response(await asyncio.to_thread(hosted.pack_home), media_type="application/zip")

    web.routes[:0] = [
        Route(RPC_PATH, handle_data_plane, methods=["POST"]),
        Route(f"{RPC_PATH}/recording", serve_recording),
        Route(f"{RPC_PATH}/actions", serve_actions),
        Route(f"{RPC_PATH}/home", serve_home),
    ]
    return web
