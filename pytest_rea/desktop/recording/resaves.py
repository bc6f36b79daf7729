"""A capture's `resaved/`: its seed, opened by the application and saved with no edit."""

import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from pytest_rea.captures.browser_profiles import list_browser_files
from pytest_rea.captures.capture import Capture
from pytest_rea.captures.discovery import RESAVED
from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.home_snapshots import settled_snapshot, versions, write_home
from pytest_rea.desktop.processes.process_group import START_SECONDS, wait_for
from pytest_rea.desktop.processes.programs import require
from pytest_rea.desktop.recording import role_detection
from pytest_rea.desktop.recording.document_opening import has_handler, open_document
from pytest_rea.desktop.recording.edit_detection import doubt_about, reads_as_end
from pytest_rea.desktop.recording.initial_state import start_from_capture
from pytest_rea.desktop.recording.save_keys import QUIET_SECONDS, SAVE_MAY_LOSE, DocumentSaver, clear_dialogs, press
from pytest_rea.desktop.seeding import rewrite_home_file
from pytest_rea.desktop.session import Session, require_application
from pytest_rea.desktop.x11.windows import Window, dialogs, open_windows
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.grading.temporary_files import is_sidecar
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.writing import is_vacant

# No application's default, so that whatever holds the window's size and place is seen to change.
WINDOW_SIZE, WINDOW_POSITION = (1013, 677), (37, 41)
CLOSE_SECONDS = 10


def has_resave(capture: Capture) -> bool:
    if any(name == RESAVED for name, _ in capture.recording.checkpoints):
        raise ReaError(f"{capture.directory}: {RESAVED}/ is one of its checkpoints. Rename that first")
    return not is_vacant(capture.directory / RESAVED)


def by_hand(directory: Path, command: Sequence[str] = ()) -> str:
    words = ["rea", "capture", str(directory), "--as", RESAVED, *(["--", *command] if command else [])]
    advice = "To record the re-save by hand, run this, save each document with no edit, and type stop"
    return f"{advice}:\n  {shlex.join(words)}"


def edited_documents(capture: Capture, documents: Sequence[str]) -> list[str]:
    """Those changed where they lie: a file that was moved or removed was not saved."""
    at_end = set(capture.end.paths())
    return [path for path in documents if path in at_end and capture.recording.has_changed(path, 0, capture.end_index)]


class Resave:
    """Watches one run of the application on a capture's seed, and keeps what it saves."""

    def __init__(
        self,
        capture: Capture,
        command: Sequence[str],
        tell: Callable[[str], None],
        sandbox: Sandbox | None = DEFAULT_SANDBOX,
    ) -> None:
        self.capture = capture
        self.tell = tell
        start = start_from_capture(capture, command, tell, sandbox)
        # As recorded, not as shipped: the re-save is compared with it word for word.
        self.seed = {path: capture.seed.read(path) or b"" for path in start.files}
        self.documents = [path for path in self.seed if capture.roles.get(path) == "document"]
        self.documents = [path for path in self.documents if not is_evidence_path(path)]
        self.edited = edited_documents(capture, self.documents)
        self.home = str(capture.host.home or SHIPPED_HOST.home)
        self.start = start._replace(files=self.seed)
        if command and not any(is_under(path, self.arguments()) for path in self.seed):
            # One command then serves many captures.
            self.start = self.start._replace(command=[*command, *(self.edited or self.documents)[:1]])

    def arguments(self) -> list[str]:
        return role_detection.named_paths(self.start.command, self.home, self.start.working_directory)

    def make(self) -> list[str]:
        """Do it all on a private display. Returns the files kept: none, where there is nothing to save."""
        require_application(self.start.command, self.start.package)
        require("xprop")
        openable_paths = [path for path in self.edited if has_handler(self.start, path)]
        if self.start.settings.desktop or self.start.settings.packages:
            for path in sorted(set(self.edited) - set(openable_paths)):
                self.tell(f"No default application among the capture's packages opens {path}.")
        if not self.start.has_application and not openable_paths:
            return []
        state_files = {path for path, role in self.capture.roles.items() if role == "application_state"}
        if state_files and not self.documents and state_files <= set(list_browser_files(self.capture.roles)):
            return []
        # Any window will do at first, since a dialog may have to be answered before the application's own appears.
        with Session(self.start._replace(window_class=None)) as session:
            session.window_class = self.start.window_class
            if self.start.has_application:
                clear_dialogs(session, session.window_class)
                session.wait_for_window(START_SECONDS)
            shown = self.shown_documents(session)
            for path in openable_paths:
                if path not in shown:
                    shown[path] = open_document(session, path)
            before = self.versions_at_start(session)
            if self.edited and not shown:
                raise Refused(f"no window title of {session.program} names {self.edited[0]}")
            for window in open_windows(session):
                if not window.is_dialog:
                    session.display.ask(
                        "windowsize", window.id, *WINDOW_SIZE, "windowmove", window.id, *WINDOW_POSITION
                    )
            for path, window in shown.items():
                # On a desktop, a document that was only read may be in a viewer, which cannot save.
                if path in self.edited or not self.start.settings.desktop:
                    self.save(session, window, path)
            close(session)
            return self.keep(session, before)

    def save(self, session: Session, window: Window, path: str) -> None:
        try:
            way = DocumentSaver(session, window, path, self.start.as_seeded(path, session.inner_home)).save()
        except Refused as refusal:
            if self.edited:
                raise
            # The task is about something else, so the rest of the re-save is still of use.
            self.tell(f"{path} is left out of the re-save: {refusal}.")
            self.documents.remove(path)
        else:
            self.tell(f"Saved {path} by {way}.")

    def shown_documents(self, session: Session) -> dict[str, Window]:
        windows = [window for window in open_windows(session) if not window.is_dialog]
        shown: dict[str, Window] = {}
        named = set(self.arguments()) & set(self.documents)
        for window in windows:
            titled = {
                path for path in self.documents if role_detection.is_named_in(window.title, path, session.inner_home)
            }
            if len(likely := titled & named or titled) == 1:
                shown.setdefault(likely.pop(), window)
        # Some titles give the document's own heading, not its file.
        if not shown and windows and len(named) == 1:
            return {named.pop(): windows[0]}
        return shown

    def versions_at_start(self, session: Session) -> Mapping[str, object]:
        """A document that is merely opened has not been saved, whatever opening does to its file."""
        return {path: version for path, version in versions(session.home).items() if path in self.documents}

    def keep(self, session: Session, before: Mapping[str, object]) -> list[str]:
        """Write `resaved/`, from the documents written since `before` and the application's state."""
        files = settled_snapshot(session.home, QUIET_SECONDS).files
        session.require_no_crash()
        now = versions(session.home)
        saved = [path for path in self.documents if path in files and now.get(path) != before.get(path)]
        if self.edited and not set(self.edited) & set(saved):
            raise Refused(f"{session.program} did not write {self.edited[0]}")
        for path in saved:
            if doubt := doubt_about(path, self.start.as_seeded(path, session.inner_home), files[path], SAVE_MAY_LOSE):
                raise Refused(doubt)
            if path in self.edited and reads_as_end(path, self.seed[path], files[path], self.capture.end.read(path)):
                self.tell(f"The re-save of {path} reads as the end does. Unless no reading shows the edit, remove it.")
        kept = [*saved, *self.state_written(session, files)]
        kept += [path for path in files if is_sidecar(path, kept) and not path.endswith("-shm")]
        if kept:
            contents = {path: rewrite_as_recorded(self.capture, session.host, path, files[path]) for path in kept}
            write_home(self.capture.directory / RESAVED, contents, replace=True)
        for path in sorted(set(self.edited) - set(saved)):
            self.tell(f"{path} was not saved, so a draft has no re-save of it.")
        return sorted(set(kept))

    def state_written(self, session: Session, files: Mapping[str, bytes]) -> Collection[str]:
        state = [path for path in files if self.capture.roles.get(path) == "application_state"]
        # Their readings omit what the browser writes by itself.
        state = sorted(set(state) - set(list_browser_files(self.capture.roles)))
        given = [path for path in state if path in self.seed]
        changed = [path for path in given if files[path] != self.start.as_seeded(path, session.inner_home)]
        # Settings that the seed lacks are of use only to a task about settings.
        return changed if self.edited else [*changed, *(path for path in state if path not in self.seed)]


def rewrite_as_recorded(capture: Capture, host: Host, path: str, data: bytes) -> bytes:
    """Return `data`, saved on `host`, as though saved on the capture's. A host name that the seed's file has stays."""
    recorded = capture.host
    target = Host(*(part or placeholder for part, placeholder in zip(recorded, SHIPPED_HOST, strict=True)))
    seed = capture.seed.read(path) or b""
    if rewrite_home_file(path, seed, HostRewriter([host._replace(home=None)], target)) != seed:
        target = Host(target.home)
    return rewrite_home_file(path, data, HostRewriter([host], target))


def close(session: Session) -> None:
    """Many applications write their settings only on the way out. One that asks a question is left as it is."""
    for window in open_windows(session):
        if not dialogs(session):
            session.display.ask("windowactivate", window.id)
            press(session, ["Alt", "F4"])
    is_desktop = session.launch.settings.desktop
    wait_for(lambda: not (session.windows() if is_desktop else session.is_alive()) or dialogs(session), CLOSE_SECONDS)
