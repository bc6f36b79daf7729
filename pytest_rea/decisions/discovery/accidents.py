"""Asks whether some of the recorded changes were made by accident, so that an attempt need not make them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.descriptions import describe_changes, describe_locations
from pytest_rea.changes.file_changes import file_changes
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import is_opaque
from pytest_rea.decisions.arguments import parse_names
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.traits import Traits

MAX_GROUPS = 10
# A larger group is named by one pattern with a wildcard.
MAX_CHANGES_NAMED_SINGLY = 4
# An accident is small, and a larger group is not worth the time that describing it takes.
MAX_GROUP_SIZE = 2000
# The number of segments in /sheets/*/rows/*/cells/COLUMN.
CELL_DEPTH = 6


class ChangeGroup(NamedTuple):
    """Changes to the same property of sibling members."""

    name: str
    description: str
    patterns: list[str]
    is_stray_space: bool


def build_change_pattern(change: ValueChange, selectors: SelectorGenerator, depth: int | None = None) -> str:
    """Return a pattern for the value of `change` in both versions, or for its ancestor at `depth`."""
    location, pairs = change.location, change.pairs
    if (depth is not None and depth <= len(pairs)) or change.kind == "changed":
        return selectors.pattern(pairs[:depth])
    if not location.is_member:
        return selectors.pattern(pairs) + spell_pointer([location.key])
    old_list, new_list = change.within
    container = selectors.pattern(list(zip(old_list.ancestors, new_list.ancestors, strict=True)))
    selector = selectors.selector(location, new_list if change.kind == "removed" else old_list, None)
    return container + spell_pointer([selector or location.segment])


def build_group_patterns(changes: Sequence[ValueChange], selectors: SelectorGenerator, depth: int) -> list[str]:
    """Return patterns for the ancestors at `depth` of `changes`, which have the same segments down to it."""
    if len(changes) <= MAX_CHANGES_NAMED_SINGLY:
        return list(dict.fromkeys(build_change_pattern(change, selectors, depth) for change in changes))
    shared_pairs = []
    for first, last in zip(changes[0].pairs[:depth], changes[-1].pairs, strict=False):
        if first[1] is last[1]:
            shared_pairs.append(first)
    return [selectors.pattern(shared_pairs) + spell_pointer(changes[0].location.segments[len(shared_pairs) : depth])]


def get_value_segments(segments: tuple[str, ...], traits: Traits) -> tuple[str, ...]:
    """Return the segments of the value that `segments` are a part of. A cell's formula and result are one value."""
    if traits.has_cells and segments[CELL_DEPTH - 2 : CELL_DEPTH - 1] == ("cells",) and "format" not in segments:
        return segments[:CELL_DEPTH]
    return segments


def is_stray_space(change: ValueChange, traits: Traits) -> bool:
    """Return whether `change` only added one space to a paragraph or a cell, at its end or beside another."""
    old, new = change.values
    if not (traits.has_formatted_text or traits.has_cells) or not isinstance(old, str) or not isinstance(new, str):
        return False
    is_same_text = old.split() == new.split() and old.replace(" ", "") == new.replace(" ", "") and old[:1] == new[:1]
    return change.location.key in ("text", "value") and is_same_text and len(new) == len(old) + 1


def is_phrase_text(segments: tuple[str, ...]) -> bool:
    """Return whether `segments` lead to the text of a formatted phrase, which repeats a part of its paragraph's."""
    return segments[-3:-2] == ("phrases",) and segments[-1] == "text"


def group_by_property(edit: Edit) -> list[dict[tuple[str, ...], list[ValueChange]]]:
    """Return the changes to each property, by the segments of their value. A format spans the columns of a sheet."""
    traits = edit.versions.end.traits
    changes_by_segments: defaultdict[tuple[str, ...], list[ValueChange]] = defaultdict(list)
    stray_changes = [change for change in edit.changes if is_stray_space(change, traits)]
    for change in edit.changes:
        if stray_changes != [change]:
            changes_by_segments[change.location.segments].append(change)
    groups: defaultdict[tuple[str, ...], dict[tuple[str, ...], list[ValueChange]]] = defaultdict(dict)
    for segments, changes in changes_by_segments.items():
        value_segments = get_value_segments(segments, traits)
        key = segments[CELL_DEPTH:] if traits.has_cells and "format" in segments[CELL_DEPTH:] else value_segments
        if is_phrase_text(segments) and (*segments[:-3], "text") in changes_by_segments:
            edited_trails = {change.location.trail[:-1] for change in changes_by_segments[*segments[:-3], "text"]}
            if all(change.location.trail[:-3] in edited_trails for change in changes):
                key = (*segments[:-3], "text")
        groups[key].setdefault(value_segments, []).extend(changes)
    if len(stray_changes) == 1:
        groups["stray space",] = {stray_changes[0].location.segments: stray_changes}
    return sorted(groups.values(), key=lambda group: sum(map(len, group.values())))


def can_be_accident(changes: Sequence[ValueChange], traits: Traits) -> bool:
    """Return False for a large group, for a new order, and for the content of a picture or a sound."""
    if len(changes) > MAX_GROUP_SIZE:
        return False
    for change in changes:
        location = change.location
        if change.kind == "moved" or location.key in traits.position_keys or is_opaque(location.value, location.key):
            return False
    return True


def list_change_groups(edit: Edit) -> Iterator[ChangeGroup]:
    """Yield the groups that could be accidents. Some other change always remains."""
    case, traits = edit.case, edit.versions.end.traits
    documents = [path for path, role in case.capture.roles.items() if role == "document"]
    has_other_file = any(each.path != edit.versions.file for each in file_changes(case.seed, case.end, documents))
    groups = group_by_property(edit)
    for group in groups[:MAX_GROUPS] if has_other_file or len(groups) > 1 else ():
        changes = [change for each in group.values() for change in each]
        if not can_be_accident(changes, traits):
            continue
        patterns = []
        for segments, like_changes in group.items():
            patterns += build_group_patterns(like_changes, edit.selectors, len(segments))
        coverage = Coverage(patterns)
        if has_other_file or not all(coverage.covers(change.location) for change in edit.changes):
            changes = [change for change in changes if not is_phrase_text(change.location.segments)] or changes
            where = describe_locations([change.location for change in changes], traits)
            name = build_slug(where.partition(" (")[0].partition(", ")[0], where.rpartition(", ")[2])
            is_stray = len(changes) == 1 and is_stray_space(changes[0], traits)
            yield ChangeGroup(name, describe_changes(changes, traits), patterns, is_stray)


def build_option(edit: Edit, groups: dict[str, ChangeGroup], option_name: str, argument: str) -> Option:
    """Return the option `accident` or `ignore` for the comma-separated group names in `argument`."""
    selected = [groups[name] for name in parse_names(argument, groups)]
    exemptions = [Exemption("value", pattern) for group in selected for pattern in group.patterns]
    parts = [Part(name) for name in groups]
    parameter = Parameter("CHANGE,CHANGE...", partial(build_option, edit, groups, option_name), parts, widens=True)
    changes = "; ".join(group.description for group in selected)
    if option_name == "ignore":
        description = f"An attempt may have anything there, since it does not matter: {changes}."
        return Option(f"ignore:{argument}", description, exemptions, parameter=parameter)
    checks = []
    for group in selected:
        versions = [edit.build_check(group.name, kind, scope=group.patterns) for kind in ("unchanged", "matches_end")]
        checks.append({"id": build_slug("optional", group.name), "kind": "any_of", "checks": versions})
    description = f"An attempt may make this change or leave it out: {changes}."
    return Option(f"accident:{argument}", description, exemptions, checks=checks, parameter=parameter)


def discover_accidents(edit: Edit) -> Iterator[Decision]:
    groups: dict[str, ChangeGroup] = {}
    for group in list_change_groups(edit) if edit.versions.before else ():
        name = f"{group.name}-{len(groups) + 1}" if group.name in groups else group.name
        groups[name] = group._replace(name=name)
    if not groups:
        return
    options = [Option("required", "The request needs each of these changes.")]
    options += [build_option(edit, groups, "accident", name) for name in groups]
    options.append(build_option(edit, groups, "ignore", next(iter(groups))))
    question = f"Does the request need every change that the recording made to {edit.versions.file}?"
    default = next((f"accident:{name}" for name, group in groups.items() if group.is_stray_space), "")
    yield Decision(edit.build_id("accidents"), "accident", edit.versions.file, question, options, default)
