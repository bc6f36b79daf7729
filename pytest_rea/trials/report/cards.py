"""A group of trials as JSON data and as a card of the page."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.value_summaries import escape_text
from pytest_rea.grading.messages.finding_limits import override_finding_limit
from pytest_rea.trials.report.commands import format_label_command
from pytest_rea.trials.report.comparison import MAX_LISTED, Changes, Comparer
from pytest_rea.trials.report.displays.failed_cells import FailedCheck
from pytest_rea.trials.report.displays.files import MAX_FILES_READ, ChangesDisplay, build_display, describe_file
from pytest_rea.trials.report.groups import Group, Grouping

MAX_DIFFERENCES_IN_JSON = 5
# Later cards list their differences as text only.
MAX_CARDS_IN_PLACE = 100


class Card(NamedTuple):
    failed_checks: list[FailedCheck]
    from_end: ChangesDisplay
    from_seed: ChangesDisplay


def list_differences(changes: Changes) -> Iterator[str]:
    """Yield a line for each of the `changes` from the recorded end to a trial's home."""
    for file in changes.files:
        path = escape_text(file.path)
        if file.kind != "changed":
            yield f"{path} is {describe_file(file, is_trial=True)}"
        for entry in sorted(file.comparison.entries, key=lambda entry: entry.is_minor):
            yield f"{path}, {entry.text}" if changes.files[1:] or not entry.location else entry.text
    yield from map(escape_text, changes.layout)


def convert_group(group: Group, comparer: Comparer) -> dict[str, Any]:
    differences = list(islice(list_differences(group.from_end), MAX_DIFFERENCES_IN_JSON + 1))
    if len(differences) > MAX_DIFFERENCES_IN_JSON:
        differences[-1] = "and more"
    capture = comparer.case.capture.directory
    return {
        "passed": group.grade.passed,
        "score": group.grade.score,
        "doubt": group.doubt,
        "changed_nothing": not group.from_seed,
        "unlike_the_end": differences,
        "failing": [row for row in group.grade.rows() if not row["result"]],
        "attempts": [f"{attempt.label}/{attempt.name}" for attempt in group.attempts],
        "commands": {label: format_label_command(group.runs[0], label, capture) for label in ("right", "wrong")},
        "runs": [{"run": str(saved.file), "id": saved.run.id} for saved in group.runs],
    }


def convert_grouping(grouping: Grouping) -> dict[str, Any]:
    """Return the value of a task's `results` in the JSON report."""
    return {
        "groups": [convert_group(group, grouping.comparer) for group in grouping.groups],
        "left_out": [{"reason": reason, "trials": count} for reason, count in grouping.omitted_counts.items()],
    }


def list_failed_checks(group: Group, comparer: Comparer) -> list[FailedCheck]:
    """Return the checks that `group` fails, each with up to `MAX_LISTED` findings."""
    if group.grade.passed:
        return []
    with override_finding_limit(MAX_LISTED):
        verdicts = comparer.case.grade_state(group.state, *group.hosts).verdicts
    checks = comparer.case.task.checks
    return [FailedCheck(check, verdicts[check["id"]]) for check in checks if not verdicts[check["id"]].passed]


def build_cards(grouping: Grouping) -> Iterator[Card]:
    comparer = grouping.comparer
    for index, group in enumerate(grouping.groups):
        failed_checks = list_failed_checks(group, comparer)
        from_end = comparer.describe_new_files(group.from_end, MAX_FILES_READ, *group.hosts)
        from_seed = comparer.describe_new_files(group.from_seed, MAX_FILES_READ, *group.hosts)
        comparison = build_display(from_end, failed_checks, is_in_place=index < MAX_CARDS_IN_PLACE, is_trial=True)
        yield Card(failed_checks, comparison, build_display(from_seed, is_in_place=False))
