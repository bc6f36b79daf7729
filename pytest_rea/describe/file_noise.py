"""Marking a file's changes as noise: each by itself first, then by what the others show."""

from collections import Counter

from pytest_rea.changes.change import Change
from pytest_rea.changes.noise.key_names import is_id_name
from pytest_rea.changes.noise.value_patterns import has_shape
from pytest_rea.describe import spec_names
from pytest_rea.describe.elements import has_text
from pytest_rea.describe.locations import ABSENT, SpecLocation
from pytest_rea.describe.spec_names import is_name_like, spec_noise_of
from pytest_rea.describe.tree_changes import SpecChange

FIELD_KINDS = ("attribute", "key")
MIN_STYLES_FOR_EVERYWHERE = 3


def noise_at(file: str, location: SpecLocation) -> str | None:
    name = location.name if location.kind in FIELD_KINDS else None
    trail = location.tags[:-1] if location.kind == "key" else location.tags
    before, after = (None if value is ABSENT else value for value in (location.before, location.after))
    # A layer that the user renames to "ZoomLens" does not become view state by it.
    labels = tuple(label for label in location.labels if not (name and is_name_like(name) and label == location.value))
    noise = spec_noise_of(Change(file, location.format, trail, name, before, after, labels, location.entry_name))
    if noise is None and location.is_an_element and not location.value["children"]:
        kinds = [noise_at(file, location.named(attribute)) for attribute in location.value["attributes"]]
        return kinds[0] if kinds and all(kinds) else None
    return noise


def is_changed_field(change: SpecChange) -> bool:
    return (
        change.kind == "changed" and change.location.kind in FIELD_KINDS and type(change.location.after) in (str, int)
    )


def mark_numbered_by_position(changed_fields: list[SpecChange]) -> None:
    """Identifiers that follow their member's place, and the references that follow them."""
    renumberings = set()
    for change in changed_fields:
        field = change.location
        if field.outer and field.outer.same_tag and field.name in field.outer.same_tag.numbered:
            change.noise = "renumbered"
            renumberings.add((str(field.before), str(field.after)))
    for change in changed_fields:
        field = change.location
        if not change.noise and is_id_name(field.name) and (str(field.before), str(field.after)) in renumberings:
            change.noise = "renumbered"


def is_small_id(field: SpecLocation) -> bool:
    """A small number ties an element to something shared. A long one is made anew on each save, and says nothing."""
    return field.name.endswith(("ID", "Id")) and has_shape(spec_names.SMALL_INTEGER, field.after)


def mark_renumbered_elements(changes: list[SpecChange]) -> None:
    fields = (change.location for change in changes if change.noise == "renumbered" and is_changed_field(change))
    renumbered = {field.outer for field in fields if is_small_id(field)}
    for change in changes:
        kind, element = change.location.kind, change.location.outer_element
        if change.noise or element is None or element not in renumbered:
            continue
        # Text that is still there is content, whatever became of the number beside it.
        if kind == "attribute" or (kind == "text" and not has_text(element.after)):
            change.noise = "renumbered"


def mark_upkeep(changes: list[SpecChange]) -> None:
    content = [change for change in changes if not change.noise]
    in_styles = [change for change in content if change.location.entry_name in spec_names.STYLE_ENTRIES]
    if len(in_styles) == len(content):
        return
    gained = [change for change in in_styles if change.kind == "added" and change.location.kind == "attribute"]
    counts = Counter((change.location.name, change.location.after) for change in gained)
    for change in gained:
        name, value = change.location.name, change.location.after
        if name in spec_names.UPKEEP_ATTRIBUTES or counts[name, value] >= MIN_STYLES_FOR_EVERYWHERE:
            change.noise = "upkeep"


def with_noise_marked(file: str, changes: list[SpecChange]) -> list[SpecChange]:
    for change in changes:
        change.noise = noise_at(file, change.location)
    mark_numbered_by_position(list(filter(is_changed_field, changes)))
    mark_renumbered_elements(changes)
    mark_upkeep(changes)
    if any(change.kind != "moved" and not change.noise for change in changes):
        # Selectors do not see order, so it is told only where nothing else happened, or nothing names the member.
        return [change for change in changes if change.kind != "moved" or not change.location.selector]
    return changes
