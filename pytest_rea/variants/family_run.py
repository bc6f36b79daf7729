"""One family's part of a generation: which rows need work, and storing each outcome."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_rea.cache import get_or_compute
from pytest_rea.captures.digests import compute_capture_digest, compute_entries_digest, hash_json
from pytest_rea.captures.discovery import PARAMETERS_FILE, VARIANTS
from pytest_rea.captures.variants import compute_family_digest, write_index, write_variant
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import open_case
from pytest_rea.variants.building import BuildRequest, BuildResult
from pytest_rea.variants.contrasts import explain_confusion, list_contrast_pairs
from pytest_rea.variants.family import Family
from pytest_rea.variants.parameter_rules import validate_parameters
from pytest_rea.variants.rows import Row
from pytest_rea.variants.storage import (
    REPLAY_FILE,
    TASK_FILES,
    ReplayRecord,
    has_complete_variant,
    load_ends,
    load_record,
    remove_files,
    remove_unused_files,
    write_replay,
)
from pytest_rea.variants.template_files import TEMPLATE_DIRECTORY

# The keys of rea.toml that affect what an episode starts with.
SEED_SETTINGS = {"seed_checkpoint", "end_checkpoint", "ship_paths", "withhold_paths"}

type BuildRow = Callable[[Family, BuildRequest], BuildResult]
type Status = Literal["accepted", "rejected", "failed", "refused", "unreadable"]


class VariantResult(NamedTuple):
    """The outcome of one row, or of a whole family that could not be generated.

    Attributes:
        family: The family's directory.
        id: The variant's directory is `variants/ID` in the family's. It is None for a whole family.
        status: A row is "accepted", "rejected", or "failed" if a desktop fault left it undecided. A whole family is
            "refused" or "unreadable".
        reason: Why it is not accepted.
        values: The row's value of each parameter.
        replay_count: How many replays this call made for the row.
    """

    family: Path
    id: str | None
    status: Status
    reason: str | None = None
    values: dict[str, str] | None = None
    replay_count: int = 0


def compute_json_digest(*parts: object) -> str:
    return hash_json(parts)


def find_duplicate_rows(family: Family, rows: Sequence[Row]) -> dict[str, Row]:
    """Return, by a row's id, the earlier row that has the same prompt and seed."""
    names = [name for name in family.recorded_values if family.list_occurrences(name, "prompt", "seed", "name")]
    first_rows: dict[Hashable, Row] = {}
    originals = {}
    for row in rows:
        key = (*(row.values[name] for name in names), *sorted(row.seed_files.items()))
        if (first_row := first_rows.setdefault(key, row)) is not row:
            originals[row.id] = first_row
    return originals


class FamilyRun:
    """Generates `rows`, of which the first is the recording's, for the family in `directory`. Hold its lock."""

    def __init__(self, directory: Path, rows: Sequence[Row], is_from_csv: bool) -> None:
        self.directory = directory
        recorded_row, *self.rows = rows
        paths = {source for row in rows for source in row.seed_files.values() if isinstance(source, str)}
        self.sources = [*([PARAMETERS_FILE] if is_from_csv else []), TEMPLATE_DIRECTORY, *sorted(paths)]
        self.initial_digests = self.compute_digests()
        self.family = family = Family(directory, recorded_row.values)
        validate_parameters(family, sorted({path for row in rows for path in row.seed_files}))
        settings = family.case.settings
        layouts = family.manifest_fields.get("layouts", {})
        services = [str(each) for each in family.case.capture.recording.load_services()]
        inputs = [FILE_NAME, f"{TEMPLATE_DIRECTORY}/{FILE_NAME}", f"{TEMPLATE_DIRECTORY}/seed"]
        self.recording_digest = compute_json_digest(
            compute_entries_digest(directory, [*inputs, *family.checkpoint_names]),
            family.manifest_fields | {"layouts": [layouts.get(name) for name in family.checkpoint_names]},
            recorded_row.values,
            sorted(family.explicit_names),
            [(each.checkpoint, each.after_steps) for each in family.task.follow_ups],
            family.is_maximized,
            family.checked_state_paths,
            settings.model_dump(include=SEED_SETTINGS),
            services,
        )
        self.task_digest = compute_json_digest(
            self.initial_digests[0], family.templates.prompts, settings.seed_rule, settings.view_limits
        )
        self.duplicate_rows = find_duplicate_rows(family, rows)

    def compute_digests(self) -> tuple[str, str]:
        return compute_family_digest(self.directory), compute_entries_digest(self.directory, self.sources)

    def generate_row(
        self, row: Row, build_row: BuildRow, sandbox: Sandbox | None, retry_rejected: bool
    ) -> VariantResult:
        """Bring the stored variant of `row` up to date. Only a row whose inputs have no stored replay is replayed."""
        directory = self.directory / VARIANTS / row.id
        if original := self.duplicate_rows.get(row.id):
            remove_files(directory, [*TASK_FILES, REPLAY_FILE])
            reason = (
                f"its prompt and seed are those of {Path(original.location).name}, so it cannot have another result"
            )
            return VariantResult(self.directory, row.id, "rejected", reason, row.values)
        files = {
            path: source if isinstance(source, bytes) else (self.directory / source).read_bytes()
            for path, source in row.seed_files.items()
        }
        file_digests = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
        input_digest = compute_json_digest(self.recording_digest, row.values, file_digests)
        record = load_record(ReplayRecord, directory / REPLAY_FILE)
        if record and (record.input_digest != input_digest or (retry_rejected and record.reason)):
            record = None
        if record and record.task_digest == self.task_digest and (record.reason or has_complete_variant(directory)):
            return VariantResult(
                self.directory, row.id, "rejected" if record.reason else "accepted", record.reason, row.values
            )
        ends = load_ends(self.directory, record) if record else None
        request = BuildRequest(row.id, row.values, files, ends, sandbox, [self.directory.absolute()])
        result = build_row(self.family, request)
        remove_files(directory, TASK_FILES)
        if result.is_fault:
            return VariantResult(self.directory, row.id, "failed", result.reason, row.values, result.replay_count)
        if result.ends:
            write_replay(directory, input_digest, self.task_digest, result.reason, result.ends)
        else:
            remove_files(directory, [REPLAY_FILE])
        if result.variant:
            write_variant(self.directory, row.id, row.values, *result.variant)
        status: Status = "accepted" if result.variant else "rejected"
        return VariantResult(self.directory, row.id, status, result.reason, row.values, result.replay_count)

    def contrast_variants(self, result: VariantResult, other: VariantResult) -> str | None:
        """Return the reason to reject `result` if its task passes the end of the variant `other`."""
        directories = [self.directory / VARIANTS / str(each.id) for each in (result, other)]

        def grade_other_end() -> str:
            case, other_case = map(open_case, directories)
            subject = f"the end of the variant {other.id}, which has other values"
            return explain_confusion(case, other_case, subject) or ""

        key = [self.task_digest, *map(compute_capture_digest, directories)]
        return get_or_compute("variant-contrasts", key, str, grade_other_end) or None

    def finish(self, results: Sequence[VariantResult]) -> list[VariantResult]:
        """Contrast each accepted variant with others, write the index, and return the final `results`."""
        if self.compute_digests() != self.initial_digests:
            raise ReaError(f"{self.directory}: the family was changed while it was generated; run this again")
        accepted = [result for result in results if result.status == "accepted"]
        reasons: dict[str | None, str] = {}
        for index, other_index in list_contrast_pairs(self.family, [result.values or {} for result in accepted]):
            if reason := self.contrast_variants(accepted[index], accepted[other_index]):
                reasons.setdefault(accepted[index].id, reason)
        final_results = []
        for result in results:
            if reason := reasons.get(result.id):
                remove_files(self.directory / VARIANTS / str(result.id), TASK_FILES)
            final_results.append(result._replace(status="rejected", reason=reason) if reason else result)
        accepted_ids = [str(each.id) for each in final_results if each.status == "accepted"]
        rejections = {str(each.id): str(each.reason) for each in final_results if each.status == "rejected"}
        write_index(self.directory, accepted_ids, rejections, self.sources)
        remove_unused_files(self.directory, {row.id for row in self.rows})
        return final_results
