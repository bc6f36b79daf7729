"""What an audit gathers as it goes, with the copies that a suggested fix must be tried on."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pytest_rea.audit.results import AcceptedExemption
from pytest_rea.changes.locations import Location
from pytest_rea.decisions.questions import Choice
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.verdicts import Check, State

MUST_FAIL = (
    *("undone", "near-miss", "neighbour", "twice", "overwritten", "deleted"),
    *("empty", "hard-coded", "threshold", "stale-result"),
    *("illegible", "file", "unread", "untried", "wrong-attempt"),
)
MUST_PASS = ("resaved", "noise", "reordered", "layout", "line-ends", "leftovers", "free-text", "right-attempt")


@dataclass
class Finding:
    family: str
    file: str | None
    sentence: str
    # The copies that got the wrong verdict: some of them, where there are many.
    states: list[State] = field(default_factory=list)
    # All that it is about, as a person would say it.
    places: list[str] = field(default_factory=list)
    # The same in the end's view, where it is inside a file.
    reading: str | None = None
    locations: list[Location] = field(default_factory=list)
    # Whether it is about the edit, rather than about what must stay as it was.
    is_of_edit: bool = False
    # The checks that wrongly fail.
    failing: list[Check] = field(default_factory=list)
    hosts: tuple[Host, ...] = ()
    # Checks that may fail its copies, to try before any other.
    candidate_checks: list[dict[str, Any]] = field(default_factory=list)
    # The choice whose option applies to its values, and the options that are not chosen and would cover them.
    choice: Choice | None = None
    candidate_answers: list[Choice] = field(default_factory=list)
    # The patterns that a comparison must exempt to pass a harmless copy, by the option that takes them.
    exemptions: dict[str, list[str]] = field(default_factory=dict)


class PermittedFinding(NamedTuple):
    """Copies that pass the task, and that the option in `choice` permits."""

    choice: Choice
    sentence: str
    places: list[str]


@dataclass
class Findings:
    # By family. Copies that differ only in which of many like values they alter count as one.
    tried: Counter[str] = field(default_factory=Counter)
    wrong: list[Finding] = field(default_factory=list)
    permitted: list[PermittedFinding] = field(default_factory=list)
    free: list[AcceptedExemption] = field(default_factory=list)
    # The harmless copies and right attempts that pass, and must go on passing.
    harmless: list[tuple[State, tuple[Host, ...]]] = field(default_factory=list)

    def add(self, finding: Finding) -> None:
        self.tried[finding.family] += 1
        self.wrong.append(finding)

    def add_untested(self, file: str, why: str, reading: str | None = None) -> None:
        self.add(Finding("untried", file, f"The audit cannot show that {file} is held: {why}.", reading=reading))


def passes_a_copy(file: str, clause: str, count: int = 1) -> str:
    others = f", and the same at {count - 1:,} more like it" if count > 1 else ""
    return f"The task passes a copy of {file} {clause}{others}."
