"""Waits until an application that has opened its window is ready for input.

The full wait includes the application's short timers, since one may still draw or open a dialog. Most do neither. So
when the same launch starts again, it is ready as soon as its screen equals the one that the full wait ended with. The
rest of the wait is then deferred until the first input, by which time it has usually elapsed.
"""

import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pytest_rea.desktop.cancellation import raise_if_cancelled
from pytest_rea.desktop.processes.process_group import ProcessGroup, list_group_processes, wait_until_idle
from pytest_rea.desktop.processes.thread_states import read_thread_states
from pytest_rea.desktop.x11.driver import Driver
from pytest_rea.desktop.x11.synchronization import STEP_LIMITS, WaitProgress

# An application repaints its progress for seconds while it loads, which is no animation.
START_LIMITS = STEP_LIMITS._replace(animation_seconds=10)
IDLE_SAMPLES = 30
IDLE_TIMEOUT_SECONDS = 30


@dataclass
class InitialScreen:
    """The checksum of the screen at the end of the latest full wait. Share one among the sessions of one launch."""

    checksum: int | None = None


class ReadinessWait:
    """The wait of one session. `list_groups` returns its process groups."""

    def __init__(
        self, driver: Driver, list_groups: Callable[[], Sequence[ProcessGroup]], initial_screen: InitialScreen | None
    ) -> None:
        self._driver = driver
        self._list_groups = list_groups
        self._initial_screen = initial_screen
        self._compared_frame_count: int | None = None
        # When the wait ended early, by the monotonic clock. None if nothing is deferred.
        self._deferral_time: float | None = None

    def wait_until_ready(self) -> None:
        """Wait until the screen shows the started application. Call `wait_for_deferred_timers` before any input."""
        self._deferral_time = self._compared_frame_count = None
        # On the user's display, the server and the window manager are not among the processes that are sampled.
        if self._driver.display.process_group:
            self._driver.synchronizer.wait_until_settled(START_LIMITS, self._defer_if_screen_is_known)
            if self._deferral_time is not None:
                return
        # The synchronizer stops waiting for a thread that runs for seconds, as one that loads a large document does.
        is_idle = self._driver.display.process_group is not None and not self._has_runnable_thread()
        if not is_idle:
            is_idle = wait_until_idle(self._list_groups(), IDLE_SAMPLES, IDLE_TIMEOUT_SECONDS)
        if is_idle and self._initial_screen:
            self._initial_screen.checksum = self._compute_checksum()

    def wait_for_deferred_timers(self) -> bool:
        """Complete a wait that ended early, and return whether there was one."""
        if self._deferral_time is None:
            return False
        elapsed_seconds = time.monotonic() - self._deferral_time
        self._deferral_time = None
        # A timer that has expired since leaves a runnable thread, which the synchronizer waits for in any case.
        timer_seconds = STEP_LIMITS.timer_seconds if elapsed_seconds < STEP_LIMITS.timer_seconds else 0
        self._driver.synchronizer.wait_until_settled(STEP_LIMITS._replace(timer_seconds=timer_seconds))
        return True

    def _defer_if_screen_is_known(self, progress: WaitProgress) -> bool:
        """Return whether the wait can end now. The synchronizer calls it whenever only timers remain."""
        raise_if_cancelled()
        checksum = self._initial_screen.checksum if self._initial_screen else None
        if checksum is None or progress.frame_count == self._compared_frame_count:
            return False
        self._compared_frame_count = progress.frame_count
        if self._compute_checksum() != checksum:
            return False
        self._deferral_time = time.monotonic()
        return True

    def _compute_checksum(self) -> int:
        return zlib.crc32(self._driver.screenshot().tobytes())

    def _has_runnable_thread(self) -> bool:
        pids = [process.pid for process in list_group_processes(self._list_groups())]
        return any(state.is_runnable for state in read_thread_states(pids).values())
