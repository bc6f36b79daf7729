"""Tells a fault of the desktop from an ending that the agent caused."""

import re
import signal
from typing import NamedTuple

from pytest_rea.desktop.processes.reaper import read_proc
from pytest_rea.desktop.session import Session
from pytest_rea.sandbox.supervisor import LIMIT_MESSAGE

STATUS_FIELD = re.compile(r"^(State|SigBlk|SigCgt):\s*(\w+)", re.MULTILINE)


class SignalState(NamedTuple):
    """Whether a thread sleeps, and how it treats SIGSEGV."""

    is_sleeping: bool
    is_caught: bool
    is_blocked: bool


def find_exited_server(session: Session) -> str | None:
    """Return how one of the servers of `session` exited, such as its display, or None if all are running."""
    # The display comes first, since the other servers exit when they lose it.
    for group in reversed(session.list_groups()):
        for name, process in group.servers.items():
            status = process.poll()
            if status is None:
                continue
            if status < 0:
                return f"{name} was killed by signal {-status}"
            return f"{name} exited with status {status}"
    return None


def find_crash(session: Session) -> str | None:
    """Return a description of the fault that has ended or broken `session`, or None.

    A fault is the death of the sandbox, of a server such as the display, or of the application by a signal or with
    a nonzero exit status. Closing the application and exceeding a limit of the sandbox are not faults.
    """
    crash = find_exited_server(session)
    if crash is None and session.has_crashed() and not session.is_alive():
        crash = session.get_end_reason()
    # Read last: the sandbox records its reason before it kills the processes.
    stop_reason = session.sandbox.get_stop_reason()
    if stop_reason is None:
        return crash
    if stop_reason.startswith(LIMIT_MESSAGE):
        return None
    return stop_reason


def read_signal_state(pid: int) -> SignalState:
    """Return the state of the main thread of the process `pid`. Every field is false if it has exited."""
    fields = dict(STATUS_FIELD.findall(read_proc(pid, "status").decode("latin-1")))
    mask = 1 << (signal.SIGSEGV - 1)
    return SignalState(
        is_sleeping=fields.get("State") == "S",
        is_caught=bool(int(fields.get("SigCgt", "0"), 16) & mask),
        is_blocked=bool(int(fields.get("SigBlk", "0"), 16) & mask),
    )


class CrashMonitor:
    """Finds the faults of `find_crash`, and also those that the application survives in a signal handler.

    LibreOffice, for example, shows a dialog from its handler and then restarts. A signal is blocked while its handler
    runs, so the evidence is a main thread that sleeps with SIGSEGV blocked, although it did not block it at the start.
    Create the monitor once the application has started.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._handled_crash: str | None = None
        self._pids: list[int] = []
        for process in session.processes():
            state = read_signal_state(process.pid)
            if state.is_caught and not state.is_blocked:
                self._pids.append(process.pid)

    def find_crash(self) -> str | None:
        """Return a description of the fault that has ended or broken the session, or None."""
        for state in map(read_signal_state, self._pids):
            if state.is_sleeping and state.is_caught and state.is_blocked:
                self._handled_crash = f"{self._session.program} received a fatal signal, and ran its crash handler"
        return self._handled_crash or find_crash(self._session)
