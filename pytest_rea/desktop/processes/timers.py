"""Whether a resting process has set itself a time to go on, as Linux shows under /proc.

A program that saves after a delay appears idle meanwhile. The only evidence of the delay is the timeout that it
rests with. Whatever cannot be read is taken for a timer that is about to end.
"""

import math
import platform
import re
import struct
import time
from pathlib import Path

IS_KNOWN_PROCESSOR = platform.machine() == "x86_64"
# System calls of x86-64, by number. Each table gives the index of the timeout among the call's arguments.
TIMEOUT_IN_MILLISECONDS = {7: 2, 232: 3, 281: 3}  # poll, epoll_wait, epoll_pwait
TIMEOUT_BY_ADDRESS = {35: 0, 128: 2, 270: 4, 271: 2, 441: 3}  # nanosleep, sigtimedwait, pselect6, ppoll, epoll_pwait2
# read, pause, accept, recvfrom, recvmsg, wait4, sigsuspend, waitid, accept4
WITHOUT_TIMEOUT = {0, 34, 43, 45, 47, 61, 130, 247, 288}
FUTEX, FUTEX_COMMAND, FUTEX_WAIT, FUTEX_REAL_TIME = 202, 0x7F, 0, 0x100
NANOSLEEP, CLOCK_NANOSLEEP, ABSOLUTE_TIME = 35, 230, 1
UNREADABLE = (OSError, ValueError, OverflowError, struct.error)
# Stands for the threads that cannot be read.
UNKNOWN_THREAD = 0
ARMED_TIMER = re.compile(r"^it_value: \((\d+), (\d+)\)", re.MULTILINE)


def read_timespec(thread: Path, address: int) -> float:
    if not address:
        return math.inf
    with (thread / "mem").open("rb", buffering=0) as memory:
        memory.seek(address)
        seconds, nanoseconds = struct.unpack("qq", memory.read(16))
    return float(seconds + nanoseconds / 1e9)


def read_thread_timeout(thread: Path) -> float:
    """Return the maximum time for which `thread` will block, in seconds."""
    call, *arguments = (int(field, 0) for field in (thread / "syscall").read_text().split())
    if call in WITHOUT_TIMEOUT:
        return math.inf
    if call in TIMEOUT_IN_MILLISECONDS:
        milliseconds = arguments[TIMEOUT_IN_MILLISECONDS[call]] & 0xFFFFFFFF
        is_negative = milliseconds >> 31
        return math.inf if is_negative else milliseconds / 1000
    if call in TIMEOUT_BY_ADDRESS:
        return read_timespec(thread, arguments[TIMEOUT_BY_ADDRESS[call]])
    if call == FUTEX:
        operation, timeout = arguments[1], read_timespec(thread, arguments[3])
        if operation & FUTEX_COMMAND == FUTEX_WAIT:
            return timeout
        return timeout - (time.time() if operation & FUTEX_REAL_TIME else time.monotonic())
    if call == CLOCK_NANOSLEEP:
        clock, flags, timeout = arguments[0], arguments[1], read_timespec(thread, arguments[2])
        return timeout - time.clock_gettime(clock) if flags & ABSOLUTE_TIME else timeout
    return 0


def is_asleep(pid: int, seconds: float) -> bool:
    """Return whether the main thread of `pid` only sleeps, and for at most `seconds`."""
    thread = Path(f"/proc/{pid}")
    try:
        call = int((thread / "syscall").read_text().partition(" ")[0])
        return IS_KNOWN_PROCESSOR and call in (NANOSLEEP, CLOCK_NANOSLEEP) and read_thread_timeout(thread) <= seconds
    except UNREADABLE:
        return False


def has_timer_apart(process: Path, seconds: float) -> bool:
    """Return whether `process` has any signal timer, or a timerfd that expires within `seconds`."""
    if (process / "timers").read_text():
        return True
    for descriptor in (process / "fd").iterdir():
        if descriptor.readlink().name == "anon_inode:[timerfd]":
            armed = ARMED_TIMER.search((process / "fdinfo" / descriptor.name).read_text())
            if not armed or 0 < int(armed[1]) + int(armed[2]) / 1e9 <= seconds:
                return True
    return False


def find_waking_threads(pid: int, seconds: float) -> set[int]:
    """Return the ids of the threads of `pid` whose timeout may expire within `seconds`."""
    process = Path(f"/proc/{pid}")
    if not IS_KNOWN_PROCESSOR:
        return {UNKNOWN_THREAD}
    try:
        waking = {pid} if has_timer_apart(process, seconds) else set()
        threads = list((process / "task").iterdir())
    except OSError:
        return {UNKNOWN_THREAD} if process.exists() else set()
    for thread in threads:
        try:
            if read_thread_timeout(thread) <= seconds:
                waking.add(int(thread.name))
        except UNREADABLE:
            if thread.exists():
                waking.add(UNKNOWN_THREAD)
    return waking
