"""The `matches_end` check: a file, or a scope of any size in it, is as the recording left it."""

from collections.abc import Sequence
from itertools import islice

from pytest_rea.grading.diff.comparisons import (
    Baseline,
    compare_documents,
    faults,
    has_same_bytes,
    not_the_seeds,
    readable_document,
    refuse_partial_views,
)
from pytest_rea.grading.diff.differences import Comparison, Difference
from pytest_rea.grading.documents import file_entry, open_document
from pytest_rea.grading.messages.difference_text import as_shortfall, only_part
from pytest_rea.grading.messages.finding_limits import get_finding_limit
from pytest_rea.grading.messages.previews import counted
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.verdicts import Check, Failure, PartialFailure, State, Undecided

# The step that stands for the membership and order of a list.
ANY_MEMBER = "\0member"


def summary_of(shown: Sequence[str], total: int) -> str:
    if total == 1:
        return f"1 difference: {shown[0]}"
    lines = [f"{counted(total, 'difference')}:", *shown[: get_finding_limit()]]
    if total > get_finding_limit():
        lines.append(f"and {total - get_finding_limit()} more")
    return "\n".join(lines)


def list_difference_paths(difference: Difference) -> list[KeyPath]:
    """Where a difference is, in the first of the two documents."""
    part = only_part(difference)
    trails = [difference.before.trail] if difference.before else []
    if difference.kind != "changed":
        trails.append((*difference.within[0].trail, part.key if isinstance(part.key, str) else ANY_MEMBER))
    return trails


def outside_the_edit(of_seed: list[Difference], with_resave: Comparison) -> list[Difference]:
    """Of the seed's differences from the end, those that saving made and the person did not touch."""
    edited = {trail for change in with_resave.all_differences() for trail in list_difference_paths(change)}
    ways = {trail[:depth] for trail in edited for depth in range(len(trail) + 1)}

    def is_edited(trail: KeyPath) -> bool:
        return trail in ways or any(trail[:depth] in edited for depth in range(len(trail)))

    return [difference for difference in of_seed if not any(map(is_edited, list_difference_paths(difference)))]


def shortfalls(check: Check, comparison: Comparison, baseline: Baseline) -> list[Difference]:
    end = comparison.seed.document
    refuse_partial_views(comparison.seed)
    refuse_partial_views(comparison.attempt)
    unlisted = faults(check, comparison)
    found = list(unlisted if baseline.counts_all else islice(unlisted, 1))
    file, reading = check.get("seed_file", check["file"]), get_reading_key(check)
    resaved = readable_document(baseline.resaved, file, reading, end.format) if found else None
    seed = readable_document(baseline.state, file, reading, end.format) if resaved else None
    if not resaved or not seed:
        return found
    saving = compare_documents(check, resaved, seed, baseline.hosts)
    if saving.same(saving.seed.top, saving.attempt.top):
        return found
    found += unlisted
    with_seed = compare_documents(check, end, seed, baseline.hosts)
    # Most attempts that fail do so on values that the seed never had.
    of_seed = list(with_seed.all_differences())
    if len(not_the_seeds(found, comparison.attempt, of_seed, with_seed.attempt)) == len(found):
        return found
    of_saving = outside_the_edit(of_seed, compare_documents(check, end, resaved, baseline.hosts))
    return not_the_seeds(found, comparison.attempt, of_saving, with_seed.attempt)


def open_end_comparison(check: Check, state: State, baseline: Baseline) -> Comparison:
    """Return the comparison of the end's file with that of `state`. The end must have it."""
    reading = get_reading_key(check)
    end = open_document(baseline.end, check.get("end_file", check["file"]), reading)
    attempt = open_document(state, check["file"], reading)
    assert end
    if attempt is None:
        raise Failure("no such file")
    if end.format != attempt.format:
        raise Failure(f"{attempt.nature}, where the recorded end has {end.format}")
    return compare_documents(check, end, attempt, baseline.hosts)


def matches_end(check: Check, state: State, baseline: Baseline) -> str:
    file, end_file, reading = check["file"], check.get("end_file", check["file"]), get_reading_key(check)
    now, expected = file_entry(state, file), file_entry(baseline.end, end_file)
    if expected is None:
        raise Undecided(f"the recorded end has no {end_file} to compare with")
    if now is None:
        raise Failure("no such file")
    if has_same_bytes(now, expected):
        return "that"
    if reading is None and expected["format"] in ("binary", "dconf") and now.get("sha256"):
        raise Failure("other bytes than the recorded end's")
    comparison = open_end_comparison(check, state, baseline)
    if found := shortfalls(check, comparison, baseline):
        shown = [as_shortfall(difference, comparison) for difference in found[: get_finding_limit()]]
        raise PartialFailure(summary_of(shown, len(found)), len(found))
    return "that"
