"""Waits until the clients of a display have handled their input and drawn the result.

No single signal shows that, so a wait ends only when all of these hold:

- The active window has answered a `_NET_WM_PING`, so its client has read the input.
- At one instant, every thread of the desktop was asleep, so no request, event or repaint is in transit.
- No thread sleeps with a short timeout. GTK activates a dialog's default button 250 ms after Enter, and LibreOffice
  updates its toolbars after 300 ms. Until then, the display and the processors show nothing.

Clients that never become idle are bounded in idle time and CPU time. Time spent in the run queue counts as neither,
so the bounds grow with the machine's load.
"""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pytest_rea.desktop.processes.process_group import ProcessGroup, list_group_processes
from pytest_rea.desktop.processes.thread_states import ThreadState, read_thread_states
from pytest_rea.desktop.processes.timers import find_waking_threads

if TYPE_CHECKING:
    from pytest_rea.desktop.x11.connection import Connection

TIMEOUT_SECONDS = 15
MIN_POLL_SECONDS = 0.001
MAX_POLL_SECONDS = 0.01
# A thread that uses this much CPU time in one wait, while the active window answers, is a background job.
BACKGROUND_CPU_SECONDS = 3
# A window change restarts the wait for timers. Together, those waits last at most this many times as long as one.
MAX_TIMER_WAITS = 3
# After this much idle time, new processes are not awaited, since a loop in a shell starts them forever.
NEW_PROCESS_IDLE_SECONDS = 1.5
# A loop of short commands is never idle. Processes are listed at this interval, until so many lists had a new one.
PROCESS_POLL_SECONDS, MAX_PROCESS_CHANGES = 0.25, 16
# How often a new process restarts the wait for an animation.
MAX_RESTARTS = 3


class WaitLimits(NamedTuple):
    """How much deferred work a wait includes."""

    # Timers of at most this duration are awaited, for this much idle time after the input or a window change.
    timer_seconds: float
    # The screen counts as animated after this many repaints, and this much idle time and CPU time together.
    animation_frames: int
    animation_seconds: float


# Between two events of one step, such as the moves of a drag.
EVENT_LIMITS = WaitLimits(timer_seconds=0, animation_frames=3, animation_seconds=0.03)
# Before a screenshot, and before more input if the focus may move.
STEP_LIMITS = WaitLimits(timer_seconds=0.35, animation_frames=20, animation_seconds=0.8)
# Toolkits show a tooltip after half a second or a little more.
TOOLTIP_LIMITS = WaitLimits(timer_seconds=0.8, animation_frames=20, animation_seconds=1.2)


class WaitProgress:
    """What one wait has observed so far."""

    def __init__(self, limits: WaitLimits) -> None:
        self.limits = limits
        self.has_window_change = False
        self.frame_count = 0
        # The processes from before the input, and how often a later one has restarted the wait for an animation.
        self.initial_pids: set[int] = set()
        self.restart_count = 0
        self.process_change_count = 0
        self.next_process_poll = time.monotonic() + PROCESS_POLL_SECONDS
        self.idle_seconds = 0.0
        # The value of `idle_seconds` at which timers are no longer awaited.
        self.timer_deadline = limits.timer_seconds
        # The CPU time that each thread has used during the wait, by thread id.
        self.cpu_seconds: dict[int, float] = {}
        self._initial_cpu_seconds: dict[int, float] = {}
        self._idle_sample_time: float | None = None

    def add_window_change(self) -> None:
        """Restart the wait for timers, since the change may have set new ones."""
        self.has_window_change = True
        timer_seconds = self.limits.timer_seconds
        self.timer_deadline = min(self.idle_seconds + timer_seconds, MAX_TIMER_WAITS * timer_seconds)

    def add_thread_states(self, states: dict[int, ThreadState]) -> None:
        """Update `cpu_seconds` from a sample."""
        for thread_id, state in states.items():
            initial_seconds = self._initial_cpu_seconds.setdefault(thread_id, state.cpu_seconds)
            self.cpu_seconds[thread_id] = state.cpu_seconds - initial_seconds

    def add_idle_sample(self, is_idle: bool) -> None:
        """Count the time since the previous sample as idle if both samples are idle."""
        now = time.monotonic()
        if is_idle and self._idle_sample_time is not None:
            self.idle_seconds += now - self._idle_sample_time
        self._idle_sample_time = now if is_idle else None

    def is_animated(self) -> bool:
        """Return whether the screen has been repainted for so long that it is unlikely to stop."""
        active_seconds = self.idle_seconds + sum(self.cpu_seconds.values())
        return self.frame_count >= self.limits.animation_frames and active_seconds >= self.limits.animation_seconds


class Synchronizer:
    """Waits for the clients of `connection`'s display. `list_groups` returns the groups of their processes."""

    def __init__(self, connection: Connection, list_groups: Callable[[], Sequence[ProcessGroup]]) -> None:
        self._connection = connection
        self._list_groups = list_groups
        self._pids: set[int] = set()
        # The windows that have not answered their latest ping.
        self._pinged_windows: set[int] = set()
        # Windows that let a wait time out, and threads that are background jobs. Neither is awaited until it recovers.
        self._unresponsive_windows: set[int] = set()
        self._background_threads: set[int] = set()

    def wait_until_settled(
        self, limits: WaitLimits = STEP_LIMITS, can_skip_timers: Callable[[WaitProgress], bool] | None = None
    ) -> bool:
        """Wait for the effects of the input so far, and return whether a window was mapped, unmapped or activated.

        It returns after `TIMEOUT_SECONDS` at the latest, and once `can_skip_timers` is true while only timers remain.
        """
        progress = WaitProgress(limits)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        poll_seconds = MIN_POLL_SECONDS
        if not self._pids:
            self._update_pids()
        progress.initial_pids = self._pids
        self._wait_for_ping(progress, deadline)
        while time.monotonic() < deadline:
            states = self._sample_threads(progress)
            is_idle = not any(state.is_runnable for state in states.values())
            progress.add_idle_sample(is_idle)
            has_timer = is_idle and self._has_pending_timer(progress)
            # Equal samples prove that no thread woke another while they were being read.
            is_final = is_idle and not has_timer and states == self._sample_threads(progress)
            if self._poll_events(progress):
                self._wait_for_ping(progress, deadline)
            elif is_final and not self._has_new_process(progress) and states == self._sample_threads(progress):
                # The last sample shows that no shell started its next command while the processes were being listed.
                break
            if has_timer and can_skip_timers and can_skip_timers(progress):
                break
            if self._is_forking_endlessly(progress):
                break
            if progress.is_animated() and not self._restart_for_new_process(progress):
                self._wait_for_ping(progress, deadline)
                break
            time.sleep(poll_seconds)
            poll_seconds = min(poll_seconds * 1.5, MAX_POLL_SECONDS)
        return progress.has_window_change

    def wait_until_read(self) -> bool:
        """Wait only until the active window's client has read its input. The result is as for `wait_until_settled`."""
        progress = WaitProgress(EVENT_LIMITS)
        if self._wait_for_ping(progress, time.monotonic() + TIMEOUT_SECONDS):
            return progress.has_window_change
        return self.wait_until_settled(EVENT_LIMITS) or progress.has_window_change

    def _has_new_process(self, progress: WaitProgress) -> bool:
        """Return whether a process has started that must be awaited too. Waits between events skip this slow check."""
        if not progress.limits.timer_seconds or progress.idle_seconds >= NEW_PROCESS_IDLE_SECONDS:
            return False
        # A process that is not known yet may have been working, so the time since the last sample is not idle.
        progress.add_idle_sample(is_idle=False)
        return self._update_pids()

    def _is_forking_endlessly(self, progress: WaitProgress) -> bool:
        if time.monotonic() >= progress.next_process_poll:
            progress.process_change_count += self._update_pids()
            progress.next_process_poll = time.monotonic() + PROCESS_POLL_SECONDS
        return progress.process_change_count >= MAX_PROCESS_CHANGES

    def _restart_for_new_process(self, progress: WaitProgress) -> bool:
        """Return whether an animation may be the splash screen of a new process. If so, `progress` starts again."""
        if not progress.limits.timer_seconds or progress.restart_count == MAX_RESTARTS:
            return False
        self._update_pids()
        if self._pids <= progress.initial_pids:
            return False
        progress.restart_count += 1
        progress.frame_count = 0
        progress.idle_seconds = 0.0
        return True

    def _update_pids(self) -> bool:
        """List the desktop's processes again, and return whether there is a new one."""
        previous_pids = self._pids
        self._pids = {process.pid for process in list_group_processes(self._list_groups())}
        return bool(self._pids - previous_pids)

    def _poll_events(self, progress: WaitProgress) -> bool:
        """Add the display's events to `progress`, and return whether they include a window change."""
        events = self._connection.poll_events()
        self._pinged_windows -= events.ping_replies
        self._unresponsive_windows -= events.ping_replies
        progress.frame_count += events.has_damage
        if events.has_window_change:
            progress.add_window_change()
        return events.has_window_change

    def _wait_for_ping(self, progress: WaitProgress, deadline: float) -> bool:
        """Ping the active window, and return whether it answers before `deadline` and before another becomes active."""
        window = self._connection.get_active_window()
        if window in self._unresponsive_windows or time.monotonic() > deadline:
            return False
        if not self._connection.send_ping(window):
            return False
        self._pinged_windows.add(window)
        poll_seconds = MIN_POLL_SECONDS
        while window in self._pinged_windows:
            time.sleep(poll_seconds)
            poll_seconds = min(poll_seconds * 1.5, MAX_POLL_SECONDS)
            if self._poll_events(progress) and self._connection.get_active_window() != window:
                return False
            # Openbox still names the last window as active after it has been destroyed.
            if progress.has_window_change and not self._connection.get_window_width(window):
                return False
            if time.monotonic() > deadline:
                self._unresponsive_windows.add(window)
                return False
        return True

    def _sample_threads(self, progress: WaitProgress) -> dict[int, ThreadState]:
        """Return the states of the desktop's threads, except for background jobs."""
        states = read_thread_states(self._pids)
        runnable_threads = {thread_id for thread_id, state in states.items() if state.is_runnable}
        self._background_threads &= runnable_threads
        for thread_id in runnable_threads:
            if progress.cpu_seconds.get(thread_id, 0) >= BACKGROUND_CPU_SECONDS:
                self._background_threads.add(thread_id)
        for thread_id in self._background_threads:
            del states[thread_id]
        progress.add_thread_states(states)
        return states

    def _has_pending_timer(self, progress: WaitProgress) -> bool:
        """Return whether a timer that is still awaited is set. A thread that cannot be inspected counts as one."""
        if progress.idle_seconds >= progress.timer_deadline:
            return False
        return any(find_waking_threads(pid, progress.limits.timer_seconds) for pid in self._pids)
