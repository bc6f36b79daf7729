"""Ends the processes that carry one mark, and removes their scratch directory.

It is run as a script for an owner that was killed before it could do so itself.
"""

import contextlib
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

MARK = "REA_PROCESS_MARK"
GRACE_SECONDS = 3
X_SOCKET_DIRECTORY = Path("/tmp/.X11-unix")
# A line of /proc/net/unix with the flag for listening, then its inode and its path.
LISTENING_SOCKET = re.compile(r"^\w+: \w+ \w+ 00010000 \w+ \w+ +(\d+) (/.*)$", re.MULTILINE)


def read_proc(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as stream:  # noqa: PTH123  A Path would double the cost.
            return stream.read()
    except OSError:
        return b""


def find_marked_processes(marks: Iterable[str], known: Iterable[psutil.Process] = ()) -> list[psutil.Process]:
    """Live processes that are known or have one of the marks in their environment, and their descendants.

    A daemon leaves its parent and its process group, but it keeps its environment. Every step of an agent looks
    through all of the machine's processes like this, and psutil would take five times as long over them.
    """
    settings = [os.fsencode(f"\0{MARK}={mark}\0") for mark in marks]
    pids = [process.pid for process in known if process.is_running()]
    children: dict[int, list[int]] = {}
    for pid in psutil.pids():
        if fields := read_proc(pid, "stat").rpartition(b")")[2].split(maxsplit=2):
            children.setdefault(int(fields[1]), []).append(pid)
            environment = b"\0" + read_proc(pid, "environ")
            if any(setting in environment for setting in settings):
                pids.append(pid)
    for pid in pids:
        pids.extend(children.pop(pid, ()))
    found = []
    for pid in dict.fromkeys(pids):
        with contextlib.suppress(psutil.Error):
            found.append(psutil.Process(pid))
    return list(filter(is_alive, found))


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def read_file_version(file: Path) -> tuple[int, int] | None:
    try:
        status = file.lstat()
    except OSError:
        return None
    return (status.st_ino, status.st_ctime_ns) if stat.S_ISSOCK(status.st_mode) else None


def list_listening_sockets(processes: Iterable[psutil.Process]) -> list[Path]:
    """Return the socket files of `processes`. LibreOffice leaves one in /tmp, regardless of TMPDIR."""
    descriptors = set()
    for process in processes:
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    descriptors.add(descriptor.readlink().name)
    listening = LISTENING_SOCKET.findall(os.fsdecode(read_proc(os.getpid(), "net/unix")))
    return [Path(path) for inode, path in listening if f"socket:[{inode}]" in descriptors]


def remove_display_links(directory: str) -> None:
    """Remove the links into `directory` by which a sandbox's display is reached."""
    for link in X_SOCKET_DIRECTORY.glob("X*"):
        with contextlib.suppress(OSError):
            if link.readlink().is_relative_to(directory):
                link.unlink()


def reap(mark: str, known: Iterable[psutil.Process] = ()) -> None:
    remove_display_links(mark)
    processes = find_marked_processes([mark], known)
    sockets = {file: read_file_version(file) for file in list_listening_sockets(processes)}
    terminate_processes(mark, processes)
    for file, version in sockets.items():
        # One that its program removed may be another's by now, as a display's number soon is.
        if version and read_file_version(file) == version:
            with contextlib.suppress(OSError):
                file.unlink()


def terminate_processes(mark: str, processes: list[psutil.Process]) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
        if not processes:
            return
        for process in processes:
            with contextlib.suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + GRACE_SECONDS
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.005)
        processes = find_marked_processes([mark], processes)


if __name__ == "__main__":
    reap(sys.argv[1])
    shutil.rmtree(sys.argv[1], ignore_errors=True)
