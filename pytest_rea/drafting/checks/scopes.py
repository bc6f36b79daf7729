"""The required changes of a document, grouped into a few scopes of one or more changes each."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.drafting.classification.text_runs import has_running_text
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import OBJECTS, XML_SPACE, ElementList

# More changes of one kind than this are one rule, and get one check.
MAX_SINGLE_CHANGES = 4
MAX_EDITS = 12
MAX_FRAGMENTS = 50


@dataclass(eq=False)
class Target:
    """What a change is checked as a part of: its own value, its list, or the text or the cell that it is in."""

    change: ValueChange
    pairs: list[tuple[Location, Location]]
    # The key of a value that only one version has.
    key: str | None = None
    is_whole_list: bool = False

    @property
    def segments(self) -> tuple[str, ...]:
        above = self.pairs[-1][1].segments if self.pairs else ()
        return above if self.key is None else (*above, self.key)


def has_direct_text(element: Location) -> bool:
    children = element.value["children"] if element.tag else ()
    return not isinstance(children, ElementList) and any(type(c) is str and c.strip(XML_SPACE) for c in children)


def is_fragment_list(members: Location, traits: Traits) -> bool:
    """Return whether `members` are fragments of one value, as the formatted phrases of a paragraph are."""
    if not members.is_array or not traits.is_all_content or len(members.value) > MAX_FRAGMENTS:
        return False
    belongs_to_text = (
        members.parent is not None and isinstance(members.parent.value, OBJECTS) and "text" in members.parent.value
    )
    return belongs_to_text and all(piece.is_leaf for member in members.children() for piece in member.children())


def build_target(change: ValueChange, formula_keys: set[str], traits: Traits) -> Target:
    """`formula_keys` are the keys that hold a formula. An object that has one is checked as a whole."""
    pairs, location = change.pairs, change.location
    for depth, (old, new) in enumerate(pairs):
        is_below_children = location.trail[depth + 1 : depth + 2] == ("children",) and depth + 1 < len(pairs)
        if (
            new.tag
            and is_below_children
            and any(has_direct_text(each) or has_running_text(each) for each in (old, new))
        ):
            return Target(change, pairs[: depth + 2])
        if formula_keys and isinstance(new.value, OBJECTS) and not formula_keys.isdisjoint(new.value):
            return Target(change, pairs[: depth + 1])
        if is_fragment_list(new, traits):
            return Target(change, pairs[: depth + 1], is_whole_list=True)
    if change.kind == "moved":
        return Target(change, pairs[:-1])
    if change.kind == "changed" or location.is_member:
        return Target(change, pairs)
    return Target(change, pairs, str(location.key))


@dataclass(eq=False)
class Scope:
    """The values at one depth of some targets, and their like in every member that the targets do not share."""

    targets: list[Target]
    segments: tuple[str, ...]
    is_narrowed: bool = False

    @cached_property
    def shared(self) -> list[tuple[Location, Location]]:
        """The steps that all of the targets take."""
        first = self.targets[0].pairs[: len(self.segments)]
        for target in self.targets:
            while first and (len(target.pairs) < len(first) or target.pairs[len(first) - 1][1] is not first[-1][1]):
                first = first[:-1]
        return first

    def build_pattern(self, generator: SelectorGenerator) -> str:
        rest = [self.narrow_segment(depth, generator) for depth in range(len(self.shared), len(self.segments))]
        return generator.pattern(self.shared) + spell_pointer(rest)

    def narrow_segment(self, depth: int, generator: SelectorGenerator) -> str:
        """Return the segment at `depth`, or a selector if one distinguishes the targets' members from the others."""
        steps = [target.pairs[depth] for target in self.targets if depth < len(target.pairs)]
        if len(steps) < len(self.targets) or not steps[0][1].is_record:
            return self.segments[depth]
        selector = generator.shared_selector([member for pair in steps for member in pair[::-1]])
        self.is_narrowed = self.is_narrowed or selector is not None
        return selector or self.segments[depth]

    def covers(self, target: Target) -> bool:
        depth = len(self.shared)
        is_under_shared = not depth or (len(target.pairs) >= depth and target.pairs[depth - 1][1] is self.shared[-1][1])
        return is_under_shared and not self.is_narrowed and target.segments[: len(self.segments)] == self.segments


def group_into_scopes(targets: list[Target], depth: int) -> list[Scope]:
    """Return a scope for each distinct path of `targets`, truncated to `depth` segments. The widest come first."""
    groups: defaultdict[tuple[str, ...], list[Target]] = defaultdict(list)
    for target in targets:
        groups[target.segments[:depth]].append(target)
    return [Scope(groups[segments], segments) for segments in sorted(groups, key=len)]


def build_limited_scopes(targets: list[Target]) -> list[Scope]:
    depth = max((len(target.segments) for target in targets), default=0)
    while len(scopes := group_into_scopes(targets, depth)) > MAX_EDITS:
        depth -= 1
    return scopes


def split_scope(scope: Scope) -> list[Scope]:
    """Return a scope for each changed value, or `scope` itself if there are more than `MAX_SINGLE_CHANGES`."""
    by_value: defaultdict[int, list[Target]] = defaultdict(list)
    for target in scope.targets[: MAX_SINGLE_CHANGES**2 + 1]:
        by_value[id(target.pairs[: len(scope.segments)][-1][1]) if target.pairs and scope.segments else 0].append(
            target
        )
    if len(by_value) > MAX_SINGLE_CHANGES or len(scope.targets) > MAX_SINGLE_CHANGES**2:
        return [scope]
    return [Scope(targets, scope.segments) for targets in by_value.values()]
