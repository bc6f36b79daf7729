"""Asks whether the records that an edit touched may be stored at another index among their siblings."""

import re
from collections.abc import Iterator

from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise.key_names import RANK_WORDS, has_word
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.stored.view_state import is_svg
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect

MAX_EDITS = 20


def find_recreatable_record(change: ValueChange, selectors: SelectorGenerator) -> tuple[Location, str] | None:
    """Return the record around `change` and its pointer, if deleting and adding it again is a way to edit it.

    That is so for an element that has only child elements.
    """
    depth = max((index for index, (_, step) in enumerate(change.pairs) if step.tag and step.is_record), default=None)
    if depth is None:
        return None
    record = change.pairs[depth][1]
    if record.value["attributes"] or any(type(child) is str for child in record.value["children"]):
        return None
    pointer = selectors.pointer(change.pairs[: depth + 1])
    return None if pointer is None or re.search(r"\[#\d+\]$", pointer) else (record, pointer)


def list_order_exemptions(edit: Edit) -> Iterator[tuple[Location, Exemption]]:
    for change in edit.changes:
        if change.kind == "moved" and change.location.property_name:
            yield change.location, Exemption("order", change.location.pattern)
        elif change.kind == "changed" and (found := find_recreatable_record(change, edit.selectors)):
            yield found[0], Exemption("order", found[1])
        elif change.kind == "added":
            for leaf in change.location.children():
                if isinstance(leaf.value, int) and has_word(str(leaf.key), RANK_WORDS):
                    yield leaf, Exemption("value", leaf.pattern)


def list_edited_records(edit: Edit) -> Iterator[Location]:
    """Yield the innermost record around each change or removal, unless the reading declares its list unordered."""
    for change in edit.changes:
        records = [step for step in change.location.ancestors if step.is_record]
        if records and change.kind in ("changed", "removed") and not edit.selectors.unordered.names(records[-1]):
            yield records[-1]


def discover_record_order(edit: Edit) -> Iterator[Decision]:
    traits = edit.versions.end.traits
    edit_count = sum(change.kind != "moved" for change in edit.changes)
    if traits.is_all_content or not 0 < edit_count <= MAX_EDITS:
        return
    found, records = list(list_order_exemptions(edit)), list(list_edited_records(edit))
    exemptions = list(dict.fromkeys(exemption for _, exemption in found))
    options = [Option("exact", "Everything must have the position in its list that it has in the recording.")]
    if exemptions:
        description = "What was edited may be anywhere in its list, as after deleting and adding it again."
        options.append(Option("edited-anywhere", description, exemptions))
    # In a drawing, the order decides which shape covers which.
    if records and not is_svg(edit):
        unordered = dict.fromkeys(Exemption("order", record.pattern) for record in records)
        description = "The whole list may have any order, since the application does not show the order in the file."
        options.append(Option("any-order", description, [*exemptions, *unordered]))
    if len(options) == 1:
        return
    is_positioned = edit_count < len(edit.changes) or any(exemption.kind == "value" for exemption in exemptions)
    where = describe_locations(records or [location for location, _ in found], traits)
    yield Decision(
        id=edit.build_id("edited records", "order"),
        kind="order",
        file=edit.versions.file,
        question=f"The recording edited {where}. Does the order of that list matter?",
        options=options,
        default="edited-anywhere" if exemptions else "exact",
        # If nothing moved, a word such as "top" only says which record is meant.
        aspects=(Aspect.ORDER, Aspect.SORT) if is_positioned else (Aspect.SORT,),
    )
