"""Which of the settings that an application writes as it starts a capture should keep.

The seed is taken while the application runs. What it wrote by then may spare the next start a first-run dialog, may
make that start look like one after a crash, and is mostly made again anyway. So it is tried, not assumed.
"""

from collections.abc import Collection, Iterable

from pytest_rea.captures.roles import is_under, owner_of
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.processes.programs import DesktopError, MissingProgram
from pytest_rea.desktop.recording.role_detection import is_visible
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.x11.windows import open_windows
from pytest_rea.sandbox.protocol import SandboxError


def select_settings_paths(paths: Iterable[str], documents: Iterable[str]) -> set[str]:
    """Return the hidden files of `paths` whose directory contains none of `documents`."""
    beside = {owner_of(document) for document in documents}
    return {path for path in paths if not is_visible(path) and not is_under(path, beside)}


def list_blocking_windows(start: Launch, without: Collection[str] = ()) -> set[str]:
    """Return the titles of the dialogs that a launch shows, and of any window that replaces the application's."""
    files = {path: data for path, data in start.files.items() if path not in without}
    with Session(start._replace(files=files, window_class=None)) as session:
        windows = open_windows(session)
    is_up = any(window.window_class == start.window_class for window in windows)
    return {window.title for window in windows if window.is_dialog or not is_up}


def select_settings_to_revert(
    start: Launch, written: set[str], untouched: set[str], first_dialogs: set[str]
) -> set[str]:
    """Return the settings in `written` to revert. `untouched` are those that are new and unchanged since the launch."""
    try:
        shown = list_blocking_windows(start, without=untouched)
        if not shown <= first_dialogs:
            return written
        if shown and untouched and not list_blocking_windows(start):
            return set()
    except MissingProgram, SandboxError:
        return set()
    except DesktopError:
        return written
    return untouched
