"""Finds definitions and their files in a checkout. No path leads out of it, and nothing is downloaded."""

import os
import posixpath
import uuid
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pytest_rea.captures.discovery import TASK_FILE, mentions
from pytest_rea.captures.roles import is_home_path
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.messages.previews import preview
from pytest_rea.views.limits import Unreadable, refuse_lfs_pointer

HOME = "/home/user"
EXAMPLES_DIRECTORY = "evaluation_examples"
CACHE_DIRECTORY = "cache"
DEFINITION_KEYS = ("instruction", "phases", "evaluator")
MAX_POINTER_BYTES = 1024


def convert_to_home_path(path: str) -> str | None:
    """Return a path of the benchmark's machine relative to its home, or None if it is not under that home."""
    for prefix in ("~/", "$HOME/"):
        if path.startswith(prefix):
            path = path.removeprefix(prefix)
    home_path = posixpath.normpath(posixpath.join(HOME, path)).removeprefix(f"{HOME}/")
    is_windows_path = "\\" in path or path[1:3] == ":/"
    return home_path if is_home_path(home_path) and not is_windows_path and not is_evidence_path(home_path) else None


class Checkout:
    def __init__(self, root: Path, output_directory: Path) -> None:
        self.root = root.resolve()
        self.files_by_name: defaultdict[str, list[Path]] = defaultdict(list)
        output_directory = output_directory.resolve()
        for directory, subdirectories, names in self.root.walk():
            subdirectories[:] = [
                name for name in subdirectories if not name.startswith(".") and directory / name != output_directory
            ]
            for name in names:
                self.files_by_name[name].append(directory / name)

    def list_definition_files(self) -> list[Path]:
        """Return the JSON files that are definitions, or that lie where one should, however damaged they are."""
        top = self.root / EXAMPLES_DIRECTORY if (self.root / EXAMPLES_DIRECTORY).is_dir() else self.root
        task_directories = {file.parent for file in self.files_by_name[TASK_FILE]}
        definition_files = []
        for name, files in self.files_by_name.items():
            for file in files if name.endswith(".json") else ():
                if not file.is_relative_to(top) or (name != TASK_FILE and file.parent in task_directories):
                    continue
                is_in_category = file.parent.parent.name == "examples" or name == TASK_FILE
                if is_in_category or any(mentions(file, *(f'"{key}"' for key in DEFINITION_KEYS))):
                    definition_files.append(file)
        return sorted(definition_files)

    def contains_path(self, path: Path) -> bool:
        return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(self.root)

    def find_file(self, name: str, candidates: Iterable[Path]) -> Path:
        """Return the first of `candidates` that is a file.

        Raises:
            ReaError: There is none, or it is outside the checkout or a Git LFS pointer. The message has `name`.
        """
        for candidate in candidates:
            if not self.contains_path(candidate):
                raise ReaError(f"file outside the checkout: {preview(name)}")
            if not os.path.isfile(candidate):  # noqa: PTH113  A name may be too long for a path.
                continue
            try:
                with candidate.open("rb") as stream:
                    refuse_lfs_pointer(stream.read(MAX_POINTER_BYTES))
            except (Unreadable, OSError) as error:
                raise ReaError(f"unreadable file: {preview(name)}: {error}") from None
            return candidate
        raise ReaError(f"missing file: {preview(name)} is not in the checkout")

    def match_url(self, url: str, definition_file: Path) -> list[Path]:
        """Return the files whose name and parent directory are those of `url`, as in a clone of its repository.

        A name alone is ambiguous, and matches only in a directory that belongs to `definition_file`.
        """
        try:
            segments = tuple(unquote(urlsplit(url).path).split("/"))
        except ValueError:
            return []
        files = self.files_by_name.get(segments[-1], [])
        matches = [file for file in files if file.relative_to(self.root).parts[-2:] == segments[-2:]]
        own_files = [file for file in files if file.parent / TASK_FILE == definition_file]
        return own_files + (matches if len(matches) == 1 else [])

    def find_download(self, url: str, cached_name: str, task_id: str, definition_file: Path) -> Path:
        """Return the local copy of `url`, which OSWorld would cache as `cached_name`. Raises `ReaError` if none."""
        cached_path = f"{CACHE_DIRECTORY}/{task_id}/{cached_name}"
        candidates = [self.root / cached_path, *self.match_url(url, definition_file)]
        if self.contains_path(candidates[0]) and not any(map(os.path.isfile, candidates)):
            raise ReaError(f"missing download: {preview(url, 300)} is not in the checkout; save it as {cached_path}")
        return self.find_file(url, candidates)


def get_cached_name(url: str, path: str) -> str:
    """Return the name under which OSWorld caches the file that a `download` step copies from `url` to `path`."""
    return f"{uuid.uuid5(uuid.NAMESPACE_URL, url)}_{posixpath.basename(path)}"
