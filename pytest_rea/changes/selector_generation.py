"""Selectors that name a member by what it holds, so that they find it whatever route an agent takes."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.locations import Location, looks_generated
from pytest_rea.grading.colours import family_of
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.query.selectors import MAX_PATH_STEPS, KeyPath, parse_selector, select
from pytest_rea.grading.texts import count_words
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import ElementList, as_decimal, is_number, normalize_space

MAX_NAME_LENGTH = 70
MAX_FRAGMENT_LENGTH, MIN_FRAGMENT_LENGTH = 36, 12
MAX_CONDITIONS = 4
MAX_LEAVES_CONSIDERED = 200
# Each condition that is tried reads the whole list, so a long list gets few tries.
MAX_TRIALS, MIN_TRIALS, MAX_MEMBERS_READ = 30, 3, 100_000
MAX_EXCLUDED_SIBLINGS = 8
NAME_CONDITION = re.compile(r"\[(role|text)=(.*)\]")
SAFE_STEP = re.compile(r"[^/=@\[\]*#>.][^/=@\[\]*#]*")
PLAIN_TEXT = re.compile(r"[\w ,]+")
POSITION_KEYS = ("x", "y", "middle")
SLIDE_SHAPE_SEGMENTS = ("slides", "*", "shapes", "*")
BARE_SHAPE_SELECTOR = "[text!*=][role!*=][image!*=][table!*=][chart!*=][shapes!*=][x1!*=]"
NAMING_FIELD = re.compile(r".*(?:name|label|title|caption)", re.I)


class Candidate(NamedTuple):
    """One condition that holds for a member. Clues sort by how well they name it."""

    is_a_code: bool
    is_far_inside: bool
    is_not_a_name: bool
    is_unstated: bool
    depth: int
    condition: str


def path_within(member: Location, leaf: Location) -> str | None:
    """A condition's key for a leaf, or None where no condition can reach it."""
    inner = leaf.ancestors[len(member.trail) :]
    if not inner:
        return "."
    if member.tag:
        steps = [step.tag for step in inner if step.tag]
        attribute = f"@{leaf.key}" if leaf.is_attribute else ""
        if not steps:
            return attribute or ">text()"
        return f">{'/'.join(steps)}{attribute}" if len(steps) <= MAX_PATH_STEPS else None
    steps = ["*" if step.is_member else str(step.key) for step in inner]
    if len(steps) > MAX_PATH_STEPS or not all(step == "*" or SAFE_STEP.fullmatch(step) for step in steps):
        return None
    return steps[0] if len(steps) == 1 and steps[0] != "*" else f">{'/'.join(steps)}"


def fragments(text: str) -> list[str]:
    """The whole words at the start and at the end of a text."""
    start = text[:MAX_FRAGMENT_LENGTH].partition("\n")[0].rpartition(" ")[0]
    end = text[-MAX_FRAGMENT_LENGTH:].rpartition("\n")[2].partition(" ")[2]
    return [fragment for fragment in (start, end) if len(fragment) >= MIN_FRAGMENT_LENGTH]


def matching(selector: str, container: Location | None, lookups: dict[str, Any]) -> list[str | int]:
    parsed = parse_selector(selector or "[*]")
    if container is None or parsed is None:
        return []
    in_xml = container.parent is not None and bool(container.parent.tag)
    return [trail[0] for trail, _ in select(parsed, container.value, in_xml, lookups)]


def matches_all(selector: str, members: list[Location]) -> bool:
    assert members[0].parent
    container = Location([member.value for member in members], "children", members[0].parent.parent)
    return len(matching(selector, container, {})) == len(members)


def is_common(clue: Candidate, members: Location | None) -> bool:
    """In a long list of elements, what several of the first hold names none, and is slow to search for."""
    if not members or not isinstance(members.value, ElementList):
        return False
    return len(matching(clue.condition, Location(members.value[:MAX_TRIALS], members.key, members.parent), {})) > 1


def find_common_prefix(first: str, second: str) -> str:
    """Return the longest string that both `first` and `second` start with."""
    for index, (first_character, second_character) in enumerate(zip(first, second, strict=False)):
        if first_character != second_character:
            return first[:index]
    return first[: len(second)]


def exclude_by_position(selector: str, member: Location, others: Location) -> str:
    """Return `selector`, narrowed to exclude each match in `others` by a coordinate that `member` lacks."""
    for index in matching(selector, others, {}):
        other = others.value[index]
        keys = [key for key in POSITION_KEYS if is_number(other.get(key)) and other[key] != member.value.get(key)]
        if keys:
            # Saving in another program may shift a coordinate by a point.
            selector += "".join(f"[{keys[0]}!={other[keys[0]] + offset}]" for offset in (-1, 0, 1))
    return selector


def build_bare_shape_selector(member: Location) -> str | None:
    """Return a selector for a slide's shape without text that does not depend on its kind, or None."""
    if member.segments != SLIDE_SHAPE_SEGMENTS or not member.parent or "shape" not in member.value:
        return None
    selector = exclude_by_position(BARE_SHAPE_SELECTOR, member, member.parent)
    return selector if matching(selector, member.parent, {}) == [member.key] else None


class Lookup(NamedTuple):
    """For a check's `let`: where to find an id that the application will make up."""

    pointer: str
    value: Any
    # The patterns of the values that may refer to it.
    references: list[str]


class SelectorGenerator:
    def __init__(self, traits: Traits, is_steady: Callable[[Location], bool], is_stated: Callable[[Any], bool]) -> None:
        """`is_steady` says whether a value will be the same in every right attempt."""
        # The new texts that a right attempt may spell another way.
        self.loose_texts: set[str] = set()
        # Those of them that it may end with or without a full stop.
        self.optional_stop_texts: set[str] = set()
        # By trail, the selectors of new members whose text may differ. They exclude each other member.
        self.exclusion_selectors: dict[KeyPath, str] = {}
        self.lookups: dict[str, Lookup] = {}
        self.traits = traits
        self.unordered = Coverage(traits.unordered)
        self.restackable = Coverage(pattern for each in traits.harmless if each.is_order for pattern in each.patterns)
        self.is_steady = is_steady
        # Whether a numeral has the same value in every right attempt, though perhaps in another notation.
        self.is_steady_quantity: Callable[[Location], bool] = lambda leaf: False
        self.is_stated = is_stated
        self.steps: dict[tuple[Any, ...], str | None] = {}

    def build_text_condition(self, path: str, text: str) -> str:
        """Return the condition that the value at `path` is `text`, in any spelling that a right attempt may have."""
        if text in self.optional_stop_texts and not path.endswith("*"):
            return f"[{path}*~={text.removesuffix('.')}][words({path})={count_words(text)}]"
        return f"[{path}{'~=' if text in self.loose_texts else '='}{text}]"

    def is_a_name(self, leaf: Location) -> bool:
        return leaf.key in self.traits.name_keys or NAMING_FIELD.fullmatch(leaf.field) is not None

    def named_leaves(self, member: Location) -> Iterator[tuple[Candidate, Location]]:
        for leaf in islice(member.leaves(most=MAX_LEAVES_CONSIDERED), MAX_LEAVES_CONSIDERED):
            path = path_within(member, leaf)
            for name, lookup in self.lookups.items() if path else ():
                if leaf.value == lookup.value and leaf.pattern in lookup.references:
                    yield Candidate(True, False, False, False, 0, f"[{path}={{{name}}}]"), leaf
            if path is None or leaf.value in ("", None) or isinstance(leaf.value, bool) or not self.is_steady(leaf):
                continue
            is_far_inside = any(step.is_record for step in leaf.ancestors[len(member.trail) :])
            is_a_code = as_decimal(leaf.value) is not None or (looks_generated(leaf.value) and not self.is_a_name(leaf))
            rank = (is_a_code, is_far_inside, not self.is_a_name(leaf), not self.is_stated(leaf.value), len(leaf.trail))
            if is_number(leaf.value):
                yield Candidate(*rank, f"[{path}#={leaf.value}]"), leaf
                continue
            text = normalize_space(leaf.value) if leaf.is_text_node else leaf.value
            is_loose = text in self.loose_texts
            if is_loose and family_of(text):
                continue
            if 0 < len(text) <= MAX_NAME_LENGTH and "\n" not in text:
                yield Candidate(*rank, self.build_text_condition(path, text)), leaf
            for fragment in (each for each in fragments(text) if not is_loose or PLAIN_TEXT.fullmatch(each)):
                # A last `*` would join the operator's, so the path ends in `**` instead.
                yield Candidate(*rank, f"[{path}{'**=' if path.endswith('*') else '*='}{fragment}]"), leaf

    def clues(self, member: Location) -> list[Candidate]:
        return sorted((clue for clue, _ in self.named_leaves(member)), key=lambda clue: clue[:-1])

    def shared_selector(self, members: list[Location]) -> str | None:
        """One that matches all of these members, from lists of one kind, and not every member of the first list."""
        first = members[0]
        start = first.segment if first.tag else ""
        for clue in self.clues(first)[:MIN_TRIALS]:
            selector = start + clue.condition
            if clue.is_a_code or not all(matches_all(selector, some) for some in (members[:MAX_TRIALS], members)):
                continue
            if len(matching(selector, first.parent, {})) < len(matching(start, first.parent, {})):
                return selector
        return None

    def label_of(self, member: Location) -> str | None:
        """The text by which a person would know a member."""
        named = sorted(self.named_leaves(member), key=lambda pair: pair[0][:-1])
        return next((str(leaf.value) for clue, leaf in named if not clue.is_a_code), None)

    def selector(
        self, member: Location, other_list: Location | None = None, twin: Location | None = None, shallow: bool = False
    ) -> str | None:
        """It matches only the member in its own list and, in the other version of that list, only its twin."""
        assert member.parent
        if other_list and not twin and (by_exclusion := self.build_new_sheet_selector(member, other_list)):
            return by_exclusion
        by_exclusion = None if twin else self.exclusion_selectors.get(member.trail)
        is_new_shape = not twin and member.segments == SLIDE_SHAPE_SEGMENTS and "shape" in member.value
        if is_new_shape and not by_exclusion and not self.is_steady(member.at("shape")):
            by_exclusion = build_bare_shape_selector(member)
        if by_exclusion and matching(by_exclusion, member.parent, {}) == [member.key]:
            return None if matching(by_exclusion, other_list, {}) else by_exclusion
        start = member.segment if member.tag or member.is_entry else ""
        if isinstance(member.key, str):
            start = "[*]"
        expected = [[member.key], [twin.key] if twin else []]
        found = [matching(start, member.parent, {}), matching(start, other_list, {})]
        clues = [clue for clue in self.clues(member) if not (shallow and (clue.is_far_inside or clue.is_a_code))]
        trials = max(MIN_TRIALS, min(MAX_TRIALS, MAX_MEMBERS_READ // len(member.parent.value)))
        looked_up = {f"{{{name}}}": lookup.value for name, lookup in self.lookups.items()}
        conditions: list[str] = []
        for clue in sorted(clues[:trials], key=lambda clue: is_common(clue, member.parent)):
            # A second one may appear, so even a lone member takes a name that is its own.
            is_own_name = not (clue.is_not_a_name or clue.is_far_inside or member.property_name or member.is_entry)
            wants_a_name = not conditions and (is_own_name or not start)
            if (found == expected and not wants_a_name) or len(conditions) == MAX_CONDITIONS:
                break
            longer = "".join([start, *conditions, clue.condition])
            narrowed = [matching(longer, member.parent, looked_up), matching(longer, other_list, {})]
            holds = all(set(keys) <= set(matched) for keys, matched in zip(expected, narrowed, strict=True))
            if holds and (narrowed != found or found == expected):
                conditions.append(clue.condition)
                found = narrowed
        selector = "".join([start, *conditions])
        return selector if selector and found == expected else None

    def build_new_sheet_selector(self, member: Location, earlier_sheets: Location) -> str | None:
        """Return a selector that excludes every other name, if `member` is the only new sheet and may have any name."""
        if not self.traits.has_cells or member.segments != ("sheets", "*") or self.is_steady(member.at("name")):
            return None
        assert member.parent
        names = [sheet["name"] for sheet in earlier_sheets.value]
        if [sheet["name"] for sheet in member.parent.value if sheet["name"] not in names] != [member.value["name"]]:
            return None
        return "".join(f"[name!={name}]" for name in names)

    def lookups_in(self, check: Any) -> dict[str, str]:
        spelled = str(check) if self.lookups else ""
        return {name: lookup.pointer for name, lookup in self.lookups.items() if f"{{{name}}}" in spelled}

    def step(self, old: Location, new: Location) -> str | None:
        """One segment that leads to a value in both versions."""
        if not new.is_member or isinstance(new.key, str):
            return str(new.key)
        key = (old.trail, new.trail)
        if key not in self.steps:
            self.steps[key] = self.member_step(old, new)
        return self.steps[key]

    def member_step(self, old: Location, new: Location) -> str | None:
        if new.is_leaf:
            # A scalar that changes where it stands has only its position.
            return str(new.key) if old.key == new.key else None
        return (
            self.selector(new, old.parent, old, shallow=True)
            or (self.selector(new, old.parent, old) if new.tag or self.unordered.names(new) else None)
            or self.build_exclusion_selector(old, new)
            or self.build_quantity_selector(old, new)
            or self.position(old, new)
            or self.selector(new, old.parent, old)
        )

    def build_exclusion_selector(self, old: Location, new: Location) -> str | None:
        """Return a selector that excludes each sibling by its name, where reordering would invalidate an index."""
        if not new.parent or len(new.parent.value) > MAX_EXCLUDED_SIBLINGS + 1 or not self.restackable.names(new):
            return None
        selector = "[text*=]" if "text" in old.value and "text" in new.value else ""
        for sibling in new.parent.children():
            if sibling.key != new.key and sibling.key in matching(selector, new.parent, {}):
                names = (NAME_CONDITION.fullmatch(clue.condition) for clue in self.clues(sibling) if not clue.is_a_code)
                exclusions = (f"[{name[1]}!={name[2]}]" for name in names if name)
                selector += next((each for each in exclusions if new.key in matching(each, new.parent, {})), "")
        is_unique = all(matching(selector, member.parent, {}) == [member.key] for member in (old, new))
        return selector if selector and is_unique else None

    def build_quantity_selector(self, old: Location, new: Location) -> str | None:
        """Return a selector by an element's numeric attributes, if an added sibling could invalidate its index."""
        if not new.tag or len(matching(new.segment, new.parent, {})) <= len(matching(new.segment, old.parent, {})):
            return None
        selector = new.segment
        for leaf in new.at("attributes").children():
            if self.is_steady_quantity(leaf) and old.value["attributes"].get(leaf.key) == leaf.value:
                selector += f"[@{leaf.key}#={leaf.value}]"
        is_unique = all(matching(selector, member.parent, {}) == [member.key] for member in (old, new))
        return selector if is_unique else None

    @staticmethod
    def position(old: Location, new: Location) -> str | None:
        start = new.segment if new.tag else ""
        places = {matching(start, member.parent, {}).index(member.key) + 1 for member in (old, new)}
        return f"{start}[#{places.pop()}]" if len(places) == 1 else None

    def pointer(self, pairs: list[tuple[Location, Location]]) -> str | None:
        """For the last of these pairs, if every member on the way can be named."""
        steps = [self.step(old, new) for old, new in pairs]
        return None if None in steps else spell_pointer(map(str, steps))

    def pattern(self, pairs: list[tuple[Location, Location]]) -> str:
        """As `pointer`, with a wildcard for a member that cannot be named."""
        return spell_pointer(self.step(old, new) or new.segment for old, new in pairs)
