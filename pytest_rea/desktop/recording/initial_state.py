"""What a recording starts from: a directory of the user's, nothing at all, or the seed of a capture."""

import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.discovery import CAPTURE_FILE
from pytest_rea.captures.load import load_capture
from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.home_snapshots import iterate_entries, read_home
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.replay import application_of, build_launch
from pytest_rea.desktop.seeding import follow_home, parse_argument_path
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout, disk_layout, without_umask

# Files here belong to programs, so an argument may name one.
SYSTEM_DIRECTORIES = ("/etc", "/lib", "/nix", "/opt", "/snap", "/usr", "/var/lib")


def start_from_directory(
    command: Sequence[str],
    directory: Path | None,
    tell: Callable[[str], None],
    sandbox: Sandbox | None = DEFAULT_SANDBOX,
) -> Launch:
    # Settings and arguments that name the real home must lead to the copy, or the real files would be edited.
    old_homes: list[str | None] = [str(Path.home())]
    files, stated = {}, EMPTY_DECLARED_LAYOUT
    if directory:
        files = read_home(directory)
        stated = DeclaredLayout.of(without_umask(disk_layout(directory)))
        command = [command[0], *(_make_home_relative(argument, directory) for argument in command[1:])]
        old_homes += [os.path.abspath(directory), str(directory.resolve())]  # noqa: PTH100  Links stay as they were typed.
        if (directory.resolve().parent / CAPTURE_FILE).is_file():
            capture = load_capture(directory.resolve().parent)
            old_homes.append(capture.host.home)
            stated = DeclaredLayout.of(capture.stated_for(directory).over(without_umask(disk_layout(directory))))
        if links := [path for path, status in iterate_entries(directory) if stat.S_ISLNK(status.st_mode)]:
            tell(f"Links are not copied: {', '.join(sorted(links)[:5])}{' and more' * (len(links) > 5)}")
    _check_arguments(command, [*files, *stated.empty_folders], old_homes, tell)
    program = str(Path(command[0]).absolute()) if "/" in command[0] else command[0]
    return Launch([program, *command[1:]], files, old_homes, stated=stated, sandbox=sandbox, maximized=True)


def start_from_capture(
    capture: Capture, command: Sequence[str], tell: Callable[[str], None], sandbox: Sandbox | None = DEFAULT_SANDBOX
) -> Launch:
    """Return the launch of the seed as an agent gets it. A non-empty `command` overrides the recorded one."""
    launch = build_launch(capture, sandbox)
    if not command:
        application_of(capture)
        return launch
    old_homes = [capture.host.home, str(Path.home())]
    _check_arguments(command, [*launch.files, *launch.stated.empty_folders], old_homes, tell)
    return launch._replace(command=command, old_homes=old_homes, window_class=None, package=None, working_directory="")


def _make_home_relative(argument: str, directory: Path) -> str:
    """Return `argument` relative to `directory`. A shell completes `my-files/a.txt`, and the command needs `a.txt`."""
    path = parse_argument_path(argument)
    if not path or path.startswith("/") or os.path.exists(directory / path) or not os.path.exists(path):  # noqa: PTH110
        return argument
    inside = os.path.relpath(path, directory)
    # A bare word may be a subcommand that happens to share a file's name.
    if "/" not in path or inside.split("/")[0] == "..":
        return argument
    return argument.removesuffix(path) + inside


def _check_arguments(
    command: Sequence[str], files: Sequence[str], old_homes: list[str | None], tell: Callable[[str], None]
) -> None:
    # With "." for the new home, an argument that follows it becomes a home path.
    for argument, followed in zip(command[1:], follow_home(command, old_homes, ".")[1:], strict=True):
        path = parse_argument_path(argument)
        if not path or not os.path.exists(path):  # noqa: PTH110  An argument may be too long for a path.
            continue
        if argument != followed:
            homes = [home for home in old_homes if home and is_under(path, [home])]
            path = os.path.relpath(path, max(homes, key=len, default="/"))
        elif path.startswith(("/", "../")):
            is_program = Path(path).is_file() and os.access(path, os.X_OK)
            if is_program or is_under(path, SYSTEM_DIRECTORIES) or not (Path(path).is_file() or Path(path).is_dir()):
                continue
            raise ReaError(
                f"{path} is outside the scratch home, so the application would edit the original and nothing would "
                "be recorded. Put it in a directory, give that as --from, and name it by its path in that directory"
            )
        if (inside := os.path.normpath(path)) != "." and not any(is_under(file, [inside]) for file in files):
            tell(f"{inside} is not in the scratch home, where the command starts. --from gives that home its files.")
