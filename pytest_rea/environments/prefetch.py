"""Supplies an environment's episodes, and starts the next one in the background if asked to."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from pytest_rea.desktop.cancellation import cancel_on
from pytest_rea.desktop.episodes import Episode
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case

type EpisodeStarter = Callable[[Case], Episode]


class Prefetch:
    """One episode of `case` that starts in a thread. The thread first closes `previous_episode`."""

    def __init__(self, start_episode: EpisodeStarter, case: Case, previous_episode: Episode | None) -> None:
        self.case = case
        self._episode: Episode | None = None
        self._cancelled = threading.Event()
        # The interpreter joins other threads before it runs the finalizer that would cancel this one.
        self._thread = threading.Thread(
            target=self._run, args=(start_episode, previous_episode), name="rea-prefetch", daemon=True
        )
        self._thread.start()

    def _run(self, start_episode: EpisodeStarter, previous_episode: Episode | None) -> None:
        if previous_episode:
            previous_episode.close()
        try:
            with cancel_on(self._cancelled):
                self._episode = start_episode(self.case)
        except Exception:
            # The next reset starts an episode itself, and raises the error if its cause persists.
            return
        if self._cancelled.is_set():
            self._episode.close()

    def wait_for_episode(self) -> Episode | None:
        """Return the episode once it has started, or None if it did not start or has died since."""
        self._thread.join()
        episode = self._episode
        if episode is None or not episode.session.is_alive() or episode.crash_monitor.find_crash():
            return None
        return episode

    def cancel(self) -> None:
        """Abort the start, or close the episode if it has started."""
        self._cancelled.set()
        # The garbage collector may finalize an environment in any thread, including this one.
        if self._thread is not threading.current_thread():
            self._thread.join()
        if self._episode:
            self._episode.close()


class EpisodeSupplier:
    """Owns the current episode and the prefetched one. Call one method at a time.

    Each method takes the `Case` to run, so consecutive episodes may be of different variants. A prefetched episode is
    used only for the `Case` that it was started for, and only once.
    """

    def __init__(self, start_episode: EpisodeStarter, prefetch: bool) -> None:
        if not isinstance(prefetch, bool):
            raise ReaError(f"prefetch must be True or False, not {prefetch!r}")
        self.is_prefetch_enabled = prefetch
        self._start_episode = start_episode
        self._owner_pid = os.getpid()
        self._current_episode: Episode | None = None
        # The episode that a prefetched one replaced, until the next prefetch closes it.
        self._previous_episode: Episode | None = None
        self._prefetch: Prefetch | None = None

    def start_prefetch(self, case: Case) -> None:
        """If prefetching is enabled, start an episode of `case` for the next call of `replace_episode`."""
        if self.is_prefetch_enabled:
            self._prefetch = Prefetch(self._start_episode, case, self._previous_episode)
            self._previous_episode = None

    def replace_episode(self, case: Case) -> Episode:
        """Return a new episode of `case`, which replaces the current one."""
        self._forget_inherited_episodes()
        if self._prefetch and self._prefetch.case is case and (episode := self._prefetch.wait_for_episode()):
            self._prefetch = None
            self._previous_episode, self._current_episode = self._current_episode, episode
            return episode
        # The old episodes end while the new one starts.
        with ThreadPoolExecutor(1) as executor:
            closing = executor.submit(self._release_episodes().close)
            self._current_episode = self._start_episode(case)
        closing.result()
        return self._current_episode

    def close(self) -> None:
        """Close every episode, and return once their processes have ended."""
        self._forget_inherited_episodes()
        self._release_episodes().close()

    def _release_episodes(self) -> ExitStack:
        """Give up every episode, and return a stack that closes them."""
        stack = ExitStack()
        for episode in (self._previous_episode, self._current_episode):
            if episode:
                stack.callback(episode.close)
        if self._prefetch:
            stack.callback(self._prefetch.cancel)
        self._prefetch = self._previous_episode = self._current_episode = None
        return stack

    def _forget_inherited_episodes(self) -> None:
        """In a forked child, leave the parent's episodes to the parent."""
        if os.getpid() != self._owner_pid:
            self._owner_pid = os.getpid()
            self._release_episodes()
