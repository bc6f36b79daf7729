"""The rows of the page's tables: one for each family, each variant with trials and each doubtful result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.variants import load_index
from pytest_rea.errors import ReaError
from pytest_rea.trials.rates import wilson_interval
from pytest_rea.trials.report.commands import format_regrade_command
from pytest_rea.trials.report.data import TaskReport
from pytest_rea.trials.report.doubts import get_doubt_rank
from pytest_rea.trials.report.sections import Section, list_current_runs
from pytest_rea.trials.report.templating import compute_anchor

UNANSWERED_SOURCES = ("prompt", "default")


class DoubtRow(NamedTuple):
    rank: int
    doubt: str
    # The id of its card.
    anchor: str
    trial_count: int
    passed: bool
    difference: str


@dataclass
class Rate:
    """The trials of one setup on the current version of a task."""

    label: str
    successes: int = 0
    counted: int = 0
    failed: int = 0
    not_run: int = 0

    @property
    def solve_rate(self) -> float:
        return self.successes / self.counted

    @property
    def interval(self) -> list[float]:
        return wilson_interval(self.successes, self.counted)

    def add(self, other: Rate) -> None:
        self.successes += other.successes
        self.counted += other.counted
        self.failed += other.failed
        self.not_run += other.not_run


@dataclass
class TaskRow:
    """What the overview shows of one task. It holds no run, so that the page's memory does not grow with traces."""

    name: str
    anchor: str
    section: Section
    application: str
    # The tags, the split and the difficulty.
    labels: list[str]
    is_valid: bool
    misgraded_attempt_count: int
    # None if the task has no audit or no decisions.
    survivor_count: int | None
    unanswered_count: int | None
    doubts: list[DoubtRow]
    rates: dict[tuple[Any, ...], Rate] = field(default_factory=dict)
    # The runs that have no verdict by the current task, and the commands that give some of them one.
    outdated_count: int = 0
    regrade_commands: list[str] = field(default_factory=list)


def list_doubts(task: dict[str, Any], anchor: str) -> list[DoubtRow]:
    rows = []
    for number, group in enumerate(task["results"]["groups"] if task["results"] else (), 1):
        if doubt := group["doubt"]:
            difference = next(iter(group["unlike_the_end"]), "no difference from the recorded end")
            card_anchor = f"{anchor}-result-{number}"
            rows.append(
                DoubtRow(get_doubt_rank(doubt), doubt, card_anchor, len(group["runs"]), group["passed"], difference)
            )
    return rows


def build_task_row(report: TaskReport) -> TaskRow:
    task = report.fields
    anchor, decisions = compute_anchor(task["capture"]), task["decisions"]
    row = TaskRow(
        task["name"],
        anchor,
        report.section,
        application=task["application"] or "",
        labels=[*(f"{key}: {task[key]}" for key in ("split", "difficulty") if task[key] is not None), *task["tags"]],
        is_valid=not task["problems"],
        misgraded_attempt_count=sum(not attempt["as_labelled"] for attempt in task["attempts"] or ()),
        survivor_count=len(task["audit"]["survivors"]) if task["audit"] else None,
        unanswered_count=sum(each["source"] in UNANSWERED_SOURCES for each in decisions) if decisions else None,
        doubts=list_doubts(task, anchor),
    )
    current_runs = list_current_runs(task)
    for series in task["series"]:
        if not series["outdated"]:
            rate = Rate(*(series[key] for key in ("label", "successes", "counted", "failed", "not_run")))
            row.rates.setdefault(tuple(series["setup"].values()), Rate(rate.label)).add(rate)
            continue
        runs = [run for run in series["runs"] if run["counted"] and current_runs[run["id"]]["folder"] == run["folder"]]
        row.outdated_count += len(runs)
        if series["regradable"] and any(run["home"] for run in runs):
            row.regrade_commands.append(format_regrade_command(series["folder"], task["family"]))
    return row


class FamilyRow:
    """The totals of a family. `members` are its own task and then its variants that have trials."""

    def __init__(self, directory: Path, members: Sequence[TaskRow]) -> None:
        self.task = members[0]
        self.variants = sorted(members[1:], key=lambda variant: -len(variant.doubts))
        self.members = [self.task, *self.variants]
        try:
            index = load_index(directory)
        except ReaError:
            index = None
        self.variant_count = max(len(index.accepted) if index else 0, len(self.variants))
        self.doubts = sorted(doubt for member in members for doubt in member.doubts)
        self.is_valid = all(member.is_valid for member in members)
        self.outdated_count = sum(member.outdated_count for member in members)
        self.regrade_commands = sorted({command for member in members for command in member.regrade_commands})
        self.rates: dict[tuple[Any, ...], Rate] = {}
        for member in members:
            for setup, rate in member.rates.items():
                self.rates.setdefault(setup, Rate(rate.label)).add(rate)
        self.failed = sum(rate.failed for rate in self.rates.values())

    @property
    def sort_key(self) -> tuple[int, int, bool, str]:
        """The strongest doubt first, then the most doubts, then invalid tasks, then by name."""
        rank = self.doubts[0].rank if self.doubts else get_doubt_rank(None)
        return rank, -len(self.doubts), self.is_valid, self.task.name
