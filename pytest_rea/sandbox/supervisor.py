"""A script that starts bubblewrap and enforces the limits from outside it. It imports only the standard library.

Standard input holds a `Configuration` in `marshal` format. Once the sandbox is ready, the script prints the process id
of its init. It kills the sandbox when a limit is exceeded, or when the owner exits. Anything on standard error is the
reason why the sandbox did not start or was killed. The sandbox also dies with this script, so it never runs without
limits.
"""

# Importing pathlib, json or typing would add to the start time and the memory of every episode.
# ruff: noqa: PTH115, PTH116, PTH123, PTH208

import contextlib
import marshal
import os
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from pytest_rea.sandbox.configuration import Configuration

MIB = 1 << 20
SAMPLE_INTERVAL_SECONDS = 0.1
# A browser has hundreds of descriptors, so reading them all is most of the cost of a sample.
SAMPLES_PER_DESCRIPTOR_SCAN = 3
MAX_FILE_COUNT = 50_000
LIMIT_MESSAGE = "it exceeded the sandbox's limit of"
# Init only holds the namespaces. With SIGCHLD ignored, the kernel reaps the orphans that it inherits.
INIT_COMMAND = ["/bin/sh", "-c", "echo && exec env --ignore-signal=CHLD sleep infinity >/dev/null 2>&1"]


def read_text(path: str) -> str:
    """Return the content of a file under /proc, which is empty once its process has exited."""
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.read().decode(errors="replace")
    except OSError:
        return ""


def write_text(path: str, text: str) -> None:
    with open(path, "wb", buffering=0) as stream:
        stream.write(text.encode())


def list_directory(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except OSError:
        return []


def sum_fields(text: str, *names: str) -> int:
    """Return the sum of the numbers on the lines of `text` that have the form `NAME: NUMBER`."""
    total = 0
    for name in names:
        _, separator, remainder = text.partition(f"\n{name}:")
        if separator:
            total += int(remainder.split(maxsplit=1)[0])
    return total


def list_processes(proc_directory: str) -> Iterator[tuple[str, str]]:
    """Yield the directory and the status of one live thread of each process."""
    for name in filter(str.isdigit, list_directory(proc_directory)):
        directory = f"{proc_directory}/{name}"
        status = read_text(f"{directory}/status")
        if "\nRssAnon:" not in status:
            # A main thread that has exited reports no memory, although other threads may still run.
            for thread_id in list_directory(f"{directory}/task")[1:2]:
                directory = f"{directory}/task/{thread_id}"
                status = read_text(f"{directory}/status")
        yield directory, status


def measure_shared_bytes(process_directories: list[str]) -> int:
    """Return the size of the memfd files and System V segments, which occupy memory even while they are unmapped."""
    bytes_by_inode = {}
    for directory in process_directories:
        for descriptor in list_directory(f"{directory}/fd"):
            link = f"{directory}/fd/{descriptor}"
            with contextlib.suppress(OSError):
                if os.readlink(link).startswith("/memfd:"):
                    status = os.stat(link)
                    bytes_by_inode[status.st_ino] = status.st_blocks * 512
    total = sum(bytes_by_inode.values())
    for line in read_text("/proc/sysvipc/shm").splitlines()[1:]:
        resident_bytes, swapped_bytes = line.split()[-2:]
        total += int(resident_bytes) + int(swapped_bytes)
    return total


class LimitMonitor:
    """Measures the sandbox whose root directory is `root`. This process must be in its IPC namespace."""

    def __init__(self, root: str, configuration: Configuration) -> None:
        self.root = root
        self.configuration = configuration
        self.sample_count = self.shared_bytes = 0
        self.file_systems = [os.open(root + path, os.O_PATH) for path in configuration["writable_directories"]]

    def find_exceeded_limit(self) -> str | None:
        """Return a description of a limit that is exceeded now, or None."""
        configuration = self.configuration
        statuses = dict(list_processes(f"{self.root}/proc"))
        if sum(sum_fields(status, "Threads") for status in statuses.values()) > configuration["max_processes"]:
            return f"{configuration['max_processes']} processes and threads (max_processes)"
        if self.exceeds_memory(statuses, configuration["memory_mib"] * MIB):
            return f"{configuration['memory_mib']} MiB of memory (memory_mib)"
        used_bytes = file_count = 0
        for descriptor in self.file_systems:
            usage = os.statvfs(descriptor)
            used_bytes += (usage.f_blocks - usage.f_bfree) * usage.f_frsize
            file_count += usage.f_files - usage.f_ffree
        if used_bytes > configuration["disk_mib"] * MIB:
            return f"{configuration['disk_mib']} MiB of files (disk_mib)"
        if file_count > MAX_FILE_COUNT:
            return f"{MAX_FILE_COUNT:,} files"
        return None

    def exceeds_memory(self, statuses: dict[str, str], limit_bytes: int) -> bool:
        if self.sample_count % SAMPLES_PER_DESCRIPTOR_SCAN == 0:
            self.shared_bytes = measure_shared_bytes(list(statuses))
        self.sample_count += 1
        shared_bytes = self.shared_bytes
        resident_kib = sum(sum_fields(text, "RssAnon", "RssShmem", "VmSwap", "VmPTE") for text in statuses.values())
        if resident_kib * 1024 + shared_bytes <= limit_bytes:
            return False
        # That sum counts a shared page once for each process. The proportional sizes do not, but are slower to read.
        private_kib = mapped_kib = 0
        for directory, status in statuses.items():
            rollup = read_text(f"{directory}/smaps_rollup")
            private_kib += sum_fields(rollup, "Pss_Anon", "SwapPss") + sum_fields(status, "VmPTE")
            mapped_kib += sum_fields(rollup, "Pss_Shmem")
        return private_kib * 1024 + max(mapped_kib * 1024, shared_bytes) > limit_bytes


def start_bubblewrap(configuration: Configuration) -> int:
    """Return the process id of the sandbox's init. Exits if bubblewrap fails, which prints its own error."""
    info_reader, info_writer = os.pipe()
    block_reader, block_writer = os.pipe()
    ready_reader, ready_writer = os.pipe()
    inherited = [info_writer, block_reader]
    arguments = [*configuration["arguments"], "--info-fd", str(info_writer), "--userns-block-fd", str(block_reader)]
    for path, content in configuration["generated_files"].items():
        descriptor, writer = os.pipe()
        os.write(writer, os.fsencode(content))
        os.close(writer)
        inherited.append(descriptor)
        arguments += ["--perms", "0644", "--ro-bind-data", str(descriptor), path]
    for descriptor in inherited:
        os.set_inheritable(descriptor, True)
    file_actions = [(os.POSIX_SPAWN_DUP2, ready_writer, 1)]
    os.posix_spawn(arguments[0], [*arguments, *INIT_COMMAND], {"PATH": os.defpath}, file_actions=file_actions)
    for descriptor in (*inherited, ready_writer):
        os.close(descriptor)

    with open(info_reader, "rb") as stream:
        info = stream.read()
    if not info:
        sys.exit(1)
    # The information is a JSON object with one member on each line.
    init_pid = int(info.partition(b'"child-pid":')[2].split()[0].rstrip(b","))
    try:
        # A process without privileges may map its own group only after this.
        if len(configuration["gid_map"].splitlines()) == 1:
            write_text(f"/proc/{init_pid}/setgroups", "deny")
        write_text(f"/proc/{init_pid}/uid_map", configuration["uid_map"])
        write_text(f"/proc/{init_pid}/gid_map", configuration["gid_map"])
    except OSError as error:
        os.kill(init_pid, signal.SIGKILL)
        sys.exit(f"the ids of a user namespace cannot be mapped: {error}")
    os.write(block_writer, b"\n")
    if not os.read(ready_reader, 1):
        os.wait()
        sys.exit(1)
    return init_pid


def enter_namespaces(init_pid: int) -> None:
    """Join the user and IPC namespaces of `init_pid`, and forbid further mount and IPC namespaces in them.

    In one of those, a process could hold memory that is not measured. Nested user, process and network namespaces stay
    available, since a browser's own sandbox needs them.
    """
    with open(f"/proc/{init_pid}/ns/user", "rb") as user, open(f"/proc/{init_pid}/ns/ipc", "rb") as ipc:
        os.setns(user, os.CLONE_NEWUSER)
        os.setns(ipc, os.CLONE_NEWIPC)
    write_text("/proc/sys/user/max_mnt_namespaces", "0")
    write_text("/proc/sys/user/max_ipc_namespaces", "0")


def supervise(configuration: Configuration) -> None:
    init_pid = start_bubblewrap(configuration)
    try:
        enter_namespaces(init_pid)
        monitor = LimitMonitor(f"/proc/{init_pid}/root", configuration)
        print(init_pid, flush=True)
        while os.getppid() == configuration["owner_pid"] and is_bubblewrap_running():
            if limit := monitor.find_exceeded_limit():
                print(f"{LIMIT_MESSAGE} {limit}", file=sys.stderr, flush=True)
                return
            time.sleep(SAMPLE_INTERVAL_SECONDS)
    except OSError as error:
        print(f"the sandbox's limits cannot be enforced: {error}", file=sys.stderr, flush=True)
    finally:
        # bwrap exits as soon as it has reaped init, after which the process id may be reused.
        if is_bubblewrap_running():
            with contextlib.suppress(ProcessLookupError):
                os.kill(init_pid, signal.SIGKILL)
        os.wait()


def is_bubblewrap_running() -> bool:
    return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    supervise(marshal.load(sys.stdin.buffer))
