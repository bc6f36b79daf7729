"""Locations, as a person would say them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from pytest_rea.grading.documents import Document
from pytest_rea.grading.query.addresses import column_letters
from pytest_rea.grading.query.pointers import parse_pointer, spell_pointer
from pytest_rea.grading.query.selectors import KeyPath
from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import OBJECTS, is_element

PLACEHOLDER_OF_A_STAR = re.compile(r"\{(\d+)(?:\.([^}]+))?\}")
MAX_NAME_SHOWN_LENGTH = 60


class Step(Protocol):
    """A value on the way down a view."""

    @property
    def value(self) -> Any: ...

    @property
    def key(self) -> str | int: ...

    @property
    def parent(self) -> "Step | None": ...


class PlainStep(NamedTuple):
    value: Any
    key: str | int = ""
    parent: "PlainStep | None" = None


def member_segment(step: Step, traits: Traits) -> str | int:
    """A member's own name where it has one, so that a reader can find it in the document."""
    if isinstance(step.key, str) or not isinstance(step.value, OBJECTS):
        return step.key
    element = is_element(step.value)
    fields = step.value["attributes"] if element else step.value
    names = {key: fields[key] for key in traits.name_keys if isinstance(fields.get(key), str)}
    key = next((key for key in names if len(names[key]) < MAX_NAME_SHOWN_LENGTH), None)
    if not element:
        return f"[{key}={names[key]}]" if key else step.key
    tag = step.value["name"]
    if key:
        return f"[name={tag}][@{key}={names[key]}]"
    siblings = [other["name"] if is_element(other) else None for other in step.parent.value] if step.parent else []
    if siblings.count(tag) > 1:
        return f"[name={tag}][#{siblings[: step.key + 1].count(tag)}]"
    return f"[name={tag}]"


def named_place(ancestors: Sequence[Step], traits: Traits) -> tuple[str, int]:
    """What the reading calls the longest start of a lineage that it has words for, and that start's length."""
    for pattern in sorted(traits.places, key=lambda pattern: -pattern.count("/")):
        segments = parse_pointer(pattern)
        pairs = list(zip(segments, ancestors, strict=False))
        if len(pairs) == len(segments) and all(segment in ("*", step.key) for segment, step in pairs):
            return filled_in(traits.places[pattern], [step for segment, step in pairs if segment == "*"]), len(pairs)
    return "", 0


def filled_in(wording: str, starred: list[Step]) -> str:
    def fill(placeholder: re.Match[str]) -> str:
        step, field = starred[int(placeholder[1]) - 1], placeholder[2]
        if field and isinstance(step.value, OBJECTS) and field in step.value:
            return str(step.value[field])[:MAX_NAME_SHOWN_LENGTH]
        return str(step.key + 1) if isinstance(step.key, int) else step.key

    return PLACEHOLDER_OF_A_STAR.sub(fill, wording)


def where_is(ancestors: Sequence[Step], traits: Traits) -> str:
    if len(ancestors) == 2 and ancestors[0].key == "lines" and isinstance(ancestors[1].key, int):
        return f"line {ancestors[1].key + 1}"
    name, depth = named_place(ancestors, traits)
    rest = spell_pointer(member_segment(step, traits) for step in ancestors[depth:])
    if name and rest:
        return f"{name} {rest[1:]}"
    return name or rest or "the file"


def place_at(document: Document, trail: KeyPath | str) -> str:
    """A text is already a place's name."""
    if isinstance(trail, str):
        return trail
    if document.origin and trail:
        sheet, top, left = document.origin
        row = top + int(trail[0])
        return f"{sheet}!{column_letters(left + int(trail[1]))}{row}" if trail[1:] else f"{sheet} row {row}"
    steps = [PlainStep(document.view)]
    for key in trail:
        steps.append(PlainStep(steps[-1].value[key], key, steps[-1]))
    return where_is(steps[1:], document.traits)
