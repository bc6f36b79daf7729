"""Creates a directory atomically."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import psutil

from pytest_rea.bundles.sources import PACKAGE
from pytest_rea.captures.discovery import enclosing_data_directory
from pytest_rea.desktop.server.app import SEED_DIRECTORY
from pytest_rea.errors import ReaError
from pytest_rea.views.name_encoding import on_disk
from pytest_rea.writing import as_bytes, is_vacant

Contents = Mapping[str, str | bytes]
STAGING_PREFIX = ".rea-partial-"


def require_vacant(directory: Path) -> None:
    if not is_vacant(directory):
        raise ReaError(f"{directory} is not an empty directory, and is never overwritten; remove it or name another")
    if directory.resolve() == Path.cwd() or directory.is_mount():
        raise ReaError(f"{directory} is in use, so it cannot be replaced in one step; name a new directory inside it")
    # Inside a seed, a bundle's checks would be shipped to the agent by the next export.
    if recorded := enclosing_data_directory(directory.resolve()):
        raise ReaError(f"{directory} is in {recorded}, which holds a capture's files; name a directory outside it")
    if not (above := next(filter(Path.exists, directory.resolve().parents))).is_dir():
        raise ReaError(f"{directory} cannot be made, since {above} is a file")


def remove_abandoned_staging(parent: Path) -> None:
    """Remove the staging directories that killed processes left in `parent`."""
    for directory in parent.glob(f"{STAGING_PREFIX}*-*"):
        owner = directory.name.removeprefix(STAGING_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(directory, ignore_errors=True)


@contextmanager
def stage_directory(directory: Path) -> Iterator[Path]:
    """A directory to fill, which becomes `directory` in one rename if the block ends well."""
    require_vacant(directory)
    destination = directory.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned_staging(destination.parent)
    staging = Path(mkdtemp(prefix=f"{STAGING_PREFIX}{os.getpid()}-", dir=destination.parent))
    try:
        (staging / "bundle").mkdir()
        yield staging / "bundle"
        require_vacant(directory)
        # The system refuses this too if the destination has gained a file.
        (staging / "bundle").rename(destination)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


class SharedSources:
    """The copies of this package's source that earlier bundles of one export contain, for later ones to hard-link.

    A link always joins the same path of two bundles, so each bundle can still be moved, archived or deleted alone.
    The files that belong to a task, which an author may edit, are never linked.
    """

    def __init__(self) -> None:
        self._files: dict[str, tuple[str, str | bytes]] = {}

    def link_file(self, name: str, content: str | bytes, destination: str) -> bool:
        """Link `destination` to an earlier bundle's file `name` if that has `content`, and return whether it did."""
        source, source_content = self._files.get(name, ("", None))
        if source_content != content:
            return False
        try:
            os.link(source, destination)
        except OSError:
            # The file system has no hard links, or the file has the maximum number. A new copy replaces the entry.
            del self._files[name]
            return False
        return True

    def add_bundle(self, directory: Path, contents: Contents) -> None:
        """Register the source files of the bundle that was written to `directory`."""
        for name in contents.keys() - self._files.keys():
            parent, separator, _ = name.partition(f"/{PACKAGE}/")
            if separator and SEED_DIRECTORY not in parent.split("/"):
                self._files[name] = (f"{directory}/{name}", contents[name])


def write_directory(directory: Path, contents: Contents, shared_sources: SharedSources | None = None) -> None:
    """Write `contents`, by relative path, to the new or empty `directory` atomically."""
    with stage_directory(directory) as staging_directory:
        created_directories = {""}
        for name, content in contents.items():
            if {"", ".", ".."} & set(name.split("/")):
                raise ReaError(f"a bundle cannot hold the path {name!r}")
            parent = name.rpartition("/")[0]
            if parent not in created_directories:
                (staging_directory / on_disk(parent)).mkdir(parents=True, exist_ok=True)
                created_directories.add(parent)
            if shared_sources and shared_sources.link_file(name, content, f"{staging_directory}/{name}"):
                continue
            path = staging_directory / on_disk(name)
            path.write_bytes(as_bytes(content))
            # Generated scripts are text. A seed's files are bytes, and never become programs.
            if isinstance(content, str) and content.startswith("#!"):
                path.chmod(0o755)
    if shared_sources:
        shared_sources.add_bundle(directory, contents)


def prefix_paths(directory: str, contents: Contents) -> dict[str, str | bytes]:
    return {f"{directory}/{name}": content for name, content in contents.items()}
