"""Drafts a task under given answers, and grades the capture's labelled attempts with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pytest_rea.captures.capture import Attempt
from pytest_rea.decisions.questions import Answer, Choice
from pytest_rea.drafting.checks.capture_checks import build_capture_checks
from pytest_rea.drafting.choices import Chooser, Prover
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.classification.documents import Overrides
from pytest_rea.drafting.run_mismatches import load_evidence
from pytest_rea.grading.host_names import Host
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import grade_state
from pytest_rea.tasks.task import Task, is_guard


@dataclass(frozen=True)
class DraftSettings:
    """All that a draft depends on, beside the recording and the prompt."""

    answers: Mapping[str, Answer]
    # By file.
    overrides: Mapping[str, Overrides] = field(default_factory=dict)
    is_last_resort: bool = False

    def with_options(self, option_ids: Mapping[str, str]) -> DraftSettings:
        """Return these settings with the options that an attempt selects, by decision id."""
        selected = {key: Answer(option_id, "attempt") for key, option_id in option_ids.items()}
        return replace(self, answers={**self.answers, **selected})

    def with_overrides(self, overrides: Mapping[str, Overrides]) -> DraftSettings:
        return replace(self, overrides={**self.overrides, **overrides})


class Proposal(NamedTuple):
    settings: DraftSettings
    classification: CaptureClassification
    checks: list[dict[str, Any]]

    @property
    def shows_an_edit(self) -> bool:
        return not all(map(is_guard, self.checks))

    @property
    def choices(self) -> list[Choice]:
        return list(self.classification.chooser.choices.values())


class Proposer:
    def __init__(self, case: Case, prompt: str, attempts: Sequence[Attempt]) -> None:
        self.case = case
        self.prompt = prompt
        self.prover = Prover(case)
        self.second_run = load_evidence(case)
        self.homes = {attempt: FileViews(case.capture.open_attempt(attempt), case.limits) for attempt in attempts}

    def propose(self, settings: DraftSettings) -> Proposal:
        chooser = Chooser(self.prover, self.prompt, settings.answers, suggests=not settings.is_last_resort)
        classification = CaptureClassification(
            self.case, self.prompt, settings.overrides, settings.is_last_resort, chooser, self.second_run
        )
        return Proposal(settings, classification, build_capture_checks(classification))

    def list_failing_ids(self, checks: Sequence[dict[str, Any]], attempt: Attempt) -> list[str]:
        baseline = self.case.baseline(Host(str(attempt.home.resolve())))._replace(counts_all=False)
        grade = grade_state(Task("draft", self.prompt, list(checks)), self.homes[attempt], baseline)
        return [check_id for check_id, verdict in grade.verdicts.items() if not verdict.passed]

    def grades_as_labelled(self, proposal: Proposal, attempt: Attempt) -> bool:
        return bool(self.list_failing_ids(proposal.checks, attempt)) != attempt.is_right
