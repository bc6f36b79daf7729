"""The scheduling states of a desktop's threads, as Linux shows them under /proc."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from pytest_rea.desktop.processes.reaper import read_proc

CLOCK_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


class ThreadState(NamedTuple):
    """One sample of a thread. If two samples are equal and not runnable, the thread slept between them."""

    # Whether it runs, is queued for a processor, or waits for a disk.
    is_runnable: bool
    cpu_seconds: float
    # It changes whenever the thread runs. It is empty if the kernel keeps no such statistics.
    scheduler_statistics: bytes


def read_thread_states(pids: Iterable[int]) -> dict[int, ThreadState]:
    """Return the state of each thread of the processes `pids`, by thread id. Processes that have exited are omitted."""
    states = {}
    for pid in pids:
        try:
            thread_ids = os.listdir(f"/proc/{pid}/task")  # noqa: PTH208  A Path would double the cost.
        except OSError:
            continue
        for thread_id in thread_ids:
            # These are the fields after the command's name, which may contain spaces.
            fields = read_proc(pid, f"task/{thread_id}/stat").rpartition(b") ")[2].split(maxsplit=13)
            if fields:
                cpu_seconds = (int(fields[11]) + int(fields[12])) / CLOCK_TICKS_PER_SECOND
                statistics = read_proc(pid, f"task/{thread_id}/schedstat")
                states[int(thread_id)] = ThreadState(fields[0] in (b"R", b"D"), cpu_seconds, statistics)
    return states
