"""What `rea generate` keeps in variants/ to resume and to skip work, and the removal of what it no longer needs."""

import fcntl
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pytest_rea.captures.discovery import TASK_FILE, VARIANT_FILE, VARIANTS
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.manifest import LayoutFields
from pytest_rea.captures.variants import (
    INDEX_FILE,
    OBJECTS_DIRECTORY,
    VariantFiles,
    VariantRecord,
    store_differences,
    write_record,
)
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError
from pytest_rea.models import HomePath, Sha256, StoredModel, parse_model
from pytest_rea.variants.building import Ends
from pytest_rea.variants.candidate import Checkpoint
from pytest_rea.variants.family import read_files
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.writing import UNFINISHED_PREFIX

REPLAY_FILE = "replay.json"
# The first one makes a directory a variant, so it is removed first.
TASK_FILES = (VARIANT_FILE, TASK_FILE, FILE_NAME)
OBJECT_NAME = re.compile("[0-9a-f]{64}")


class ReplayRecord(StoredModel):
    """The content of replay.json: what a row's replay left, and the verdict on it."""

    format: Literal["pytest-rea.replay/1"] = "pytest-rea.replay/1"
    # Of everything that the replay depends on.
    input_digest: Sha256
    # Of everything else that the verdict and the task depend on.
    task_digest: Sha256
    # Why the row was rejected.
    reason: str | None
    files: dict[str, dict[HomePath, Sha256 | None]]
    layouts: dict[str, LayoutFields]


@contextmanager
def lock_family(family: Path) -> Iterator[None]:
    """Lock the directory itself, so that no lock file is left. Raises `ReaError` if another run holds the lock."""
    descriptor = os.open(family, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ReaError(f"{family}: another rea generate is running on it; run this again when that ends") from None
        yield
    finally:
        os.close(descriptor)


def load_record[Record: StoredModel](model: type[Record], file: Path) -> Record | None:
    """Return the record in `file`, or None if it is absent or damaged, so that it is generated again."""
    try:
        return parse_model(model, read_json(file), file)
    except ReaError:
        return None


def load_ends(family: Path, record: ReplayRecord) -> Ends | None:
    """Return the checkpoints of `record`, or None if an object is missing or damaged."""
    try:
        return {
            name: Checkpoint(
                read_files(VariantFiles(family, name, digests)),
                DeclaredLayout.from_json(record.layouts[name].model_dump()),
            )
            for name, digests in record.files.items()
        }
    except ReaError, KeyError:
        return None


def write_replay(directory: Path, input_digest: str, task_digest: str, reason: str | None, ends: Ends) -> None:
    family = directory.parent.parent
    record = ReplayRecord(
        input_digest=input_digest,
        task_digest=task_digest,
        reason=reason,
        files={name: store_differences(family, name, each.files) for name, each in ends.items()},
        layouts={name: LayoutFields(**each.layout.as_json()) for name, each in ends.items()},
    )
    write_record(directory / REPLAY_FILE, record)


def has_complete_variant(directory: Path) -> bool:
    record = load_record(VariantRecord, directory / VARIANT_FILE)
    if record is None or not all((directory / name).is_file() for name in TASK_FILES):
        return False
    try:
        for name, digests in record.files.items():
            files = VariantFiles(directory.parent.parent, name, digests)
            for path in digests:
                files.read(path)
    except ReaError:
        return False
    return True


def remove_files(directory: Path, names: Collection[str]) -> None:
    """Remove `names` and any half-written file from `directory`, and then `directory` if that leaves it empty."""
    for file in [*(directory / name for name in names), *directory.glob(f"{UNFINISHED_PREFIX}*")]:
        file.unlink(missing_ok=True)
    with suppress(OSError):
        directory.rmdir()


def remove_unused_files(family: Path, variant_ids: Collection[str]) -> None:
    """Remove the variants other than `variant_ids`, and the objects that no remaining record refers to."""
    root = family / VARIANTS
    used_digests = set()
    for directory in root.iterdir() if root.is_dir() else ():
        if directory.is_symlink() or not directory.is_dir():
            continue
        replay, variant = (
            load_record(ReplayRecord, directory / REPLAY_FILE),
            load_record(VariantRecord, directory / VARIANT_FILE),
        )
        if directory.name in variant_ids:
            listings = [*(replay.files.values() if replay else ()), *(variant.files.values() if variant else ())]
            used_digests |= {digest for digests in listings for digest in digests.values()}
        elif replay or variant:
            remove_files(directory, [*TASK_FILES, REPLAY_FILE])
    objects = root / OBJECTS_DIRECTORY
    names = [file.name for file in objects.glob("*") if OBJECT_NAME.fullmatch(file.name)]
    remove_files(objects, [name for name in names if name not in used_digests])


def remove_all_variants(family: Path) -> None:
    remove_unused_files(family, ())
    remove_files(family / VARIANTS, [INDEX_FILE])
