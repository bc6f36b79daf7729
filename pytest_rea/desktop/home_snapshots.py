"""Reading a home that an application may still be writing to, and keeping a copy of one."""

import contextlib
import os
import re
import stat
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import Layout, is_hidden_path
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout, disk_layout

MAX_FILES = 20_000
MAX_BYTES = 512 << 20
# Only under a hidden directory: Documents/cache is the user's own.
CACHE_DIRECTORY = re.compile(r"\.?(caches?|thumbnails)|.*([ _-]cache|[a-z]Cache|GPUCache)|Caches?|CachedData|.* Cache")
SESSION_DIRECTORIES = (".cache", ".dbus", ".thumbnails")
SETTLE_LIMIT_SECONDS = 15


class Snapshot(NamedTuple):
    files: dict[str, bytes]
    # False where files were still changing when the time ran out.
    settled: bool


def is_cache(directory: str) -> bool:
    parent, _, name = directory.rpartition("/")
    return directory in SESSION_DIRECTORIES or (parent.startswith(".") and bool(CACHE_DIRECTORY.fullmatch(name)))


def iterate_entries(home: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield every entry of `home` except directories and caches. Links are not followed."""
    count = size = 0
    directories = [""]
    for directory in directories:
        # The application may remove a directory or a file while it is being listed.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(home / directory) as listing:
            for entry in listing:
                with contextlib.suppress(FileNotFoundError):
                    path, status = directory + entry.name, entry.stat(follow_symlinks=False)
                    count, size = count + 1, size + status.st_size
                    if count > MAX_FILES or size > MAX_BYTES:
                        raise ReaError(
                            f"{home}: a capture holds at most {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB. "
                            "Use a directory with only the documents and settings that the task needs"
                        )
                    if not stat.S_ISDIR(status.st_mode):
                        yield path, status
                    elif not is_cache(path):
                        directories.append(path + "/")


def versions(home: Path) -> dict[str, tuple[int, int, int]]:
    return {
        path: (status.st_ino, status.st_size, status.st_mtime_ns)
        for path, status in iterate_entries(home)
        if stat.S_ISREG(status.st_mode)
    }


def read_home(home: Path) -> dict[str, bytes]:
    """Return the content of each regular file of `home`, except caches."""
    files = {}
    for path in sorted(versions(home)):
        with contextlib.suppress(FileNotFoundError):
            files[path] = (home / path).read_bytes()
    return files


def layout_around(home: Path, files: Mapping[str, bytes], given: Collection[str] = ()) -> Layout:
    """Return the layout of `files`, with modes. It omits hidden directories that an application recreates."""
    directories, modes = disk_layout(home)
    kept = {path for path in directories if not is_hidden_path(path) or path in given}
    return Layout(kept, {path: modes[path] for path in (*files, *kept) if path in modes})


def settled_snapshot(home: Path, quiet_seconds: float, limit_seconds: float = SETTLE_LIMIT_SECONDS) -> Snapshot:
    """Return a snapshot of `home` once no file has changed for `quiet_seconds`, including during the read."""
    started = changed = time.monotonic()
    last = versions(home)
    while time.monotonic() - started < limit_seconds:
        time.sleep(0.1)
        files = read_home(home) if time.monotonic() - changed >= quiet_seconds else None
        if (current := versions(home)) != last:
            last, changed = current, time.monotonic()
        elif files is not None:
            return Snapshot(files, settled=True)
    return Snapshot(read_home(home), settled=False)


@contextmanager
def stage_home(directory: Path, replace: bool = False) -> Iterator[Path]:
    """Yield an empty directory, and rename it to `directory` unless the block raises."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".rea-", dir=directory.parent) as scratch:
        staged, replaced = Path(scratch, "home"), Path(scratch, "replaced")
        staged.mkdir()
        yield staged
        try:
            if replace and directory.exists():
                directory.rename(replaced)
            staged.rename(directory)
        finally:
            if replaced.exists() and not directory.exists():
                replaced.rename(directory)


def write_home(
    directory: Path, files: Mapping[str, bytes], stated: DeclaredLayout = EMPTY_DECLARED_LAYOUT, replace: bool = False
) -> None:
    """Write `files` to `directory` atomically."""
    with stage_home(directory, replace) as staged:
        for path, data in files.items():
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).write_bytes(data)
        stated.apply_to(staged, files)
