"""What a check says of a home."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Check = Mapping[str, Any]
# Home path to the entry that `data/get` serves for it. An absent file has no entry.
State = Mapping[str, Mapping[str, Any]]


class Verdict(NamedTuple):
    """The result of one check.

    Attributes:
        outcome: `passed`, `failed`, or `undecided` if the file could not be read.
        file: The path that the check read.
        expected, found: What the check required and what the file has, in words.
    """

    outcome: Literal["passed", "failed", "undecided"]
    file: str
    expected: str
    found: str

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def description(self) -> str:
        found = "undecided:" if self.outcome == "undecided" else "found"
        return f"{self.file}: expected {self.expected}; {found} {self.found}"


class Failure(Exception):
    """Ends a check. The message completes "found ..."."""


class Undecided(Failure):
    """Ends a check that the view cannot decide. The message says why."""


class PartialFailure(Failure):
    """Ends a check that can say how much is missing, and so may earn partial credit."""

    def __init__(self, message: str, missing: int = 0) -> None:
        super().__init__(message)
        self.missing = missing


class CheckResult(NamedTuple):
    verdict: Verdict
    # How many things are still wrong, where the check can count them.
    missing: int = 0


COMPARISONS = {"equals": "exactly", "at_least": "at least", "at_most": "at most"}


def expected_count(check: Check) -> str:
    return " and ".join(f"{words} {check[key]}" for key, words in COMPARISONS.items() if key in check)


def judge_count(check: Check, count: int, found: str) -> str:
    if not check.get("at_least", check.get("equals", 0)) <= count <= check.get("at_most", check.get("equals", count)):
        raise Failure(found)
    return found
