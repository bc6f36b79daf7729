"""Has an application save a document with no edit, by the keys that nearly all applications share."""

import contextlib
from functools import partial
from pathlib import Path

from pytest_rea.desktop.home_snapshots import settled_snapshot
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.recording.edit_detection import build_file_entry, doubt_about, read_text
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.x11.windows import Window, dialogs, open_windows
from pytest_rea.errors import Refused

SAVE, SAVE_AS, UNDO = ["Control", "s"], ["Control", "Shift", "s"], ["Control", "z"]
MARKER = "qzj"
MAX_DIALOGS = 4
ANSWER_SECONDS = 1.5
# Many applications ignore Ctrl+S in an unmodified document. If one saves later than this, Save As only saves again.
FIRST_SAVE_SECONDS = 0.5
BUSY_SECONDS = 60
QUIET_SECONDS = 0.5
# The more that a way of saving could have touched, the fewer of the document's words may be lost.
SAVE_MAY_LOSE, SAVE_AS_MAY_LOSE, UNDO_MAY_LOSE = 0.5, 0.1, 0.0


def press(session: Session, keys: list[str], repeat: int = 1) -> None:
    session.driver.press(keys, repeat)
    session.wait_until_idle(seconds=BUSY_SECONDS)


def clear_dialogs(session: Session, window_class: str | None) -> None:
    """Close what covers the application's window. What comes before that window, as for an import, is accepted."""

    def is_up() -> bool:
        return any(not one.is_dialog and window_class in (None, one.window_class) for one in open_windows(session))

    for _ in range(MAX_DIALOGS):
        session.wait_until_idle(seconds=BUSY_SECONDS)
        if not wait_for(is_up, ANSWER_SECONDS):
            # Should this be the document after all, its class is wrong, and nothing is saved.
            press(session, ["Enter"])
        elif any(dialog.has_focus for dialog in dialogs(session)):
            press(session, ["Escape"])
        else:
            return


def read_file_version(file: Path) -> tuple[int, int] | None:
    with contextlib.suppress(FileNotFoundError):
        status = file.stat()
        return status.st_ino, status.st_mtime_ns
    return None


class DocumentSaver:
    """Saves the document at `path`, which `window` shows. Raises `Refused` unless it was written, and unedited."""

    def __init__(self, session: Session, window: Window, path: str, seed: bytes) -> None:
        self.session = session
        self.window = window
        self.path = path
        self.file = session.home / path
        self.seed = seed
        # A palette may call itself a dialog, and stay open throughout.
        self.standing = {dialog.id for dialog in dialogs(session)}

    def save(self) -> str:
        """Try the gentlest way first, and return the one that worked."""
        self.session.display.ask("windowactivate", self.window.id)
        self.session.wait_until_idle()
        if self.session.display.ask("getactivewindow") != self.window.id:
            raise Refused(f"a dialog has the keyboard focus, so the window of {self.path} takes no input")
        for name, way, may_lose in (
            ("Save", partial(self.try_save, FIRST_SAVE_SECONDS), SAVE_MAY_LOSE),
            ("Save As", self.try_save_as, SAVE_AS_MAY_LOSE),
            ("typing and Undo", self.try_type_and_undo, UNDO_MAY_LOSE),
        ):
            if way():
                if doubt := doubt_about(self.path, self.seed, self.read_contents(), may_lose):
                    raise Refused(f"after {name}, {doubt}")
                return name
        raise Refused(f"{self.session.program} did not write {self.path} on Ctrl+S or Ctrl+Shift+S")

    def try_save(self, timeout: float = ANSWER_SECONDS) -> bool:
        before = read_file_version(self.file)
        press(self.session, SAVE)
        return self.confirm(before, timeout)

    def try_save_as(self) -> bool:
        press(self.session, SAVE_AS)
        if not wait_for(self.find_dialog, ANSWER_SECONDS):
            return False
        # With the file out of the way nothing asks whether to replace it, a question whose default is often No.
        self.file.unlink(missing_ok=True)
        press(self.session, ["Control", "a"])
        self.session.driver.type_text(f"{self.session.inner_home}/{self.path}")
        self.session.wait_until_idle()
        press(self.session, ["Enter"])
        if not self.confirm(None):
            raise Refused(f"Save As did not write {self.path}")
        return True

    def try_type_and_undo(self) -> bool:
        """Type a marker, undo it, and save after each. This proves that the keys were text input and were undone."""
        self.session.driver.type_text(MARKER)
        self.session.wait_until_idle()
        if self.find_dialog() or not self.try_save():
            return False
        in_seed = self.count_markers(self.seed)
        if self.count_markers(self.read_contents()) <= in_seed:
            raise Refused(f"{self.path} is saved only after typing, and the typed text cannot be found in it")
        # The typing may have replaced a selection, which takes one more step to bring back.
        press(self.session, UNDO, len(MARKER) + 2)
        if not self.try_save() or self.count_markers(self.read_contents()) != in_seed:
            raise Refused(f"{self.path} is saved only after typing, and Undo did not remove the typed text")
        return True

    def confirm(self, before: tuple[int, int] | None, timeout: float = ANSWER_SECONDS) -> bool:
        """Give each question its default answer, as to keep the format, and say whether the file was written."""

        def is_written() -> bool:
            return read_file_version(self.file) not in (before, None)

        asked = None
        for _ in range(MAX_DIALOGS):
            wait_for(lambda: is_written() or self.find_dialog(), ANSWER_SECONDS if asked else timeout)
            self.session.wait_until_idle(seconds=BUSY_SECONDS)
            if not (question := self.find_dialog()):
                break
            asked = question
            press(self.session, ["Enter"])
        self.session.require_no_crash()
        if asked and (self.find_dialog() or not is_written()):
            raise Refused(f"saving {self.path} stopped at the dialog {asked.title!r}")
        return is_written()

    def find_dialog(self) -> Window | None:
        return next((one for one in dialogs(self.session) if one.has_focus and one.id not in self.standing), None)

    def read_contents(self) -> bytes:
        return settled_snapshot(self.session.home, QUIET_SECONDS).files.get(self.path, b"")

    def count_markers(self, data: bytes) -> int:
        return read_text(build_file_entry(self.path, data)).lower().count(MARKER)
