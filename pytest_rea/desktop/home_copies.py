"""Copying an episode's home, so that the copy gets the grade that the home would."""

import os
import posixpath
import stat
from pathlib import Path

from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.home_snapshots import SESSION_DIRECTORIES, stage_home
from pytest_rea.desktop.live_home import LiveHome
from pytest_rea.errors import ReaError
from pytest_rea.grading.host_names import Host
from pytest_rea.tasks.hosts import HOST_FILE, write_host_file
from pytest_rea.views.limits import MIB, Unreadable
from pytest_rea.views.name_encoding import on_disk

# The target of a link that stands for an entry that is not a readable file of the home. It exists on no machine.
OUT_OF_THE_HOME = "/dev/null/out-of-the-home"


def copy_file(home: LiveHome, path: str, target: Path) -> None:
    """Copy the regular file `path` as far as its size when it is opened, since the application may extend it."""
    with home.open_file(path) as source:
        status = os.fstat(source.fileno())
        home.count_expansion(path, status)
        with target.open("xb") as stream:
            for offset in range(0, status.st_size, MIB):
                stream.write(source.read(min(MIB, status.st_size - offset)))
    target.chmod(status.st_mode & 0o777)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def copy_entry(home: LiveHome, path: str, mode: int, target: Path) -> None:
    try:
        if stat.S_ISDIR(mode):
            target.mkdir()
        elif stat.S_ISLNK(mode):
            resolved = posixpath.join("/", *home.resolve(path))
            target.symlink_to(on_disk(posixpath.relpath(resolved, posixpath.dirname(f"/{path}"))))
        else:
            copy_file(home, path, target)
    except FileNotFoundError, NotADirectoryError:
        # The application is still running, and may remove a lock or a temporary file.
        pass
    except Unreadable:
        target.symlink_to(OUT_OF_THE_HOME)


def copy_evidence(home: LiveHome, directory: Path) -> None:
    """Write the files under `.rea/` of `home` into `directory`, which is the root of its copy."""
    files = home.evidence_files
    for path, data in files.contents.items():
        target = directory / on_disk(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, Unreadable):
            target.symlink_to(OUT_OF_THE_HOME)
        else:
            target.write_bytes(data)
    files.stated.apply_to(directory, [path for path, data in files.contents.items() if isinstance(data, bytes)])


def copy_home(home: LiveHome, host: Host, directory: Path) -> None:
    """Copy `home`, which was used on `host`, to the absent or empty `directory`. It appears whole or not at all.

    The copy has only directories, regular files, and links that stay inside it or lead to `OUT_OF_THE_HOME`.
    """
    try:
        with stage_home(directory) as copy:
            # With one status for each path, no entry is written below another that has since become a link.
            statuses = dict(home.walk())
            for path, status in statuses.items():
                if is_under(path, [*SESSION_DIRECTORIES, HOST_FILE]):
                    continue
                if status is None:
                    (copy / on_disk(path)).symlink_to(OUT_OF_THE_HOME)
                else:
                    copy_entry(home, path, status.st_mode, copy / on_disk(path))
            # Subdirectories come first, since a mode may deny access to them.
            for path, status in sorted(statuses.items(), reverse=True):
                if status and stat.S_ISDIR(status.st_mode) and not is_under(path, [*SESSION_DIRECTORIES, HOST_FILE]):
                    (copy / on_disk(path)).chmod(status.st_mode & 0o777)
            copy_evidence(home, copy)
            write_host_file(copy, host)
    except OSError as error:
        raise ReaError(f"the home cannot be saved as {directory}: {str(error)[:300]}") from None
