"""The record that `rea migrate` leaves beside a task file, through which the task keeps its trials.

Results identify a task by a digest of its checks as they were written. They may be stored anywhere, so a migration
cannot update them all. The migrated task keeps that digest instead, until its checks are edited.
"""

import json
from pathlib import Path
from typing import Any, Literal

from pytest_rea.captures.digests import hash_json
from pytest_rea.captures.discovery import path_exists
from pytest_rea.captures.json_files import read_json
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.migrations.signed_keys import add_signed_keys_field
from pytest_rea.models import StoredModel, parse_model


class MigrationRecord(StoredModel):
    format: Literal["pytest-rea.migration/1"]
    migrated_checks_sha256: str
    original_checks: list[dict[str, Any]]


def get_record_file(task_file: Path) -> Path:
    return task_file.with_name(f".{task_file.stem}.migrated.json")


def serialize_migration_record(original_checks: list[dict[str, Any]], migrated_checks: list[dict[str, Any]]) -> bytes:
    record = MigrationRecord(
        format="pytest-rea.migration/1",
        migrated_checks_sha256=hash_json(migrated_checks),
        original_checks=original_checks,
    )
    return json.dumps(record.model_dump(), indent=2, ensure_ascii=False).encode() + b"\n"


def load_original_checks(
    task_file: Path | None, checks: list[dict[str, Any]], baseline: Baseline
) -> list[dict[str, Any]]:
    """Return the checks that identify a task in results: those from which `checks` were migrated, or else `checks`."""
    if task_file and path_exists(record_file := get_record_file(task_file)):
        record = parse_model(MigrationRecord, read_json(record_file), record_file)
        if record.migrated_checks_sha256 == hash_json(checks):
            return record.original_checks
    return [add_signed_keys_field(check, baseline) for check in checks]
