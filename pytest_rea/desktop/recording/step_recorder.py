"""Recording from Python, one step at a time."""

import io
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pytest_rea.desktop.accessibility.tree import read_accessibility_tree
from pytest_rea.desktop.closeable import Closeable
from pytest_rea.desktop.home_snapshots import versions
from pytest_rea.desktop.playback import perform_step, take_screenshot
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.recording.completion import CaptureResult, complete_capture
from pytest_rea.desktop.recording.open_recordings import OpenAttempt, OpenCapture
from pytest_rea.desktop.recording.role_detection import is_by_product, is_visible
from pytest_rea.desktop.recording.writers import find_layout_changes, get_attempt_directory, require_free, without_locks
from pytest_rea.desktop.solution import PASSIVE_ACTIONS, RESPONSE_ACTIONS, Solution, Step, dump_solution, parse_step
from pytest_rea.errors import ReaError
from pytest_rea.views.filesystem_layout import disk_layout

# They only observe, so the solution omits them.
OBSERVING_ACTIONS = ("screenshot", "zoom", "pointer_position")


def ignore_progress(_message: str) -> None:
    pass


class StepRecorder[Recording: (OpenCapture, OpenAttempt)](Closeable):
    """A running desktop that records the steps that it is given. Use it as a context manager, or call `close`.

    Attributes:
        steps: The steps so far, which become `solution.json`.
    """

    def __init__(self, recording: Recording, steps: Solution, cleanup: ExitStack) -> None:
        self.steps = steps
        self._recording: Recording = recording
        self._cleanup = cleanup
        self._is_closed = False
        self._initial_versions = versions(recording.session.home)
        self._initial_layout = disk_layout(recording.session.home)

    def step(self, step: Any) -> None:
        """Perform one step, and wait until the application has handled it.

        A `done` that further steps follow ends a turn. A last `done` or `fail` is the recording's response.

        Args:
            step: An object as in `solution.json`, such as `{"action": "key", "keys": "ctrl+s"}`.

        Raises:
            ReaError: `step` is invalid or follows `fail`, the solution is full, or the application has ended.
        """
        self._require_open()
        parsed_step = parse_step(step, self.steps.screen_size)
        if parsed_step.action in OBSERVING_ACTIONS:
            return
        session, response = self._recording.session, self.get_response()
        if response and response.action == "fail":
            raise ReaError("no step may follow fail, which ends an episode")
        if parsed_step.action not in PASSIVE_ACTIONS and not session.is_alive():
            raise DesktopError(session.get_end_reason() + session.read_output_tail())
        # This enforces the limits of solution.json before any input is sent.
        dump_solution(Solution([*self.steps, parsed_step], screen_size=self.steps.screen_size))
        if response:
            self._recording.end_turn(response)
        self.steps.append(parsed_step)
        for tracked_step in self._recording.monitored.write_monitor.track_steps([parsed_step]):
            perform_step(session.driver, tracked_step)
            session.wait_until_idle()
        if isinstance(self._recording, OpenCapture):
            self._recording.sample_programs()

    def take_screenshot(self, region: Sequence[int] | None = None) -> bytes:
        """Return a PNG of the screen, or of the enlarged `region`, which is `[x0, y0, x1, y1]`."""
        self._require_open()
        zoom = parse_step({"action": "zoom", "region": list(region)}, self.steps.screen_size) if region else None
        stream = io.BytesIO()
        take_screenshot(self._recording.session.driver, zoom).save(stream, "PNG")
        return stream.getvalue()

    def read_accessibility_tree(self) -> str | None:
        """Return the visible elements as tab-separated rows, or None without `accessibility_tree=True`."""
        self._require_open()
        return read_accessibility_tree(self._recording.session)

    def list_window_titles(self) -> list[str]:
        """Return the titles of the visible windows."""
        self._require_open()
        return self._recording.session.titles()

    def list_changed_documents(self) -> list[str]:
        """Return the visible files and directories of the home that have changed since the start."""
        self._require_open()
        before = self._initial_versions
        after = versions(self._recording.session.home)
        paths = before.keys() | after.keys()
        changed_paths = {path for path in paths if before.get(path) != after.get(path)}
        changed_paths |= find_layout_changes(self._initial_layout, disk_layout(self._recording.session.home))
        return sorted(path for path in changed_paths if is_visible(path) and not is_by_product(path, paths))

    def read_documents(self) -> dict[str, bytes]:
        """Wait for pending writes, and return the visible files of the home, without locks and new backups."""
        self._require_open()
        files = without_locks(self._recording.monitored.read_settled_files(), self._initial_versions, ())
        paths = [path for path in files if path in self._initial_versions or not is_by_product(path, files)]
        return {path: files[path] for path in paths if is_visible(path)}

    def get_response(self) -> Step | None:
        """Return the last step if it is `done` or `fail`."""
        return self.steps[-1] if self.steps and self.steps[-1].action in RESPONSE_ACTIONS else None

    def close(self) -> None:
        """End the desktop, and discard what was not saved."""
        self._is_closed = True
        self._cleanup.close()

    def _require_open(self) -> None:
        if self._is_closed:
            raise ReaError("the recorder is closed; open another")


class CaptureRecorder(StepRecorder[OpenCapture]):
    """Records a new capture. `open_recorder` returns one."""

    def save(self, directory: str | Path, progress: Callable[[str], None] = ignore_progress) -> CaptureResult:
        """End the desktop, and write the capture with its solution, its re-save and its second run.

        Args:
            directory: A new or empty directory.
            progress: Takes a message at each stage.

        Returns:
            The re-saved files, the outcome of the second run, and any warnings.

        Raises:
            ReaError: `directory` is not empty, no step was recorded, or the application crashed.
        """
        self._require_open()
        directory, capture = Path(directory), self._recording
        require_free(directory, "Choose another directory")
        if not self.steps:
            raise ReaError("no step was recorded; make the edit and save it first")
        capture.session.require_no_crash()
        directory.mkdir(parents=True, exist_ok=True)
        shutil.copytree(capture.writer.directory, directory, dirs_exist_ok=True)
        capture.writer.directory = capture.solution_writer.directory = directory
        with self:
            capture.take_checkpoint("end", self.get_response())
        return complete_capture(directory, capture.finalize_settings(), capture.session.launch.sandbox, progress)


class AttemptRecorder(StepRecorder[OpenAttempt]):
    """Records an attempt at an existing capture. `open_attempt_recorder` returns one."""

    def save(self, name: str) -> Path:
        """End the desktop, and write its home into the capture.

        Args:
            name: `right/NAME` or `wrong/NAME`.

        Returns:
            The attempt's directory.

        Raises:
            ReaError: `name` is invalid or taken, or the application crashed.
        """
        self._require_open()
        directory = get_attempt_directory(self._recording.capture, name)
        self._recording.session.require_no_crash()
        with self:
            self._recording.write_home(directory, self.get_response())
        return directory
