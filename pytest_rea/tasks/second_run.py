"""A capture's `replayed/`: the home that its solution leaves in a fresh episode."""

import shlex
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.digests import hash_json
from pytest_rea.captures.discovery import REPLAYED, is_directory, path_exists
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.manifest import LayoutFields
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import get_turn_prefix
from pytest_rea.models import StoredModel, parse_model, restrict_to
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.views.files import FolderFiles
from pytest_rea.views.filesystem_layout import DeclaredLayout

FORMAT = "pytest-rea.replayed/1"
SOLUTION_FILE = "solution.json"
# These lie in `replayed/`. Checks ignore them, as they do any hidden file that they do not name.
RECORD_FILE = ".rea-replay.json"
SCREENSHOT_FILE = ".rea-screenshot.png"


class RunRecord(StoredModel):
    """The contents of `RECORD_FILE`: what the run started from, and what git does not store of its home."""

    format: Annotated[str, restrict_to([FORMAT])]
    solution_sha256: str
    seed_checkpoint: str
    end_checkpoint: str
    # Why the solution was not played to its end.
    error: str | None = None
    # Whether it differed from the recording in the edit. A draft does not rely on this, but compares them again.
    differs: bool = False
    layout: LayoutFields = Field(default_factory=LayoutFields)


def read_solution_fields(capture: Capture) -> Any:
    """Return the JSON value of the solution of `capture`, or None if it has none."""
    file = capture.directory / SOLUTION_FILE
    return read_json(file) if path_exists(file) else None


def compute_solution_digest(fields: Any) -> str:
    """Return a digest of the solution `fields` that its indentation and key order do not affect."""
    return hash_json(fields)


def format_calibrate_command(directory: Path) -> str:
    return f"rea calibrate {shlex.quote(str(directory))}"


def select_layout(layout: DeclaredLayout, prefix: str) -> DeclaredLayout:
    """Return the part of `layout` whose paths start with `prefix`, without that."""
    directories = [path.removeprefix(prefix) for path in layout.empty_folders if path.startswith(prefix)]
    modes = {path.removeprefix(prefix): mode for path, mode in layout.modes.items() if path.startswith(prefix)}
    return DeclaredLayout(directories, modes)


class SecondRun:
    """The run in the directory `home`, which is the `replayed/` of `case` or is about to become it.

    Attributes:
        state: The home at the end of the run, or at the end of the turn if `case` is one turn of a task.
    """

    def __init__(self, case: Case, home: Path) -> None:
        self.case = case
        self.home = home
        self.record = parse_model(RunRecord, read_json(home / RECORD_FILE), str(home / RECORD_FILE))
        layout = DeclaredLayout.from_json(self.record.layout.model_dump())
        prefix = get_turn_prefix(case.capture.turn) if case.capture.turn else ""
        if not is_directory(home / prefix):
            # The last turn has no snapshot.
            prefix = ""
        self.state = FileViews(FolderFiles(home / prefix, stated=select_layout(layout, prefix)), case.limits)

    @cached_property
    def solution_fields(self) -> Any:
        return read_solution_fields(self.case.capture)

    @property
    def is_stale(self) -> bool:
        """Whether the capture now has another solution than the one that was played."""
        fields = self.solution_fields
        return fields is not None and compute_solution_digest(fields) != self.record.solution_sha256

    @cached_property
    def typed_text(self) -> str:
        """The text of the solution's `type` steps, one per line."""
        steps = self.solution_fields.get("steps") if isinstance(self.solution_fields, dict) else None
        steps = steps if isinstance(steps, list) else []
        return "\n".join(str(step.get("text", "")) for step in steps if isinstance(step, dict))

    def explain_failure(self) -> str | None:
        """Return why this run does not show that the solution solves the task, or None if it does."""
        solution = self.case.capture.directory / SOLUTION_FILE
        command = format_calibrate_command(self.case.capture.directory)
        if self.is_stale:
            return f"{solution} has changed since {self.home} was recorded; replay it with: {command}"
        grade = self.case.grade_state(self.state)
        if grade.passed and not self.record.error:
            return None
        return (
            f"{solution} does not solve the task: its second run, {self.home}, fails\n"
            f"{self.record.error or grade.explain()}\n"
            f"If the steps missed the edit, correct them and run: {command}\n"
            "If a check requires a value that varies between runs, exempt it, or run rea draft --update"
        )


def load_second_run(case: Case) -> SecondRun | None:
    """Return the second run of `case`, or None if it has none between its seed and end checkpoints.

    Raises:
        ReaError: The run's record is invalid.
    """
    capture = case.capture
    home = capture.directory / REPLAYED
    if not path_exists(home / RECORD_FILE):
        return None
    try:
        run = SecondRun(case, home)
    except ReaError as error:
        raise ReaError(f"{error}\nRemove {home}, and run: {format_calibrate_command(capture.directory)}") from None
    checkpoints = (run.record.seed_checkpoint, run.record.end_checkpoint)
    return run if capture.turn or checkpoints == (capture.seed_checkpoint, capture.end_checkpoint) else None
