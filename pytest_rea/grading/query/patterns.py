"""Pointers that may name many values: `*` is any key or member, `**` any depth, and a selector every match."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import reduce
from typing import Any

from pytest_rea.grading.query.addresses import is_in_span
from pytest_rea.grading.query.conditions import Condition
from pytest_rea.grading.query.pointers import ARRAY_INDEX, parse_pointer
from pytest_rea.grading.query.selectors import (
    KeyPath,
    Lookups,
    Selector,
    member_test,
    members_of,
    parse_selector,
    select,
)
from pytest_rea.grading.texts import composed, own_spelling
from pytest_rea.grading.values import ARRAYS, OBJECTS, ElementList, is_element

# Each segment adds a generator to the stack.
MAX_CHAINED_SEGMENTS = 20


def matches_key(segment: str, key: str | int) -> bool:
    if segment.startswith("\0"):
        return is_in_span(segment, str(key))
    return fnmatchcase(composed(str(key)).lower(), composed(segment).lower().replace("[", "[[]").replace("?", "[?]"))


def selected_in(container: Any, selector: Selector, lookups: Lookups) -> list[tuple[KeyPath, Any]]:
    if isinstance(container, ARRAYS) or (selector.on_objects and isinstance(container, OBJECTS)):
        in_xml = isinstance(container, ARRAYS) and any(map(is_element, container))
        return select(selector, container, in_xml, lookups)
    return []


def get_expected_name(selector: Selector) -> str | None:
    match selector.filters:
        case (Condition("name", "=", name), *_) if name.isascii() and not name.startswith("{"):
            return str(name)
    return None


def looks_at_siblings(selector: Selector) -> bool:
    return any(isinstance(narrowing, int) or narrowing.with_signs_in_key for narrowing in selector.filters)


def list_member_tests(selector: Selector, lookups: Lookups) -> list[Callable[[Any], bool]]:
    """Return a test for each condition of `selector`, for members that are not XML."""
    conditions = [each for each in selector.filters if isinstance(each, Condition)]
    return [member_test(condition, False, lookups, selector.loose) for condition in conditions]


def members_named(value: Any, segment: str, lookups: Lookups) -> list[tuple[KeyPath, Any]]:
    """What one segment of a pattern names in a value."""
    if isinstance(value, OBJECTS) and (own_key := own_spelling(value, segment)) is not None:
        return [((own_key,), value[own_key])]
    if selector := parse_selector(segment):
        return selected_in(value, selector, lookups)
    if "*" in segment:
        return [((key,), member) for key, member in members_of(value) if segment == "*" or matches_key(segment, key)]
    if isinstance(value, ARRAYS) and ARRAY_INDEX.fullmatch(segment) and int(segment) < len(value):
        return [((int(segment),), value[int(segment)])]
    return []


def locate(top: Any, segments: list[str], lookups: Lookups) -> Iterator[tuple[KeyPath, Any]]:
    """Every value that a pattern names, once, with the keys that lead to it."""
    # A second `**` reaches a value by many ways, and each further one would multiply the work.
    may_return = sum(segment == "**" or segment.startswith("[**]") for segment in segments) > 1
    visited: set[tuple[KeyPath, int]] = set()
    plain_keys = {at: segment for at, segment in enumerate(segments) if segment.isascii() and segment.isidentifier()}
    # Each value, with its trail and how many segments led to it.
    pending: list[tuple[KeyPath, Any, int]] = [((), top, 0)]
    while pending:
        trail, value, done = pending.pop()
        if may_return:
            if (trail, done) in visited:
                continue
            visited.add((trail, done))
        if done == len(segments):
            yield trail, value
        elif segments[done] == "**":
            pending += reversed([((*trail, key), member, done) for key, member in members_of(value)])
            pending.append((trail, value, done + 1))
        else:
            for keys, member in reversed(members_named(value, segments[done], lookups)):
                reached = done + 1
                # Most steps through a large view are plain keys, which need not wait their turn.
                while reached in plain_keys and type(member) is dict:
                    if (key := plain_keys[reached]) not in member:
                        break
                    keys, member, reached = (*keys, key), member[key], reached + 1
                else:
                    pending.append((trail + keys, member, reached))


def step_into_values(values: Iterable[Any], segment: str) -> Iterator[Any]:
    """Yield what `segment`, which is not `**`, names in each of `values`."""
    if segment.isascii() and segment.isidentifier():
        yield from (value[segment] for value in values if isinstance(value, OBJECTS) and segment in value)
        return
    selector = parse_selector(segment)
    is_fieldwise = selector and selector.on_objects and not selector.at_any_depth and not looks_at_siblings(selector)
    tests = list_member_tests(selector, {}) if selector else []
    for value in values:
        if type(value) is dict and (segment == "*" or is_fieldwise) and segment not in value:
            members: Iterable[Any] = value.values()
            for test in tests:
                members = filter(test, members)
            yield from members
        else:
            yield from (member for _, member in members_named(value, segment, {}))


def iter_values(top: Any, segments: list[str]) -> Iterator[Any]:
    """Return the values that `locate` yields without lookups. Leaving out their trails saves most of the time."""
    if len(segments) > MAX_CHAINED_SEGMENTS or any(each == "**" or each.startswith("[**]") for each in segments):
        return (value for _, value in locate(top, segments, {}))
    return reduce(step_into_values, segments, iter([top]))


class PatternNode:
    """Many patterns in one tree, so that a walk down a view follows them all at once."""

    def __init__(self, repeats: bool = False) -> None:
        self.repeats = repeats
        self.marks: set[Hashable] = set()
        self.keys: dict[str, PatternNode] = {}
        self.wildcards: dict[str, PatternNode] = {}
        self.selectors: dict[Selector, PatternNode] = {}
        self.any_depth: PatternNode | None = None

    def add_pattern(self, pattern: str, mark: Hashable) -> None:
        node = self
        for segment in map(composed, parse_pointer(pattern)):
            selector = parse_selector(segment)
            if segment == "**" or (selector and selector.at_any_depth):
                node.any_depth = node.any_depth or PatternNode(repeats=True)
                node = node.any_depth
            if selector:
                following = node.selectors.setdefault(selector._replace(at_any_depth=False), PatternNode())
                # On an object, a bracketed segment is an ordinary key.
                node = node.keys.setdefault(segment, following)
            elif segment != "**":
                node = (node.wildcards if "*" in segment else node.keys).setdefault(segment, PatternNode())
        node.marks.add(mark)

    def add_trail(self, trail: KeyPath, mark: Hashable) -> None:
        node = self
        for key in trail:
            node = node.keys.setdefault(composed(str(key)), PatternNode())
        node.marks.add(mark)

    def iter_marks(self) -> Iterator[Hashable]:
        """Yield the marks of every pattern that passes through this node."""
        yield from self.marks
        for child in {*self.keys.values(), *self.wildcards.values(), *self.selectors.values(), self.any_depth}:
            if child:
                yield from child.iter_marks()


class Progress:
    """How far each pattern has got at one value of a view. Equal progress is the same object."""

    def __init__(self, nodes: frozenset[PatternNode], known: dict[frozenset[PatternNode], "Progress"]) -> None:
        self.nodes = nodes
        self.known = known
        self.marks = {mark for node in nodes for mark in node.marks}
        self.selectors = [pair for node in nodes for pair in node.selectors.items()]
        self.object_selectors = [pair for pair in self.selectors if pair[0].on_objects]
        # Whether the progress at one key of an object can be told without looking at its other keys.
        self.is_keywise = not any(looks_at_siblings(selector) for selector, _ in self.object_selectors)
        self.expected_names = [get_expected_name(selector) for selector, _ in self.selectors]
        self.indexes = {int(key) for node in nodes for key in node.keys if ARRAY_INDEX.fullmatch(key)}
        self.after_key: dict[str | int, Progress] = {}

    def at(self, nodes: Iterable[PatternNode]) -> "Progress":
        reached = set()
        for start in nodes:
            node: PatternNode | None = start
            while node:
                reached.add(node)
                node = node.any_depth
        key = frozenset(reached)
        if key not in self.known:
            self.known[key] = Progress(key, self.known)
        return self.known[key]

    def step(self, key: str | int) -> "Progress":
        if isinstance(key, int) and key not in self.indexes:
            # Every position that no pattern spells out is alike.
            key = -1
        if key not in self.after_key:
            spelled = composed(str(key))
            self.after_key[key] = self.at(
                [node for node in self.nodes if node.repeats]
                + [node.keys[spelled] for node in self.nodes if spelled in node.keys]
                + [to for node in self.nodes for segment, to in node.wildcards.items() if matches_key(segment, key)]
            )
        return self.after_key[key]

    def list_field_tests(self, lookups: Lookups) -> list[Callable[[Any], bool]]:
        """Return a test for each condition on an object's fields. They determine `into` if `is_keywise` is true."""
        return [test for selector, _ in self.object_selectors for test in list_member_tests(selector, lookups)]

    def selectors_for(self, container: Any) -> list[tuple[Selector, PatternNode]]:
        """Those that may match. After `**` each is tried on every container, and most ask for a name it lacks."""
        if not isinstance(container, ARRAYS):
            return self.object_selectors
        if len(self.selectors) < 2:
            return self.selectors
        if isinstance(container, ElementList):
            names: Collection[Any] = container.tags
        else:
            names = [member.get("name") for member in container if isinstance(member, OBJECTS)]
        return [
            pair
            for pair, name in zip(self.selectors, self.expected_names, strict=True)
            if name is None or name in names
        ]

    def into(self, container: Any, lookups: Lookups) -> dict[Any, "Progress"]:
        """The progress at each key or position of a container."""
        if isinstance(container, ARRAYS):
            steps: dict[Any, Progress] = dict.fromkeys(range(len(container)), self.step(-1))
            steps.update({index: self.step(index) for index in self.indexes if index < len(container)})
        else:
            steps = {key: self.step(key) for key in container}
        for selector, node in self.selectors_for(container) if steps else ():
            for (key,), _ in selected_in(container, selector, lookups):
                steps[key] = self.at([*steps[key].nodes, node])
        return steps
