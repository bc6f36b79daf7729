"""A task's verdicts on one home."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.scores import WorkloadGetter, assume_workload
from pytest_rea.grading.turns import judge_task
from pytest_rea.grading.verdicts import State, Verdict
from pytest_rea.tasks.task import Task

MAX_REPEATED_FINDING_LENGTH = 100


def expected_and_found(verdict: Verdict) -> str:
    found = verdict.found.replace("\n", "\n" + " " * 14)
    label = "undecided" if verdict.outcome == "undecided" else "found"
    return f"    file      {verdict.file}\n    expected  {verdict.expected}\n    {label:<9} {found}"


@dataclass(frozen=True)
class Grade:
    """The result of grading one home. It is true if every check passed.

    Attributes:
        task: The task that was graded.
        verdicts: The `Verdict` of each check by id, in the task's order.
        crash: The fault that broke the episode, if a check failed. Such a grade says nothing about the agent.
    """

    task: Task
    verdicts: dict[str, Verdict]
    partial_credit: float = 0.0
    crash: str | None = None

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return all(verdict.passed for verdict in self.verdicts.values())

    @property
    def score(self) -> float:
        """The share of the request that was done, from 0 to 1. Only a pass scores 1."""
        return 1.0 if self.passed else self.partial_credit

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        failing = [check_id for check_id, verdict in self.verdicts.items() if not verdict.passed]
        if self.crash:
            return f"<Grade of {self.task.name}: crashed: {self.crash}>"
        return f"<Grade of {self.task.name}: {'fails ' + ', '.join(failing) if failing else 'passed'}>"

    def explain(self) -> str:
        """Return each failing check with its line in the task file, what it expected and what it found."""
        first_to_find: dict[tuple[str, str], str] = {}
        lines = [f"the episode crashed: {self.crash}"] if self.crash else []
        for position, (check_id, verdict) in enumerate(self.verdicts.items()):
            if not verdict.passed:
                # One missing member stops every pointer that goes through it.
                first = first_to_find.setdefault((verdict.file, verdict.found), check_id)
                if first != check_id and len(verdict.found) > MAX_REPEATED_FINDING_LENGTH:
                    verdict = verdict._replace(found=f"the same as for {first}")
                lines += [f"{self.task.location(position)}: {check_id}: {verdict.outcome}", expected_and_found(verdict)]
        return "\n".join(lines)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"id": check_id, "result": verdict.passed, "outcome": verdict.outcome, "description": verdict.description}
            for check_id, verdict in self.verdicts.items()
        ]


@contextmanager
def without_collecting() -> Iterator[None]:
    """A large view is a great many objects and no cycles. To search it for them takes a fifth of the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@without_collecting()
def grade_state(
    task: Task,
    state: State,
    baseline: Baseline | None = None,
    get_workload: WorkloadGetter = assume_workload,
    later_baselines: Sequence[Baseline] = (),
) -> Grade:
    """Grade `state`. Without `get_workload`, each check that is no guard is taken to fail on the seed.

    `baseline` is that of the first turn, and `later_baselines` has one for each follow-up.
    """
    baselines = [baseline, *later_baselines]
    baselines += [None] * (task.turn_count - len(baselines))
    return Grade(task, *judge_task(task.checks, state, baselines, get_workload))
