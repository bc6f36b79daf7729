"""Where a home's bytes come from."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path
from posixpath import isdir, join
from typing import NamedTuple, Protocol

from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout, disk_layout, plain_layout
from pytest_rea.views.limits import FILE_BYTES, Unreadable, refuse_lfs_pointer, refuse_past
from pytest_rea.views.name_encoding import from_disk, on_disk


class NotAFile(Unreadable):
    """Something is at the path, but not a file of this home. No check passes on it, not even `file_present`."""


def require_regular_file(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket, device or looping link"
        raise NotAFile(f"the path is {kind}, not a file")


class Files(Protocol):
    """The files of a home, by their path under it."""

    def paths(self) -> list[str]:
        """Every file, sorted."""

    def read(self, path: str) -> bytes | None:
        """None for an absent file. Raises `Unreadable` for one that is there without bytes to give."""


def layout_in(files: Files) -> Layout:
    """Files may have a `layout`. Without one, they have just the directories that hold them, and plain modes."""
    layout: Layout | None = getattr(files, "layout", None)
    return layout or plain_layout(files.paths())


class MemoryFiles:
    """Files in memory. Reading one whose content is an `Unreadable` raises that error."""

    def __init__(
        self, contents: Mapping[str, bytes | Unreadable], stated: DeclaredLayout = EMPTY_DECLARED_LAYOUT
    ) -> None:
        self.contents = contents
        self.stated = stated

    @property
    def layout(self) -> Layout:
        return self.stated.over(plain_layout(self.paths()))

    def paths(self) -> list[str]:
        return sorted(self.contents)

    def read(self, path: str) -> bytes | None:
        data = self.contents.get(path)
        if isinstance(data, Unreadable):
            raise type(data)(str(data))
        return data


class SubdirectoryFiles:
    """The part of `files` whose paths start with `prefix`, with paths relative to that."""

    def __init__(self, files: Files, prefix: str) -> None:
        self.files = files
        self.prefix = prefix

    def paths(self) -> list[str]:
        return [path.removeprefix(self.prefix) for path in self.files.paths() if path.startswith(self.prefix)]

    def read(self, path: str) -> bytes | None:
        return self.files.read(self.prefix + path)


def read_regular_file(path: str) -> bytes:
    try:
        # A running application may swap the file between the look and the read.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            return stream.read() or b""
    except PermissionError:
        raise Unreadable("permission to read it is denied") from None


class DirectoryListing(NamedTuple):
    """The entries under a directory, by relative path. Symbolic links to directories are not followed."""

    # Sorted. It includes pipes, devices and links to files.
    files: list[str]
    # Symbolic links to a directory or to nothing.
    other_links: list[str]
    # The error message for each directory that cannot be listed.
    unreadable_directories: dict[str, str]


class FolderFiles:
    """The files of an untrusted directory. No link is followed out of it, and only regular files are opened."""

    def __init__(
        self, root: str | Path, limit: int = FILE_BYTES, stated: DeclaredLayout = EMPTY_DECLARED_LAYOUT
    ) -> None:
        self.root = os.path.realpath(root)
        self.limit = limit
        self.stated = stated

    @property
    def layout(self) -> Layout:
        return self.stated.over(disk_layout(self.root))

    def list_entries(self) -> DirectoryListing:
        listing = DirectoryListing([], [], {})
        pending = [""]
        while pending:
            directory = pending.pop()
            try:
                with os.scandir(f"{self.root}/{on_disk(directory)}") as entries:
                    for entry in entries:
                        path = join(directory, from_disk(entry.name))
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(path)
                        elif entry.is_symlink() and (isdir(entry.path) or self.is_dangling(path)):
                            listing.other_links.append(path)
                        else:
                            listing.files.append(path)
            except FileNotFoundError, NotADirectoryError:
                # A running application removed it, or it is a checkpoint with no files.
                continue
            except OSError as error:
                listing.unreadable_directories[directory] = record_machine_fault(str(error.strerror))
        listing.files.sort()
        return listing

    def paths(self) -> list[str]:
        """Return every file, and every subdirectory that cannot be listed, for which `read` raises `NotAFile`."""
        listing = self.list_entries()
        return sorted([*listing.files, *filter(None, listing.unreadable_directories)])

    def is_dangling(self, path: str) -> bool:
        """Whether the link `path` refers to a file that this home lacks, and so reads as absent."""
        try:
            return self.read(path) is None
        except Unreadable:
            return False

    def read(self, path: str) -> bytes | None:
        try:
            real = os.path.realpath(f"{self.root}/{on_disk(path)}")
            if not real.startswith(self.root.rstrip("/") + "/"):
                raise NotAFile("the path is a link that leads out of the home")
            status = os.lstat(real)
            if stat.S_ISDIR(status.st_mode):
                # This raises the more useful error for a directory that cannot be listed.
                os.scandir(real).close()
            require_regular_file(status)
            refuse_past(self.limit, status.st_size, "its size")
            return refuse_lfs_pointer(read_regular_file(real))
        except FileNotFoundError, NotADirectoryError:
            return None
        except (OSError, ValueError) as error:
            cause = f"the path cannot be opened: {getattr(error, 'strerror', error)}"
            raise NotAFile(record_machine_fault(cause)) from None
