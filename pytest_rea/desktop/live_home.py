"""Reading a home whose content an agent controls, while its processes still run.

Every path is opened one component at a time from a descriptor of the home, so no link leads out of it, not even one
that is swapped in during the read. Whatever the home has at `.rea` is replaced by the episode's evidence.
"""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from posixpath import join
from typing import BinaryIO

from pytest_rea.desktop.evidence import Evidence
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY, is_evidence_path
from pytest_rea.views.files import MemoryFiles, NotAFile, require_regular_file
from pytest_rea.views.filesystem_layout import is_listed_mode
from pytest_rea.views.limits import FILE_BYTES, MIB, Unreadable, refuse_lfs_pointer, refuse_past
from pytest_rea.views.name_encoding import from_disk, on_disk

MAX_LINK_COUNT = 40
MAX_DEPTH = 100
# Sparse files and links let a small home yield any amount of data. This much may be read beyond what it stores.
MAX_EXPANSION_BYTES = 256 * MIB
DIRECTORY_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class LiveHome:
    """Implements `Files` with the results of `FolderFiles`. Make a new one for each grading.

    Args:
        descriptor: The open home directory. The caller keeps it open.
        inner_path: The home's path as the application sees it, which absolute links start with.
        limit: The size in bytes above which a file is unreadable.
        evidence: The source of the files under `.rea/`. Only `read`, `paths` and `layout` include them.
    """

    def __init__(
        self, descriptor: int, inner_path: str, limit: int = FILE_BYTES, evidence: Evidence | None = None
    ) -> None:
        self.evidence = evidence or Evidence()
        self.limit = limit
        self.descriptor = descriptor
        self.inner_path = inner_path
        self.counted_paths: set[str] = set()
        self.counted_inodes: set[int] = set()
        self.expansion_bytes = 0

    @cached_property
    def evidence_files(self) -> MemoryFiles:
        """The files under `.rea/`. The providers are called once, when these are first needed."""
        return self.evidence.collect_files()

    @contextlib.contextmanager
    def open_directory(self, names: Sequence[str]) -> Iterator[int]:
        """Yield a descriptor of the directory with the path components `names`, none of which may be a link."""
        if len(names) > MAX_DEPTH:
            raise OSError(errno.ENAMETOOLONG, f"it is more than {MAX_DEPTH} directories deep")
        descriptor = os.open(".", DIRECTORY_FLAGS, dir_fd=self.descriptor)
        try:
            for name in names:
                parent, descriptor = descriptor, os.open(on_disk(name), DIRECTORY_FLAGS, dir_fd=descriptor)
                os.close(parent)
            yield descriptor
        finally:
            os.close(descriptor)

    def get_status(self, names: Sequence[str]) -> os.stat_result:
        """Return the `lstat` of the entry with the path components `names`."""
        with self.open_directory(names[:-1]) as directory:
            return os.lstat(on_disk(names[-1]) if names else ".", dir_fd=directory)

    def list_directory(self, directory: str) -> dict[str, os.stat_result]:
        """Return the `lstat` of each entry of `directory`, by its path under the home."""
        statuses = {}
        with self.open_directory(PurePosixPath(directory).parts) as descriptor:
            for name in os.listdir(descriptor):  # noqa: PTH208
                with contextlib.suppress(FileNotFoundError):
                    statuses[join(directory, from_disk(name))] = os.lstat(name, dir_fd=descriptor)
        statuses.pop(EVIDENCE_DIRECTORY, None)
        return statuses

    def walk(self, root: str = "") -> Iterator[tuple[str, os.stat_result | None]]:
        """Yield each entry below `root` with its `lstat`. A directory that cannot be listed comes again with None."""
        pending = [root]
        while pending:
            directory = pending.pop()
            try:
                statuses = self.list_directory(directory)
            except FileNotFoundError, NotADirectoryError:
                continue
            except OSError:
                if directory:
                    yield directory, None
                continue
            yield from statuses.items()
            pending += [path for path, status in statuses.items() if stat.S_ISDIR(status.st_mode)]

    def resolve(self, path: str) -> list[str]:
        """Return the components of `path` with its links followed. Raises `NotAFile` if one leaves the home."""
        home_names = list(PurePosixPath(self.inner_path).parts[1:])
        # The components of an absolute path, as the application sees it.
        resolved, pending = list(home_names), path.split("/")[::-1]
        link_count = 0
        while pending:
            name = pending.pop()
            if name == "..":
                del resolved[-1:]
            elif name not in ("", "."):
                resolved.append(name)
                if resolved[: len(home_names)] != home_names[: len(resolved)]:
                    raise NotAFile("the path is a link that leads out of the home")
                if resolved[len(home_names) :] == [EVIDENCE_DIRECTORY]:
                    raise NotAFile(f"the path is a link that leads into {EVIDENCE_DIRECTORY}")
                target = self.read_link(resolved[len(home_names) :])
                if target is None:
                    continue
                link_count += 1
                if link_count > MAX_LINK_COUNT:
                    raise NotAFile("the path is a pipe, socket, device or looping link, not a file")
                resolved = [] if target.startswith("/") else resolved[:-1]
                pending += target.split("/")[::-1]
        if len(resolved) <= len(home_names):
            raise NotAFile("the path is a link that leads out of the home")
        return resolved[len(home_names) :]

    def read_link(self, names: Sequence[str]) -> str | None:
        """Return the target of the entry with the path components `names`, or None if it is not a link."""
        if names:
            with contextlib.suppress(OSError), self.open_directory(names[:-1]) as directory:
                return from_disk(os.readlink(on_disk(names[-1]), dir_fd=directory))
        return None

    def open_file(self, path: str) -> BinaryIO:
        """Open the regular file at `path`. Raises `NotAFile` for any other kind of entry, and `OSError`."""
        names = self.resolve(path)
        with self.open_directory(names[:-1]) as directory:
            name = on_disk(names[-1])
            require_regular_file(os.lstat(name, dir_fd=directory))
            try:
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=directory)
            except PermissionError:
                raise Unreadable("permission to read it is denied") from None
        try:
            require_regular_file(os.fstat(descriptor))
        except NotAFile:
            os.close(descriptor)
            raise
        return os.fdopen(descriptor, "rb")

    def count_expansion(self, path: str, status: os.stat_result) -> None:
        """Raise `Unreadable` if the file `path` takes the data that is read but not stored over its limit."""
        if path in self.counted_paths:
            return
        stored_bytes = 0 if status.st_ino in self.counted_inodes else status.st_blocks * 512
        expansion_bytes = self.expansion_bytes + max(0, status.st_size - stored_bytes)
        if expansion_bytes > MAX_EXPANSION_BYTES:
            raise Unreadable(f"the home's sparse and linked files exceed the limit of {MAX_EXPANSION_BYTES // MIB} MiB")
        self.expansion_bytes = expansion_bytes
        self.counted_paths.add(path)
        self.counted_inodes.add(status.st_ino)

    def read(self, path: str) -> bytes | None:
        if is_evidence_path(path):
            data = self.evidence_files.read(path)
            refuse_past(self.limit, len(data or b""), "its size")
            return data
        try:
            with self.open_file(path) as stream:
                status = os.fstat(stream.fileno())
                refuse_past(self.limit, status.st_size, "its size")
                self.count_expansion(path, status)
                return refuse_lfs_pointer(stream.read(status.st_size))
        except FileNotFoundError, NotADirectoryError:
            return None
        except (OSError, ValueError) as error:
            raise NotAFile(f"the path cannot be opened: {getattr(error, 'strerror', error)}") from None

    def get_target_mode(self, path: str) -> int | None:
        """Return the mode of what the link `path` refers to: None if that is absent, and 0 if it is out of reach."""
        try:
            return self.get_status(self.resolve(path)).st_mode
        except FileNotFoundError, NotADirectoryError:
            return None
        except OSError, NotAFile:
            return 0

    def paths(self) -> list[str]:
        paths = self.evidence_files.paths()
        for path, status in self.walk():
            mode = status.st_mode if status else 0
            target_mode = self.get_target_mode(path) if stat.S_ISLNK(mode) else mode
            if target_mode is not None and not stat.S_ISDIR(target_mode):
                paths.append(path)
        return sorted(paths)

    def list_directory_links(self) -> list[str]:
        """Return the links to directories of the home, sorted."""
        links = [path for path, status in self.walk() if status and stat.S_ISLNK(status.st_mode)]
        return sorted(path for path in links if stat.S_ISDIR(self.get_target_mode(path) or 0))

    @property
    def layout(self) -> Layout:
        modes = {path: status.st_mode for path, status in self.walk() if status}
        directories = {path for path, mode in modes.items() if stat.S_ISDIR(mode)}
        listed_modes = {path: mode & 0o777 for path, mode in modes.items() if is_listed_mode(mode)}
        evidence_layout = self.evidence_files.layout
        return Layout({*directories, *evidence_layout.folders}, {**listed_modes, **evidence_layout.modes})
