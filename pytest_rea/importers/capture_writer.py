"""Writes the capture of one plan. Its directory appears complete or not at all."""

import json
import shutil
import tempfile
from pathlib import Path

import tomli_w

from pytest_rea.captures.discovery import CAPTURE_FILE, DEFAULT_CHECKPOINTS, TASK_FILE
from pytest_rea.captures.manifest import Manifest
from pytest_rea.captures.responses import Response
from pytest_rea.captures.roles import is_under
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import RESPONSE_FILE
from pytest_rea.importers.plans import HomeFiles, ImportedTask, Status, TaskPlan
from pytest_rea.importers.records import RECORD_FILE, ImportRecord, compute_output_digest
from pytest_rea.importers.verification import draft_if_consistent
from pytest_rea.models import parse_model
from pytest_rea.tasks.settings import SETTINGS_FILE
from pytest_rea.writing import UNFINISHED_PREFIX


def write_json(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def copy_files(files: HomeFiles, home: Path) -> None:
    home.mkdir(parents=True)
    for path, source in files.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, home / path)


def write_homes(plan: TaskPlan, directory: Path) -> None:
    """Write the seed, the end if it is known, the alternative golds as right attempts, and capture.json."""
    homes = {"seed": plan.seed_files}
    if plan.is_infeasible:
        homes["end"] = plan.seed_files
    for index, gold_files in enumerate(plan.gold_variants):
        homes[f"right/gold-{index + 1}" if index else "end"] = plan.seed_files | gold_files
    layouts = {}
    for name, files in homes.items():
        copy_files(files, directory / name)
        empty_directories = [path for path in plan.seed_directories if not any(is_under(f, [path]) for f in files)]
        layouts[name] = {"empty_folders": [path for path in empty_directories if path not in files]}
    if plan.is_infeasible:
        write_json(directory / "end" / RESPONSE_FILE, Response(status="infeasible").model_dump())
    manifest = plan.manifest | {"layouts": layouts}
    if not plan.seed_files:
        manifest["empty_checkpoints"] = [DEFAULT_CHECKPOINTS[0]]
    parse_model(Manifest, manifest, CAPTURE_FILE)
    write_json(directory / CAPTURE_FILE, manifest)


def write_settings(plan: TaskPlan, directory: Path, status: Status, causes: list[str]) -> None:
    settings: dict[str, object] = {"tags": [*plan.tags, status] if status == "inconsistent" else plan.tags}
    if plan.difficulty:
        settings["difficulty"] = plan.difficulty
    if causes:
        settings["xfail"] = f"{status} at import: {causes[0]}"
    (directory / SETTINGS_FILE).write_text(tomli_w.dumps(settings), encoding="utf-8")


def build_capture(plan: TaskPlan, directory: Path) -> tuple[Status, list[str]]:
    """Write the capture of `plan` to `directory`, and return its status and problems."""
    write_homes(plan, directory)
    write_json(directory / TASK_FILE, plan.outline.to_fields())
    status: Status = "needs_recording"
    causes: list[str] = []
    if plan.has_end:
        status, causes = draft_if_consistent(directory, plan.outline)
    write_settings(plan, directory, status, causes)
    return status, [*causes, *plan.problems]


def write_capture(plan: TaskPlan, directory: Path, input_digest: str) -> ImportedTask:
    """Write the capture of `plan` as `directory`, which it replaces. After an error, `directory` is unchanged."""
    with tempfile.TemporaryDirectory(prefix=UNFINISHED_PREFIX, dir=directory.parent) as scratch_directory:
        staged_directory = Path(scratch_directory, "new")
        try:
            status, problems = build_capture(plan, staged_directory)
        except (ReaError, OSError, RecursionError, MemoryError) as error:
            cause = str(error).replace(f"{staged_directory}/", "").replace(f"{staged_directory}: ", "")
            problem = f"no valid task can be made: {cause or type(error).__name__}"
            return ImportedTask(plan.id, "unsupported", [problem, *plan.problems], plan.source)
        record = ImportRecord(
            format="pytest-rea.import/1",
            id=plan.id,
            source=plan.source,
            status=status,
            problems=problems,
            adjustments=plan.adjustments,
            input_digest=input_digest,
            output_digest=compute_output_digest(staged_directory),
        )
        write_json(staged_directory / RECORD_FILE, record.model_dump())
        if directory.exists():
            directory.rename(Path(scratch_directory, "old"))
        staged_directory.rename(directory)
    return ImportedTask(plan.id, status, problems, plan.source, directory)
