"""Asks whether text that the edit put in capitals may get them by retyping and by formatting alike."""

from collections.abc import Iterator
from typing import Any

from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import matching
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.formatting.emphasis import CAPS_PATH, MAX_CHANGE_COUNT, describe_text, get_property
from pytest_rea.decisions.discovery.item_properties import describe_locations
from pytest_rea.decisions.discovery.new_items import exclude_from_selectors
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.query.pointers import spell_pointer

MAX_TEXT_COUNT = 40
MAX_TEXT_LENGTH = 300


def shows_capitals(text: Location) -> bool:
    return get_property(text, CAPS_PATH) is True or text.value["text"].isupper()


def find_capitalised_text(change: ValueChange) -> list[tuple[Location, Location]]:
    """Return the pairs of `change` down to the one-paragraph text that it puts in capitals, or none if it does not."""
    trail = change.location.trail
    depth = len(trail) - (len(CAPS_PATH) if trail[-2:] == CAPS_PATH else 1)
    if not change.after or change.kind == "moved" or trail[depth:] not in (CAPS_PATH, ("text",)) or not depth:
        return []
    pairs = change.pairs[:depth]
    before, after = pairs[-1]
    if "text" not in before.value or not after.is_member or not {"phrases", "paragraphs"}.isdisjoint(after.value):
        return []
    is_same_text = before.value["text"].upper() == after.value["text"].upper()
    return pairs if is_same_text and shows_capitals(after) and not shows_capitals(before) else []


def discover_capitals(edit: Edit) -> Iterator[Decision]:
    """Yield one decision for all the texts that the edit put in capitals."""
    if not edit.versions.end.traits.has_formatted_text or len(edit.changes) > MAX_CHANGE_COUNT:
        return
    # A slide's `title` and a row's `label` repeat a text.
    selectors = exclude_from_selectors(edit.selectors, ["/**/text", "/**/title", "/**/label", "/**/table", "/**/look"])
    texts: dict[str, tuple[Location, Location]] = {}
    for pairs in filter(None, map(find_capitalised_text, edit.changes)):
        before, after = pairs[-1]
        selector, container = f"[text~={before.value['text']}]", selectors.pointer(pairs[:-1])
        is_valid_selector = len(selector) <= MAX_TEXT_LENGTH and "][" not in selector
        if not is_valid_selector or container is None or matching(selector, after.parent, {}) != [after.key]:
            return
        texts[container + spell_pointer([selector])] = before, after
    if not 0 < len(texts) <= MAX_TEXT_COUNT:
        return
    typed_checks = [
        edit.build_check("typed", "value_equals", pointer=f"{pointer}/text", value=after.value["text"].upper())
        for pointer, (_, after) in texts.items()
    ]
    formatted_checks = [edit.build_check("formatted", "every", scope=list(texts), meets="[>look/caps#=true]")]
    alternatives: list[Any] = [
        [{key: value for key, value in check.items() if key != "id"} for check in checks]
        for checks in (typed_checks, formatted_checks)
    ]
    locations = [after for _, after in texts.values()]
    is_formatted = get_property(locations[0], CAPS_PATH) is True
    subject = describe_text(locations[0], len(texts)) + describe_locations(locations, edit.versions.end.traits)
    method = "formats the text as capitals" if is_formatted else "changes the letters themselves"
    yield Decision(
        id=edit.build_id("capitals", "method"),
        kind="method",
        file=edit.versions.file,
        question=f"How may {subject} be put in capitals? The recording {method}.",
        options=[
            Option("exact", "Only the recorded method passes."),
            Option(
                "any",
                "Changed letters and the all-capitals format both pass. Text that shows lowercase letters fails.",
                [Exemption("value", f"{pointer}/{key}") for pointer in texts for key in ("text", "look/caps")],
                checks=[{"id": "capitals", "kind": "any_of", "checks": alternatives}],
            ),
        ],
        default="any",
        aspects=(Aspect.LOOK, Aspect.FONT) * is_formatted,
    )
