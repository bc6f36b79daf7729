"""The `seed_order` check: the lines or rows of a list are a subsequence of the seed's."""

from collections.abc import Hashable, Iterable
from typing import Any

from pytest_rea.grading.checks.member_checks import find_members, is_blank
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.messages.member_text import preview_content
from pytest_rea.grading.values import OBJECTS, fingerprint
from pytest_rea.grading.verdicts import Check, Failure, State


def get_member_content(member: Any) -> Any:
    """Return the cell values of a sheet's row, without its number and formats. Any other member is returned whole."""
    if isinstance(member, OBJECTS) and "cells" in member and isinstance(member["cells"], OBJECTS):
        return {column: cell["value"] for column, cell in member["cells"].items() if "value" in cell}
    return member


def list_content_keys(members: Iterable[Any]) -> list[Hashable]:
    """Return a key for each of `members` that is equal for equal content."""
    return [fingerprint(get_member_content(member)) for member in members]


def check_seed_order(check: Check, state: State, baseline: Baseline) -> str:
    """Raise `Failure` unless deleting members from the seed's list gives that of `state`. Blank lines are skipped."""
    members = [member for member in find_members(check, state, [])[0].value if not is_blank(member)]
    seed_keys = iter(list_content_keys(find_members(check, baseline.state, [])[0].value))
    for member, key in zip(members, list_content_keys(members), strict=True):
        # The membership test consumes `seed_keys` up to the match.
        if key not in seed_keys:
            raise Failure(f"that {preview_content(get_member_content(member))} is new or out of order")
    return "that"
