"""Checks for what was added whole: an element, a record, an archive entry or a JSON value."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from pytest_rea.changes.noise.key_names import NUMBERED_IDENTIFIERS
from pytest_rea.changes.noise.value_patterns import is_uuid
from pytest_rea.describe import elements
from pytest_rea.describe.file_noise import noise_at
from pytest_rea.describe.locations import SpecLocation
from pytest_rea.describe.sibling_selectors import END, SEED, NameRank, ranked
from pytest_rea.describe.spec_names import IDENTIFIERS
from pytest_rea.describe.suggestions import Suggestion, exists, number_equals, text_equals, value_equals
from pytest_rea.describe.text_checks import above_positions
from pytest_rea.describe.tree_changes import entry_view, spec_changes
from pytest_rea.grading.values import CONTAINERS

MAX_ATTRIBUTES = 6
MAX_FIELDS = 5
MAX_FIELDS_READ = 100
MIN_FIELD_LENGTH = 3


class Additions:
    def __init__(self, file: str) -> None:
        self.file = file
        self.seed_text = lru_cache(maxsize=None)(lambda location: elements.squeezed_text(location.before))

    def attribute_checks(self, element: SpecLocation) -> list[Suggestion]:
        """Best first, without those of its selector, identifiers and noise."""
        if not (element.same_tag and element.is_in_a_list):
            return []
        names = [name for rank, name in ranked(element.fields_at(END)) if rank != NameRank.IDENTIFIER]
        fields = [element.named(name) for name in names if name not in element.naming_attributes]
        fields = [field for field in fields if not noise_at(self.file, field)]
        held = {field.name: field.after for field in fields}
        if len(held) > 1 and element.same_tag.count(SEED, tuple(held), held):
            # It copies a neighbour's defaults, which say nothing of the edit.
            return []
        return list(islice(chain.from_iterable(map(value_equals, fields)), MAX_ATTRIBUTES))

    def fields(self, record: SpecLocation) -> Iterator[tuple[SpecLocation, list[str]]]:
        """Each field that says something, with its text on either side of any save time."""
        identifiers = {record.fields_at(END).get(name) for name in IDENTIFIERS}
        for field in record.end_members():
            if not field.is_an_element or field.name in NUMBERED_IDENTIFIERS:
                continue
            if elements.short_text(field.after) is None or noise_at(self.file, field):
                continue
            texts = elements.unstamped_texts(field.after)
            whole = "".join(texts).strip()
            # A quantity of 4 in record 4 is still a quantity.
            is_quantity = whole.isdigit() and field.name not in IDENTIFIERS and "id" not in field.name.lower()
            if whole and not is_uuid(whole) and (is_quantity or whole not in identifiers):
                yield field, texts

    def field_checks(self, record: SpecLocation) -> Iterator[Suggestion]:
        for field, texts in self.fields(record):
            if field.selector and len(texts) == 1:
                yield number_equals(field) or text_equals(field, texts[0])
            else:
                pointer = (field if field.selector else record).pointer
                yield from (contains(pointer, text.strip()) for text in texts if text.strip())

    def named_element(self, location: SpecLocation, has_text_check: bool) -> Iterator[Suggestion]:
        checks = self.attribute_checks(location)
        fields = list(islice(self.field_checks(location), MAX_FIELDS)) if elements.is_record(location.after) else []
        if not (checks or has_text_check or (fields and location.is_in_a_list)):
            checks = [exists(location)]
        yield from checks + fields

    def unnamed_record(self, record: SpecLocation) -> Iterator[Suggestion]:
        ancestor, pointer = above_positions(record)
        if not ancestor.is_an_element or not elements.has_text(record.after):
            return

        def new_among(texts: Iterator[str]) -> Iterator[str]:
            long_enough = (
                text for text in map(str.strip, texts) if MIN_FIELD_LENGTH <= len(text) <= elements.MAX_TEXT_LENGTH
            )
            return (
                text for text in dict.fromkeys(long_enough) if elements.squeezed(text) not in self.seed_text(ancestor)
            )

        held = (text for _, texts in islice(self.fields(record), MAX_FIELDS_READ) for text in texts)
        for text in list(islice(new_among(held), MAX_FIELDS)) or islice(new_among(stretches_around(record)), 1):
            yield contains(pointer, text)._replace(proven=True)

    def through_members(self, top: SpecLocation) -> Iterator[Suggestion]:
        """An archive entry or a JSON value."""
        pending = [top]
        while pending:
            location = pending.pop()
            if location.by_position or (location is not top and noise_at(self.file, location)):
                continue
            if location.is_an_element:
                yield from self.named_element(location, has_text_check=False)
            elif location.kind == "entry":
                inside = [change.location for change in spec_changes(view)] if (view := entry_view(location)) else []
                pending += reversed(inside)
                if not inside:
                    yield exists(location)
            elif isinstance(location.after, CONTAINERS) and location.after:
                pending += reversed([change.location for change in spec_changes(location)])
            else:
                yield from value_equals(location)


def contains(pointer: str, text: str) -> Suggestion:
    return Suggestion({"kind": "text_contains", "pointer": pointer, "value": text})


def stretches_around(record: SpecLocation) -> Iterator[str]:
    """For a record that only repeats the seed's words: its fields joined, then joined to its neighbours' too."""
    assert record.parent
    members, place = record.parent.value, record.position
    for start, stop in ((0, 1), (-1, 1), (0, 2), (-1, 2), (-2, 3), (-10, 11)):
        stretch: Any = {"name": "", "attributes": {}, "children": members[max(place + start, 0) : place + stop]}
        if elements.short_text(stretch) is not None:
            yield from elements.unstamped_texts(stretch)
