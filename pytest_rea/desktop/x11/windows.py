"""An application's windows, as the window manager knows them."""

import contextlib
import re
from typing import NamedTuple

from pytest_rea.desktop.processes.programs import DesktopError, run_program
from pytest_rea.desktop.processes.reaper import read_proc
from pytest_rea.desktop.session import Session

PROPERTIES = ("WM_CLASS", "WM_TRANSIENT_FOR", "_NET_WM_WINDOW_TYPE", "_NET_WM_PID")


class Window(NamedTuple):
    id: str
    title: str
    window_class: str
    is_dialog: bool
    has_focus: bool
    pid: int | None


def find_outer_pid(session: Session, inner_pid: str) -> int | None:
    """Return this machine's id of the session's process that knows itself as `inner_pid`."""
    for process in session.processes():
        if re.search(rf"^NSpid:.*\s{inner_pid}$", read_proc(process.pid, "status").decode("latin-1"), re.MULTILINE):
            return process.pid
    return None


def open_windows(session: Session) -> list[Window]:
    """Return the open windows of `session`, with the focused one first."""
    display = session.display
    active = display.ask("getactivewindow")
    windows = []
    for window in session.windows():
        # It may have closed since it was listed.
        with contextlib.suppress(DesktopError):
            printed = run_program(["xprop", "-id", window, *PROPERTIES], display.environment)
            if classes := re.findall(r'"(.*?)"', printed):
                is_dialog = "_TYPE_DIALOG" in printed or "window id #" in printed
                pid = re.search(r"_NET_WM_PID\(CARDINAL\) = (\d+)", printed)
                title = display.ask("getwindowname", window)
                outer_pid = find_outer_pid(session, pid[1]) if pid else None
                windows.append(Window(window, title, classes[-1], is_dialog, window == active, outer_pid))
    return sorted(windows, key=lambda window: not window.has_focus)


def main_window(session: Session) -> Window | None:
    """Return the application's main window, which is a dialog only if there is no other window."""
    return min(open_windows(session), key=lambda window: window.is_dialog, default=None)


def dialogs(session: Session) -> list[Window]:
    return [window for window in open_windows(session) if window.is_dialog]
