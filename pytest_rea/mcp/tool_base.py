"""The base class of the tools, and the state that they share."""

import inspect
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema

from pytest_rea.desktop.recording.step_recorder import AttemptRecorder, CaptureRecorder
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import ConfinedSandbox

# Each item is a paragraph of text, or a PNG.
type ToolResult = Sequence[str | bytes]
type AnyRecorder = CaptureRecorder | AttemptRecorder

TaskPath = Annotated[str, Field(description="The task's directory, such as tasks/add-milk.")]
SANDBOX = ConfinedSandbox()


@dataclass
class Desktop:
    recorder: AnyRecorder
    # Starts the same desktop again, on its seed.
    open_recorder: Callable[[], AnyRecorder]
    # The existing task whose seed this desktop has, or None for a new task.
    task: Path | None


@dataclass
class ServerState:
    """A call that needs both locks takes `desktop_lock` first."""

    desktop: Desktop | None = None
    desktop_lock: threading.RLock = field(default_factory=threading.RLock)
    # Some libraries that read documents crash if two threads use them at once.
    reader_lock: threading.RLock = field(default_factory=threading.RLock)
    shutdown_event: threading.Event = field(default_factory=threading.Event)

    def get_desktop(self) -> Desktop:
        if self.desktop is None:
            raise ReaError("no desktop is open; call open_desktop")
        return self.desktop

    def close_desktop(self) -> None:
        desktop, self.desktop = self.desktop, None
        if desktop:
            desktop.recorder.close()


@dataclass
class ToolCall:
    state: ServerState
    # The server sends the latest message to the client as a progress notification.
    progress_message: str = ""

    def report_progress(self, message: str) -> None:
        self.progress_message = message


class SchemaWithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Tool(BaseModel):
    """A subclass's name, docstring and fields are a tool's name, description and arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
    is_read_only: ClassVar[bool] = False

    @classmethod
    def get_name(cls) -> str:
        return to_snake(cls.__name__)

    @classmethod
    def get_description(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def build_input_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema(schema_generator=SchemaWithoutTitles)
        return {key: value for key, value in schema.items() if key not in ("title", "description")}

    def run(self, call: ToolCall) -> ToolResult:
        """Perform the call, in a worker thread. Raises `ReaError` with a message for the agent."""
        raise NotImplementedError
