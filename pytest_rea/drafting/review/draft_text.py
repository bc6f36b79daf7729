"""What `rea draft` says of a draft, in a screenful."""

from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import Any

from pytest_rea.drafting.review.decision_text import format_answer
from pytest_rea.drafting.summary import DraftSummary, some
from pytest_rea.drafting.task import Draft
from pytest_rea.drafting.updates import Update
from pytest_rea.grading.evaluate import expectation, subject_of
from pytest_rea.grading.messages.previews import made_visible
from pytest_rea.tasks.task import is_guard

MAX_LINES_PER_PART = 14
MAX_LINE_WIDTH = 160


def clipped(line: str) -> str:
    return line if len(line) <= MAX_LINE_WIDTH else line[: MAX_LINE_WIDTH - 1] + "…"


def check_line(check: dict[str, Any]) -> str:
    is_directory_guard = check["kind"] == "unchanged" and "folder" in check
    expected = "no other file changed, added, lost or moved" if is_directory_guard else expectation(check)
    return clipped(f"{check['id']}: {subject_of(check)}: {expected}")


def list_check_changes(before: Sequence[dict[str, Any]], after: Sequence[dict[str, Any]]) -> Iterator[str]:
    """Yield a line for each check that was added, changed or removed between two versions of a task."""
    earlier_checks = {check["id"]: check for check in before}
    for check in after:
        earlier = earlier_checks.pop(check["id"], None)
        if earlier != check:
            yield made_visible(f"{'changed' if earlier else 'added'} {check_line(check)}")
    yield from (made_visible(f"removed {check_id}") for check_id in earlier_checks)


def list_update_lines(update: Update) -> list[str]:
    lines = []
    parts = {
        "Now graded as labelled": update.mended,
        "Notes": update.notes,
        "Conflicts, in which your version stays (--take-draft ID takes the draft's)": update.conflicts,
        "Still misgraded": update.misgraded,
    }
    for heading, said in parts.items():
        lines += [heading, *(f"  {made_visible(line)}" for line in said)] if said else []
    return lines


def account_text(account: DraftSummary, lists_decisions: bool = True) -> str:
    checks = account.proposal.checks
    parts = {
        "The recording may contradict the prompt": [each.message for each in account.contradictions],
        "Could not see": list(account.blind_spots()),
        "Requires": [check_line(check) for check in checks if not is_guard(check)],
        "Guards": [check_line(check) for check in checks if is_guard(check)],
        "Leaves free": [
            clipped(f"{basename(file)}: {'a guess: ' if is_guess else ''}{reason}: {some(patterns)}")
            for (is_guess, file, reason), patterns in account.exemptions().items()
        ],
        f"Decisions (rea decide {account.classification.case.capture.directory} shows the options)": [
            clipped(format_answer(choice)) for choice in account.proposal.choices if lists_decisions
        ],
        "Still worth a look": list(account.advice()),
    }
    lines = []
    for heading, said in parts.items():
        if len(said) > MAX_LINES_PER_PART:
            said[MAX_LINES_PER_PART:] = [f"and {len(said) - MAX_LINES_PER_PART} more; --format json lists all"]
        if said:
            lines += [heading, *(f"  {made_visible(line)}" for line in said)]
    return "\n".join(lines)


def portable_text(drafted: Draft, is_shown_already: bool) -> str:
    lines = [] if is_shown_already else [f"  {check_line(check)}" for check in drafted.task["checks"]]
    if drafted.notes:
        lines += ["still worth a look:", *(f"  {note}" for note in drafted.notes)]
    return "\n".join(lines)
