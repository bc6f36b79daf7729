"""The models of `run-N.json` and `series.json`. Every key is required, and a value that is unknown is null."""

from typing import Annotated

from pydantic import Field

from pytest_rea.models import Sha256, StoredModel
from pytest_rea.trials.outcomes import Category, LimitKind, Status
from pytest_rea.trials.setups import Setup
from pytest_rea.trials.traces import Count, TokenCounts, TraceEntry

SERIES_FORMAT = "pytest-rea.series/2"
RUN_FORMAT = "pytest-rea.run/2"
MAX_TRIALS = 1000

Amount = Annotated[float, Field(ge=0)]
Score = Annotated[float, Field(ge=0, le=1)]
TrialNumber = Annotated[int, Field(ge=1, le=MAX_TRIALS)]


class SeriesRecord(StoredModel):
    """The content of `series.json`. `Series` documents the fields."""

    # Relative to the series directory, so that results and tasks can be moved together.
    capture: str
    task: str
    digest: str
    setup: Setup
    prompt: str | None
    start: str | None
    trials: TrialNumber
    not_run: str | None


class CheckResult(StoredModel):
    """The result of one check on the home that a run produced."""

    id: str
    result: bool
    outcome: str | None
    description: str


class Verdict(StoredModel):
    """The fields of a run that regrading replaces."""

    status: Status
    category: Category | None
    reason: str
    score: Score | None
    checks: list[CheckResult] | None


class Run(StoredModel):
    """One execution of an agent on a task. A trial's result is its first counted run."""

    trial: TrialNumber
    status: Status
    category: Category | None
    reason: str
    # An ISO 8601 timestamp.
    ended: str
    seconds: Amount | None
    agent_seconds: Amount | None
    tool_calls: Count | None
    tool_errors: Count | None
    # The number of calls of each tool.
    tools: dict[str, Count] | None
    tokens: TokenCounts | None
    cost: Amount | None
    checks: list[CheckResult] | None
    trace: list[TraceEntry] | None
    # The file name of the screen recording, which is in the series directory.
    screen: Annotated[str, Field(pattern=r"^run-\d+\.webp$")] | None
    score: Score | None
    # The digests of the home listing and of the action log in the blob store.
    home: Sha256 | None
    actions: Sha256 | None
    # Equal in every copy of the run, and unique otherwise.
    id: str
    # As counted by the server.
    steps: Count | None
    # The limit at which the agent was stopped and graded.
    ran_out_of: LimitKind | None
    # The timestamp at which `rea regrade` assigned this verdict, and the verdict of the trial itself.
    regraded: str | None
    first_verdict: Verdict | None
    # Durations are comparable only between runs that agree on this.
    seconds_include_startup: bool

    @property
    def is_counted(self) -> bool:
        """Whether the run has a verdict, and so is part of a solve rate."""
        return self.status != "failed"

    @property
    def verdict(self) -> Verdict:
        """The current verdict, which regrading may have assigned."""
        return Verdict(
            status=self.status, category=self.category, reason=self.reason, score=self.score, checks=self.checks
        )

    @property
    def trial_verdict(self) -> Verdict:
        """The verdict before any regrading."""
        return self.first_verdict or self.verdict

    @property
    def failed_checks(self) -> list[CheckResult]:
        """The checks that did not pass, in the task's order."""
        return [check for check in self.checks or () if not check.result]
