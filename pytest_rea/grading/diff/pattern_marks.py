"""The marks that a comparison's patterns put on values: exempt, unordered, in scope, loose or near."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from pytest_rea.grading.query.addresses import parse_address
from pytest_rea.grading.query.patterns import PatternNode, Progress
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import parse_selector
from pytest_rea.grading.texts import LOOSE_WAYS
from pytest_rea.grading.values import CONTAINERS
from pytest_rea.grading.verdicts import Check

OMITTED, UNORDERED = "left out", "unordered"
IN_SCOPE, LEADS_TO_SCOPE = "in scope", "leads to the scope"
# The mark of a row whose cells an address names. It is listed only for what it holds.
ADDRESSED_ROW = "addressed row"
# The mark of everything inside an element that a pattern in `runs` names.
IN_RUNNING_TEXT = "in running text"
# What a view says about how a file is stored, rather than about what it holds.
STORAGE_PATTERNS = {
    "text": {"/line_count": OMITTED},
    "sqlite": {"/tables/*/rows/*": UNORDERED},
    "zip": {
        "/entry_count": OMITTED,
        "/entries/*": UNORDERED,
        "/entries/*/size": OMITTED,
        "/entries/*/view/line_count": OMITTED,
        **{f"/entries/[format={name}]/sha256": OMITTED for name in ("text", "json", "keyfile", "xml")},
    },
}


def marking_all(mark: Hashable) -> PatternNode:
    patterns = PatternNode()
    patterns.add_pattern("/**", mark)
    return patterns


WHOLE_MEMBER = marking_all(IN_SCOPE)
# A loose way is its own mark.
LOOSE_THROUGHOUT = {way: marking_all(way) for way in LOOSE_WAYS}


class Near(NamedTuple):
    """The mark of values that may be this far off."""

    distance: float


def marked_patterns(check: Check) -> list[tuple[str, str]]:
    left_out = [*check.get("ignore", ()), *(ids["members"] + ids["id"] for ids in check.get("ids", ()))]
    return [(pattern, OMITTED) for pattern in left_out] + [(p, UNORDERED) for p in check.get("unordered", ())]


def counts_across_lists(pattern: str) -> bool:
    """`[**][name=p][#2]` is one member of the whole tree, which a walk that sees one list at a time cannot find."""
    selectors = filter(None, map(parse_selector, parse_pointer(pattern))) if "[#" in pattern else ()
    return any(selector.at_any_depth and int in map(type, selector.filters) for selector in selectors)


def shared_patterns(check: Check, format_name: str) -> PatternNode:
    patterns = PatternNode()
    for pattern, mark in STORAGE_PATTERNS.get(format_name, {}).items():
        patterns.add_pattern(pattern, mark)
    for pattern, mark in marked_patterns(check):
        if not counts_across_lists(pattern):
            patterns.add_pattern(pattern, mark)
    for pattern in check.get("runs", ()):
        if pattern.startswith("/"):
            patterns.add_pattern(f"{pattern}/**", IN_RUNNING_TEXT)
    for pattern, distance in check.get("near", {}).items():
        patterns.add_pattern(pattern, Near(distance))
    for pattern, ways in check.get("loose", {}).items():
        for way in ways:
            patterns.add_pattern(f"{pattern}/**", way)
    for pattern in check.get("scope", ()):
        segments = parse_pointer(pattern)
        for depth in range(len(segments)):
            patterns.add_pattern(spell_pointer(segments[:depth]), LEADS_TO_SCOPE)
        patterns.add_pattern(f"{pattern}/**", IN_SCOPE)
        if address := parse_address(pattern):
            # An empty row is not listed, so only its number says where a row stands.
            patterns.add_pattern(spell_pointer([*address.row_segments, "row"]), IN_SCOPE)
    loosened_places = (*check.get("near", ()), *check.get("loose", ()))
    for pattern in (*check.get("scope", ()), *check.get("except", ()), *check.get("ignore", ()), *loosened_places):
        if (address := parse_address(pattern)) and address.columns:
            patterns.add_pattern(spell_pointer(address.row_segments), ADDRESSED_ROW)
            # A label only repeats one of the row's cells.
            patterns.add_pattern("/sheets/*/rows/*/label", OMITTED)
    return patterns


def has_deciding_selector(progress: Progress) -> bool:
    """Whether a selector on an object at `progress` can affect equality. One that only sets a tolerance cannot."""
    return any(not isinstance(mark, Near) for _, node in progress.object_selectors for mark in node.iter_marks())


def list_counting_keys(progress: Progress, keys: tuple[str, ...], is_scoped: bool) -> list[str]:
    """Return the `keys` of an object at `progress`, without those that are excluded whatever their value is."""
    kept = [key for key in keys if OMITTED not in progress.step(key).marks]
    is_above_scope = is_scoped and LEADS_TO_SCOPE in progress.marks and IN_SCOPE not in progress.marks
    if not is_above_scope or has_deciding_selector(progress):
        return kept
    return [key for key in kept if not progress.step(key).marks.isdisjoint((IN_SCOPE, LEADS_TO_SCOPE))]


def scoped(container: Any, steps: dict[Any, Progress]) -> dict[Any, Progress]:
    """The steps that are in the scope, or may lead to it."""
    kept = {
        key: to
        for key, to in steps.items()
        if IN_SCOPE in to.marks or (LEADS_TO_SCOPE in to.marks and isinstance(container[key], CONTAINERS))
    }
    unplaced = [key for key, to in kept.items() if UNORDERED in to.marks]
    if len(unplaced) > 1:
        # With no place to tell them apart, one field of each could be dealt out to the wrong members.
        for key in unplaced:
            kept[key] = kept[key].at([*kept[key].nodes, WHOLE_MEMBER])
    return kept
