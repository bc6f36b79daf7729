"""Which of this machine's files a sandbox shows."""

import contextlib
import os
import pwd
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.discovery import CAPTURE_FILE, TASK_FILE

# Programs, libraries and their configuration. Most of /opt and /var holds data, so neither is shown whole.
SYSTEM_PATHS = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store", "/sys/devices/system/cpu"),
    *("/var/cache/fontconfig", "/var/lib/aspell", "/var/lib/dictionaries-common", "/var/lib/ghostscript"),
    *("/var/lib/libreoffice", "/var/lib/texmf", "/var/spool/libreoffice"),
)
# Paths under those that conventionally hold a user's checkouts or credentials.
PRIVATE_SYSTEM_PATHS = ("/usr/src", "/usr/local/src", "/etc/environment", "/etc/pip.conf", "/etc/ssh")
# Neither these nor their parents are an installation, even if they have bin/ and lib/.
SHARED_DIRECTORIES = ("/home", "/mnt", "/opt", "/root", "/srv", "/tmp", "/var")
OPT_DIRECTORY = re.compile(r"/opt/\w[\w.+-]*")
INTERPRETER_LINE = re.compile(r"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?(\S+)")
# How pip starts a script whose interpreter's path is too long for its first line.
QUOTED_INTERPRETER = re.compile(r"^'''exec' [\"']?(/.*?)[\"']? \"\$0\"", re.MULTILINE)
BASE_INTERPRETER_SETTING = re.compile(r"^home\s*=\s*(/.*?)\s*$", re.MULTILINE)
MAX_SCRIPT_BYTES = 1 << 16


class Mount(NamedTuple):
    """One path inside the sandbox, which has the same path outside."""

    path: Path
    # If false, an empty directory or file covers the path.
    is_visible: bool


def is_inside(path: Path, directory: Path) -> bool:
    """Return whether `path` is `directory` or below it, ten times as fast as `Path.is_relative_to`."""
    return f"{path}/".startswith(f"{str(directory).rstrip('/')}/")


def is_within(path: Path, directories: Iterable[Path]) -> bool:
    return any(is_inside(path, directory) for directory in directories)


def resolve_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def list_user_homes() -> list[Path]:
    """Return the home in `HOME`, which a runner may have replaced, and the one in the password database."""
    homes = [os.environ.get("HOME", "")]
    with contextlib.suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return [Path(home) for home in homes if home.startswith("/")]


def read_script(file: Path) -> str:
    """Return the start of `file` as text, or an empty string if it is unreadable."""
    try:
        with file.open("rb") as stream:
            return os.fsdecode(stream.read(MAX_SCRIPT_BYTES))
    except OSError:
        return ""


def find_installation(file: Path) -> Path:
    """Return the directory that the program `file` was installed in with its libraries, or else `file`."""
    prefix = file.parent.parent
    data_directories = [*map(Path, SHARED_DIRECTORIES), *list_user_homes()]
    real_prefix = resolve_path(prefix)
    holds_data = prefix.name == ".local" or any(is_inside(path, real_prefix) for path in data_directories)
    if file.parent.name == "bin" and os.path.isdir(prefix / "lib") and not holds_data:  # noqa: PTH112
        return prefix
    match = OPT_DIRECTORY.match(str(file))
    if match and file.is_relative_to(match[0]):
        return Path(match[0])
    return file


def list_program_paths(program: str, visited: set[Path]) -> Iterator[Path]:
    """Yield the paths that running `program` needs: its installation, its link's target and its interpreter."""
    location = program if program.startswith("/") else shutil.which(program)
    if location is None or not os.path.isfile(location):  # noqa: PTH113  An argument may be too long for a path.
        return
    file = Path(os.path.abspath(location))  # noqa: PTH100  Links are followed one at a time.
    if file in visited:
        return
    visited.add(file)
    installation = find_installation(file)
    yield installation
    yield find_installation(resolve_path(file.parent) / file.name)
    for directory in BASE_INTERPRETER_SETTING.findall(read_script(installation / "pyvenv.cfg")):
        yield from list_program_paths(f"{directory}/python3", visited)
    if file.is_symlink():
        yield from list_program_paths(str(resolve_path(file.parent) / file.readlink()), visited)
        return
    script = read_script(file)
    if match := INTERPRETER_LINE.match(script):
        for interpreter in (match[1], *QUOTED_INTERPRETER.findall(script)):
            yield from list_program_paths(interpreter, visited)
        # A launcher in /usr/bin often starts a program that is installed in /opt.
        yield from filter(Path.is_dir, map(Path, OPT_DIRECTORY.findall(script)))


def list_command_paths(command: Sequence[str]) -> Iterator[Path]:
    """Yield the paths that `command` needs. An argument counts if it is the absolute path of a file."""
    programs = [command[0]]
    if Path(command[0]).name == "env":
        programs += [word for word in command[1:] if "=" not in word and not word.startswith("-")][:1]
    programs += [argument for argument in command[1:] if argument.startswith("/")]
    visited: set[Path] = set()
    for program in programs:
        yield from list_program_paths(program, visited)


def is_task_directory(path: Path) -> bool:
    return os.path.exists(path / TASK_FILE) or os.path.exists(path / CAPTURE_FILE)  # noqa: PTH110


def list_directory(path: Path) -> list[Path]:
    try:
        return sorted(path.iterdir())
    except OSError:
        return []


def list_related_paths(hidden_path: Path, visible_paths: Sequence[Path]) -> Iterator[Path]:
    """Yield `hidden_path` and what may hold copies of its files: link targets, sibling tasks and Git's objects."""
    yield hidden_path
    yield from (resolve_path(child) for child in list_directory(hidden_path) if child.is_symlink())
    yield from (parent / ".git" for parent in hidden_path.parents)
    parent = hidden_path.parent
    if is_within(parent, visible_paths):
        siblings = list(filter(os.path.isdir, list_directory(parent)))
        tasks = list(filter(is_task_directory, siblings))
        if tasks == siblings and parent not in visible_paths:
            yield parent
        else:
            yield from map(resolve_path, tasks)


def plan_mounts(required_paths: Iterable[Path], hidden_paths: Iterable[Path]) -> list[Mount]:
    """Return the mounts that show the system and `required_paths` without `hidden_paths`, each after its parents.

    Where one path is inside another, the inner one takes precedence. A path that is in both lists is hidden.
    """
    visible_paths = [path for path in (*map(Path, SYSTEM_PATHS), *required_paths) if os.path.exists(path)]  # noqa: PTH110
    visible_paths = list(dict.fromkeys(visible_paths))
    real_paths = list(map(resolve_path, visible_paths))
    secret_paths = set(map(resolve_path, [*PRIVATE_SYSTEM_PATHS, tempfile.gettempdir()]))
    secret_paths.update(map(resolve_path, list_user_homes()))
    secret_paths -= set(real_paths)
    for hidden_path in hidden_paths:
        secret_paths.update(list_related_paths(resolve_path(hidden_path), real_paths))

    visibility = dict.fromkeys(visible_paths, True)
    # A directory that is shown under a link's name shows its secrets under that name too.
    for visible_path, real_path in zip(visible_paths, real_paths, strict=True):
        for secret_path in secret_paths:
            if is_inside(secret_path, real_path) and os.path.exists(secret_path):  # noqa: PTH110
                visibility[visible_path / secret_path.relative_to(real_path)] = False

    mounts: list[Mount] = []
    for path in sorted(visibility):
        enclosing = [mount for mount in mounts if is_inside(path, mount.path)]
        is_visible_already = bool(enclosing) and enclosing[-1].is_visible
        if visibility[path] != is_visible_already:
            mounts.append(Mount(path, visibility[path]))
    return mounts


def build_mount_arguments(mounts: Sequence[Mount]) -> list[str]:
    """Return the bwrap options for `mounts`. Everything that they mount is read-only."""
    arguments, final_arguments = [], []
    for path, is_visible in mounts:
        if is_visible:
            # bwrap would create the missing parents with mode 0700 for a private file.
            arguments += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
        elif path.is_dir():
            arguments += ["--tmpfs", str(path)]
            final_arguments += ["--remount-ro", str(path)]
        else:
            arguments += ["--ro-bind", os.devnull, str(path)]
    return arguments + final_arguments
