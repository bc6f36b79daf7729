"""The home of a session in a bundle's image, which is a directory of the container with the capture's home path."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_rea.desktop.processes.programs import DesktopError

# Only the Dockerfile of a bundle sets it, to a directory that it creates for the application.
FIXED_HOME_VARIABLE = "REA_FIXED_HOME"


def clear_directory(directory: Path) -> None:
    """Remove the entries of `directory`, even if the application has made subdirectories read-only."""
    directory.chmod(0o700)
    for parent, directory_names, _ in directory.walk():
        for name in directory_names:
            (parent / name).chmod(0o700)
    for entry in directory.iterdir():
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry)
        else:
            entry.unlink()


@contextmanager
def use_fixed_home(directory: Path) -> Iterator[None]:
    """Clear `directory` on exit. Raises `DesktopError` unless it is empty, so that no other files are ever lost."""
    try:
        is_empty = not any(directory.iterdir())
    except OSError as error:
        raise DesktopError(f"the home {directory} cannot be used: {error.strerror}") from None
    if not is_empty:
        raise DesktopError(f"the home {directory} is not empty. Start the server in a new container")
    try:
        yield
    finally:
        clear_directory(directory)
