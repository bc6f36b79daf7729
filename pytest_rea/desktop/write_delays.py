"""How long grading waits for a file that an application writes by a timer."""

from pytest_rea.captures.browser_profiles import get_commit_intervals
from pytest_rea.captures.capture import Capture
from pytest_rea.captures.roles import is_under
from pytest_rea.errors import ReaError
from pytest_rea.grading.evaluate import files_read
from pytest_rea.tasks.case import Case


def get_capture_delays(capture: Capture) -> dict[str, float]:
    """Return the seconds from an input to the write of each file of `capture` that is written late."""
    return get_commit_intervals(capture.roles) | dict(capture.recording.write_delays)


def select_task_delays(case: Case) -> dict[str, float]:
    """Return the delays of the files that the checks of `case` read. Without a valid task, return every delay."""
    delays = get_capture_delays(case.capture)
    try:
        checks = case.task.checks if delays else []
    except ReaError:
        checks = []
    if not checks:
        return delays
    read_paths = [path for check in checks for path in files_read(check, delays)]
    return {path: seconds for path, seconds in delays.items() if is_under(path, read_paths)}
