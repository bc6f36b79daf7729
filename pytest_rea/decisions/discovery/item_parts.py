"""Reads the parts that a `NewItemTemplate` declares from the new items of a recording."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pytest_rea.changes.locations import Location
from pytest_rea.changes.versions import Versions
from pytest_rea.decisions.discovery.new_items import ItemGroup, list_values
from pytest_rea.decisions.literals import Measure
from pytest_rea.decisions.questions import Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.colours import ALIASES, family_of
from pytest_rea.grading.item_templates import NewItemTemplate, PartTemplate
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.values import OBJECTS, fingerprint, is_number

VALUE_SAMPLE_SIZE = 300
# Readings round lengths to whole points.
LENGTH_TOLERANCE = 0.6


class RecordedPart(NamedTuple):
    """A part of the new items, as the recording has it."""

    template: PartTemplate
    # The patterns that exempt it.
    patterns: list[str]
    # What exempts it instead of `patterns` while a part inside it is required.
    remainder_patterns: list[str]
    # The scalars in it, each with its key. It is empty if the recording lacks the part.
    leaves: list[tuple[str, Any]]
    is_required_by_default: bool
    # Whether the recording has the `main_colour_part` of `template`.
    has_secondary_colour: bool = False

    @property
    def name(self) -> str:
        return self.template.name

    @property
    def aspects(self) -> list[Aspect]:
        aspects = [*self.template.aspects, *(self.template.aspects_if_set if self.leaves else ())]
        return [aspect for aspect in aspects if aspect is not Aspect.COLOUR or not self.has_secondary_colour]

    @property
    def quotable_texts(self) -> list[str]:
        return [str(value) for _, value in self.leaves if self.template.must_be_quoted]

    @property
    def literals(self) -> list[Any]:
        values = [value for _, value in self.leaves if not isinstance(value, bool) and not self.template.must_be_quoted]
        if self.has_secondary_colour:
            families = {family_of(word) for value in values for word in str(value).split()} - {None}
            values += [*sorted(map(str, families)), *(alias for alias, name in ALIASES.items() if name in families)]
        return [*values, *(Measure(value, "pt", LENGTH_TOLERANCE) for value in values if is_number(value))]

    def build_part(self) -> Part:
        field_names = [self.template.theme_value] if self.template.theme_value else []
        return Part(
            self.name, self.aspects, self.literals, self.is_required_by_default, field_names, self.quotable_texts
        )


def is_inside(pattern: str, outer_patterns: Iterable[str]) -> bool:
    return any(pattern.startswith(f"{outer}/") for outer in outer_patterns)


def list_part_entries(items: list[Any], pointer: str) -> list[tuple[str, Any]]:
    """Return each value that `pointer` names in `items`, with its key. An object that items share is searched once."""
    key, *rest = parse_pointer(pointer)
    if key == "**":
        containers, rest = items[:VALUE_SAMPLE_SIZE], [key, *rest]
    else:
        containers = list(
            {id(item[key]): item[key] for item in items if isinstance(item, OBJECTS) and key in item}.values()
        )
    matches = (match for container in containers for match in locate(container, rest, {}))
    return [(get_last_key((key, *trail)), value) for trail, value in matches]


def get_last_key(trail: Sequence[str | int]) -> str:
    return next(step for step in reversed(trail) if isinstance(step, str))


def list_part_values(items: list[Any], pointer: str) -> list[Any]:
    return [value for _, value in list_part_entries(items, pointer)]


def list_leaves(entries: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Return the scalars in the values of `entries`, each with the nearest key above it."""
    return [
        (get_last_key((key, *leaf.trail)), leaf.value)
        for key, value in entries[:VALUE_SAMPLE_SIZE]
        for leaf in Location(value).leaves(VALUE_SAMPLE_SIZE)
    ]


def is_deliberate(versions: Versions, pattern: str, values: list[Any], is_extra: bool) -> bool:
    """Return whether `values` were copied from a source document, or are extras that are new to the file."""
    recorded = set(map(fingerprint, values))
    for source in versions.sources:
        if not recorded.isdisjoint(map(fingerprint, list_values(source, pattern, VALUE_SAMPLE_SIZE))):
            return True
    if not is_extra or not recorded:
        return False
    return not recorded <= set(map(fingerprint, list_values(versions.before, pattern, VALUE_SAMPLE_SIZE)))


def is_from_theme(part: PartTemplate, leaves: list[tuple[str, Any]]) -> bool:
    return bool(part.theme_value) and all(str(value).startswith(part.theme_value) for _, value in leaves)


def read_part(
    versions: Versions, template: NewItemTemplate, part: PartTemplate, groups: list[ItemGroup]
) -> RecordedPart:
    """Return `part` as `groups` have it. A pattern that also names a value from before the edit is left out."""
    other_pointers = {pointer for other in template.parts if other is not part for pointer in other.pointers}
    patterns, remainder_patterns, leaves, is_required = [], [], [], part.is_default
    for pointer in part.pointers:
        new_groups = [group for group in groups if not list_part_values(group.earlier_values, pointer)]
        patterns += [group.pattern + pointer for group in new_groups]
        values = [value for group in new_groups for value in list_part_values(group.values, pointer)]
        own_pointers = [pointer]
        if any(is_inside(other, [pointer]) for other in other_pointers):
            keys = dict.fromkeys(key for value in values if isinstance(value, OBJECTS) for key in value)
            own_pointers = [each for key in keys if (each := pointer + spell_pointer([key])) not in other_pointers]
            remainder_patterns += [group.pattern + each for group in new_groups for each in own_pointers]
        for own_pointer in own_pointers:
            entries = [entry for group in new_groups for entry in list_part_entries(group.values, own_pointer)]
            values = [value for _, value in entries]
            leaves += list_leaves(entries)
            is_extra = part.is_extra and not is_from_theme(part, leaves)
            is_required = is_required or is_deliberate(versions, template.pattern + own_pointer, values, is_extra)
    return RecordedPart(part, patterns, remainder_patterns, list(dict.fromkeys(leaves)), is_required)
