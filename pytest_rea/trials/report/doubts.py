"""The reasons to doubt a verdict, and what the author should do about each."""

from collections.abc import Sequence

from pytest_rea.captures.capture import Attempt
from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.location_names import CELL_DEPTH
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.traits import Traits
from pytest_rea.tasks.grades import Grade
from pytest_rea.trials.report.comparison import Changes

AGAINST_ITS_LABEL = "graded against its label"
MISSED_THOUGH_ALIKE = "missed, though no difference from the end is seen"
PASSED_THOUGH_UNLIKE = "passed, yet unlike the end"
MISSED_NARROWLY = "missed by one small difference"
UNDECIDED = "missed only on what could not be read"
# The most doubtful first.
ADVICE = {
    AGAINST_ITS_LABEL: "The task gives this result the opposite verdict to its label.",
    MISSED_THOUGH_ALIKE: "Does a check depend on an id, a time or the file's bytes? If so, label the result right.",
    PASSED_THOUGH_UNLIKE: "Does the prompt permit these differences? If not, label the result wrong.",
    MISSED_NARROWLY: "Does the prompt rule out this difference? If not, label the result right.",
    UNDECIDED: "Is the file damaged, or past a limit? If it is intact and correct, label the result right.",
}
MAX_SMALL_VALUE_LENGTH = 300
MAX_CHANGES_IN_ONE_DIFFERENCE = 3


def get_doubt_rank(doubt: str | None) -> int:
    """Return 0 for the strongest doubt, and the highest rank for None."""
    return list(ADVICE).index(doubt) if doubt else len(ADVICE)


def list_own_changes(changes: Sequence[ValueChange], traits: Traits) -> Sequence[ValueChange]:
    """Return `changes` without the results and row numbers that follow from the others, unless those are all."""
    results = Coverage(traits.results)
    own_changes = [change for change in changes if not results.covers(change.location)]
    return [change for change in own_changes if change.location.key not in traits.position_keys] or changes


def is_one_small_difference(changes: Changes) -> bool:
    if len(changes.files) + len(changes.layout) != 1:
        return False
    if changes.layout or changes.files[0].kind in ("added", "moved"):
        return True
    comparison = changes.files[0].comparison
    if comparison.documents is None:
        return False
    traits = comparison.documents[1].traits
    own_changes = list_own_changes(comparison.changes, traits)
    # Reordered rows and other line ends have an entry and no change.
    if not own_changes or sum(not entry.is_minor for entry in comparison.entries) > len(own_changes):
        return False
    first = own_changes[0].location
    if traits.has_cells and len(first.trail) >= CELL_DEPTH:
        return all(change.location.trail[:CELL_DEPTH] == first.trail[:CELL_DEPTH] for change in own_changes)
    if len(own_changes) > MAX_CHANGES_IN_ONE_DIFFERENCE:
        return False
    kinds = sorted(change.kind for change in own_changes)
    is_replacement = kinds == ["added", "removed"] and own_changes[0].within == own_changes[1].within
    locations = [change.location for change in own_changes]
    are_fields = all(each.is_leaf and not each.is_member and each.trail[:-1] == first.trail[:-1] for each in locations)
    members = [change.location.value for change in own_changes if change.kind in ("added", "removed")]
    is_small = all(len(preview(member, MAX_SMALL_VALUE_LENGTH)) <= MAX_SMALL_VALUE_LENGTH for member in members)
    return is_small and (len(own_changes) == 1 or is_replacement or are_fields)


def find_doubt(grade: Grade, from_end: Changes, from_seed: Changes, attempts: Sequence[Attempt]) -> str | None:
    """Return the doubt about `grade`. `attempts` are those with the same result, whose labels settle it."""
    if attempts:
        return None if all(attempt.is_right == grade.passed for attempt in attempts) else AGAINST_ITS_LABEL
    if grade.passed:
        return PASSED_THOUGH_UNLIKE if from_end else None
    if not from_end:
        return MISSED_THOUGH_ALIKE
    # Where the edit is one value, doing nothing is one difference too.
    if from_seed and is_one_small_difference(from_end):
        return MISSED_NARROWLY
    return None if any(verdict.outcome == "failed" for verdict in grade.verdicts.values()) else UNDECIDED
