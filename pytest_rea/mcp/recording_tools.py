"""The tool that stores a desktop's work as a task's recording."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field

from pytest_rea.captures.discovery import REPLAYED, is_capture
from pytest_rea.desktop.recording.completion import SECOND_RUN_SUMMARIES
from pytest_rea.desktop.recording.end_recording import require_no_end
from pytest_rea.desktop.recording.step_recorder import CaptureRecorder
from pytest_rea.drafting.review.capture_diff import diff
from pytest_rea.errors import ReaError
from pytest_rea.mcp.confinement import confine_output, move_to_trash, validate_tree
from pytest_rea.mcp.task_tools import DraftTask
from pytest_rea.mcp.tool_base import Desktop, TaskPath, Tool, ToolCall, ToolResult
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.second_run import SCREENSHOT_FILE


class SaveRecording(Tool):
    """Store the open desktop's seed, end state and steps as a new task, close it, and return the recorded edit.

    Save the document in the application first. This also replays the steps in a new desktop, which takes a while.
    """

    task: TaskPath
    prompt: str | None = None
    """With it, this also calls draft_task."""
    follow_ups: list[str] = Field(default_factory=list)
    """As in draft_task."""
    replace: bool = False
    """Replace an existing task, with its checks, answers and attempts. It is moved to the trash."""
    changes_no_document: bool = False
    """Set this if the task changes only settings, browser state or a site. Otherwise that counts as unsaved."""

    def confine_destination(self, desktop: Desktop | None) -> Path:
        directory = confine_output(self.task)
        if desktop and desktop.task:
            if not isinstance(desktop.recorder, CaptureRecorder):
                raise ReaError(f"the open desktop is an attempt at {desktop.task}; store it with record_attempts")
            if directory != desktop.task:
                raise ReaError(f"the open desktop records the end of {desktop.task}; give that as task")
            require_no_end(directory)
            return directory
        if enclosing_task := next(filter(is_capture, directory.parents), None):
            raise ReaError(f"{self.task} is inside the task {enclosing_task}; choose a directory such as tasks/NAME")
        if directory.exists() and not is_capture(directory):
            raise ReaError(f"{self.task} exists and is not a task; choose a new directory, such as tasks/NAME")
        if directory.exists() and not self.replace:
            raise ReaError(f"{self.task} exists; choose another directory, or give replace=true")
        return directory

    def run(self, call: ToolCall) -> ToolResult:
        state = call.state
        with state.desktop_lock, state.reader_lock, TemporaryDirectory(prefix="rea-") as temporary_directory:
            directory = self.confine_destination(state.desktop)
            desktop = state.get_desktop()
            recorder = desktop.recorder
            assert isinstance(recorder, CaptureRecorder)
            if not (self.changes_no_document or recorder.get_response() or recorder.list_changed_documents()):
                raise ReaError(
                    f"no document has changed on disk, and the windows are {recorder.list_window_titles()}; save the "
                    "document with act, or give changes_no_document=true. The desktop is still open"
                )
            directory.parent.mkdir(parents=True, exist_ok=True)
            # Nothing enters the server's directory before its file names are validated.
            staging_directory = Path(temporary_directory, directory.name)
            saved = recorder.save(staging_directory, call.report_progress)
            state.close_desktop()
            validate_tree(staging_directory)
            result: list[str | bytes] = []
            if directory.exists():
                # An existing task that lacked its end keeps its other files.
                result.append(move_to_trash(directory, keeps_original=desktop.task is not None))
            shutil.copytree(staging_directory, directory, dirs_exist_ok=True)
            result.append(f"Recorded {directory}. The second run {SECOND_RUN_SUMMARIES[saved.second_run]}.")
            result += [warning.replace(str(staging_directory), str(directory)) for warning in saved.warnings]
            result.append(f"The recorded edit:\n{diff(open_case(directory)).as_text()}")
        if (screenshot := directory / REPLAYED / SCREENSHOT_FILE).is_file():
            result += ["The second run's last screen:", screenshot.read_bytes()]
        again = "open_desktop with corrected steps, and save_recording with replace=true"
        if saved.second_run != "matched":
            return [*result, f"No checks were drafted. Next: {again}."]
        if self.prompt is None:
            return [*result, f"Next: if this is exactly the requested edit, draft_task. Otherwise {again}."]
        result.append(f"If this is not exactly the requested edit, {again}.")
        try:
            return [*result, *DraftTask(task=self.task, prompt=self.prompt, follow_ups=self.follow_ups).run(call)]
        except ReaError as error:
            return [*result, f"The draft FAILED: {error}", f"Next: draft_task, or {again}."]
