"""The default sandbox: bubblewrap creates the namespaces, and each command joins them through nsenter."""

import marshal
import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pytest_rea.errors import ReaError
from pytest_rea.grading.host_names import SHIPPED_HOST, Host
from pytest_rea.sandbox import supervisor
from pytest_rea.sandbox.configuration import Configuration
from pytest_rea.sandbox.mounts import (
    Mount,
    build_mount_arguments,
    is_inside,
    is_within,
    list_command_paths,
    plan_mounts,
)
from pytest_rea.sandbox.protocol import OPT_OUT_ADVICE, SandboxError, SandboxRequest, WrappedCommand

DEFAULT_LIMITS = {"memory_mib": 4096, "max_processes": 1024, "disk_mib": 1024}
VARIABLE_PREFIX = "REA_SANDBOX_"
READ_ONLY_PATHS_VARIABLE = f"{VARIABLE_PREFIX}READ_ONLY_PATHS"
HIDDEN_PATHS_VARIABLE = f"{VARIABLE_PREFIX}HIDDEN_PATHS"
PACKAGES = {"bwrap": "bubblewrap", "nsenter": "util-linux", "prlimit": "util-linux", "setpriv": "util-linux"}
NAMESPACE_OPTIONS = ("--user", "--mount", "--pid", "--net", "--ipc", "--uts", "--cgroup")
START_TIMEOUT_SECONDS = 120
MAX_LIMIT = 1 << 30
# The kernel refuses a little above each limit, so that the supervisor sees the excess and can report it.
PROCESS_MARGIN, DISK_MARGIN_MIB = 16, 1
# The user and group id inside, and the one outside when this process is root.
INNER_ID, NOBODY_ID = 1000, 65534
SCRATCH_DIRECTORY = "/tmp"
SHARED_MEMORY_DIRECTORY = "/dev/shm"
# It has the form of an unconfined home, which tasks/hosts.py accepts.
FALLBACK_HOME = "/tmp/rea-fallback/home"
VALID_NAME = re.compile(r"[^\s:/\0]+")
MAX_NAME_BYTES = 64
NAMESPACE_ERROR = re.compile(r"namespace|uid.map|RTM_NEWADDR|mount proc")
NAMESPACE_ADVICE = (
    "This machine forbids user namespaces. Allow them in the container's security profile, or with the sysctls "
    "user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns"
)


@dataclass(frozen=True)
class Bubblewrap:
    """Runs each episode in bubblewrap.

    A limit that is None is taken from the environment variable `REA_SANDBOX_` plus its name in upper case, or else has
    its default. An episode that exceeds a limit is killed, and graded on the files that it left.

    Attributes:
        memory_mib: The memory of all processes together. The default is 4096.
        max_processes: The number of processes and threads. The default is 1024.
        disk_mib: The size of the home and the temporary files together. The default is 1024.
        read_only_paths: Further paths to show, in addition to those in `REA_SANDBOX_READ_ONLY_PATHS`.
        hidden_paths: Further paths to hide, in addition to those in `REA_SANDBOX_HIDDEN_PATHS`.
    """

    memory_mib: int | None = None
    max_processes: int | None = None
    disk_mib: int | None = None
    read_only_paths: Sequence[str | Path] = ()
    hidden_paths: Sequence[str | Path] = ()

    def __post_init__(self) -> None:
        for name in DEFAULT_LIMITS:
            if getattr(self, name) is not None:
                self.get_limit(name)
        for name in ("read_only_paths", "hidden_paths"):
            paths = getattr(self, name)
            if not isinstance(paths, list | tuple) or not all(isinstance(path, str | Path) for path in paths):
                raise ReaError(f"{name} must be a list of paths, not {paths!r}")

    def get_limit(self, name: str) -> int:
        """Return the limit `name`. Raises `ReaError` if it is not a positive integer."""
        source, value = name, getattr(self, name)
        if value is None:
            source = VARIABLE_PREFIX + name.upper()
            text = os.environ.get(source) or str(DEFAULT_LIMITS[name])
            value = int(text) if re.fullmatch(r"[0-9]{1,20}", text) else text
        if type(value) is not int or not 0 < value <= MAX_LIMIT:
            raise ReaError(f"{source} must be an integer from 1 to {MAX_LIMIT}, not {value!r}")
        return value

    def start(self, request: SandboxRequest) -> RunningBubblewrap:
        required_paths = collect_paths(self.read_only_paths, READ_ONLY_PATHS_VARIABLE)
        for path in required_paths:
            if not path.exists() or path.samefile("/"):
                raise ReaError(f"the sandbox's read-only path {path} must exist, and must not be the root directory")
        # prlimit runs inside, before each command.
        for command in (["prlimit"], *request.commands):
            required_paths.extend(list_command_paths(command))
        hidden_paths = collect_paths([*self.hidden_paths, *request.hidden_paths], HIDDEN_PATHS_VARIABLE)
        mounts = plan_mounts(required_paths, hidden_paths)
        return RunningBubblewrap(self, choose_host(request.host, mounts), mounts, request.loopback_names)


DEFAULT_SANDBOX = Bubblewrap()


def collect_paths(paths: Iterable[str | Path], variable: str) -> list[Path]:
    """Return `paths` and those in the environment variable `variable`, as absolute paths."""
    listed_paths = filter(None, os.environ.get(variable, "").split(os.pathsep))
    return [Path(os.path.abspath(path)) for path in (*paths, *listed_paths)]  # noqa: PTH100


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SandboxError(f"{name} is not installed. On Debian or Ubuntu: sudo apt-get install {PACKAGES[name]}")
    return path


def can_mount_home(home: str, mounts: Sequence[Mount]) -> bool:
    """Return whether `home` is a normalized absolute path that overlaps no other mount of the sandbox."""
    if not re.fullmatch(r"(/[^/:\n\0]+)+", home) or os.path.normpath(home) != home:
        return False
    other_paths = [Path("/dev"), Path("/proc"), Path("/var/tmp"), *(mount.path for mount in mounts)]
    contains_mount = any(is_inside(path, Path(home)) for path in (Path(SCRATCH_DIRECTORY), *other_paths))
    return not contains_mount and not is_within(Path(home), other_paths)


def choose_host(recorded: Host, mounts: Sequence[Mount]) -> Host:
    """Return `recorded`, with a placeholder for each part that is missing or that cannot be reproduced."""
    names = []
    for name, placeholder in ((recorded.user, SHIPPED_HOST.user), (recorded.hostname, SHIPPED_HOST.hostname)):
        is_valid = name and VALID_NAME.fullmatch(name) and len(os.fsencode(name)) <= MAX_NAME_BYTES
        names.append(name if is_valid else placeholder)
    for home in ((recorded.home or "").rstrip("/"), str(SHIPPED_HOST.home)):
        if can_mount_home(home, mounts):
            return Host(home, *names)
    return Host(FALLBACK_HOME, *names)


def can_become_nobody() -> bool:
    """Return whether this process is root, and not merely the one user of a user namespace."""
    if os.geteuid() != 0:
        return False
    for line in Path("/proc/self/uid_map").read_text().splitlines():
        first_id, _, id_count = map(int, line.split())
        if first_id <= NOBODY_ID < first_id + id_count:
            return True
    return False


def generate_system_files(host: Host, loopback_names: Sequence[str]) -> dict[str, str]:
    """Return the files in /etc that name the user and the host, by path. Only one that exists can be covered."""
    files = {
        "/etc/passwd": f"{host.user}:x:{INNER_ID}:{INNER_ID}::{host.home}:/bin/bash\n",
        "/etc/group": f"{host.user}:x:{INNER_ID}:\n",
        "/etc/hostname": f"{host.hostname}\n",
        "/etc/hosts": f"127.0.0.1 localhost {' '.join(loopback_names)}\n::1 localhost\n127.0.1.1 {host.hostname}\n",
    }
    return {path: text for path, text in files.items() if Path(path).is_file(follow_symlinks=False)}


class RunningBubblewrap:
    """A `RunningSandbox`. Its files are in memory, and this process reaches them through open descriptors."""

    scratch_directory = SCRATCH_DIRECTORY

    def __init__(
        self, settings: Bubblewrap, host: Host, mounts: Sequence[Mount], loopback_names: Sequence[str]
    ) -> None:
        self.host = host
        self._loopback_names = loopback_names
        self._programs = {name: find_program(name) for name in PACKAGES}
        self._owner_pid = os.getpid()
        # Root is exempt from the process limit and owns the system's secrets, so its commands run as nobody.
        self._drops_root = can_become_nobody()
        self._configuration = self._build_configuration(settings, mounts)
        self._descriptors: dict[str, int] = {}
        with ExitStack() as stack:
            self._errors = stack.enter_context(tempfile.TemporaryFile("a+b"))
            self._init_pid = self._start_supervisor(stack)
            for directory in (str(host.home), SCRATCH_DIRECTORY):
                try:
                    descriptor = os.open(f"/proc/{self._init_pid}/root{directory}", os.O_RDONLY | os.O_DIRECTORY)
                except OSError as error:
                    raise SandboxError(self.get_stop_reason() or str(error)) from None
                stack.callback(os.close, descriptor)
                self._descriptors[directory] = descriptor
            self._cleanup = stack.pop_all()

    def _build_configuration(self, settings: Bubblewrap, mounts: Sequence[Mount]) -> Configuration:
        disk_mib = settings.get_limit("disk_mib")
        size = str((disk_mib + DISK_MARGIN_MIB) * supervisor.MIB)
        modes = {SHARED_MEMORY_DIRECTORY: "1777", SCRATCH_DIRECTORY: "1777", str(self.host.home): "0755"}
        arguments = [self._programs["bwrap"], "--unshare-all", "--unshare-user", "--unshare-cgroup"]
        arguments += ["--hostname", str(self.host.hostname)]
        arguments += ["--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--chdir", "/"]
        arguments += ["--proc", "/proc", "--dev", "/dev", "--dir", "/var", "--symlink", SCRATCH_DIRECTORY, "/var/tmp"]
        for directory, mode in modes.items():
            arguments += ["--dir", str(Path(directory).parent), "--perms", mode, "--size", size, "--tmpfs", directory]
        arguments += [*build_mount_arguments(mounts), "--remount-ro", "/dev", "--remount-ro", "/"]
        if self._drops_root:
            uid_map = gid_map = f"0 0 1\n{INNER_ID} {NOBODY_ID} 1\n"
        else:
            uid_map, gid_map = f"{INNER_ID} {os.geteuid()} 1\n", f"{INNER_ID} {os.getegid()} 1\n"
        return Configuration(
            owner_pid=self._owner_pid,
            arguments=arguments,
            generated_files=generate_system_files(self.host, self._loopback_names),
            uid_map=uid_map,
            gid_map=gid_map,
            writable_directories=list(modes),
            memory_mib=settings.get_limit("memory_mib"),
            max_processes=settings.get_limit("max_processes"),
            disk_mib=disk_mib,
        )

    def _start_supervisor(self, stack: ExitStack) -> int:
        """Return the process id of the sandbox's init."""
        with tempfile.TemporaryFile() as configuration_file:
            marshal.dump(dict(self._configuration), configuration_file)
            configuration_file.seek(0)
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__],
                cwd="/",
                stdin=configuration_file,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        stack.enter_context(self._supervisor)
        stack.callback(self._supervisor.terminate)
        output = self._supervisor.stdout
        assert output is not None
        if not select.select([output], [], [], START_TIMEOUT_SECONDS)[0]:
            raise SandboxError(f"bwrap was not ready after {START_TIMEOUT_SECONDS} s")
        if line := output.readline():
            return int(line)
        cause = self._read_errors().rstrip(".") or "bwrap exited without a message"
        raise SandboxError(f"{cause}. {NAMESPACE_ADVICE}" if NAMESPACE_ERROR.search(cause) else cause)

    def _read_errors(self) -> str:
        return os.pread(self._errors.fileno(), 2000, 0).decode(errors="replace").strip()

    def get_outer_path(self, inner_path: str) -> Path:
        for directory, descriptor in self._descriptors.items():
            if Path(inner_path).is_relative_to(directory):
                return Path(f"/proc/{self._owner_pid}/fd/{descriptor}", Path(inner_path).relative_to(directory))
        raise ValueError(f"{inner_path} is not in a writable directory of an open sandbox")

    def transfer_ownership(self, inner_path: str) -> None:
        if not self._drops_root:
            return
        for directory, _, file_names in os.walk(self.get_outer_path(inner_path)):
            os.chown(directory, NOBODY_ID, NOBODY_ID)
            for name in file_names:
                os.lchown(f"{directory}/{name}", NOBODY_ID, NOBODY_ID)

    def wrap_command(self, command: Sequence[str], working_directory: str) -> WrappedCommand:
        if reason := self.get_stop_reason():
            raise SandboxError(reason)
        credentials = ["--preserve-credentials"]
        if self._drops_root:
            credentials = [f"--setuid={INNER_ID}", f"--setgid={INNER_ID}"]
        process_limit = self._configuration["max_processes"] + PROCESS_MARGIN
        arguments = [
            *(self._programs["setpriv"], "--no-new-privs"),
            *(self._programs["nsenter"], f"--target={self._init_pid}", *NAMESPACE_OPTIONS, *credentials),
            *("/usr/bin/env", f"--chdir={working_directory}"),
            *(self._programs["prlimit"], f"--nproc={process_limit}", "--core=0", "--", *command),
        ]
        return WrappedCommand(arguments, "/")

    def get_stop_reason(self) -> str | None:
        if self._errors.closed:
            return "the sandbox is closed"
        has_exited = self._supervisor.poll() is not None
        return self._read_errors() or ("the sandbox was killed" if has_exited else None)

    def describe_visibility(self) -> str:
        return (
            "\nIt ran in the sandbox, which shows only the system's directories and the program's own installation. "
            f"List any other path that it needs in {READ_ONLY_PATHS_VARIABLE}. {OPT_OUT_ADVICE}."
        )

    def close(self) -> None:
        # A forked child inherits this object, and must not end its parent's sandbox.
        if os.getpid() == self._owner_pid:
            self._descriptors = {}
            self._cleanup.close()
