"""The stored variants of a family. Each lists only the files that differ from the family's, by their digests."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pytest_rea.captures.digests import compute_entries_digest, hash_json
from pytest_rea.captures.discovery import (
    CAPTURE_FILE,
    PARAMETERS_FILE,
    PLAIN_FORMAT,
    RESAVED,
    TASK_FILE,
    VARIANT_FILE,
    VARIANTS,
    get_family_directory,
    path_exists,
)
from pytest_rea.captures.json_files import read_json
from pytest_rea.captures.manifest import Manifest
from pytest_rea.captures.plain import CheckpointFiles, PlainRecording
from pytest_rea.captures.services import ServiceDefinition, load_services
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.checks.layout_checks import PLAIN_MODE, Layout
from pytest_rea.models import HomePath, Sha256, StoredModel, parse_model
from pytest_rea.views.files import Files, layout_in
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout, directories_above
from pytest_rea.writing import write_whole

INDEX_FILE = "index.json"
OBJECTS_DIRECTORY = "_objects"
# With capture.json and the checkpoints, these are what a variant is derived from.
FAMILY_FILES = (TASK_FILE, "solution.json", "decisions.json", RESAVED)

VariantId = Annotated[str, Field(pattern=r"^[^\W_][\w.-]*$")]


class VariantRecord(StoredModel):
    """The content of variant.json."""

    format: Literal["pytest-rea.variant/1"] = "pytest-rea.variant/1"
    values: dict[str, str]
    family_digest: Sha256
    # Replaces the family's capture.json, where a value occurs in that.
    manifest: Manifest | None = None
    # By checkpoint or `resaved`, and by path: the digest of an object, or None for a file that the variant lacks.
    files: dict[str, dict[HomePath, Sha256 | None]]


class VariantIndex(StoredModel):
    """The content of variants/index.json."""

    format: Literal["pytest-rea.variants/1"] = "pytest-rea.variants/1"
    family_digest: Sha256
    # The files that the rows were read from, relative to the family, and their digest.
    sources: list[HomePath]
    sources_digest: Sha256
    # In row order.
    accepted: list[VariantId]
    # The reason for each rejected id.
    rejected: dict[VariantId, str]


def load_family_manifest(family: Path) -> Manifest:
    file = family / CAPTURE_FILE
    return parse_model(Manifest, read_json(file) if path_exists(file) else {"format": PLAIN_FORMAT}, file)


def compute_family_digest(family: Path) -> str:
    """Return a digest of the recording, the task and the answers of the capture `family`."""
    manifest = load_family_manifest(family)
    # Adding an attempt may add its layout to capture.json, which does not affect the variants.
    layouts = {name: layout for name, layout in manifest.layouts.items() if name in manifest.checkpoints}
    fields = manifest.model_copy(update={"layouts": layouts}).model_dump(mode="json", exclude_defaults=True)
    files_digest = compute_entries_digest(family, [*FAMILY_FILES, *manifest.checkpoints])
    return hash_json([fields, files_digest])


def build_stale_error(family: Path) -> Refused:
    return Refused(f"{family}: the family has changed since its variants were generated; run: rea generate {family}")


def load_index(family: Path) -> VariantIndex | None:
    """Return the index of the variants of `family`, or None if none were generated."""
    file = family / VARIANTS / INDEX_FILE
    return parse_model(VariantIndex, read_json(file), file) if path_exists(file) else None


def list_variants(family: Path) -> list[Path]:
    """Return the directories of the accepted variants of the capture `family`, in row order.

    Raises:
        Refused: The variants were never generated, or the family has changed since.
    """
    index = load_index(family)
    if index is None:
        if path_exists(family / PARAMETERS_FILE):
            raise Refused(f"{family / PARAMETERS_FILE}: no variants were generated yet; run: rea generate {family}")
        return []
    has_same_rows = index.sources_digest == compute_entries_digest(family, index.sources)
    if not has_same_rows or index.family_digest != compute_family_digest(family):
        raise build_stale_error(family)
    return [family / VARIANTS / variant_id for variant_id in index.accepted]


class VariantFiles:
    """One checkpoint of a variant: the family's files, with those that `digests` lists replaced or removed."""

    def __init__(
        self, family: Path, name: str, digests: Mapping[str, str | None], stated: DeclaredLayout = EMPTY_DECLARED_LAYOUT
    ) -> None:
        self.family = family
        self.base = CheckpointFiles(family / name)
        self.digests = digests
        self.stated = stated

    def paths(self) -> list[str]:
        return sorted(path for path in {*self.base.paths(), *self.digests} if self.digests.get(path, path))

    def read(self, path: str) -> bytes | None:
        if path not in self.digests:
            return self.base.read(path)
        digest = self.digests[path]
        if digest is None:
            return None
        file = self.family / VARIANTS / OBJECTS_DIRECTORY / digest
        data = file.read_bytes() if file.is_file() else None
        if data is None or hashlib.sha256(data).hexdigest() != digest:
            raise ReaError(f"{file}, the content of {path}, is missing or damaged; run: rea generate {self.family}")
        return data

    @cached_property
    def layout(self) -> Layout:
        paths, base_modes = self.paths(), layout_in(self.base).modes
        modes = {path: base_modes.get(path, PLAIN_MODE) for path in paths}
        return self.stated.over(Layout(directories_above(paths), modes))


class VariantRecording(PlainRecording):
    """The variant in `directory`. Raises `Refused` if its family has changed since it was generated."""

    def __init__(self, directory: Path) -> None:
        self.family = get_family_directory(directory)
        self.record = parse_model(VariantRecord, read_json(directory / VARIANT_FILE), directory / VARIANT_FILE)
        if self.record.family_digest != compute_family_digest(self.family):
            raise build_stale_error(self.family)
        super().__init__(directory, self.record.manifest or load_family_manifest(self.family))

    def open_checkpoint(self, name: str) -> Files:
        stated = self.stated.get(name, EMPTY_DECLARED_LAYOUT)
        return VariantFiles(self.family, name, self.record.files.get(name, {}), stated)

    def open_resaved(self, directory: Path) -> Files:
        return self.open_checkpoint(RESAVED)

    def load_services(self) -> list[ServiceDefinition]:
        return load_services(self.manifest.services, self.family / CAPTURE_FILE, self.manifest.checkpoints)

    def list_unshippable(self, checkpoint: int) -> dict[str, str]:
        return PlainRecording(self.family, load_family_manifest(self.family)).list_unshippable(checkpoint)


def store_differences(family: Path, name: str, contents: Mapping[str, bytes]) -> dict[str, str | None]:
    """Store each of `contents` that the directory `name` of `family` lacks, and return the digests by path."""
    base = CheckpointFiles(family / name)
    digests: dict[str, str | None] = {path: None for path in base.paths() if path not in contents}
    for path, data in contents.items():
        if base.read(path) != data:
            digests[path] = digest = hashlib.sha256(data).hexdigest()
            file = family / VARIANTS / OBJECTS_DIRECTORY / digest
            if not file.is_file() or file.read_bytes() != data:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(file, data)
    return dict(sorted(digests.items()))


def write_record(file: Path, record: StoredModel) -> None:
    fields = record.model_dump(include={"format"}) | record.model_dump(mode="json", by_alias=True, exclude_unset=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def write_variant(
    family: Path,
    variant_id: str,
    values: Mapping[str, str],
    checkpoints: Mapping[str, Mapping[str, bytes]],
    own_files: Mapping[str, str],
    manifest: Manifest | None = None,
) -> Path:
    """Store a variant of `family`, and return its directory.

    Args:
        family: The capture's directory.
        variant_id: The name of the variant's directory.
        values: The row's value of each parameter.
        checkpoints: Every file of each checkpoint, and of `resaved`. An omitted one equals the family's.
        own_files: The text of task.json and solution.json, by name.
        manifest: The variant's capture.json, if it differs from the family's.
    """
    directory = family / VARIANTS / variant_id
    files = {name: store_differences(family, name, contents) for name, contents in checkpoints.items()}
    record = VariantRecord(values=dict(values), family_digest=compute_family_digest(family), files=files)
    if manifest:
        record = record.model_copy(update={"manifest": manifest})
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in own_files.items():
        write_whole(directory / name, text)
    # Written last, so that an interrupted variant is not taken for a complete one.
    write_record(directory / VARIANT_FILE, record)
    return directory


def write_index(
    family: Path, accepted: Sequence[str], rejected: Mapping[str, str], sources: Sequence[str] = (PARAMETERS_FILE,)
) -> None:
    """Store which variants `family` has. `sources` are the files, relative to it, that the rows were read from."""
    index = VariantIndex(
        family_digest=compute_family_digest(family),
        sources=list(sources),
        sources_digest=compute_entries_digest(family, sources),
        accepted=list(accepted),
        rejected=dict(rejected),
    )
    write_record(family / VARIANTS / INDEX_FILE, index)
