"""Comparing a graded file with a recorded one, and the differences that do not count against it."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_rea.grading.checks.member_checks import is_blank
from pytest_rea.grading.diff.differences import Comparison, Difference
from pytest_rea.grading.diff.filtered_views import FilteredView
from pytest_rea.grading.diff.pattern_marks import Near, shared_patterns
from pytest_rea.grading.documents import CUT, Document, is_cut, open_document
from pytest_rea.grading.host_names import Host, HostRewriter
from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.query.patterns import Progress
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.similarity import distance_between
from pytest_rea.grading.values import as_decimal
from pytest_rea.grading.verdicts import Check, Failure, State, Undecided

NO_FILES: State = {}


class Baseline(NamedTuple):
    """The recorded states, and every host whose home and name may be spelled in a graded file."""

    # The seed as shipped.
    state: State
    hosts: Sequence[Host] = ()
    resaved: State = NO_FILES
    end: State = NO_FILES
    # False where only the outcome is wanted, so that a check may stop at its first difference.
    counts_all: bool = True
    # The recorded sign-in files that no agent is given. Checks on a directory skip them.
    withheld: Container[str] = ()


def has_same_bytes(entry: Mapping[str, Any], recorded: Mapping[str, Any] | None) -> bool:
    if recorded is None or not entry.get("sha256") or entry["sha256"] != recorded.get("sha256"):
        return False
    # A database's digest leaves out its -wal file. To ask for the format of any other file would be to parse it.
    return not recorded.get("may_be_database", True) or bool(recorded["format"] != "sqlite")


def readable_document(state: State, file: str, reading: str | None, format_name: str) -> Document | None:
    """A second opinion, such as the re-save, counts only where it can be read whole and is in the same format."""
    try:
        document = open_document(state, file, reading)
    except Failure:
        return None
    return document if document and document.format == format_name and not document.cut else None


def compare_documents(check: Check, seed: Document, attempt: Document, hosts: Sequence[Host]) -> Comparison:
    start = Progress(frozenset(), {}).at([shared_patterns(check, seed.format)])
    rewrite_hosts = HostRewriter(hosts)
    seed_side, attempt_side = (FilteredView(check, document, start, rewrite_hosts) for document in (seed, attempt))
    if "let" not in check and seed.format == attempt.format:
        attempt_side.canonical_keys = seed_side.canonical_keys
    return Comparison(seed_side, attempt_side)


def refuse_partial_views(side: FilteredView) -> None:
    if side.document.cut:
        raise Undecided(CUT)
    if side.document.format == "zip":
        for listing in (part for part in side.parts(side.top) if part.key == "entries"):
            for entry in (part.value for part in side.parts(listing)):
                if entry["sha256"] is None or (entry["view"] and is_cut(entry["format"], entry["view"])):
                    raise Undecided(f"the entry {preview(entry['name'])}: {entry['view_error'] or CUT}")


def is_near_enough(difference: Difference) -> bool:
    if difference.kind != "changed" or not difference.before or not difference.after:
        return False
    allowed = [mark.distance for mark in difference.before.progress.marks if isinstance(mark, Near)]
    before, after = difference.before.value, difference.after.value
    if 0 in allowed and isinstance(before, str) and isinstance(after, str) and as_decimal(before) is not None:
        return as_decimal(before) == as_decimal(after)
    return bool(allowed) and distance_between(before, after) <= max(allowed)


def is_table_or_index(member: Any) -> bool:
    """Return whether `member` of a list of paragraphs is a table or a table of contents."""
    return isinstance(member, dict) and ("table" in member or "index" in member)


def is_extra_blank(difference: Difference, attempt: FilteredView) -> bool:
    """A new blank line that splits nothing: it is last, or stands beside a blank, a table or an exempt line."""
    added = difference.after
    if difference.kind != "added" or not added or not added.parent or not isinstance(added.key, int):
        return False
    if not is_blank(added.value):
        return False
    members = added.parent.value
    beside = [at for at in (added.key - 1, added.key + 1) if at >= 0]
    if any(at == len(members) or is_blank(members[at]) or is_table_or_index(members[at]) for at in beside):
        return True
    return not attempt.steps_into(added.parent).keys() >= set(beside)


def signature(difference: Difference, other: FilteredView) -> Hashable:
    """Equal for the same departure from one recorded document."""
    kind, before, after, within = difference
    if before is None:
        assert after
        return kind, within[0].trail, after.key if isinstance(after.key, str) else None, other.canonical(after)
    return kind, before.trail, other.canonical(after) if after and kind == "changed" else None


def faults(check: Check, comparison: Comparison) -> Iterator[Difference]:
    """The differences that the check's own options do not allow."""
    if comparison.same(comparison.seed.top, comparison.attempt.top):
        return
    is_explained = False
    for difference in comparison.all_differences():
        is_explained = True
        is_spacing = check.get("extra_blank_lines") and is_extra_blank(difference, comparison.attempt)
        if not is_spacing and not is_near_enough(difference):
            yield difference
    if not is_explained:
        raise Failure("that its members are in another order")


def not_the_seeds(
    found: Iterable[Difference], attempt: FilteredView, of_seed: list[Difference], seed: FilteredView
) -> list[Difference]:
    """Without the differences that the seed has too: an agent may edit with a program that keeps the seed's values."""
    unused = Counter(signature(difference, seed) for difference in of_seed)
    kept, losses = [], []
    for difference in found:
        key = signature(difference, attempt)
        if not unused[key]:
            kept.append(difference)
            continue
        unused[key] -= 1
        if difference.kind == "removed":
            losses.append(difference)
    # Where the seed has one thing in place of another, having neither is a loss.
    replacements: defaultdict[KeyPath, int] = defaultdict(int)
    for difference in of_seed:
        if difference.kind == "added":
            replacements[difference.within[0].trail] += unused[signature(difference, seed)]
    return kept + [loss for loss in losses if replacements[loss.within[0].trail]]
