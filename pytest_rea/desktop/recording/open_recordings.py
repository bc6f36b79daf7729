"""A capture or an attempt whose application is still running. `Recorder` opens them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.desktop.conversation import Conversation
from pytest_rea.desktop.home_snapshots import read_home, settled_snapshot
from pytest_rea.desktop.recording.solution_writer import SolutionWriter
from pytest_rea.desktop.recording.turns import build_response_files
from pytest_rea.desktop.recording.write_monitor import WriteMonitor
from pytest_rea.desktop.recording.writers import CaptureWriter, write_attempt
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Solution, Step
from pytest_rea.desktop.x11.windows import dialogs

QUIET_SECONDS = 1.5


class RecordedCapture(NamedTuple):
    manifest: dict[str, Any]
    # The recorded steps with all of the person's pauses, if that differs from the solution that was written.
    paced_solution: Solution | None
    # What the author should look at before drafting.
    notes: list[str]


@dataclass(frozen=True)
class MonitoredSession:
    session: Session
    write_monitor: WriteMonitor
    tell: Callable[[str], None]

    def read_settled_files(self, detects_timers: bool = False) -> dict[str, bytes]:
        """Wait for pending writes, and return the files of the home with the evidence."""
        self.session.wait_until_idle()
        self.write_monitor.wait_for_writes(detects_timers)
        snapshot = settled_snapshot(self.session.home, QUIET_SECONDS)
        if not snapshot.settled:
            self.tell("Files are still changing, so they are taken as they are now.")
        return self.session.evidence.overlay_files(snapshot.files)


class OpenCapture:
    """A new capture. The constructor takes the checkpoint `seed`."""

    def __init__(self, monitored: MonitoredSession, writer: CaptureWriter, solution_writer: SolutionWriter) -> None:
        self.monitored = monitored
        self.session = monitored.session
        self.writer = writer
        self.solution_writer = solution_writer
        self.take_checkpoint("seed")
        self.first_dialogs = {dialog.title for dialog in dialogs(self.session)}

    def sample_programs(self) -> None:
        """Note the current window titles and programs, from which capture.json is derived."""
        self.writer.titles.update(self.session.titles())
        self.writer.session_fields.tracker.sample()

    def take_checkpoint(self, name: str, response: Step | None = None) -> None:
        writer = self.writer
        files = self.monitored.read_settled_files(detects_timers=True) | build_response_files(response)
        if response:
            self.solution_writer.add_response(response)
        self.sample_programs()
        files = writer.select_files_to_keep(files)
        writer.write_delays = self.monitored.write_monitor.measure_delays({*writer.known, *files})
        writer.add(name, files)
        self.monitored.tell(f"Checkpoint {name}: {len(files)} file{'s' * (len(files) != 1)}.")

    def end_turn(self, response: Step) -> None:
        names = (f"turn-{number}" for number in count(1))
        self.take_checkpoint(next(name for name in names if not self.writer.find_name_problem(name)), response)

    def keep_interrupted_files(self) -> None:
        files = self.writer.select_files_to_keep(self.session.evidence.overlay_files(read_home(self.session.home)))
        if files != self.writer.latest:
            self.writer.add("interrupted", files)

    def finalize_settings(self) -> RecordedCapture:
        """Remove the settings that the seed does not need. Call it after the session is closed."""
        notes = self.writer.notes()
        for title in sorted(self.first_dialogs):
            notes.append(
                f"The application started with the dialog {title!r}, which an agent may meet too. "
                "To avoid it, put settings that turn it off in the --from directory."
            )
        for note in notes:
            self.monitored.tell(note)
        self.writer.trim_settings(self.first_dialogs)
        return RecordedCapture(self.writer.build_manifest(), self.solution_writer.paced_solution, notes)


class OpenAttempt:
    """An attempt at `capture`, from its shipped seed."""

    def __init__(self, monitored: MonitoredSession, capture: Capture, follow_ups: Sequence[FollowUp]) -> None:
        self.monitored = monitored
        self.session = monitored.session
        self.capture = capture
        self.initial_files = read_home(self.session.home)
        # A person's input has no steps to count, and an interruption has no snapshot.
        follow_ups = [follow_up for follow_up in follow_ups if not follow_up.after_steps]
        self.conversation = Conversation(self.session, capture.served_paths, follow_ups)

    def end_turn(self, response: Step) -> None:
        self.monitored.read_settled_files()
        self.conversation.respond(response)

    def write_home(self, directory: Path, response: Step | None) -> None:
        """End the attempt with `response`, if there is one, and write its home to `directory`."""
        if response:
            self.end_turn(response)
        write_attempt(directory, self.capture, self.session, self.initial_files, self.monitored.read_settled_files())
