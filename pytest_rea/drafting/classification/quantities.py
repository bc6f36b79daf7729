"""Finds the edited fields of XML and key files that hold quantities, in which 0.50 is 0.5.

In any other field a numeral may be a label, such as the version 3.10, so it keeps its spelling.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from pytest_rea.changes.locations import Location
from pytest_rea.changes.noise.key_names import has_word, table
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.drafting.classification.ids import MEMBERS_SAMPLED
from pytest_rea.grading.diff.filtered_views import PRINTED_FLOAT
from pytest_rea.grading.values import NUMERAL

LABEL_WORDS = table(
    "version versions ver v release revision rev edition build firmware requires section chapter clause verse "
    "code id number no nr ref name label title text key"
)
QUANTITY_WORDS = table(
    "quantity qty amount price cost total balance rate fee weight mass volume length width height depth radius "
    "distance duration hours opacity alpha scale factor ratio gain speed percent dose size x y z "
    "zoom spacing margin timeout interval delay threshold"
)
UNIT_WORDS = table("unit units uom currency")
# A field with this many decimal fractions, and nothing but numbers, is a column of measurements.
MIN_FRACTION_COUNT = 3
MAX_LEAVES_EXAMINED = 200


def is_numeral(value: object) -> bool:
    """Return whether `value` spells a number. A leading zero or plus marks a code, as in 007."""
    if not isinstance(value, str) or not NUMERAL.fullmatch(value):
        return False
    return not value.startswith("+") and not (value[0] == "0" and value[1:2].isdigit())


def has_unit(leaf: Location) -> bool:
    """Return whether the element that holds `leaf` states a unit."""
    element = leaf.owner
    if element is None or not element.tag:
        return False
    return any(has_word(name, UNIT_WORDS) for name in element.value["attributes"])


def is_quantity(leaf: Location, field_values: set[object]) -> bool:
    """`field_values` are the values that the field of `leaf` has in any record, before and after the edit."""
    if has_word(leaf.field, LABEL_WORDS) or not all(map(is_numeral, field_values)):
        return False
    if has_word(leaf.field, QUANTITY_WORDS) or has_unit(leaf):
        return True
    if any(has_word(name, LABEL_WORDS) for name in leaf.names[-2:]):
        return False
    return sum("." in str(value) for value in field_values) >= MIN_FRACTION_COUNT


def find_quantity_patterns(changes: Iterable[ValueChange], documents: Iterable[Location]) -> list[str]:
    """Return a pattern for each field of quantities in which `changes` put a value."""
    edited: dict[str, Location] = {}
    for change in changes:
        leaves = change.after.leaves(MEMBERS_SAMPLED) if change.after and change.kind != "moved" else ()
        for leaf in islice(leaves, MAX_LEAVES_EXAMINED):
            # A comparison accepts any spelling of a printed float without a pattern.
            if is_numeral(leaf.value) and not PRINTED_FLOAT.fullmatch(leaf.value):
                edited.setdefault(leaf.pattern, leaf)
    values_by_pattern: defaultdict[str, set[object]] = defaultdict(set)
    fields = {leaf.field for leaf in edited.values()}
    for document in documents if edited else ():
        for leaf in document.leaves(MEMBERS_SAMPLED):
            if leaf.value != "" and leaf.field in fields:
                values_by_pattern[leaf.pattern].add(leaf.value)
    patterns = []
    for pattern, leaf in edited.items():
        if is_quantity(leaf, values_by_pattern[pattern] | {leaf.value}):
            patterns.append(pattern)
    return patterns
