"""import.json: the provenance of an imported capture, from which a later run tells what has changed."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pytest_rea.captures.digests import compute_entries_digest
from pytest_rea.captures.json_files import read_json
from pytest_rea.importers.plans import Status, TaskPlan
from pytest_rea.models import StoredModel, parse_model

RECORD_FILE = "import.json"


class ImportRecord(StoredModel):
    format: Literal["pytest-rea.import/1"]
    id: str
    source: str
    status: Status
    problems: list[str]
    adjustments: list[str]
    # Of the plan and its source files.
    input_digest: str
    # Of the capture as the import left it.
    output_digest: str


def read_record(directory: Path) -> ImportRecord:
    """Return the record of the capture `directory`. Raises `ReaError` if it is missing or invalid."""
    file = directory / RECORD_FILE
    return parse_model(ImportRecord, read_json(file), file)


def compute_input_digest(plan: TaskPlan, hash_file: Callable[[Path], str]) -> str:
    """Return a digest of `plan` that does not depend on the location of the checkout."""
    homes = [{path: hash_file(file) for path, file in home.items()} for home in (plan.seed_files, *plan.gold_variants)]
    parts = [plan.outline.to_fields(), plan.manifest, plan.tags, plan.difficulty, plan.is_infeasible, homes]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def compute_output_digest(directory: Path) -> str:
    names = sorted(entry.name for entry in directory.iterdir() if entry.name != RECORD_FILE)
    return compute_entries_digest(directory, names)
