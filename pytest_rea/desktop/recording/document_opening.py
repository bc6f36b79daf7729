"""Opens a document in its default handler, so that it can be saved again."""

import mimetypes
import time

from pytest_rea.desktop.applications.entries import list_handlers
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.recording.role_detection import is_named_in
from pytest_rea.desktop.recording.save_keys import BUSY_SECONDS, MAX_DIALOGS, clear_dialogs, press
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.x11.windows import Window, open_windows
from pytest_rea.errors import Refused

POLL_SECONDS = 0.2


def has_handler(launch: Launch, path: str) -> bool:
    """Return whether an application that `launch` offers may open `path`. Only its content tells an unknown type."""
    if not launch.settings.desktop and not launch.settings.packages:
        return False
    mime_type = mimetypes.guess_file_type(path)[0]
    mime_types = {mime_type, "text/plain"} if mime_type and mime_type.startswith("text/") else {mime_type}
    handlers = list_handlers(launch.packages, includes_installed=False)
    return mime_type is None or any(mime_types.intersection(entry.mime_types) for entry in handlers)


def open_document(session: Session, path: str) -> Window:
    """Return the window in which the default handler shows `path`. A dialog before it gets its default answer.

    Raises:
        Refused: No handler starts, or no window's title names `path` within `BUSY_SECONDS`.
    """
    process = session.start_program(["xdg-open", f"{session.inner_home}/{path}"])
    deadline = time.monotonic() + BUSY_SECONDS
    answer_count = 0
    while time.monotonic() < deadline and answer_count <= MAX_DIALOGS:
        session.wait_until_idle(seconds=BUSY_SECONDS)
        if process.poll():
            raise Refused(f"no application of the capture's packages opens {path}")
        windows = open_windows(session)
        for window in windows:
            if not window.is_dialog and is_named_in(window.title, path, session.inner_home):
                clear_dialogs(session, window.window_class)
                return window
        if any(window.is_dialog and window.has_focus for window in windows):
            press(session, ["Enter"])
            answer_count += 1
        time.sleep(POLL_SECONDS)
    raise Refused(f"its default application was started, but no window's title names {path}")
