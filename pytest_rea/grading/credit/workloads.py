"""What one check asks to have changed, measured on the seed and the end. A bundle embeds it as JSON."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from posixpath import dirname, splitext
from typing import Any, NamedTuple

from pytest_rea.grading.checks.directory_contents import files_in_directory
from pytest_rea.grading.checks.line_checks import as_compared, text_lines
from pytest_rea.grading.checks.matches_end import open_end_comparison
from pytest_rea.grading.checks.row_checks import search_rows
from pytest_rea.grading.credit.unit_faults import (
    NO_CONTENT,
    FaultCollector,
    UnitFaults,
    compute_content_digest,
    find_unit_faults,
)
from pytest_rea.grading.credit.units import CONTENT_KEYS, UnitFinder
from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.evaluate import alternatives, judge_check
from pytest_rea.grading.file_names import ComposedNames, with_composed_names
from pytest_rea.grading.query.conditions import Condition
from pytest_rea.grading.query.lookups import look_up
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.query.scopes import open_scope
from pytest_rea.grading.query.selectors import members_of, parse_selector
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.verdicts import Check, Failure, State

# The kinds that only the expected content passes. Junk or a deletion may pass any other.
CONTENT_KINDS = (
    *("matches_end", "value_equals", "text_equals", "text_contains"),
    *("lines_present", "row_present", "in_order"),
)
MATCHING_OPERATORS = ("=", "#=", "~=", "*=", "^=", "$=")
COUNT_KINDS = ("count", "line_count", "member_count", "row_count")
# How many files of the seed are tried as the original of a file that is new in the end.
MAX_ORIGINALS_TRIED = 3


class Workload(NamedTuple):
    """The work that the seed leaves for one check."""

    # How many units must change: 0 where the seed passes the check, and 1 where it is all or nothing.
    unit_count: int
    # For `matches_end`, each unit that must change, with the digests of its content in the end and in the seed.
    contents: Mapping[str, Sequence[str]] = {}
    # Of those, the units that need only move.
    displaced: Sequence[str] = ()
    # The headers of the groups that the seed lacks. They earn nothing and cost nothing.
    new_headers: Sequence[str] = ()
    # How many units must be deleted, and how many are right already.
    surplus_count: int = 0
    kept_count: int = 0
    # Where units must be deleted, their content digests. Another check may expect them elsewhere.
    deleted_contents: Sequence[str] = ()
    # For other kinds, the units of the end that the check addresses.
    addressed: Sequence[str] = ()
    # The results of `measure_extent` for the seed and the end.
    extents: Sequence[int] = ()
    # Whether it compares the value or text of its units, rather than only another property of them.
    checks_content: bool = True
    # Whether junk or a deletion may pass it.
    is_constraint: bool = False
    # Whether the seed lacks its file.
    is_of_new_file: bool = False
    # Whether its reading lists faults, each for a unit of another check, as `behaviour` lists cells.
    lists_faults: bool = False


def is_specific_selector(selector_text: str) -> bool:
    """Whether `selector_text` asks for a particular value, as `[bold=true]` does and `[formula^==]` does not."""
    selector = parse_selector(selector_text)
    for condition in selector.filters if selector else ():
        if not isinstance(condition, Condition) or condition.operator not in MATCHING_OPERATORS:
            continue
        if any(map(str.isalnum, condition.value)):
            return True
    return False


def is_constraint_check(check: Check) -> bool:
    """Whether junk or a deletion may pass `check`."""
    if check["kind"] == "any_of":
        return any(all(map(is_constraint_check, option)) for option in alternatives(check))
    if check["kind"] == "every":
        return not is_specific_selector(check["meets"])
    if check["kind"] in COUNT_KINDS and check.get("equals", check.get("at_least", 0)) > 0:
        has_literal = any(key in check for key in ("exact", "contains", "where"))
        return not (has_literal or is_specific_selector(check.get("matching", "")))
    return check["kind"] not in CONTENT_KINDS


def count_offending_lines(check: Check, state: State) -> int:
    """Return how many lines of a `lines_present` check are absent, or of a `lines_absent` check present."""
    present_lines = set(as_compared(check, text_lines(check, state)[0]))
    is_expected = check["kind"] == "lines_present"
    return sum((line in present_lines) != is_expected for line in as_compared(check, check["lines"]))


def counts_lines(check: Check) -> bool:
    """Whether each of the lines of `check` is a unit."""
    return check["kind"] in ("lines_present", "lines_absent") and not check.get("any_file")


def count_members(check: Check, state: State) -> int:
    """Return the length of the list at the pointer of `check`, or of the container of what must be absent."""
    document = open_document(state, check["file"], get_reading_key(check))
    if document is None:
        return 0
    segments = parse_pointer(check["pointer"])
    lookups = look_up(check, document, state)
    containers = locate(document.view, segments[:-1] if check["kind"] == "value_absent" else segments, lookups)
    return sum(len(list(members_of(container))) for _, container in containers)


def measure_extent(check: Check, state: State) -> int | None:
    """Return how many values, lines or rows `check` looks at in `state`, or None for a kind that looks at no list."""
    kind = check["kind"]
    try:
        if kind in CONTENT_KINDS or check.get("any_file"):
            return None
        if "scope" in check:
            return sum(value not in (None, "", {}) for value in open_scope(check, state).values.values())
        if kind in ("lines_absent", "line_count"):
            return len(text_lines(check, state)[0])
        if "table" in check:
            return len(search_rows({"file": check["file"], "table": check["table"]}, state).matches)
        return count_members(check, state) if "pointer" in check else None
    except Failure:
        return 0


def find_addressed_units(check: Check, end: State, needs_units: bool) -> tuple[list[str], bool]:
    """Return the units of `end` that the pointer or scope of `check` names, and whether it names their content.

    Without `needs_units`, the search may stop as soon as it knows the second result, and return no units.
    """
    patterns = check.get("scope", [check["pointer"]] if "pointer" in check else [])
    document = open_document(end, check["file"], get_reading_key(check)) if patterns else None
    if document is None:
        return [], True
    finder, lookups = UnitFinder(document), look_up(check, document, end, optional=True)
    pointers, checks_content = [], False
    for pattern in patterns:
        for trail, _ in locate(document.view, parse_pointer(pattern), lookups):
            unit = finder.find_unit(trail)
            if unit is None:
                return [], True
            pointers.append(unit.pointer)
            checks_content = checks_content or trail == unit.trail or trail[len(unit.trail)] in CONTENT_KEYS
            if checks_content and not needs_units:
                return [], check["kind"] in CONTENT_KINDS
    return list(dict.fromkeys(pointers)), checks_content and check["kind"] in CONTENT_KINDS


def list_originals(check: Check, seed: State) -> list[str]:
    """Return the files of `seed` from which the file of `check` may have been made."""
    if "seed_file" in check or check["file"] in seed:
        return [check.get("seed_file", check["file"])]
    extension, directory = splitext(check["file"])[1], dirname(check["file"])
    paths = [path for path in seed if splitext(path)[1] == extension]
    return sorted(paths, key=lambda path: dirname(path) != directory)[:MAX_ORIGINALS_TRIED]


def find_original_faults(check: Check, baseline: Baseline, end_unit_count: int) -> UnitFaults | None:
    """Return the faults of the seed's version of the file of `check`, or None if the file is made from nothing."""
    for path in list_originals(check, baseline.state):
        with suppress(Failure, KeyError):
            faults = find_unit_faults(check, {check["file"]: baseline.state[path]}, baseline)
            fault_count = len(faults.wrong) + max(faults.surplus_count, 0)
            # Copying a file is no progress in editing the copy.
            if path in (check["file"], check.get("seed_file")) or 0 < 2 * fault_count <= end_unit_count:
                return faults
    return None


def measure_file_faults(check: Check, baseline: Baseline) -> tuple[UnitFaults, dict[str, str]]:
    """Return the faults of the seed under a `matches_end` check on a file, and the units of the end.

    Each unit that must change maps to the digest of its content, and each other one to `NO_CONTENT`.
    """
    end_file = check.get("end_file", check["file"])
    collector = FaultCollector(open_end_comparison(check, {check["file"]: baseline.end[end_file]}, baseline))
    units = collector.end_units.list_units(collector.end, collector.end.top)
    parts = {unit.pointer: part for unit, part in units if not unit.is_header}
    faults = find_original_faults(check, baseline, len(parts))
    if faults is None:
        collector.add_absent_units(collector.end.top)
        faults = collector.faults
    contents = dict.fromkeys(parts, NO_CONTENT)
    for pointer in parts.keys() & (faults.wrong.keys() | faults.displaced):
        contents[pointer] = compute_content_digest(collector.end, parts[pointer])
    return faults, contents


def measure_comparison(check: Check, baseline: Baseline) -> Workload:
    """Return the workload of a `matches_end` check that the seed fails."""
    if "folder" in check:
        faults = find_unit_faults(check, baseline.state, baseline)
        paths = files_in_directory(with_composed_names(check), baseline.end)
        end_contents: dict[str, str] = {}
        end_units = set(paths)
    else:
        faults, end_contents = measure_file_faults(check, baseline)
        end_units = set(end_contents)
    seed_contents = dict.fromkeys(sorted(faults.displaced), NO_CONTENT) | faults.wrong
    surplus_count = max(faults.surplus_count, 0)
    return Workload(
        unit_count=max(len(seed_contents) + surplus_count, 1),
        contents={unit: [end_contents.get(unit, NO_CONTENT), seed_contents[unit]] for unit in sorted(seed_contents)},
        displaced=sorted(faults.displaced),
        new_headers=sorted(faults.absent_headers),
        surplus_count=surplus_count,
        deleted_contents=sorted(faults.surplus_contents) if surplus_count else (),
        kept_count=len(end_units - faults.wrong.keys()),
    )


def compares_only_positions(check: Check, end: State) -> bool:
    """Whether the scope of `check` names nothing but positions, such as row numbers, which any new row would shift."""
    document = open_document(end, check["file"], get_reading_key(check)) if "scope" in check else None
    if document is None:
        return False
    return all(parse_pointer(pattern)[-1] in document.traits.position_keys for pattern in check["scope"])


def compose_baseline(baseline: Baseline) -> Baseline:
    """Return `baseline` with states that find a file by any Unicode spelling."""
    seed, resaved, end = map(ComposedNames, (baseline.state, baseline.resaved, baseline.end))
    return baseline._replace(state=seed, resaved=resaved, end=end)


def measure_workload(check: Check, baseline: Baseline) -> Workload:
    """Return the work that the seed of `baseline` leaves for `check`."""
    on_seed = judge_check(check, baseline.state, baseline._replace(counts_all=False))
    if on_seed.verdict.passed:
        return Workload(0)
    baseline = compose_baseline(baseline)
    workload = Workload(on_seed.missing or 1)
    fields: dict[str, Any] = {"is_constraint": is_constraint_check(check)}
    with suppress(Failure, RecursionError, KeyError):
        if check["kind"] == "matches_end" and not check.get("any_file"):
            workload = measure_comparison(check, baseline)
        elif counts_lines(check):
            workload = Workload(count_offending_lines(check, baseline.state) or 1)
        if "file" in check:
            fields["is_of_new_file"] = check["file"] not in baseline.state
            needs_units = not workload.contents
            fields["addressed"], fields["checks_content"] = find_addressed_units(check, baseline.end, needs_units)
            if check["kind"] == "matches_end":
                # A reading that lists faults has no unit in the end, and junk may shorten that list.
                is_empty_in_end = "scope" not in check and not workload.contents and not workload.kept_count
                fields["lists_faults"] = is_empty_in_end and "reading_options" in check
                fields["is_constraint"] = is_empty_in_end or compares_only_positions(check, baseline.end)
    extents = [measure_extent(check, state) for state in (baseline.state, baseline.end)]
    if None not in extents:
        fields["extents"] = extents
    return workload._replace(**fields)
