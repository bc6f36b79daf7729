"""Whether a task's window is maximised for an agent. It is, unless that could change what was proved of the task."""

import re
from typing import NamedTuple

from pytest_rea.desktop.solution import FILE_NAME, Solution, Step, load_solution
from pytest_rea.grading.evaluate import compares_with_the_capture, files_read, simple_checks
from pytest_rea.tasks.case import Case
from pytest_rea.views.limits import Unreadable

# They move by what fits in the window, or in one of its lines.
KEYS_THAT_GO_BY_THE_WINDOW = {"ArrowDown", "ArrowUp", "End", "Home", "PageDown", "PageUp"}
CHORDS_THAT_DO_NOT = ({"Control", "End"}, {"Control", "Home"})
POINTER_ACTIONS = ("click", "drag", "hover", "scroll", "pointer_down", "pointer_up")
WINDOW_WORDS = re.compile(rb"geometry|maximi[sz]|window|width", re.IGNORECASE)
ADVICE = f'so the window is not maximised. Add "maximized": true to {FILE_NAME}, and prove it with --rea-replay'


class WindowSize(NamedTuple):
    maximized: bool
    # Why it is not, unless the solution asks for that.
    warning: str | None = None


def goes_by_the_window(step: Step) -> bool:
    if step.action in POINTER_ACTIONS:
        return True
    keys = {key.lower() for key in step.arguments.get("keys", ())}
    if any(keys >= {key.lower() for key in chord} for chord in CHORDS_THAT_DO_NOT):
        return False
    return any(key.lower() in keys for key in KEYS_THAT_GO_BY_THE_WINDOW)


def depends_on_screen_size(solution: Solution) -> bool:
    """Return whether a step of `solution` may act differently, or be invalid, on a screen of another size."""
    return any(step.action == "zoom" or goes_by_the_window(step) for step in solution)


def mentions_windows(case: Case, path: str) -> bool:
    try:
        return any(WINDOW_WORDS.search(files.read(path) or b"") for files in (case.capture.seed, case.capture.end))
    except Unreadable:
        return True


def list_compared_settings(case: Case) -> list[str]:
    """Return the compared settings files, in which an application may store that its window is maximised."""
    settings = [path for path, role in case.capture.roles.items() if role == "application_state"]
    comparing = [part for check in case.task.checks for part in simple_checks(check) if compares_with_the_capture(part)]
    compared = [path for check in comparing for path in files_read(check, settings) if path in settings]
    return [path for path in compared if mentions_windows(case, path)]


def load_stored_solution(case: Case) -> Solution | None:
    file = case.capture.directory / FILE_NAME
    return load_solution(file) if file.exists() else None


def window_size(case: Case, solution: Solution | None) -> WindowSize:
    if solution and solution.maximized is not None:
        return WindowSize(solution.maximized)
    if solution and any(map(goes_by_the_window, solution)):
        return WindowSize(False, f"the solution's steps depend on the window's size, {ADVICE}")
    if settings := list_compared_settings(case):
        return WindowSize(False, f"the task compares {settings[0]}, which may hold the window's size, {ADVICE}")
    return WindowSize(True)
