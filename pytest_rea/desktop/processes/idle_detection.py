"""Waiting until an application has finished with its files, on what its processes show."""

import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from pytest_rea.captures.roles import is_served
from pytest_rea.desktop.processes.reaper import read_proc
from pytest_rea.desktop.processes.timers import UNKNOWN_THREAD, find_waking_threads, is_asleep
from pytest_rea.desktop.session import Session
from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME, is_hidden_path
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.views.files import NotAFile
from pytest_rea.views.formats import SIDECARS

# How long after an input or a write a doubt holds things up. It may be no more than a timer that redraws the window.
UNCERTAIN_IDLE_SECONDS = 3.0
# The same for an application that ticks all the time, once it has answered the last input with a write.
ANSWERED_SECONDS = 1.0
LIMIT_SECONDS = 30.0
# Added to the delay of a file, for a timer that fires late.
DELAY_MARGIN_SECONDS = 1.0
IDLE_SAMPLES = 5
OPEN_FLAGS = re.compile(rb"^flags:\s*([0-7]+)", re.MULTILINE)
# Chromium's session logs and LevelDB's logs, which stay open with O_WRONLY until the application exits.
PROFILE_LOG_PATTERN = re.compile(r"\..*/(?:(?:Session|Tabs|Apps)_\d+|LOG|MANIFEST-\d{6}|\d{6}\.log)")


class Version(NamedTuple):
    inode: int
    size: int
    changed_ns: int


class IdleResult(NamedTuple):
    versions: dict[str, Version]
    # False where the time ran out first.
    in_time: bool
    # The files that were still being written then.
    half_written: list[str]


class Activity(NamedTuple):
    """What the application's processes are up to."""

    processes: set[int]
    # Owned files that are open for writing alone, as they are during a save.
    writing: set[str]
    # Those that are open to be updated or added to, as a database or a log may be for hours.
    held: set[str]
    # Threads that have set themselves a timer.
    waking: set[int]
    # Whether a main thread is in a plain sleep, where it reads no input.
    asleep: bool


def open_for_writing(processes: Iterable[psutil.Process], directory: str) -> Iterator[tuple[str, bool]]:
    """Yield each such regular file by its path under `directory`, and whether it is open for nothing else.

    `directory` is as the processes name it. psutil would omit a file whose path exists only in their sandbox.
    """
    for process in processes:
        with contextlib.suppress(OSError):
            for link in Path(f"/proc/{process.pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    target = os.readlink(link)  # noqa: PTH115
                    if not target.startswith(f"{directory}/") or not link.is_file() or not link.stat().st_nlink:
                        continue
                    match = OPEN_FLAGS.search(read_proc(process.pid, f"fdinfo/{link.name}"))
                    flags = int(match[1], 8) if match else os.O_RDONLY
                    if flags & os.O_ACCMODE != os.O_RDONLY:
                        yield target.removeprefix(f"{directory}/"), flags & (os.O_ACCMODE | os.O_APPEND) == os.O_WRONLY


class IdleDetector:
    """Make it when the application is ready: what goes on then is its way of resting, and no sign of a save."""

    def __init__(self, session: Session, owned_paths: Sequence[str]) -> None:
        self.session = session
        self.roots = [path + suffix for path in owned_paths for suffix in ("", *SIDECARS)]
        self.at_rest = self.measure_activity()
        # When the last input began and ended, by the clock that stamps files.
        self.last_input: tuple[float, float] | None = None

    @contextlib.contextmanager
    def input(self) -> Iterator[None]:
        began = time.time()
        try:
            yield
        finally:
            self.last_input = began, time.time()

    def read_versions(self) -> dict[str, Version]:
        """Return the version of each watched path. Directories are included, since they reveal a removed file."""
        home = self.session.open_home()
        statuses: dict[str, os.stat_result | None] = {}
        roots = self.roots
        if VISIBLE_HOME in roots:
            with contextlib.suppress(OSError):
                roots = roots + [name for name in home.list_directory("") if not is_hidden_path(name)]
        for root in roots:
            with contextlib.suppress(OSError, NotAFile):
                names = home.resolve(root)
                statuses[root] = home.get_status(names)
                statuses.update(home.walk("/".join(names)))
        return {
            path: Version(status.st_ino, status.st_size, status.st_ctime_ns)
            for path, status in statuses.items()
            if status
        }

    def measure_activity(self) -> Activity:
        processes = self.session.processes()
        writing, held = set[str](), set[str]()
        for path, for_writing_alone in open_for_writing(processes, self.session.inner_home):
            if is_served(path, self.roots):
                is_save = for_writing_alone and not PROFILE_LOG_PATTERN.fullmatch(path)
                (writing if is_save else held).add(path)
        pids = {process.pid for process in processes}
        waking = {thread for pid in pids for thread in find_waking_threads(pid, UNCERTAIN_IDLE_SECONDS)}
        return Activity(pids, writing, held, waking, any(is_asleep(pid, LIMIT_SECONDS) for pid in pids))

    def may_save(self, activity: Activity, versions: dict[str, Version]) -> bool:
        at_rest = self.at_rest
        if activity.writing - at_rest.writing:
            return True
        if self.last_input is None:
            return False
        if activity.asleep and not at_rest.asleep:
            return True
        input_began, input_ended = self.last_input
        last_write = max((version.changed_ns for version in versions.values()), default=0) / 1e9
        quiet = time.time() - max(input_ended, last_write)
        if activity.held - at_rest.held or activity.waking - at_rest.waking or UNKNOWN_THREAD in activity.waking:
            return quiet < UNCERTAIN_IDLE_SECONDS
        if activity.waking and last_write > input_began:
            return time.time() - last_write < ANSWERED_SECONDS
        return bool(activity.waking) and quiet < UNCERTAIN_IDLE_SECONDS

    def is_delayed_write_due(self) -> bool:
        """Return whether a file of `write_delays` has not been written since the last input, and still may be."""
        if self.last_input is None:
            return False
        input_ended = self.last_input[1]
        for path, delay in self.session.launch.write_delays.items():
            if time.time() > input_ended + delay + DELAY_MARGIN_SECONDS:
                continue
            if self.get_write_time(path) <= input_ended:
                return self.session.is_alive()
        return False

    def get_write_time(self, path: str) -> float:
        """Return when the file `path` was last written. It is 0 for an absent file, and for evidence."""
        if is_evidence_path(path):
            return 0
        home = self.session.open_home()
        try:
            return home.get_status(home.resolve(path)).st_mtime
        except OSError, NotAFile:
            return 0

    def wait(self) -> IdleResult:
        """Wait for delayed writes, and then until two samples around an idle period show the same files and no save."""
        while self.is_delayed_write_due():
            time.sleep(0.1)
        deadline = time.monotonic() + LIMIT_SECONDS
        earlier = None
        while True:
            activity, versions = self.measure_activity(), self.read_versions()
            look = None if self.may_save(activity, versions) else (activity.processes, versions)
            if look and look == earlier:
                return IdleResult(versions, in_time=True, half_written=[])
            if (remaining := deadline - time.monotonic()) < 0:
                return IdleResult(versions, in_time=False, half_written=sorted(activity.writing - self.at_rest.writing))
            earlier = look if self.session.wait_until_idle(IDLE_SAMPLES, remaining) else None
