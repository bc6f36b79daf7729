"""Converts `pytest-rea.run/1` and `pytest-rea.series/1` to version 2.

Version 1 has two editions. The first has no run ids, excludes start-up from a run's `seconds`, and gives no verdict to
a run that timed out. The second added keys, each of which has a default in the models below. Version 2 requires every
key, and states those differences as data: a run's `seconds_include_startup` and a setup's `rules`.

No file or directory is renamed, and each file converts to the same record whichever others have been rewritten.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pytest_rea.captures.json_files import read_json
from pytest_rea.errors import ReaError
from pytest_rea.models import Sha256, StoredModel, convert_integral_float, parse_model

RUN_1, RUN_2 = "pytest-rea.run/1", "pytest-rea.run/2"
SERIES_1, SERIES_2 = "pytest-rea.series/1", "pytest-rea.series/2"
SERIES_FILE = "series.json"
RUN_FILE = re.compile(r"run-\d+\.json")
# Identifies a results file even if it is truncated.
FORMAT_MARKER = re.compile(rb'"format"\s*:\s*"pytest-rea\.(run|series)/')
TIMEOUT_REASON = "not finished within"


Count = Annotated[int, Field(ge=0), BeforeValidator(convert_integral_float)]
Amount = Annotated[float, Field(ge=0)]
TrialNumber = Annotated[int, Field(ge=1, le=1000)]
Category = Literal["agent", "product", "provider", "harness", "incomplete"]


class SetupV1(StoredModel):
    agent: str
    model: str | None
    sandbox: str | None
    timeout: Count
    live: bool
    max_steps: Count | None = None
    rules: Literal[1, 2] | None = None


class SeriesV1(StoredModel):
    capture: str
    task: str
    digest: str
    setup: SetupV1
    prompt: str | None = None
    start: str | None = None
    trials: TrialNumber
    not_run: str | None


class CheckV1(StoredModel):
    id: str
    result: bool
    outcome: str | None
    description: str


class TokensV1(StoredModel):
    input: Count
    cached: Count
    output: Count
    total: Count


class MessageV1(StoredModel):
    kind: Literal["say", "error", "retry"]
    text: str


class ToolCallV1(StoredModel):
    kind: Literal["tool"]
    tool: str
    arguments: Any
    failed: bool | None
    text: str


class VerdictV1(StoredModel):
    status: Literal["passed", "missed"]
    category: Category | None
    reason: str
    score: Amount | None
    checks: list[CheckV1] | None


class RunV1(StoredModel):
    trial: TrialNumber
    status: Literal["passed", "missed", "failed"]
    category: Category | None
    reason: str
    ended: str
    seconds: Amount | None
    agent_seconds: Amount | None
    tool_calls: Count | None
    tool_errors: Count | None
    tools: dict[str, Count] | None
    tokens: TokensV1 | None
    cost: Amount | None
    checks: list[CheckV1] | None
    trace: list[Annotated[MessageV1 | ToolCallV1, Field(discriminator="kind")]] | None
    screen: Annotated[str, Field(pattern=r"^run-\d+\.webp$")] | None
    score: Annotated[Amount, Field(le=1)] | None = None
    home: Sha256 | None = None
    actions: Sha256 | None = None
    id: str | None = None
    steps: Count | None = None
    ran_out_of: Literal["time", "steps"] | None = None
    regraded: str | None = None
    first_verdict: VerdictV1 | None = None


def read_fields(file: Path, old_format: str, current_format: str) -> tuple[dict[str, Any], bool]:
    """Return the keys of `file` other than `format`, and whether it is in `old_format`.

    Raises:
        ReaError: `file` is not a JSON object in either format.
    """
    fields = read_json(file)
    if not isinstance(fields, dict) or "format" not in fields:
        raise ReaError(f"{file}: expected a JSON object whose format is {current_format}; restore or remove the file")
    stored_format = fields.pop("format")
    if stored_format not in (old_format, current_format):
        raise ReaError(
            f"{file}: its format is {stored_format!r}, not {current_format}; "
            "if a later release wrote it, upgrade pytest-rea"
        )
    return fields, stored_format == old_format


def load_run_fields(file: Path) -> tuple[dict[str, Any], bool]:
    """Return the `run/2` fields of a run file of any version, and whether they had to be converted."""
    fields, is_old = read_fields(file, RUN_1, RUN_2)
    if not is_old:
        return fields, False
    fields = parse_model(RunV1, fields, file).model_dump()
    is_first_edition = fields["id"] is None
    if is_first_edition:
        # Copies of a run must get the same id. The series' name separates equal runs of different tasks.
        content = json.dumps([file.parent.resolve().name, fields], sort_keys=True)
        fields["id"] = hashlib.sha256(content.encode()).hexdigest()[:32]
    fields["seconds_include_startup"] = not is_first_edition
    return fields, True


def has_ungraded_timeout(setup_directory: Path) -> bool:
    """Return whether a first-edition run of any task in `setup_directory` timed out, and so has no verdict."""
    for file in sorted(setup_directory.glob("*/run-*.json")):
        if not RUN_FILE.fullmatch(file.name):
            continue
        fields, _ = load_run_fields(file)
        is_first_edition = fields.get("seconds_include_startup") is False
        if is_first_edition and str(fields.get("reason")).startswith(TIMEOUT_REASON):
            return True
    return False


def load_series_fields(files: Iterable[Path]) -> dict[Path, tuple[dict[str, Any], bool]]:
    """Return the `series/2` fields of each series file, and whether they had to be converted.

    A first-edition setup gets `rules` 1 if any of its runs timed out, and 2 otherwise, since both rules then give the
    same verdicts. All its tasks get the same value: to resume only those without a timeout would inflate the rate.
    """
    has_timeout = cache(has_ungraded_timeout)
    loaded = {}
    for file in files:
        fields, is_old = read_fields(file, SERIES_1, SERIES_2)
        if is_old:
            fields = parse_model(SeriesV1, fields, file).model_dump()
            setup = fields["setup"]
            if setup["rules"] is None:
                setup["rules"] = 1 if has_timeout(file.parent.resolve().parent) else 2
        loaded[file] = (fields, is_old)
    return loaded


def has_format_marker(file: Path) -> bool:
    """Return whether `file` is a readable file that declares one of the results formats."""
    try:
        return file.is_file() and FORMAT_MARKER.search(file.read_bytes()) is not None
    except OSError:
        return False


def find_results_files(directory: Path) -> list[Path]:
    """Return the series and run files at or under `directory`.

    One file with a format marker identifies its directory as a series, so that a damaged file beside it is found too.
    """
    results_files = []
    for parent, _, names in directory.walk():
        candidates = [parent / name for name in names if name == SERIES_FILE or RUN_FILE.fullmatch(name)]
        if any(has_format_marker(file) for file in candidates):
            results_files.extend(candidates)
    return sorted(results_files)


def serialize_record(stored_format: str, fields: dict[str, Any]) -> bytes:
    """Return the content of a results file. A lone surrogate becomes `?`, since it cannot be read back."""
    text = json.dumps({"format": stored_format, **fields}, indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def plan_results_migration(directory: Path) -> dict[Path, bytes]:
    """Return the new content of each results file at or under `directory` that is in an old format.

    Nothing is written. The results load correctly after any subset of the rewrites has been applied.

    Args:
        directory: A results directory, a setup or series directory in one, or any ancestor.

    Raises:
        ReaError: A results file is damaged. The message names it.
    """
    files = find_results_files(directory)
    series_files = [file for file in files if file.name == SERIES_FILE]
    run_files = [file for file in files if file.name != SERIES_FILE]
    plan = {}
    for file, (fields, is_converted) in load_series_fields(series_files).items():
        if is_converted:
            plan[file] = serialize_record(SERIES_2, fields)
    for file in run_files:
        fields, is_converted = load_run_fields(file)
        if is_converted:
            plan[file] = serialize_record(RUN_2, fields)
    return plan
