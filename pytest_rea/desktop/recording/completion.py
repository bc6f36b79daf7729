"""Adds the re-save and the second run to a new capture. The capture is valid without them, so failures are reported."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_rea.captures.discovery import REPLAYED, RESAVED
from pytest_rea.captures.load import load_capture
from pytest_rea.desktop.recording.open_recordings import RecordedCapture
from pytest_rea.desktop.recording.resaves import Resave, by_hand
from pytest_rea.desktop.recording.second_runs import explain_mismatches, make_second_run
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import open_case
from pytest_rea.tasks.second_run import format_calibrate_command

type SecondRunOutcome = Literal["matched", "differed", "failed", "skipped"]
SECOND_RUN_SUMMARIES = {
    "matched": f"repeated the edit, and is kept as {REPLAYED}/",
    "differed": "DIFFERS from the recording in the edit",
    "failed": "could not be made",
    "skipped": "none",
}


class CaptureResult(NamedTuple):
    """What was stored for a new capture.

    Attributes:
        resaved_files: The paths in `resaved/`.
        second_run: The outcome of playing the solution again: `matched`, `differed`, `failed` or `skipped`.
        warnings: What the author should look at before drafting.
    """

    resaved_files: list[str]
    second_run: SecondRunOutcome
    warnings: list[str]


def complete_capture(
    directory: Path,
    recorded: RecordedCapture,
    sandbox: Sandbox | None,
    tell: Callable[[str], None],
    makes_resave: bool = True,
    makes_second_run: bool = True,
) -> CaptureResult:
    """Add `resaved/` and `replayed/` to the capture in `directory`. `tell` takes progress and each new warning."""
    warnings = list(recorded.notes)

    def add_warning(message: str) -> None:
        warnings.append(message)
        tell(message)

    resaved_files = []
    if makes_resave:
        tell("Opening the seed again, to save it with no edit.")
        try:
            resaved_files = Resave(load_capture(directory), (), tell, sandbox).make()
        except ReaError as error:
            cause = f"There is no {RESAVED}/, so a draft will have to guess what saving does: {error}"
            add_warning(f"{cause}\n{by_hand(directory)}")
    if not makes_second_run or not (directory / FILE_NAME).exists():
        return CaptureResult(resaved_files, "skipped", warnings)
    try:
        mismatches = make_second_run(open_case(directory), sandbox, tell, recorded.paced_solution)
    except (ReaError, OSError) as error:
        add_warning(f"There is no second run: {error}\nTo try again, run: {format_calibrate_command(directory)}")
        return CaptureResult(resaved_files, "failed", warnings)
    if mismatches:
        add_warning(f"Warning: {explain_mismatches(directory, mismatches)}")
    return CaptureResult(resaved_files, "differed" if mismatches else "matched", warnings)
