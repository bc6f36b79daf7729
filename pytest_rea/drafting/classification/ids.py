"""Ids that an application assigns, and the values that refer to them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pytest_rea.changes.locations import Location, looks_generated
from pytest_rea.changes.noise.key_names import ID_WORDS, is_id_name, words
from pytest_rea.changes.selector_generation import Lookup, SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.grading.diff.differences import Comparison, MemberPairing
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer

NO_TARGET = {"0", "-1", "", "None"}
# An id this long is not equal to another value by chance.
MIN_TOKEN_LENGTH = 8
# Enough of a long list to learn its shape.
MEMBERS_SAMPLED = 400
MAX_LOOKUPS = 4
# The leaves of one pattern, before the edit and after it.
Sides = tuple[list[Location], list[Location]]


@dataclass
class IdGroup:
    """Members of one kind that each hold an id."""

    # A pattern for the members, a pointer from each to its id, and the pattern that the ids themselves have.
    members: str
    id_pointer: str
    id_pattern: str
    sample: Location
    sampled_ids: tuple[set[str], set[str]]
    references: list[str] = field(default_factory=list)
    # Every id before the edit and after it, with its member.
    before: dict[str, Location] = field(default_factory=dict)
    after: dict[str, Location] = field(default_factory=dict)
    # The later id for each earlier one, where the member is still there.
    successor: dict[str, str] = field(default_factory=dict)

    @cached_property
    def is_renumbered(self) -> bool:
        return any(old != new for old, new in self.successor.items())

    @cached_property
    def new_ids(self) -> set[str]:
        return set(self.after) - set(self.successor.values())

    @property
    def has_sequential_ids(self) -> bool:
        """Whether the ids of elements are their indexes, so that inserting a member elsewhere changes them."""
        is_a_count = [*self.after] in ([str(first + at) for at in range(len(self.after))] for first in (0, 1))
        return is_a_count and self.sample.is_in_an_element

    @property
    def option(self) -> dict[str, Any]:
        return {"members": self.members, "id": self.id_pointer, "references": self.references}

    def may_differ_at(self, leaf: Location) -> bool:
        if leaf.pattern not in (self.id_pattern, *self.references):
            return False
        return self.is_renumbered or str(leaf.value) in self.new_ids

    def get_id_leaf(self, member_id: str) -> Location:
        """Return the location of `member_id` in the end."""
        member = self.after[member_id]
        return member.at(*next(locate(member.value, parse_pointer(self.id_pointer), {}))[0])

    def find_members(self, root: Location) -> dict[str, Location]:
        found = {}
        for trail, member in locate(root.value, parse_pointer(self.members), {}):
            for _, value in locate(member, parse_pointer(self.id_pointer), {}):
                found[str(value)] = root.at(*trail)
        return found

    def match_members(self, without_ids: Comparison) -> None:
        """Set `before`, `after` and `successor` by pairing the members of the two versions by their content."""
        seed, end = without_ids.seed, without_ids.attempt
        self.before, self.after = (self.find_members(Location(side.top.value)) for side in (seed, end))
        old_ids, new_ids = list(self.before), list(self.after)
        old = seed.parts_at([member.trail for member in self.before.values()], seed.top)
        new = end.parts_at([member.trail for member in self.after.values()], end.top)
        self.successor = {old_ids[i]: new_ids[j] for i, j in MemberPairing(without_ids, old, new).pairs}
        # A member that was rewritten whole still has its id, where no other id moved.
        if all(old == new for old, new in self.successor.items()):
            self.successor = {kept: kept for kept in old_ids if kept in self.after}


def find_container(id_leaf: Location) -> Location | None:
    return id_leaf.owner.owner if id_leaf.is_text_node and id_leaf.owner else id_leaf.owner


def is_internal_name(leaf: Location) -> bool:
    """A `name` that the member repeats as its label is the application's own handle, made from that label."""
    if leaf.key != "name" or not leaf.owner or not leaf.is_attribute or " " in leaf.value:
        return False
    labels = (other for other in leaf.owner.leaves(MEMBERS_SAMPLED) if words(other.field) == ("label",))
    return any(label.value == leaf.value for label in labels)


def group_leaves_by_pattern(before: Location, after: Location) -> dict[str, Sides]:
    sides: defaultdict[str, Sides] = defaultdict(lambda: ([], []))
    for side, root in enumerate((before, after)):
        for leaf in root.leaves(MEMBERS_SAMPLED):
            sides[leaf.pattern][side].append(leaf)
    return sides


def build_family(pattern: str, sides: Sides) -> IdGroup | None:
    leaves = [*sides[0], *sides[1]]
    sample = next(filter(is_internal_name, leaves[:60]), None) if leaves[0].key == "name" else None
    if sample:
        # The same tag may list these members again elsewhere, without their labels.
        old, new = ([leaf for leaf in side if leaf.names == sample.names] for side in sides)
    elif is_id_name(leaves[0].field) and sum(looks_generated(leaf.value) for leaf in leaves) * 2 > len(leaves):
        sample, (old, new) = leaves[0], sides
    else:
        return None
    container = find_container(sample)
    ids = {str(leaf.value) for leaf in old}, {str(leaf.value) for leaf in new}
    if (
        not container
        or not container.is_member
        or container.property_name
        or len(ids[0]) < len(old)
        or len(ids[1]) < len(new)
    ):
        return None
    id_pointer = spell_pointer(sample.segments[len(container.trail) :])
    is_one_list = all((other := find_container(leaf)) and other.pattern == container.pattern for leaf in [*old, *new])
    members = container.pattern if is_one_list or not pattern.endswith(id_pointer) else pattern.removesuffix(id_pointer)
    return IdGroup(members, id_pointer, pattern, sample, ids)


def collect_nouns(*names: str) -> set[str]:
    return {word.removesuffix("s") for name in names for word in words(name) if word not in ID_WORDS}


def is_named_after_its_members(family: IdGroup) -> bool:
    return collect_nouns(family.sample.field) <= collect_nouns(*family.sample.names[-3:-1])


def score_reference(sides: Sides, family: IdGroup) -> int:
    """Return the confidence, from 0 to 4, that the leaves in `sides` refer to `family`."""
    values = [{str(leaf.value) for leaf in leaves} - NO_TARGET for leaves in sides]
    found = (values[0] & family.sampled_ids[0]) | (values[1] & family.sampled_ids[1])
    if found and all(len(value) >= MIN_TOKEN_LENGTH and looks_generated(value) for value in found):
        return 4
    if not found or not all(side_values <= ids for side_values, ids in zip(values, family.sampled_ids, strict=True)):
        return 0
    sample = (sides[0] or sides[1])[0]
    if all(re.search("[A-Za-z]", value) for value in found):
        return 0 if words(sample.field) == ("label",) else 3
    # A small number is a reference only by its name.
    own_nouns = collect_nouns(sample.field) or collect_nouns(*sample.names[-2:-1])
    if own_nouns & collect_nouns(*family.sample.names[-2:]):
        return 2
    return int(is_id_name(sample.field) and bool(collect_nouns(sample.field)))


def find_families(before: Location, after: Location) -> list[IdGroup]:
    patterns = group_leaves_by_pattern(before, after)
    found = [family for pattern, sides in patterns.items() if (family := build_family(pattern, sides))]
    # Where two patterns hold the same ids, the one that they are named after, or else the fuller one, owns them.
    found.sort(key=lambda family: (not is_named_after_its_members(family), -count_member_leaves(family)))
    families: list[IdGroup] = []
    for family in found:
        sides = patterns[family.id_pattern]
        if not any(other.members == family.members or score_reference(sides, other) for other in families):
            families.append(family)
    own = {family.id_pattern for family in families if family.sample.key != "name"}
    for pattern, sides in patterns.items():
        best = max(families, key=lambda family: score_reference(sides, family), default=None)
        if best and pattern not in own and score_reference(sides, best):
            best.references.append(pattern)
    return families


def count_member_leaves(family: IdGroup) -> int:
    container = find_container(family.sample)
    return sum(1 for _ in container.leaves(MEMBERS_SAMPLED)) if container else 0


def add_id_lookups(generator: SelectorGenerator, families: list[IdGroup], changes: list[ValueChange]) -> None:
    """Add a lookup to `generator` for the id of each new member, so that no selector depends on its value."""
    added = {change.location.trail: change for change in changes if change.kind == "added"} if families else {}
    for family in families:
        for new_id in sorted(family.new_ids)[:MAX_LOOKUPS]:
            change = added.get(family.after[new_id].trail)
            container = generator.pointer(change.pairs) if change else None
            if change and container and (selector := generator.selector(change.location, change.within[0])):
                _, value = next(locate(change.location.value, parse_pointer(family.id_pointer), {}))
                pointer = container + spell_pointer([selector]) + family.id_pointer
                generator.lookups[f"new-{len(generator.lookups) + 1}"] = Lookup(pointer, value, family.references)
