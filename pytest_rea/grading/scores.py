"""Partial credit: the weighted share of the request that was done. Junk and destruction earn none."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from statistics import fmean

from pytest_rea.grading.credit.unit_faults import NO_CONTENT, UnitFaults, find_unit_faults
from pytest_rea.grading.credit.workloads import (
    Workload,
    compose_baseline,
    count_offending_lines,
    counts_lines,
    is_constraint_check,
    measure_extent,
)
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import subject_of
from pytest_rea.grading.file_names import ComposedNames
from pytest_rea.grading.verdicts import Check, CheckResult, Failure, State

GUARD_PREFIX = "guard-"
# Rounding must not make a pass of a near miss.
BEST_SCORE_OF_A_MISS = 0.9999
# A reading that lists at least this many faults may list one for several units.
MIN_SAMPLED_FAULT_COUNT = 500

WorkloadGetter = Callable[[Check], Workload]


def is_guard(check: Check) -> bool:
    return bool(check["id"].startswith(GUARD_PREFIX))


def assume_workload(check: Check) -> Workload:
    """Return the workload of `check` where there is no seed to measure: it is all or nothing."""
    return Workload(1, is_constraint=is_constraint_check(check))


def estimate_lucky_units(faults: UnitFaults, workload: Workload) -> float:
    """Return how many units are right only because the attempt wrote one value in many places.

    A value that was written in a share of the units that expect another is assumed to have hit the same share of those
    that expect it. So filling a column with its commonest value, or at random, earns nothing.
    """
    expected_counts = Counter(expected for expected, _ in workload.contents.values())
    misplaced_counts: Counter[str] = Counter()
    for unit, (expected, original) in workload.contents.items():
        found = faults.wrong.get(unit, NO_CONTENT)
        if found not in (NO_CONTENT, original, expected):
            misplaced_counts[found] += 1
    lucky_count = 0.0
    for content, misplaced_count in misplaced_counts.items():
        lucky_count += expected_counts[content] * misplaced_count / (len(workload.contents) - expected_counts[content])
    return lucky_count


def compute_comparison_share(faults: UnitFaults, workload: Workload) -> float:
    """Return the share of a `matches_end` workload that became right, less what was made wrong. It may be negative."""
    faulty_units = faults.wrong.keys() | faults.displaced
    net_count = len(workload.contents.keys() - faulty_units) - estimate_lucky_units(faults, workload)
    net_count -= len(faults.displaced - workload.contents.keys())
    to_write = workload.contents.keys() - set(workload.displaced)
    # New content in the wrong position is half of the work, unless it is so common that it may be a guess.
    content_counts = Counter(expected for expected, _ in workload.contents.values())
    net_count += sum(content_counts[workload.contents[unit][0]] == 1 for unit in to_write & faults.displaced) / 2
    deleted_count: float = workload.surplus_count - max(faults.surplus_count, 0)
    if deleted_count > 0 and to_write:
        # Deleting what had to be replaced counts only as far as its replacement is there.
        deleted_count *= len(to_write - faults.wrong.keys()) / len(to_write)
    damaged_units = faults.wrong.keys() - to_write - set(workload.new_headers)
    net_count -= len(damaged_units & faults.contentless)
    damaged_count = len(damaged_units - faults.contentless)
    # Damage to everything that was right cancels all the work, however little was right.
    damage = damaged_count / max(min(workload.unit_count, workload.kept_count), 1)
    return (net_count + deleted_count) / workload.unit_count - damage


def is_moved_to(source: Workload, destination: Workload) -> bool:
    """Whether most of what `source` deletes is what `destination` expects, as when rows move to another sheet."""
    if not source.deleted_contents:
        return False
    expected_contents = {expected for expected, _ in destination.contents.values()}
    return 2 * len(expected_contents.intersection(source.deleted_contents)) > len(source.deleted_contents)


class Scorer:
    """The share that each check earns on `state`.

    Args:
        checks: The checks that the seed fails.
        results: The result of each check on `state`, by id.
        workloads: The workload of each of `checks`, by id.
        state: The graded home.
        baseline: The recorded states, if there are any.
    """

    def __init__(
        self,
        checks: Sequence[Check],
        results: Mapping[str, CheckResult],
        workloads: Mapping[str, Workload],
        state: State,
        baseline: Baseline | None,
    ) -> None:
        self.checks = checks
        self.results = results
        self.workloads = workloads
        self.state = ComposedNames(state)
        self.baseline = compose_baseline(baseline) if baseline else None
        self.own_shares = {check["id"]: max(self.compute_own_share(check), 0.0) for check in checks}
        for check in checks:
            if workloads[check["id"]].lists_faults and not results[check["id"]].verdict.passed:
                with suppress(Failure, RecursionError):
                    self.discount_faulty_units(check)

    def discount_faulty_units(self, check: Check) -> None:
        """Lower the shares of the content checks on the file of `check`, so that no unit that it faults earns any.

        A formula that hard-codes its result has the expected value, but is no progress.
        """
        if self.baseline is None:
            return
        on_same_file = [other["id"] for other in self.checks if subject_of(other) == subject_of(check)]
        check_ids = [check_id for check_id in on_same_file if not self.workloads[check_id].is_constraint]
        # The faults of a rule are in looks, which are not content.
        check_ids = [check_id for check_id in check_ids if self.workloads[check_id].checks_content] or check_ids
        unit_counts = {check_id: self.workloads[check_id].unit_count for check_id in check_ids}
        total_count = sum(unit_counts.values())
        faulty_count: float = find_unit_faults(check, self.state, self.baseline).surplus_count
        if (seed_fault_count := self.workloads[check["id"]].unit_count) >= MIN_SAMPLED_FAULT_COUNT:
            faulty_count *= total_count / seed_fault_count
        earned_count = sum(self.own_shares[check_id] * count for check_id, count in unit_counts.items())
        sound_count = max(total_count - faulty_count, 0)
        for check_id in unit_counts if earned_count > sound_count else ():
            self.own_shares[check_id] *= sound_count / earned_count

    def compute_own_share(self, check: Check) -> float:
        """Return the share of `check` without regard to the other checks. It may be negative."""
        result, workload = self.results[check["id"]], self.workloads[check["id"]]
        missing_count = result.missing
        if result.verdict.outcome == "failed" and counts_lines(check):
            with suppress(Failure):
                missing_count = count_offending_lines(check, self.state)
        if not result.verdict.passed and not missing_count:
            return 0.0
        if check["kind"] == "matches_end" and not result.verdict.passed:
            if self.baseline is None or not (workload.contents or workload.surplus_count):
                return 0.0
            try:
                share = compute_comparison_share(find_unit_faults(check, self.state, self.baseline), workload)
            except (Failure, RecursionError):
                return 0.0
            # The check failed, so at least a part of one unit is wrong.
            return min(share, 1 - 0.5 / workload.unit_count)
        share = 1 - missing_count / workload.unit_count
        smallest_extent = min(workload.extents, default=0)
        if smallest_extent and (lost_count := smallest_extent - (measure_extent(check, self.state) or 0)) > 0:
            # A value that was deleted rather than corrected is still wrong, and is also damage.
            share -= lost_count / workload.unit_count + lost_count / smallest_extent
        return share

    def is_requested_deletion(self, check: Check) -> bool:
        """Whether the list that `check` looks at is shorter at the end than in the seed, and was shortened."""
        extents = self.workloads[check["id"]].extents
        if not extents or check["kind"] in ("lines_absent", "line_count"):
            return False
        seed_extent, end_extent = extents
        return end_extent <= (measure_extent(check, self.state) or 0) < seed_extent

    def list_prerequisites(self, check: Check) -> list[Check]:
        """Return the checks on the content without which `check` is no progress."""
        workload = self.workloads[check["id"]]
        others = [other for other in self.checks if other is not check]
        content_checks = [other for other in others if not self.workloads[other["id"]].is_constraint]
        only_deletes_files = "folder" in check and workload.surplus_count and not workload.contents
        if only_deletes_files or check["kind"] in ("file_absent", "folder_absent"):
            # The file may have had to be moved or converted.
            return [
                other for other in content_checks if "folder" in other or self.workloads[other["id"]].is_of_new_file
            ]
        on_same_file = [other for other in content_checks if subject_of(other) == subject_of(check)]
        if workload.is_constraint:
            return [] if self.is_requested_deletion(check) else on_same_file
        if destinations := [other for other in content_checks if is_moved_to(workload, self.workloads[other["id"]])]:
            return destinations
        if workload.checks_content:
            return []
        # The format of a cell or a paragraph counts only once it has the right content.
        units = set(workload.contents or workload.addressed)
        prerequisites, covered_units = [], set()
        for other in on_same_file:
            other_workload = self.workloads[other["id"]]
            other_units = units.intersection(other_workload.contents or other_workload.addressed)
            if other_workload.checks_content and other_units:
                prerequisites.append(other)
                covered_units |= other_units
        return prerequisites if covered_units == units else []

    def compute_share(self, check: Check) -> float:
        """Return the share of `check`, which is at most the mean share of its prerequisites."""
        share = self.own_shares[check["id"]]
        if share and (prerequisites := self.list_prerequisites(check)):
            return min(share, fmean(self.own_shares[other["id"]] for other in prerequisites))
        return share


def compute_score(
    checks: Sequence[Check],
    results: Mapping[str, CheckResult],
    get_workload: WorkloadGetter,
    state: State,
    baseline: Baseline | None,
) -> float:
    """Return the score of `state`, from 0 to 1, given the `results` of `checks` on it.

    `get_workload` may have to read the seed, so it is called only when the score depends on it.
    """
    failing = [check for check in checks if not results[check["id"]].verdict.passed]
    if not failing:
        return 1.0
    requirements = [check for check in checks if not is_guard(check)]
    may_earn = any(results[check["id"]].verdict.passed or results[check["id"]].missing for check in requirements)
    may_earn = may_earn or any(map(counts_lines, requirements))
    # A check that the seed passes is a guard in all but its name.
    if not may_earn or any(map(is_guard, failing)) or not all(get_workload(check).unit_count for check in failing):
        return 0.0
    workloads = {check["id"]: get_workload(check) for check in requirements}
    requirements = [check for check in requirements if workloads[check["id"]].unit_count]
    scorer = Scorer(requirements, results, workloads, state, baseline)
    weights = [check.get("weight", 1) for check in requirements]
    return min(round(fmean(list(map(scorer.compute_share, requirements)), weights), 4), BEST_SCORE_OF_A_MISS)
