"""The seed rule: a task must tell its recording's seed, and its near miss, from its end."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_rea.captures.discovery import NEAR_MISS_PREFIX
from pytest_rea.tasks.grades import Grade, expected_and_found
from pytest_rea.tasks.task import GUARD_PREFIX, Problem, is_guard

PASSES_ON_SEED = (
    "passes on the seed, so it does not show the edit. If it is there to keep the rest intact, rename it "
    f'"{GUARD_PREFIX}{{id}}". Or ask only that some check fails on the seed: seed_rule = "any" in rea.toml '
    "(rea_seed_rule = any in the pytest ini, or --seed-rule any)"
)
NOTHING_FAILS = "every check passes on the seed, so an agent that does nothing would pass; add one for the edit"


def list_failed_checks(grade: Grade) -> list[str]:
    """Return the ids of the checks that fail and are not merely undecided."""
    return [check_id for check_id, verdict in grade.verdicts.items() if verdict.outcome == "failed"]


def explain_near_miss(grade: Grade) -> str | None:
    """Return why `grade`, of the task's near miss, does not show that the task fails it, or None if it does."""
    if list_failed_checks(grade):
        return None
    subject = f"the checkpoint {NEAR_MISS_PREFIX}{grade.task.name}, which is a near miss"
    if grade.passed:
        cause = f"every check passes on {subject}; add a check that it fails"
    else:
        cause = f"no check is shown to fail on {subject}; check a file that is readable there\n{grade.explain()}"
    return grade.task.explain(Problem("checks", cause))


@dataclass(frozen=True)
class Validation:
    """The result of applying the seed rule. It is true if `passed` is, and `explain()` lists the problems.

    Attributes:
        seed, end: The `Grade` of each.
        near_miss: The grade of the task's near miss, if the capture has one.
        end_description: A sentence that names the end checkpoint, if near misses may have decided which it is.
    """

    seed: Grade
    end: Grade
    seed_rule: str
    near_miss: Grade | None = None
    end_description: str | None = None

    @property
    def failing_on_near(self) -> list[str]:
        return list_failed_checks(self.near_miss) if self.near_miss is not None else []

    @property
    def failing_on_seed(self) -> list[str]:
        """The ids of the checks that fail on the seed."""
        return list_failed_checks(self.seed)

    @property
    def passing_on_seed(self) -> list[str]:
        """The ids of the checks that pass on the seed and are not guards."""
        checks = self.seed.task.checks
        return [check["id"] for check in checks if not is_guard(check) and self.seed.verdicts[check["id"]].passed]

    def seed_problems(self) -> Iterator[Problem]:
        every = self.seed_rule == "every"
        for position, check in enumerate(self.seed.task.checks):
            verdict = self.seed.verdicts[check["id"]]
            if every and is_guard(check) and not verdict.passed:
                cause = "is a guard, so it must pass on the seed too"
            elif verdict.outcome == "undecided" and (every or not self.failing_on_seed):
                cause = "is undecided on the seed, which does not show that it fails there"
            elif every and verdict.passed and not is_guard(check):
                cause = PASSES_ON_SEED.format(id=check["id"])
            else:
                continue
            yield Problem(position, f"{cause}\n{expected_and_found(verdict)}")
        if self.seed.passed and not (every and self.passing_on_seed):
            yield Problem("checks", NOTHING_FAILS)

    @cached_property
    def problems(self) -> list[str]:
        on_end = [
            Problem(position, f"does not pass on the end\n{expected_and_found(verdict)}")
            for position, verdict in enumerate(self.end.verdicts.values())
            if not verdict.passed
        ]
        problems = [self.seed.task.explain(problem) for problem in [*on_end, *self.seed_problems()]]
        if on_end and self.end_description:
            problems.append(self.end_description)
        if self.near_miss is not None and (explanation := explain_near_miss(self.near_miss)):
            problems.append(explanation)
        return problems

    @property
    def passed(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.passed

    def explain(self) -> str:
        return "\n".join(self.problems)
