"""Measures how long after an input a recorded application writes each file, and waits for such writes."""

import contextlib
import math
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from posixpath import join
from typing import NamedTuple

from pytest_rea.captures import browser_profiles
from pytest_rea.captures.manifest import MAX_WRITE_DELAY_SECONDS
from pytest_rea.desktop.home_snapshots import versions
from pytest_rea.desktop.processes.idle_detection import DELAY_MARGIN_SECONDS
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.timers import find_waking_threads
from pytest_rea.desktop.recording.input.events import Button, Chord, Event, Text
from pytest_rea.desktop.recording.input.x_record import InputRecorder
from pytest_rea.desktop.recording.role_detection import is_by_product, is_visible
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Step
from pytest_rea.errors import ReaError

POLL_INTERVAL_SECONDS = 0.5
# Idle detection covers a write that follows the last input sooner.
MIN_DELAY_SECONDS = 2.5
# The longest timer that a recording waits for, unless the delay is already known.
MAX_TIMER_SECONDS = 15.0


class InputPeriod(NamedTuple):
    """The time from an input until the application had handled it."""

    start: float
    end: float


def convert_server_time(milliseconds: int) -> float:
    """Return the `time.time` of an X timestamp, which has the low 32 bits of the monotonic clock."""
    return time.time() - (int(time.monotonic() * 1000) - milliseconds) % (1 << 32) / 1000


class WriteMonitor:
    """A `Service` that watches the home of one session. Times are those of `time.time`, which also stamps files.

    With `listens_to_display` it records a person's input. Played steps must go through `track_steps` instead.
    """

    commands: Sequence[Sequence[str]] = ()

    def __init__(self, listens_to_display: bool) -> None:
        self.listens_to_display = listens_to_display
        self.inputs: list[InputPeriod] = []
        self.write_times: dict[str, list[float]] = {}
        self._first_wait_time: float | None = None
        self._events: list[Event] = []
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def run(self, session: Session) -> Iterator[None]:
        self.session = session
        self._versions = versions(session.home)
        is_stopped = threading.Event()

        def poll_until_stopped() -> None:
            while not is_stopped.wait(POLL_INTERVAL_SECONDS):
                self.poll_changes()

        with contextlib.ExitStack() as stack:
            if self.listens_to_display and session.display.process_group:
                self._events = stack.enter_context(InputRecorder(session.display)).events
            thread = threading.Thread(target=poll_until_stopped, daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(is_stopped.set)
            yield

    def track_steps(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Yield `steps` to a caller that plays them, and note when each input was made."""
        for step in steps:
            start = time.time()
            yield step
            if step.action != "wait":
                self.inputs.append(InputPeriod(start, time.time()))

    def poll_changes(self) -> None:
        with self._lock, contextlib.suppress(OSError, ReaError):
            while self._events:
                if isinstance(event := self._events.pop(0), Text | Chord | Button):
                    input_time = convert_server_time(event.time)
                    self.inputs.append(InputPeriod(input_time, input_time))
            current_versions = versions(self.session.home)
            for path, version in current_versions.items():
                if version != self._versions.get(path):
                    self.write_times.setdefault(path, []).append(version[2] / 1e9)
            self._versions = current_versions

    def measure_delay(self, path: str) -> float:
        """Return the longest delay of a write to `path`, or 0 if each one followed an input promptly.

        The timer may have been started by any input since the previous write, so the earliest of those counts.
        """
        delay = previous_write_time = 0.0
        for write_time in self.write_times.get(path, ()):
            inputs = [each for each in self.inputs if previous_write_time < each.start <= write_time]
            if inputs and write_time - inputs[-1].end >= MIN_DELAY_SECONDS:
                longest_delay = min(write_time - inputs[0].start, MAX_TIMER_SECONDS)
                delay = max(delay, write_time - inputs[-1].start, longest_delay)
            previous_write_time = write_time
        return delay

    def measure_delays(self, paths: Collection[str]) -> dict[str, float]:
        """Return the delay in seconds of each of `paths` that is written late."""
        self.poll_changes()
        delays = {path: self.measure_delay(path) for path in paths}
        # One recording shows only a part of an interval that began before the input.
        delays |= browser_profiles.get_commit_intervals(paths)
        return {
            path: math.ceil(delays[path] * 10) / 10
            for path in sorted(delays)
            if 0 < delays[path] <= MAX_WRITE_DELAY_SECONDS
        }

    def list_known_delays(self) -> dict[str, float]:
        delays = dict(self.session.launch.write_delays)
        for directory in browser_profiles.find_user_data_directories(self._versions):
            delays[browser_profiles.TABS_FILE] = browser_profiles.SESSION_COMMIT_INTERVAL
            for name, seconds in browser_profiles.COMMIT_INTERVALS.items():
                delays[join(directory, "" if name == browser_profiles.LOCAL_STATE else "Default", name)] = seconds
        return delays

    def is_write_due(self, delays: Mapping[str, float], input_time: float) -> bool:
        """Return whether a file of `delays` has not been written since `input_time`, and still may be."""
        elapsed_seconds = time.time() - input_time
        pending_paths = [path for path in delays if elapsed_seconds < delays[path] + DELAY_MARGIN_SECONDS]
        return any(self.write_times.get(path, [0])[-1] <= input_time for path in pending_paths)

    def may_timer_write(self, input_time: float) -> bool:
        """Return whether a timer may still write the edit, in an application that has saved no document."""
        if time.time() - input_time > MAX_TIMER_SECONDS:
            return False
        for path, write_times in list(self.write_times.items()):
            if write_times[-1] > input_time + MIN_DELAY_SECONDS:
                return False
            is_document = is_visible(path) and not is_by_product(path, self._versions)
            if is_document and write_times[-1] > self.inputs[0].start and not self.measure_delay(path):
                return False
        return any(find_waking_threads(process.pid, MAX_TIMER_SECONDS) for process in self.session.processes())

    def wait_for_writes(self, detects_timers: bool) -> None:
        """Wait until the writes that the last input, or else the start, has left pending are done.

        With `detects_timers`, also wait for a timer whose delay is not known yet.
        """
        self.poll_changes()
        self._first_wait_time = self._first_wait_time or time.time()
        input_time = self.inputs[-1].end if self.inputs else self._first_wait_time

        def is_complete() -> bool:
            self.poll_changes()
            if not self.session.is_alive():
                return True
            if delays := self.list_known_delays():
                return not self.is_write_due(delays, input_time)
            return not (detects_timers and self.inputs and self.may_timer_write(input_time))

        wait_for(is_complete, MAX_WRITE_DELAY_SECONDS + DELAY_MARGIN_SECONDS)
