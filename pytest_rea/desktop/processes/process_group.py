"""A group of processes that is started together and never outlives its owner."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

import psutil

from pytest_rea.desktop.cancellation import raise_if_cancelled
from pytest_rea.desktop.processes import reaper
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.sandbox.protocol import RunningSandbox
from pytest_rea.sandbox.unconfined import Unconfined

START_SECONDS = 120
LOG_TAIL_BYTES = 1500
# Runs its arguments when its input closes without a word, as it does when its owner is killed outright.
UNLESS_DISMISSED = 'read -r _ || exec "$@"'
# The inputs of this process's reapers.
_lifelines: set[IO[bytes]] = set()


def _close_pipes_after_fork() -> None:
    """Close the inherited pipes in a forked child, which could otherwise prolong or end its parent's desktops."""
    with Path(os.devnull).open("wb") as nowhere:
        for lifeline in _lifelines:
            if not lifeline.closed:
                os.dup2(nowhere.fileno(), lifeline.fileno(), inheritable=False)
    _lifelines.clear()


os.register_at_fork(after_in_child=_close_pipes_after_fork)


def wait_for(condition: Callable[[], object], seconds: float, interval: float = 0.1) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        raise_if_cancelled()
        if time.monotonic() > deadline:
            return False
        time.sleep(interval)
    return True


class ProcessGroup:
    """Processes, all that they start in turn, and a scratch directory. `close` ends and removes them all.

    The processes run in `sandbox`, which the caller closes. Without one, they are unconfined.
    """

    def __init__(self, sandbox: RunningSandbox | None = None, outlived_by: ProcessGroup | None = None) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="rea-")).resolve()
        self.sandbox = sandbox or Unconfined(self.directory)
        # In a sandbox, the output counts towards the disk limit.
        log_directory = self.sandbox.get_outer_path(self.sandbox.scratch_directory)
        self._log = tempfile.TemporaryFile("a+b", dir=log_directory)  # noqa: SIM115  `close` closes it.
        self._children: list[subprocess.Popen[bytes]] = []
        self._known: list[psutil.Process] = []
        # The children that must run until `close`, by a name for messages.
        self.servers: dict[str, subprocess.Popen[bytes]] = {}
        # While this reaper holds the other's input open, the other waits, even once the owner is killed.
        held = outlived_by._reaper.stdin if outlived_by else None
        self._reaper: subprocess.Popen[bytes] = subprocess.Popen(
            ["/bin/sh", "-c", UNLESS_DISMISSED, "sh", sys.executable, "-P", reaper.__file__, self.directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[held.fileno()] if held else [],
            start_new_session=True,
        )
        assert self._reaper.stdin is not None
        self._lifeline = self._reaper.stdin
        _lifelines.add(self._lifeline)

    def start(
        self, command: Sequence[str], environment: Mapping[str, str], cwd: Path | None = None, stdout: int | None = None
    ) -> subprocess.Popen[bytes]:
        """Start `command` in the directory `cwd`, as the sandbox names it. The default is the scratch directory."""
        wrapped_command = self.sandbox.wrap_command(command, str(cwd or self.sandbox.scratch_directory))
        try:
            # In a session of its own it has no terminal, so it can neither inject input nor receive Ctrl-C.
            child = subprocess.Popen(
                wrapped_command.arguments,
                env={**environment, reaper.MARK: str(self.directory)},
                cwd=wrapped_command.working_directory,
                stdin=subprocess.DEVNULL,
                stdout=self._log if stdout is None else stdout,
                stderr=self._log,
                # So that a recording's modes do not depend on who made it.
                umask=0o022,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise DesktopError(f"{command[0]} cannot be started: {error}") from None
        self._children.append(child)
        self._known.append(psutil.Process(child.pid))
        return child

    def start_server(self, command: Sequence[str], environment: Mapping[str, str]) -> str:
        """Start a server that prints its address once it listens, and return the address."""
        self.servers[command[0]] = self.start(command, environment, stdout=subprocess.PIPE)
        output = self.servers[command[0]].stdout
        assert output is not None
        if select.select([output], [], [], START_SECONDS)[0] and (address := output.readline().decode().strip()):
            return address
        raise DesktopError(self.describe_failed_start(command[0]))

    def describe_failed_start(self, program: str) -> str:
        if reason := self.sandbox.get_stop_reason():
            return f"{program} did not start: {reason}"
        return f"{program} did not start{self.read_output_tail()}{self.sandbox.describe_visibility()}"

    def members(self) -> list[psutil.Process]:
        return list_group_processes([self])

    def resume_children(self) -> None:
        """Send SIGCONT to each child. nsenter stops when its command does, and then blocks the sandbox's exit."""
        if self._lifeline in _lifelines:
            for child in self._children:
                child.send_signal(signal.SIGCONT)

    def read_output_tail(self) -> str:
        """Return the end of the processes' output, formatted as the suffix of an error message."""
        descriptor = self._log.fileno()
        offset = max(0, os.fstat(descriptor).st_size - LOG_TAIL_BYTES)
        text = os.pread(descriptor, LOG_TAIL_BYTES, offset).decode(errors="replace").strip()
        return f". It printed:\n{text}" if text else ""

    def close(self) -> None:
        if self._lifeline not in _lifelines:
            return
        dismissal = b""
        try:
            reaper.reap(str(self.directory), self._known)
            shutil.rmtree(self.directory, ignore_errors=True)
            dismissal = b"\n"
        finally:
            self._reaper.communicate(dismissal)
            _lifelines.discard(self._lifeline)
        for child in self._children:
            child.poll()
            if child.stdout:
                child.stdout.close()
        self._log.close()


def list_group_processes(groups: Sequence[ProcessGroup]) -> list[psutil.Process]:
    known = [process for group in groups for process in group._known]
    return reaper.find_marked_processes([str(group.directory) for group in groups], known)


def _is_working(processes: Iterable[psutil.Process]) -> bool:
    for process in processes:
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{process.pid}/task"):  # noqa: PTH208
                if reaper.read_proc(process.pid, f"task/{thread}/stat").rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return True
    return False


def wait_until_idle(groups: Sequence[ProcessGroup], calm_samples: int, seconds: float) -> bool:
    """Wait until no thread has been runnable for `calm_samples` hundredths of a second. False if time ran out.

    A thread that is queued for a processor counts as working, so the wait grows with the machine's load.
    """
    deadline = time.monotonic() + seconds
    watched: set[psutil.Process] = set()
    while not watched >= (members := set(list_group_processes(groups))):
        watched, calm = members, 0
        while calm < calm_samples:
            raise_if_cancelled()
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
            # A blinking cursor costs a few samples, not the whole count.
            calm = max(0, calm - calm_samples // 2) if _is_working(watched) else calm + 1
    return True
