"""The ends of other rows, which a variant's task must fail."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.variants.candidate import Candidate, Checkpoint, substitute_layout
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.family import Family, read_files
from pytest_rea.variants.substitution.tokens import Substitution


def asks_for_another_result(family: Family, values: Mapping[str, str], other_values: Mapping[str, str]) -> bool:
    """Return whether two rows differ in a value that the edit writes, or in one that selects what it edits."""
    names = [*filter(family.is_written, family.recorded_values), *family.list_target_names()]
    is_refusal = all(edit.response and edit.response.status == "infeasible" for edit in family.edits)
    return not is_refusal and any(values[name].casefold() != other_values[name].casefold() for name in names)


def explain_confusion(case: Case, other: Case, subject: str) -> str | None:
    """Return the reason for rejecting `case` if its task passes the end of `other`, or else None."""
    if not case.grade_state(FileViews(other.add_recorded_turns(other.capture.end), case.limits)).passed:
        return None
    return f"its task also passes {subject}; make the family's checks strict enough to fail that"


def build_recorded_ends(candidate: Candidate, names: Sequence[str]) -> dict[str, Checkpoint]:
    """Return the recording's checkpoints after the seed, with the row's values of the parameters `names`."""
    family = candidate.family
    substitution = Substitution({family.recorded_values[name]: candidate.values[name] for name in names})
    checkpoints = dict(family.case.capture.recording.checkpoints)
    return {
        name: Checkpoint(
            candidate.substitute_files(read_files(checkpoints[name]), substitution),
            substitute_layout(checkpoints[name], substitution),
        )
        for name in family.checkpoint_names[1:]
    }


def contrast_with_recording(candidate: Candidate, case: Case) -> None:
    """Raise `RowRejected` if the task of `case` passes the recording's end, or its own edit of the recorded item."""
    family, values = candidate.family, candidate.values
    if not asks_for_another_result(family, values, family.recorded_values):
        return
    if reason := explain_confusion(case, family.case, "the end of the recording, which has other values"):
        raise RowRejected(reason)
    changed_names = [name for name, value in family.recorded_values.items() if values[name] != value]
    for target_name in family.list_target_names():
        other_names = [name for name in changed_names if name != target_name]
        if other_names and target_name in changed_names:
            other = candidate.open_case(build_recorded_ends(candidate, other_names))
            subject = f"the same edit of the recording's {target_name}, {family.recorded_values[target_name]!r}"
            if reason := explain_confusion(case, other, subject):
                raise RowRejected(reason)


def find_containing_texts(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the index of each of the single-line `texts` that is a part of a longer one, with the index of that."""
    indexes = {text: index for index, text in enumerate(texts)}
    lines = sorted(indexes, key=len, reverse=True)
    joined, ends = "\n".join(lines), list(accumulate(len(line) + 1 for line in lines))
    for index, text in enumerate(texts):
        line = lines[bisect_right(ends, joined.index(text))]
        if line != text:
            yield index, indexes[line]


def list_contrast_pairs(family: Family, rows: Sequence[Mapping[str, str]]) -> list[tuple[int, int]]:
    """Return the index of a row with that of another whose end it must fail.

    All pairs would take quadratic time, so the other is the previous row, or one whose value contains the row's.
    """
    pairs = {(index, index - 1) for index in range(1, len(rows))}
    for name in filter(family.is_written, family.recorded_values):
        pairs.update(find_containing_texts([row[name].casefold() for row in rows]))
    return sorted(pair for pair in pairs if asks_for_another_result(family, rows[pair[0]], rows[pair[1]]))
