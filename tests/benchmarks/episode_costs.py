"""Measurements for episodes.py: an application's own start, a desktop's memory, and this process's resources."""

import contextlib
import ctypes
import gc
import os
import subprocess
import sys
import threading
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import psutil

from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.processes.reaper import MARK, X_SOCKET_DIRECTORY, read_proc
from pytest_rea.desktop.replay import build_episode_launch
from pytest_rea.desktop.seeding import follow_home
from pytest_rea.desktop.session import Session

MIB = 1 << 20
SAMPLE_INTERVAL_SECONDS = 0.01
# An application is idle once none of its threads has been runnable for this long, which is not counted.
IDLE_SECONDS = 0.15
# Its screen is final once nothing new has been drawn for this long, which is not counted either.
FINAL_SCREEN_SECONDS = 0.7
START_TIMEOUT_SECONDS = 120
MALLINFO_FIELDS = (
    *("arena", "ordblks", "smblks", "hblks", "hblkhd"),
    *("usmblks", "fsmblks", "uordblks", "fordblks", "keepcost"),
)


class OwnStart(NamedTuple):
    """The seconds from an application's launch until it is first idle with a window, and until its screen is final."""

    idle_seconds: float
    drawn_seconds: float


class StartMeasured(Exception):
    """Aborts the session's start, and carries the `OwnStart` that `StartTimer` measured."""


class StartTimer:
    """A service that starts the application itself, on the running display, and measures that alone."""

    commands = ()

    def run(self, session):
        launch = session.launch
        command = follow_home(launch.command, launch.old_homes, session.inner_home)
        spy_command = ["xprop", "-spy", "-root", "_NET_ACTIVE_WINDOW"]
        with (
            contextlib.closing(ProcessGroup()) as group,
            subprocess.Popen(spy_command, env=session.display.environment, stdout=subprocess.PIPE, text=True) as spy,
        ):
            # The window manager finishes its own start first.
            time.sleep(0.3)
            start_time = time.perf_counter()
            process = group.start(command, session.environment, cwd=Path(session.inner_home, launch.working_directory))
            # The X server reports the focus, since polling for it would slow the start.
            next(line for line in spy.stdout if "# 0x" in line and not line.endswith("# 0x0\n"))
            spy.terminate()
            own_start = observe_start(process.pid, session.display.connection, start_time)
        raise StartMeasured(own_start)


def is_tree_runnable(pid):
    """Return whether a thread of the process `pid` or of a descendant is running or waiting for the disk."""
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            if read_proc(pid, f"task/{thread.name}/stat").rpartition(b") ")[2][:1] in (b"R", b"D"):
                return True
            if any(map(is_tree_runnable, map(int, read_proc(pid, f"task/{thread.name}/children").split()))):
                return True
    return False


def observe_start(pid, connection, start_time):
    """Return the `OwnStart` of the application `pid`, which was launched at `start_time` and has a window."""
    busy_time = drawn_time = time.perf_counter()
    idle_time = None
    checksums = set()
    while idle_time is None or time.perf_counter() - max(idle_time, drawn_time) < FINAL_SCREEN_SECONDS:
        time.sleep(SAMPLE_INTERVAL_SECONDS)
        now = time.perf_counter()
        if is_tree_runnable(pid):
            busy_time = now
        elif connection.poll_events().has_damage:
            # A blinking caret repeats earlier screens.
            checksum = zlib.crc32(connection.read_screen().tobytes())
            if checksum not in checksums:
                checksums.add(checksum)
                drawn_time = now
        if idle_time is None and now - busy_time >= IDLE_SECONDS:
            idle_time = busy_time
        if now - start_time > START_TIMEOUT_SECONDS:
            raise TimeoutError(f"the application was still busy or drawing after {START_TIMEOUT_SECONDS} s")
    return OwnStart(idle_time - start_time, drawn_time - start_time)


def measure_own_start(case):
    """Return the `OwnStart` of the application of `case`.

    It has the seed and the variables of an episode and no sandbox. The display and the services are already running.
    """
    launch = build_episode_launch(case, maximized=False, sandbox=None)
    try:
        Session(launch._replace(services=[*launch.services, StartTimer()])).close()
    except StartMeasured as measured:
        return measured.args[0]
    raise AssertionError("the session did not run StartTimer")


def wait_for_prefetch():
    for thread in threading.enumerate():
        if thread.name == "rea-prefetch":
            thread.join()


def measure_desktop_mib(environments):
    """Kill the application of each of `environments`, and return the mean PSS of what remains of each desktop."""
    for environment in environments:
        for process in environment._episode.session.list_groups()[0].members():
            with contextlib.suppress(psutil.Error):
                process.kill()
    time.sleep(0.5)
    total_bytes = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total_bytes += process.memory_full_info().pss
    return total_bytes / MIB / len(environments)


class MallocStatistics(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = [(name, ctypes.c_size_t) for name in MALLINFO_FIELDS]


def measure_memory():
    """Return this process's memory, by name. Only the resident size includes the allocator's free lists."""
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocStatistics
    statistics = mallinfo2()
    return {
        "resident MiB": psutil.Process().memory_info().rss / MIB,
        "MiB in use from malloc": (statistics.uordblks + statistics.hblkhd) / MIB,
        "thousand Python blocks": sys.getallocatedblocks() / 1000,
    }


def count_resources(scratch_directory):
    """Return what else a leak would increase, by name. Every desktop keeps its files in `scratch_directory`."""
    gc.collect()
    this_process = psutil.Process()
    marks = [(process.info["environ"] or {}).get(MARK, "") for process in psutil.process_iter(["environ"])]
    display_links = [link.readlink() for link in X_SOCKET_DIRECTORY.glob("X*") if link.is_symlink()]
    file_count = sum(link.is_relative_to(scratch_directory) for link in display_links)
    for _, directory_names, file_names in os.walk(scratch_directory):
        file_count += len(directory_names) + len(file_names)
    return {
        "threads": this_process.num_threads(),
        "descriptors": this_process.num_fds(),
        "child processes": len(this_process.children(recursive=True)),
        "desktop processes": sum(mark.startswith(f"{scratch_directory}/") for mark in marks),
        "files": file_count,
    }
