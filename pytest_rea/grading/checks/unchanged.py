"""The `unchanged` check: apart from its listed exemptions, each value of a file is the seed's or the re-save's."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice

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
from pytest_rea.grading.diff.filtered_views import FilteredView
from pytest_rea.grading.documents import Document, file_entry, open_document
from pytest_rea.grading.messages.difference_text import as_damage
from pytest_rea.grading.messages.finding_limits import get_finding_limit
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided


def matched_alone(side: FilteredView, exemption: str) -> Counter[Hashable]:
    """The members that an exemption matches, without those that a narrower one excuses."""
    trails = side.exempted[exemption]
    narrower = {trail for others in side.exempted.values() if len(others) < len(trails) for trail in others}
    return Counter(map(side.canonical, side.parts_at([trail for trail in trails if trail not in narrower], side.top)))


def overused_exemptions(check: Check, comparison: Comparison) -> Iterator[str]:
    """An exemption excuses one member each time that it is listed, so an edit made twice is not excused."""
    for exemption, allowed in Counter([*check.get("except", ()), *check.get("except_lines", ())]).items():
        sides = (comparison.seed, comparison.attempt)
        if all(len(side.exempted.get(exemption, ())) <= allowed for side in sides):
            continue
        before, after = (matched_alone(side, exemption) for side in sides)
        if (after - before).total() > allowed or (before - after).total() > allowed:
            yield (
                f"that {preview(exemption, 300)} excuses {allowed} new, changed or lost, and matches "
                f"{before.total()} in the seed and {after.total()} here"
            )


def is_intact(check: Check, comparison: Comparison) -> bool:
    try:
        return not any(overused_exemptions(check, comparison)) and not any(faults(check, comparison))
    except Failure:
        return False


def compare_with_seed(check: Check, attempt: Document, baseline: Baseline) -> tuple[Comparison, Iterable[Difference]]:
    """Return the comparison that decides `check`, and the differences in it that `check` does not exempt.

    A value passes if it is the seed's or the re-save's.
    """
    seed_file, reading = check.get("seed_file", check["file"]), get_reading_key(check)
    resaved = readable_document(baseline.resaved, seed_file, reading, attempt.format)
    original = resaved or open_document(baseline.state, seed_file, reading)
    if original is None:
        raise Undecided(f"the seed has no {seed_file} to compare with")
    if original.format != attempt.format:
        raise Failure(f"{attempt.nature}, where the seed has {original.format}")
    comparison = compare_documents(check, original, attempt, baseline.hosts)
    refuse_partial_views(comparison.seed)
    refuse_partial_views(comparison.attempt)
    differences: Iterable[Difference] = faults(check, comparison)
    if resaved and is_intact(check, comparison):
        return comparison, ()
    if resaved and (seed := readable_document(baseline.state, seed_file, reading, attempt.format)):
        seed_comparison = compare_documents(check, seed, attempt, baseline.hosts)
        if is_intact(check, seed_comparison):
            return seed_comparison, ()
        saving = compare_documents(check, resaved, seed, baseline.hosts)
        differences = not_the_seeds(differences, comparison.attempt, list(saving.all_differences()), saving.attempt)
    return comparison, differences


def damage(check: Check, attempt: Document, baseline: Baseline) -> Iterable[str]:
    comparison, differences = compare_with_seed(check, attempt, baseline)
    return chain(overused_exemptions(check, comparison), (as_damage(each, attempt.traits) for each in differences))


def judge_file(check: Check, state: State, baseline: Baseline) -> None:
    file, seed_file, reading = check["file"], check.get("seed_file", check["file"]), get_reading_key(check)
    now, then = file_entry(state, file), file_entry(baseline.state, seed_file)
    if then is None:
        raise Undecided(f"the seed has no {seed_file} to compare with")
    if now is None:
        raise Failure("no such file")
    if has_same_bytes(now, then) or has_same_bytes(now, baseline.resaved.get(seed_file)):
        return
    if reading is None and then["format"] in ("binary", "dconf") and now.get("sha256"):
        raise Failure("other bytes than the seed's")
    attempt = open_document(state, file, reading)
    assert attempt
    if shown := list(islice(damage(check, attempt, baseline), get_finding_limit() + 1)):
        if len(shown) > get_finding_limit():
            shown[-1] = "and more"
        raise Failure(";\n".join(shown))


def unchanged(check: Check, state: State, baseline: Baseline) -> str:
    judge_file(check, state, baseline)
    for file in check.get("also", ()):
        try:
            judge_file({"file": file, "ignore": check.get("ignore", ())}, state, baseline)
        except Failure as failure:
            raise type(failure)(f"in {file}: {failure}") from None
    return "no other change"
