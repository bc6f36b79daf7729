"""Records an edit: a person, or a solution, works in the application while its files are kept at checkpoints."""

import os
import select
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.maximizing import load_stored_solution
from pytest_rea.desktop.playback import play_stepwise
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.programs import DesktopError, require
from pytest_rea.desktop.recording.nested_display import WINDOW_TITLE, NestedServer
from pytest_rea.desktop.recording.open_recordings import MonitoredSession, OpenAttempt, OpenCapture, RecordedCapture
from pytest_rea.desktop.recording.resaves import Resave
from pytest_rea.desktop.recording.second_runs import is_maximized
from pytest_rea.desktop.recording.session_fields import SessionFields, describe_start
from pytest_rea.desktop.recording.solution_writer import SolutionWriter
from pytest_rea.desktop.recording.turns import build_response_step
from pytest_rea.desktop.recording.write_monitor import WriteMonitor
from pytest_rea.desktop.recording.writers import CaptureWriter, get_attempt_directory, require_free
from pytest_rea.desktop.session import Session, require_application
from pytest_rea.desktop.solution import RESPONSE_ACTIONS, Solution, Step
from pytest_rea.desktop.x11.display import Display
from pytest_rea.grading.host_names import Host
from pytest_rea.tasks.case import Case

POLL_SECONDS = 0.3
STANDARD_INPUT = 0
# The application can lose its display shortly before Xephyr has exited.
SERVER_EXIT_SECONDS = 2


def match_episode_window(launch: Launch, case: Case) -> Launch:
    """Return `launch` with the window and the screen that an episode of `case` has."""
    solution = load_stored_solution(case)
    screen_size = solution.screen_size if solution else launch.screen_size
    return launch._replace(maximized=is_maximized(case, solution), screen_size=screen_size)


@dataclass(frozen=True)
class Recorder:
    start: Launch
    # Takes progress and notes, for people.
    tell: Callable[[str], None]
    headless: bool = False
    # Played in place of a person, with no window on the user's desktop. A `StepRecorder` appends to them.
    steps: Sequence[Step] | None = None
    # The `done` or `fail` that ends the recording. It is also the last of any `steps`.
    response: Step | None = None

    @cached_property
    def nested_server(self) -> NestedServer | None:
        """What shows the screen on the user's desktop, if a person works there."""
        return None if self.steps is not None or self.headless else NestedServer(Display.connect_to_user_display())

    @cached_property
    def write_monitor(self) -> WriteMonitor:
        return WriteMonitor(listens_to_display=self.steps is None)

    @contextmanager
    def open_capture(
        self, directory: Path, alias: Host | None = None, documents: Sequence[str] = (), state_paths: Sequence[str] = ()
    ) -> Iterator[OpenCapture]:
        """Start the application and write the seed to `directory`. On exit, write the solution and end the session."""
        require_free(directory, "Choose another directory, or add an attempt to this one with --as")
        require("xprop", *(["dconf"] if alias else []))
        session_fields = SessionFields()
        with (
            self._launch_session(alias, session_fields) as monitored,
            SolutionWriter(directory, monitored.session, self.steps, self.tell) as solution_writer,
        ):
            session = monitored.session
            writer = CaptureWriter(directory, self.start, session, alias, documents, state_paths, session_fields)
            yield OpenCapture(monitored, writer, solution_writer)

    @contextmanager
    def open_attempt(self, capture: Capture, follow_ups: Sequence[FollowUp] = ()) -> Iterator[OpenAttempt]:
        """Start the application for an attempt at `capture`. On exit, end the session."""
        # Only writing may need it, but by then the work would be lost.
        require("dconf")
        with self._launch_session() as monitored:
            yield OpenAttempt(monitored, capture, follow_ups)

    def record_capture(
        self, directory: Path, alias: Host | None = None, documents: Sequence[str] = (), state_paths: Sequence[str] = ()
    ) -> RecordedCapture:
        """Write a plain capture with its solution. After a crash or an interrupt, what was taken stays."""
        with self.open_capture(directory, alias, documents, state_paths) as capture:
            try:
                for name in self._iterate_events(
                    capture.session, "Make the edit and save it", "checkpoint NAME, done or stop"
                ):
                    capture.sample_programs()
                    if isinstance(name, Step):
                        capture.end_turn(name)
                    elif name is not None and (problem := capture.writer.find_name_problem(name)):
                        self.tell(problem)
                    elif name is not None:
                        capture.take_checkpoint(name)
                capture.take_checkpoint("end", self.response)
            except KeyboardInterrupt, DesktopError:
                capture.keep_interrupted_files()
                self.tell(f"The recording was cut short. {directory} keeps: {', '.join(capture.writer.checkpoints)}.")
                raise
        return capture.finalize_settings()

    def record_attempt(self, capture: Capture, name: str, follow_ups: Sequence[FollowUp] = ()) -> Path:
        """Write `right/NAME` or `wrong/NAME`. An attempt that is cut short has earned no label, and is not kept."""
        directory = get_attempt_directory(capture, name)
        with self.open_attempt(capture, follow_ups) as attempt:
            self._record_until_finished(attempt.session, "Make the edit and save it", attempt)
            attempt.write_home(directory, self.response)
        return directory

    def record_resave(self, resave: Resave) -> list[str]:
        """Write `resaved/` from what a person, or a solution, saves. Returns the files kept."""
        require("dconf")
        with self._launch_session() as monitored:
            before = resave.versions_at_start(monitored.session)
            self._record_until_finished(monitored.session, "Save each document with no edit")
            monitored.read_settled_files()
            return resave.keep(monitored.session, before)

    def _record_until_finished(self, session: Session, job: str, attempt: OpenAttempt | None = None) -> None:
        commands = "done or stop" if attempt and attempt.conversation.follow_ups else "stop"
        for name in self._iterate_events(session, job, commands):
            if isinstance(name, Step) and attempt:
                attempt.end_turn(name)
                self.tell(attempt.conversation.describe_outcome())
            elif isinstance(name, str):
                self.tell("Only a new capture has checkpoints. Type stop when this is done.")

    @contextmanager
    def _launch_session(
        self, alias: Host | None = None, session_fields: SessionFields | None = None
    ) -> Iterator[MonitoredSession]:
        """Yield the application's session, on the screen that an episode has. In the sandbox, `alias` is the host."""
        start = self.start._replace(recorded_host=alias or self.start.recorded_host)
        start = start._replace(services=[*start.services, self.write_monitor])
        require_application(start.command, start.package)
        if session_fields:
            start = session_fields.prepare_launch(start)
        if isinstance(self.steps, Solution):
            start = start._replace(maximized=bool(self.steps.maximized), screen_size=self.steps.screen_size)
        if self.nested_server:
            start = start._replace(start_server=self.nested_server.start_server)
        self.tell(describe_start(start))
        with Session(start) as session:
            if self.nested_server:
                self.tell(f"It is in the window {WINDOW_TITLE!r}. Only the input to that window is recorded.")
            elif self.steps is None:
                self.tell(f"It is on display {session.display.name.removeprefix('unix/')}.")
            yield MonitoredSession(session, self.write_monitor, self.tell)

    def _iterate_events(self, session: Session, job: str, commands: str) -> Iterator[str | Step | None]:
        """Yield each checkpoint's name, each `done` that ends a turn, and None when idle, until the recording ends."""
        if self.steps:
            steps = self.steps[:-1] if self.steps[-1].action in RESPONSE_ACTIONS else self.steps
            for _, step in zip(play_stepwise(session, self.write_monitor.track_steps(steps)), steps, strict=True):
                yield step if step.action == "done" else None
        else:
            self.tell(f"Ready. {job}. Type {commands} here, or close the application.")
            for line in self._read_input_lines(session):
                word, _, name = line.strip().partition(" ")
                if word == "stop" and not name:
                    break
                if word == "done":
                    yield build_response_step(name.strip())
                    continue
                if word not in ("", "checkpoint"):
                    self.tell(f"Type {commands}.")
                yield name.strip() if word == "checkpoint" else None
        server = self.nested_server
        if not (server and session.has_crashed() and wait_for(server.is_closed, SERVER_EXIT_SECONDS)):
            session.require_no_crash()

    def _read_input_lines(self, session: Session) -> Iterator[str]:
        """Yield the lines of standard input while the application runs, and an empty string when there is none."""
        pending, sources = b"", [STANDARD_INPUT]
        while session.is_alive():
            if not select.select(sources, [], [], POLL_SECONDS)[0]:
                yield ""
                continue
            chunk = os.read(STANDARD_INPUT, 4096)
            *lines, pending = (pending + (chunk or b"\n")).split(b"\n")
            yield from (line.decode(errors="replace") for line in lines)
            if not chunk:
                if self.headless or os.isatty(STANDARD_INPUT):
                    return
                # Started from a menu or a script: the person can still close the window.
                sources = []
