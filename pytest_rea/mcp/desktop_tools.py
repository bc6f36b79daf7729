"""The tools that open a desktop and send input to it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from pytest_rea.desktop.applications.entries import get_installed_entries, list_entries
from pytest_rea.desktop.processes.programs import MissingProgram
from pytest_rea.desktop.recording.recorder_startup import open_attempt_recorder, open_end_recorder, open_recorder
from pytest_rea.desktop.recording.step_recorder import AttemptRecorder
from pytest_rea.desktop.solution import ACTIONS, BUTTONS, DIRECTIONS, MAX_STEPS, parse_step
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, ScreenSize
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import confine_directory, confine_path, confine_task, validate_tree
from pytest_rea.mcp.tool_base import SANDBOX, AnyRecorder, Desktop, ServerState, Tool, ToolCall, ToolResult
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.unchecked_tasks import needs_recording

MAX_SCREENSHOT_COUNT = 8
MAX_TREE_LENGTH = 30_000
# This guides the model. `parse_step` validates each step.
STEP_SCHEMA = {
    "type": "object",
    "required": ["action"],
    "properties": {
        "action": {"enum": list(ACTIONS)},
        **{name: {"type": "integer"} for name in ("x", "y", "count", "repeat", "amount", "ms")},
        **{name: {"type": "string"} for name in ("text", "keys", "answer")},
        "button": {"enum": list(BUTTONS)},
        "direction": {"enum": list(DIRECTIONS)},
        "modifiers": {"type": "array", "items": {"type": "string"}},
        "region": {"type": "array", "items": {"type": "integer"}},
        "path": {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}},
    },
}
Steps = Annotated[list[Annotated[dict[str, Any], WithJsonSchema(STEP_SCHEMA)]], Field(max_length=MAX_STEPS)]


def describe_applications() -> str:
    entries = [entry for entry in list_entries(list(get_installed_entries())) if entry.is_listed]
    commands = {entry.command_line.partition("%")[0].strip() for entry in entries}
    return f"Installed applications: {', '.join(sorted(commands))}"


def validate_steps(steps: Sequence[dict[str, Any]], screen_size: ScreenSize) -> None:
    for number, step in enumerate(steps, 1):
        try:
            parse_step(step, screen_size)
        except ReaError as error:
            raise ReaError(f"step {number}: {error}. No step was performed") from None
    if sum(step["action"] in ("screenshot", "zoom") for step in steps) > MAX_SCREENSHOT_COUNT:
        raise ReaError(f"steps may have at most {MAX_SCREENSHOT_COUNT} screenshot and zoom steps")


def perform_steps(recorder: AnyRecorder, steps: Sequence[dict[str, Any]]) -> list[bytes]:
    """Perform `steps`, and return the image of each `screenshot` and `zoom` step and of the last step."""
    validate_steps(steps, recorder.steps.screen_size)
    images = []
    for number, step in enumerate(steps, 1):
        try:
            recorder.step(step)
        except ReaError as error:
            raise ReaError(f"step {number}: {error}. Earlier steps were performed; act can restart") from None
        if step["action"] in ("screenshot", "zoom") or number == len(steps):
            images.append(recorder.take_screenshot(step.get("region")))
    return images or [recorder.take_screenshot()]


def describe_desktop(desktop: Desktop) -> str:
    recorder = desktop.recorder
    changed_documents = recorder.list_changed_documents()
    saving_tool = (
        "record_attempts with null for the steps," if isinstance(recorder, AttemptRecorder) else "save_recording"
    )
    return (
        f"Windows: {'; '.join(recorder.list_window_titles()) or 'none'}\n"
        f"Recorded steps: {len(recorder.steps)}. Documents changed on disk: {', '.join(changed_documents) or 'none'}\n"
        f"Next: act, or {saving_tool} once the work is done and saved."
    )


def start_desktop(state: ServerState, open_function: Callable[[], AnyRecorder], task: Path | None) -> list[str]:
    """Replace the open desktop once the new one has started. Return a notice if that discards steps."""
    try:
        recorder = open_function()
    except MissingProgram as error:
        raise ReaError(f"{error}\n{describe_applications()}") from None
    step_count = len(state.desktop.recorder.steps) if state.desktop else 0
    state.close_desktop()
    state.desktop = Desktop(recorder, open_function, task)
    return [f"The previous desktop was closed, and its {step_count} steps discarded."] if step_count else []


class OpenDesktop(Tool):
    """Start an application in a sandboxed 1280x800 desktop, perform any `steps`, and return a screenshot.

    For a new task, give `seed` and `command`. For an existing task, give only `task`.
    This replaces the open desktop. The home is /home/user, and there is no network.
    """

    seed: str | None = None
    """The directory that is copied to the home, such as seeds/todo or tasks/add-milk/seed. Default: an empty home."""
    command: list[str] = Field(default_factory=list)
    """Such as ["libreoffice", "--calc", "Documents/a.xlsx"]. Omit it for a desktop with a launcher for several
    applications: files, a terminal, those of `packages`, and one for each other type of file in the seed."""
    packages: list[str] = Field(default_factory=list)
    """Installed Debian packages whose applications the launcher offers, such as ["libreoffice-calc", "mousepad"]."""
    setup: list[str] = Field(default_factory=list)
    """Shell commands that run before the application, in every episode."""
    services: str | None = None
    """For a fixture site, a JSON file made with create_seed, apart from `seed`: [{"name": "shop", "command":
    ["python3", "server.py"], "source": "DIRECTORY BESIDE THE FILE", "port": 8000, "host": "shop.test"}]."""
    task: str | None = None
    """An existing task, whose seed and application are opened: for an attempt, or for its recording if it has none."""
    accessibility: bool = False
    """Lets act return the accessibility tree."""
    steps: Steps = Field(default_factory=list)
    """As in act."""

    def build_open_function(self, task: Path | None) -> Callable[[], AnyRecorder]:
        if task:
            if self.seed or self.command or self.packages or self.setup or self.services:
                raise ReaError("task has its own seed and application; omit seed, command, packages, setup, services")
            if needs_recording(task):
                return partial(open_end_recorder, task, self.accessibility, SANDBOX)
            return partial(
                open_attempt_recorder, open_case(task), accessibility_tree=self.accessibility, sandbox=SANDBOX
            )
        validate_steps(self.steps, DEFAULT_SCREEN_SIZE)
        if self.command and "/" in self.command[0]:
            raise ReaError(f"command must start with the name of an installed program, not the path {self.command[0]}")
        seed = confine_directory(self.seed) if self.seed else None
        if seed:
            validate_tree(seed)
        services = confine_path(self.services) if self.services else None
        if services:
            validate_tree(confine_directory(services.parent))
        return partial(
            open_recorder,
            self.command,
            seed=seed,
            packages=self.packages,
            setup=self.setup,
            services=services,
            accessibility_tree=self.accessibility,
            sandbox=SANDBOX,
        )

    def run(self, call: ToolCall) -> ToolResult:
        task = confine_task(self.task) if self.task else None
        with call.state.desktop_lock:
            notices = start_desktop(call.state, self.build_open_function(task), task)
            desktop = call.state.get_desktop()
            return [*notices, *perform_steps(desktop.recorder, self.steps), describe_desktop(desktop)]


class Act(Tool):
    """Perform steps on the open desktop, and return a screenshot. Send many at once: each waits for the application.

    {"action": "key", "keys": "ctrl+s"}, with optional repeat. Key names: Enter, Tab, Escape, Home, ArrowDown, F2.
    {"action": "type", "text": "a\\tb\\n"}, where \\n is Enter and \\t is Tab.
    {"action": "click", "x": 10, "y": 20}, with optional button, count and modifiers. hover takes x and y.
    {"action": "drag", "path": [[10, 20], [30, 40]]}. scroll takes direction, amount, x and y. wait takes ms.
    {"action": "screenshot"} and {"action": "zoom", "region": [x0, y0, x1, y1]} return images, and are not recorded.
    {"action": "done", "answer": "42"} answers a question. A done that more steps follow ends a turn.
    {"action": "fail"} declines an infeasible request.
    """

    steps: Steps = Field(default_factory=list)
    restart: bool = False
    """First discard all work and steps, and start again from the seed."""
    accessibility_tree: bool = False
    """Also list the visible elements with their positions. It needs open_desktop's `accessibility`."""

    def run(self, call: ToolCall) -> ToolResult:
        with call.state.desktop_lock:
            desktop = call.state.get_desktop()
            if self.restart:
                validate_steps(self.steps, desktop.recorder.steps.screen_size)
                start_desktop(call.state, desktop.open_recorder, desktop.task)
                desktop = call.state.get_desktop()
            result: list[str | bytes] = [*perform_steps(desktop.recorder, self.steps)]
            if self.accessibility_tree:
                tree = desktop.recorder.read_accessibility_tree()
                tree = tree or "There is no tree. To get one, call open_desktop with accessibility=true."
                result.append(tree if len(tree) <= MAX_TREE_LENGTH else f"{tree[:MAX_TREE_LENGTH]}\n(truncated)")
            return [*result, describe_desktop(desktop)]
