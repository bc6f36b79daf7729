"""Finds captures and their data directories. Every pytest run imports this module, so it must stay small."""

import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path

CAPTURE_FILE = "capture.json"
TASK_FILE = "task.json"
PLAIN_FORMAT = "pytest-rea.capture/1"
REA_OPERATION = "capture_desktop_application"
DEFAULT_CHECKPOINTS = ("seed", "end")
ATTEMPT_LABELS = ("right", "wrong")
# The checkpoint near-NAME is a wrong attempt of the task NAME.
NEAR_MISS_PREFIX = "near-"
RESAVED = "resaved"
REPLAYED = "replayed"
SNAPSHOTS = "__snapshots__"
PARAMETERS_FILE = "parameters.csv"
VARIANTS = "variants"
VARIANT_FILE = "variant.json"
DATA_DIRECTORIES = {*DEFAULT_CHECKPOINTS, RESAVED, REPLAYED, *ATTEMPT_LABELS, "content", SNAPSHOTS}


def get_file_mode(path: Path) -> int:
    """Return the `st_mode` of `path`, or 0 if nothing is there.

    `Path.exists`, `is_dir` and `is_file` also return False for a path that cannot be examined. This raises `OSError`.
    """
    try:
        return path.stat().st_mode
    except FileNotFoundError, NotADirectoryError, ValueError:
        return 0


def path_exists(path: Path) -> bool:
    return get_file_mode(path) != 0


def is_directory(path: Path) -> bool:
    return stat.S_ISDIR(get_file_mode(path))


def is_regular_file(path: Path) -> bool:
    return stat.S_ISREG(get_file_mode(path))


def mentions(file: Path, *words: str) -> list[bool]:
    """Whether a file holds each word, even where it is too damaged to parse."""
    try:
        # Without its zero bytes, UTF-16 spells these words as UTF-8 does.
        data = file.read_bytes().replace(b"\0", b"") if is_regular_file(file) else b""
    except OSError:
        # Taken as ours, so that opening it says what is wrong and no task goes untested.
        return [True] * len(words)
    return [word.encode() in data for word in words]


def holds_task(directory: Path) -> bool:
    """Whether the directory's task.json is one of ours. Other tools use that name too."""
    if not all(mentions(directory / TASK_FILE, '"prompt"', '"checks"')):
        return False
    try:
        task = json.loads((directory / TASK_FILE).read_bytes())
    except OSError, ValueError, RecursionError:
        return True
    return isinstance(task, dict) and "prompt" in task and "checks" in task


def is_variant(directory: Path) -> bool:
    return os.path.isfile(f"{directory}/{VARIANT_FILE}") and Path(os.path.abspath(directory)).parent.name == VARIANTS  # noqa: PTH100, PTH113


def get_family_directory(directory: Path) -> Path:
    """Return the family of the variant in `directory`. Any other capture is its own family."""
    return Path(os.path.normpath(directory / ".." / "..")) if is_variant(directory) else directory


def is_capture(directory: Path) -> bool:
    # These tests are faster than a Path's, and false for a directory that cannot be searched.
    checkpoints = [os.path.isdir(f"{directory}/{name}") for name in DEFAULT_CHECKPOINTS]  # noqa: PTH112
    if all(checkpoints):
        return True
    if not os.path.isfile(f"{directory}/{CAPTURE_FILE}"):  # noqa: PTH113
        return is_variant(directory)
    return any(checkpoints) or any(mentions(directory / CAPTURE_FILE, "pytest-rea.capture", REA_OPERATION))


def is_case(directory: Path) -> bool:
    """A capture, or a task that should have one."""
    return is_capture(directory) or holds_task(directory)


def is_data_directory(case: Path, name: str) -> bool:
    if name in DATA_DIRECTORIES:
        return True
    # In a capture that is no family, variants/ may hold the author's own captures.
    if name == VARIANTS and any(map(path_exists, (case / PARAMETERS_FILE, case / VARIANTS / "index.json"))):
        return True
    if not (case / CAPTURE_FILE).is_file():
        # A plugin's format may keep recorded files anywhere.
        return not is_capture(case)
    try:
        return name in json.loads((case / CAPTURE_FILE).read_bytes()).get("checkpoints", ())
    except OSError, ValueError, RecursionError, AttributeError, TypeError:
        return True


def enclosing_data_directory(path: Path) -> Path | None:
    for directory in (path, *path.parents):
        if (
            directory.name
            and is_capture(directory.parent)
            and directory.is_dir()
            and is_data_directory(directory.parent, directory.name)
        ):
            return directory
    return None


def cases_under(top: Path) -> Iterator[Path]:
    """Yield each capture or task at or under `top`, and each unreadable directory, so that opening it reports that."""
    errors: list[OSError] = []
    for directory, subdirectories, _ in os.walk(top, onerror=errors.append):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        if is_case(path := Path(directory)):
            yield path
            subdirectories[:] = [name for name in subdirectories if not is_data_directory(path, name)]
    yield from (Path(error.filename) for error in errors)
