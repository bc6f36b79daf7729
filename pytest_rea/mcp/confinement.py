"""Confines the tools to the server's working directory. Every returned path is relative to that directory."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_rea.captures.discovery import CAPTURE_FILE, VARIANT_FILE, is_capture
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.bubblewrap import Bubblewrap
from pytest_rea.sandbox.mounts import SYSTEM_PATHS, is_within, resolve_path
from pytest_rea.sandbox.protocol import RunningSandbox, SandboxRequest
from pytest_rea.tasks.unchecked_tasks import needs_recording

TRASH_DIRECTORY = Path(".rea-trash")
SEEDS_DIRECTORY = "seeds"
# Programs on the host run, or take commands from, files and directories with these names at any depth.
EXECUTED_NAME_PATTERNS = (
    # pytest, which also runs test*.txt as doctests.
    *("conftest.py", "test_*.py", "*_test.py", "test*.txt", "test*.rst"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"),
    # Version control and shells.
    *(".git", ".gitattributes", ".gitmodules", ".hg", ".envrc"),
    # Editors and coding agents.
    *(".vscode", ".idea", ".claude", ".cursor", ".cursorrules", ".codex", ".gemini", ".agents", ".mcp.json"),
    *("agents.md", "claude.md", "claude.local.md", "gemini.md"),
)


def confine_path(path: str | Path) -> Path:
    """Return `path` without links. Raises `ReaError` if it is outside the server's directory, or hidden in it."""
    if not str(path).strip() or "\0" in str(path):
        raise ReaError(f"{str(path)!r} is not a path")
    root, resolved_path = Path.cwd(), resolve_path(path)
    if not resolved_path.is_relative_to(root):
        raise ReaError(f"{path} is outside the server's directory; give a relative path inside it")
    relative_path = resolved_path.relative_to(root)
    if relative_path.parts and relative_path.parts[0].startswith(".") and TRASH_DIRECTORY not in relative_path.parents:
        raise ReaError(f"{path} is hidden in the server's directory, so the tools do not access it")
    return relative_path


def iterate_tree(directory: Path) -> Iterator[Path]:
    for parent, directory_names, file_names in directory.walk():
        yield from (parent / name for name in (*directory_names, *file_names))


def confine_directory(path: str | Path) -> Path:
    """Return `confine_path` of an existing directory, in which no link may lead outside the server's directory."""
    directory = confine_path(path)
    if not directory.parts or not directory.is_dir():
        raise ReaError(f"{path} is not a subdirectory of the server's directory; read_file lists a directory")
    pending_directories, visited_directories = [directory], {directory}
    while pending_directories:
        for link in filter(Path.is_symlink, iterate_tree(pending_directories.pop())):
            target = confine_path(link)
            if target.is_dir() and target not in visited_directories:
                visited_directories.add(target)
                pending_directories.append(target)
    return directory


def confine_task(path: str) -> Path:
    """Return `confine_directory` of a capture."""
    if not is_capture(confine_path(path)):
        raise ReaError(f"{path} is not a task's directory; list_tasks lists those, and save_recording creates one")
    return confine_directory(path)


def confine_recorded_task(path: str) -> Path:
    """Return `confine_task` of a capture that has an end."""
    task = confine_task(path)
    if needs_recording(task):
        raise ReaError(f"{task} has no recording yet; call open_desktop with this task, solve it, and save_recording")
    return task


def confine_output(path: str) -> Path:
    """Return `confine_path` of a path that a tool may create or replace."""
    output_path = confine_path(path)
    if not output_path.parts or any(part.startswith(".") for part in output_path.parts):
        raise ReaError(f"{path}: a tool cannot write to the server's directory itself or to a hidden path")
    validate_file_names([output_path])
    return output_path


def validate_file_names(paths: Iterable[str | Path]) -> None:
    """Raise `ReaError` if a program on the host would execute one of `paths`, or take commands from it."""
    for path in paths:
        for name in Path(path).parts:
            if any(fnmatchcase(name.lower(), pattern) for pattern in EXECUTED_NAME_PATTERNS):
                raise ReaError(
                    f"{path} is not stored, since pytest, git, an editor or a coding agent would execute or obey "
                    f"{name} outside the sandbox; use another name"
                )


def validate_seed_names(paths: Collection[str]) -> None:
    """Apply `validate_file_names`, and refuse a file that would make its directory a capture."""
    validate_file_names(paths)
    for path in paths:
        if Path(path).name in (CAPTURE_FILE, VARIANT_FILE):
            raise ReaError(f"{path} would define a task, whose commands are run; use another name")


def validate_tree(directory: Path) -> None:
    validate_file_names(path.relative_to(directory) for path in iterate_tree(directory))


def move_to_trash(path: Path, keeps_original: bool = False) -> str:
    """Move `path` to a new directory in the trash, or copy it there, and return a sentence that says where."""
    if TRASH_DIRECTORY.is_symlink():
        raise ReaError(f"{TRASH_DIRECTORY} is a symbolic link, so {path} cannot be replaced; ask the user to remove it")
    if not TRASH_DIRECTORY.exists():
        TRASH_DIRECTORY.mkdir()
        (TRASH_DIRECTORY / ".gitignore").write_text("*\n", encoding="utf-8")
    directory = tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=TRASH_DIRECTORY)
    destination = TRASH_DIRECTORY / Path(directory).name / path.name
    if keeps_original:
        path.copy(destination, follow_symlinks=False, preserve_metadata=True)
    else:
        path.move(destination)
    return f"The previous {path} is kept as {destination}."


def is_installed_file(path: str) -> bool:
    """Return whether `path` is a file of the system, this interpreter, or a program in PATH."""
    if is_within(resolve_path(path), map(Path, SYSTEM_PATHS)) or resolve_path(path) == resolve_path(sys.executable):
        return True
    return shutil.which(Path(path).name) == path


class ConfinedSandbox:
    """The default sandbox, except that a command cannot make a file of the host visible by naming it."""

    def start(self, request: SandboxRequest) -> RunningSandbox:
        for command in request.commands:
            for word in command:
                # The sandbox mounts each file that is named by an absolute path, and each program.
                is_mounted = "/" in word and (word.startswith("/") or shutil.which(word))
                if is_mounted and os.path.isfile(word) and not is_installed_file(word):  # noqa: PTH113
                    raise ReaError(
                        f"{word} is a file of the host; copy it into the seed, and give its path in the home"
                    )
        return Bubblewrap().start(request._replace(hidden_paths=[*request.hidden_paths, Path.cwd()]))
