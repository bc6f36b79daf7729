"""Finds the runs of members that an edit reordered or added."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import NewItemFinder, build_span_selector
from pytest_rea.decisions.discovery.sorting import (
    count_fields,
)
from pytest_rea.decisions.positions import (
    find_body_range,
    has_reading_order,
    is_header_line,
    is_prose,
    is_table_row,
    split_into_runs,
)
from pytest_rea.grading.diff.pairing import longest_in_order
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.values import CONTAINERS

MAX_DECISIONS = 6
# Fewer new members of an existing list get a decision about their index instead, unless they are a sheet's rows.
MIN_APPENDED_MEMBERS = 5
SAMPLE_SIZE = 20
SOURCE_SAMPLE_SIZE = 20_000


@dataclass
class MemberRange:
    """Consecutive members of a list in the end."""

    # The pattern of the list.
    container: str
    members: list[Location]
    header: Location | None = None
    # For a list that the edit reordered: its members before the edit, and how many of them moved.
    earlier_members: Sequence[Any] = ()
    move_count: int = 0
    # Whether the guard compares the members, because no change adds, removes or moves one.
    is_guarded: bool = False


def is_ordered_content(member: Location, edit: Edit) -> bool:
    """Return whether `member` is in a list whose order a person chooses, as opposed to a list of properties."""
    traits = edit.versions.end.traits
    if edit.selectors.unordered.names(member) or edit.selectors.restackable.names(member):
        return False
    if traits.has_cells:
        return len(member.trail) == 4 and member.trail[2] == "rows"
    if traits.has_formatted_text:
        return member.trail[-2] in ("rows", "paragraphs")
    return member.is_record or (isinstance(member.value, str) and not member.is_text_node)


def build_range(container: str, run: list[Location], has_header: bool) -> MemberRange:
    """Return the members of `run` without its header and its total rows."""
    if is_table_row(run[0]):
        body = find_body_range(run, has_header)
    else:
        body = range(int(has_header and is_header_line(run[0])), len(run))
    return MemberRange(container, run[body.start : body.stop], run[body.start - 1] if body.start else None)


def trim_to_like_texts(members: list[Location], first_index: int, last_index: int) -> list[Location]:
    """Return the lines or paragraphs from `first_index` to `last_index`, and their neighbours with the same fields."""
    offset = int(members[0].key)
    start, stop = first_index - offset, last_index - offset + 1
    field_counts = count_fields(members[start].value)
    while start > 0 and count_fields(members[start - 1].value) == field_counts:
        start -= 1
    while stop < len(members) and count_fields(members[stop].value) == field_counts:
        stop += 1
    return members[start:stop]


def find_reordered_range(old_list: Location, new_list: Location, indexes: list[int], edit: Edit) -> MemberRange | None:
    """Return the run of `new_list` that has the moved members at `indexes`, without its header and its totals."""
    container = edit.selectors.pointer(list(zip(old_list.ancestors, new_list.ancestors, strict=True)))
    first_index, last_index = min(indexes), max(indexes)
    if container is None or not is_ordered_content(new_list.at(first_index), edit):
        return None
    for run in split_into_runs(list(new_list.children()), edit.selectors.traits):
        offset = int(run[0].key)
        if offset <= first_index and last_index <= int(run[-1].key):
            found = build_range(container, run, has_header=offset != first_index)
            bounds = [first_index, last_index, *(int(each.key) for each in (*found.members[:1], *found.members[-1:]))]
            members = run[min(bounds) - offset : max(bounds) - offset + 1]
            if is_prose(members[0]):
                members = trim_to_like_texts(members, first_index, last_index)
            return replace(found, members=members, earlier_members=old_list.value, move_count=len(indexes))
    return None


def list_moved_row_indexes(old_rows: Sequence[Any], new_rows: Sequence[Any]) -> list[int]:
    """Return the indexes in `new_rows` of the rows that moved, by their unique labels."""
    old_labels, new_labels = ([row.get("label") for row in rows] for rows in (old_rows, new_rows))
    if old_labels == new_labels:
        return []
    counts = Counter(old_labels) + Counter(new_labels)
    old_indexes = {label: index for index, label in enumerate(old_labels) if counts[label] == 2}
    pairs = [(old_indexes[label], index) for index, label in enumerate(new_labels) if label in old_indexes]
    return [index for _, index in sorted(set(pairs) - set(longest_in_order(pairs)))]


def list_reordered_ranges(edit: Edit) -> Iterator[MemberRange]:
    lists: dict[KeyPath, tuple[Location, Location]] = {}
    moved_indexes: defaultdict[KeyPath, list[int]] = defaultdict(list)
    for change in edit.changes:
        trail = change.location.trail
        if change.kind == "moved":
            lists[change.within[1].trail] = change.within
            moved_indexes[change.within[1].trail].append(int(change.location.key))
        elif edit.selectors.traits.has_cells and trail[2:3] == ("rows",) and trail[:3] not in lists:
            lists.update({pair[1].trail: pair for pair in change.pairs[2:3]})
    for trail, (old_list, new_list) in lists.items():
        # Rows that also gained a column may have been paired by index, and not as moves.
        indexes = moved_indexes[trail] or list_moved_row_indexes(old_list.value, new_list.value)
        if indexes and (found := find_reordered_range(old_list, new_list, indexes, edit)):
            yield replace(found, is_guarded=not moved_indexes[trail] and len(old_list.value) == len(new_list.value))


def list_inner_ranges(change: ValueChange, finder: NewItemFinder) -> Iterator[MemberRange]:
    """Yield the longest list in the value that `change` added, or the rows of each sheet in a new workbook."""
    edit, added = finder.edit, change.location
    lists = [each for each in islice(added.walk(most=SAMPLE_SIZE), SOURCE_SAMPLE_SIZE) if each.is_array]
    lists = [each for each in lists if len(each.value) > 1 and is_ordered_content(each.at(1), edit)]
    lists.sort(key=lambda each: len(each.value), reverse=True)
    for container in lists[: MAX_DECISIONS if edit.selectors.traits.has_cells else 1]:
        segments = finder.build_segments(change)
        run = max(split_into_runs(list(container.children()), edit.selectors.traits), key=len, default=None)
        if segments is None or run is None or (has_reading_order(run[0]) and len(container.trail) == 1):
            continue
        for step in container.ancestors[len(added.trail) :]:
            has_siblings = step.is_member and step.parent is not None and len(step.parent.value) > 1
            segments.append((finder.item_selectors.selector(step) or str(step.key)) if has_siblings else step.segment)
        yield build_range(spell_pointer(segments), run, has_header=True)


def may_contain_list(value: Any) -> bool:
    """Return whether `value` is or has a container other than a plain object."""
    if type(value) is dict:
        return any(map(may_contain_list, value.values()))
    return isinstance(value, CONTAINERS)


def list_ranges(edit: Edit) -> Iterator[MemberRange]:
    """Yield the lists that the edit reordered, and then its runs of new members."""
    reordered_trails = set()
    for member_range in list_reordered_ranges(edit):
        reordered_trails.add(member_range.members[0].trail[:-1])
        yield member_range
    changes_by_list: defaultdict[KeyPath, list[ValueChange]] = defaultdict(list)
    for change in edit.changes:
        if change.kind == "added":
            changes_by_list[change.location.trail[:-1]].append(change)
    finder = NewItemFinder(edit)
    for trail, changes in changes_by_list.items():
        first = changes[0].location
        if isinstance(first.key, int) and is_ordered_content(first, edit) and trail not in reordered_trails:
            run = max(split_into_runs([each.location for each in changes], edit.selectors.traits), key=len, default=[])
            has_numbers = bool(run and build_span_selector(run, edit.selectors))
            if len(run) >= (2 if has_numbers else MIN_APPENDED_MEMBERS):
                yield build_appended_range(edit.selectors.pattern(changes[0].pairs), run, has_numbers)
                continue
        for change in changes if len(changes) <= MAX_DECISIONS else ():
            # An application orders what is inside a new element of its own format.
            is_generated = change.location.tag and not edit.selectors.traits.is_all_content
            if may_contain_list(change.location.value) and not is_generated and not is_table_row(change.location):
                yield from list_inner_ranges(change, finder)


def build_appended_range(container: str, run: list[Location], has_numbers: bool) -> MemberRange:
    """Return the range of the new members `run`. Rows that continue no table start with a header of their own."""
    parent, index = run[0].parent, int(run[0].key)
    assert parent
    continues_table = index > 0 and (not has_numbers or parent.value[index - 1]["row"] + 1 == run[0].value["row"])
    found = build_range(container, run, has_header=not continues_table)
    return replace(found, header=parent.at(0)) if continues_table and is_table_row(run[0]) else found
