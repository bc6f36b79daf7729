"""The workload of a check, from the result cache if it compares a large file."""

from pytest_rea.grading.credit.workloads import Workload, compose_baseline, measure_workload
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.verdicts import Check
from pytest_rea.readings import get_readings
from pytest_rea.readings.result_cache import MIN_CACHED_FILE_BYTES, get_or_compute_plain
from pytest_rea.readings.state import FileEntry

# A check with one of these fields may read files other than its `file`.
OTHER_FILE_FIELDS = ("folder", "any_file", "let", "seed_file", "end_file")


def build_workload_key(check: Check, baseline: Baseline) -> list[str] | None:
    """Return every input of the workload of `check`, or None if it is not cached."""
    if check["kind"] != "matches_end" or any(field in check for field in OTHER_FILE_FIELDS):
        return None
    reading = get_readings().get(check.get("reading", ""))
    seed, resaved, end = (state.get(check["file"]) for state in (baseline.state, baseline.resaved, baseline.end))
    # Without the seed's version, the workload depends on the seed's other files.
    if not (reading and reading.is_cacheable and isinstance(seed, FileEntry) and isinstance(end, FileEntry)):
        return None
    if not isinstance(end.data, bytes) or len(end.data) < MIN_CACHED_FILE_BYTES:
        return None
    digests = [entry["sha256"] if entry else "absent" for entry in (seed, resaved, end)]
    return [ascii([check, baseline.hosts, end.limits]), *digests] if all(digests) else None


def load_workload(check: Check, baseline: Baseline) -> Workload:
    """Return the result of `measure_workload`."""
    key_parts = build_workload_key(check, compose_baseline(baseline))
    if key_parts is None:
        return measure_workload(check, baseline)
    return Workload(*get_or_compute_plain("workloads", key_parts, lambda: tuple(measure_workload(check, baseline))))
