"""Grading a task turn by turn. A task without follow-ups has one turn.

A finished turn is graded on its snapshot under `.rea/turns/`, and the current turn on the home itself. From the second
turn on, checks compare with the agent's own previous snapshot in place of the seed, since a turn may have several
correct results.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from pytest_rea.grading.checks.layout_checks import Layout, layout_of
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import expectation, judge_check, subject_of
from pytest_rea.grading.evidence_paths import get_turn_prefix
from pytest_rea.grading.messages.previews import made_visible
from pytest_rea.grading.scores import BEST_SCORE_OF_A_MISS, WorkloadGetter, compute_score, is_guard
from pytest_rea.grading.temporary_files import is_leftover
from pytest_rea.grading.verdicts import Check, CheckResult, State, Verdict


def strip_path_prefix(paths: Iterable[str], prefix: str) -> list[str]:
    """Return those of `paths` that start with `prefix`, without it."""
    return [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]


def strip_layout_prefix(layout: Layout, prefix: str) -> Layout:
    """Return the part of `layout` under `prefix`, with paths relative to it."""
    modes = {path: layout.modes[prefix + path] for path in strip_path_prefix(layout.modes, prefix)}
    return Layout(set(strip_path_prefix(layout.folders, prefix)), modes)


class TurnSnapshot(Mapping[str, Mapping[str, Any]]):
    """The snapshot of `turn` in `state` as a state of its own, without the files `excluded_paths`."""

    def __init__(self, state: State, turn: int, excluded_paths: Collection[str] = ()) -> None:
        self.state = state
        self.prefix = get_turn_prefix(turn)
        self.excluded_paths = excluded_paths

    @property
    def layout(self) -> Layout:
        return strip_layout_prefix(layout_of(self.state), self.prefix)

    def __getitem__(self, path: str) -> Mapping[str, Any]:
        if path in self.excluded_paths:
            raise KeyError(path)
        return self.state[self.prefix + path]

    def __iter__(self) -> Iterator[str]:
        return (path for path in strip_path_prefix(self.state, self.prefix) if path not in self.excluded_paths)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class TaskResult(NamedTuple):
    # By check id, in the task's order.
    verdicts: dict[str, Verdict]
    score: float


def select_turn_checks(checks: Iterable[Check], turn: int, turn_count: int) -> list[Check]:
    """Return the checks of `turn`. A check whose `turn` is absent or too large belongs to the last turn."""
    return [check for check in checks if min(check.get("turn", turn_count), turn_count) == turn]


def find_current_turn(paths: Iterable[str], turn_count: int) -> int:
    """Return the first turn that has no snapshot among `paths`, or else the last turn."""
    for turn in range(1, turn_count):
        if not strip_path_prefix(paths, get_turn_prefix(turn)):
            return turn
    return turn_count


def rebase_on_snapshot(baseline: Baseline, state: State, turn: int) -> Baseline:
    """Return `baseline` with the snapshot of `turn` as its seed. The agent need not keep its locks and backups."""
    paths = set(TurnSnapshot(state, turn))
    leftovers = {path for path in paths if path not in baseline.state and is_leftover(path, paths)}
    return baseline._replace(state=TurnSnapshot(state, turn, leftovers))


def judge_task(
    checks: Sequence[Check], state: State, baselines: Sequence[Baseline | None], get_workload: WorkloadGetter
) -> TaskResult:
    """Grade `state`. `baselines` has the recorded states of each turn, or None for each if there is no capture.

    The score is the mean of the turns' scores, or 0 if a guard of a turn that was reached fails.
    """
    turn_count = len(baselines)
    current_turn = find_current_turn(state, turn_count)
    results: dict[str, CheckResult] = {}
    scores = []
    has_failed_guard = False
    for turn, baseline in enumerate(baselines, 1):
        turn_checks = select_turn_checks(checks, turn, turn_count)
        if turn > current_turn:
            found = f"that turn {turn} never started, since turn {current_turn} did not end with done"
            for check in turn_checks:
                verdict = Verdict("failed", subject_of(check), made_visible(expectation(check)), found)
                results[check["id"]] = CheckResult(verdict)
            scores.append(0.0)
            continue
        turn_state = state if turn == current_turn else TurnSnapshot(state, turn)
        turn_baseline = rebase_on_snapshot(baseline, state, turn - 1) if baseline and turn > 1 else baseline
        for check in turn_checks:
            results[check["id"]] = judge_check(check, turn_state, turn_baseline)
            has_failed_guard |= is_guard(check) and not results[check["id"]].verdict.passed
        scores.append(compute_score(turn_checks, results, get_workload, turn_state, turn_baseline))
    verdicts = {check["id"]: results[check["id"]].verdict for check in checks}
    if all(verdict.passed for verdict in verdicts.values()):
        return TaskResult(verdicts, 1.0)
    return TaskResult(verdicts, 0.0 if has_failed_guard else min(round(fmean(scores), 4), BEST_SCORE_OF_A_MISS))
