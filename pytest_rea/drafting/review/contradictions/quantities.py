"""Numbers with units and colour codes that the recording set to something else, or that the seed already has."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from pytest_rea.changes.descriptions import describe_locations
from pytest_rea.changes.units import get_unit
from pytest_rea.changes.value_summaries import escape_text
from pytest_rea.decisions.literals import NUMBER, Literals, Quantity
from pytest_rea.drafting.review.contradictions.contradiction import Contradiction, Kind
from pytest_rea.drafting.review.contradictions.evidence import Evidence, Leaf
from pytest_rea.grading.values import OBJECTS, is_number

COLOUR_CODE = re.compile(r"(?<![\w&])#[0-9a-f]{6}\b", re.IGNORECASE)
DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(\d{1,2})(?![\d,])")
# The other end of a range, as in "8 to 13 cm". Two numbers with a multiplication sign between them are a size.
NUMBER_BEFORE = re.compile(r"(\d+(?:\.\d+)?)(?: ?[a-z]{2})?(?: ?[-\u2013] ?| (?!x )[^\W\d]{1,4} )$")
NUMBER_AFTER = re.compile(r"^(?: ?[-\u2013] ?| (?!x )[^\W\d]{1,4} )(\d+(?:\.\d+)?)")
# By how much a reading's number may differ from a stated one, by base unit. Lengths are rounded to whole points.
TOLERANCES = {"pt": 1.1, "px": 1, "dpi": 1, "s": 0.15, "hz": 60}
FONT_SIZE_TOLERANCE = 0.3
# A recorded value stands in place of a stated one only within this factor of it.
MAX_RATIO = 3
MAX_SIBLINGS, MAX_MEASURES = 50, 5000
POSITION_KEYS = ("x", "y", "middle")


class Measure(NamedTuple):
    leaf: Leaf
    unit: str
    value: float

    def matches(self, value: float) -> bool:
        is_font_size = self.leaf.location.key == "size"
        return abs(abs(self.value) - value) <= (FONT_SIZE_TOLERANCE if is_font_size else TOLERANCES[self.unit])


def is_in_points(quantity: Quantity) -> bool:
    """Return whether the prompt writes `quantity` in points, as it would a font size."""
    return quantity.text.lower().endswith(("pt", "pts"))


def list_measures(leaves: Sequence[Leaf], unit: str) -> list[Measure]:
    """Return the `leaves` that are numbers in `unit`."""
    numbers = (leaf for leaf in leaves if is_number(leaf.value))
    return [
        Measure(leaf, unit, leaf.value)
        for leaf in numbers
        if (get_unit(leaf.location, leaf.traits) or "").lower() == unit
    ]


def list_edges(box: Any, start_key: str, extent_key: str) -> list[float]:
    """Return the coordinates of both sides of `box` on one axis. A position in words, such as "center", has none."""
    start, extent = (box.get(key) if isinstance(box, OBJECTS) else None for key in (start_key, extent_key))
    if not isinstance(start, int | float):
        return []
    return [start, start + extent] if isinstance(extent, int | float) else [start]


def list_distances(measure: Measure) -> Iterator[float]:
    """Yield the gaps between the box that `measure` is part of, and the edges of its slide and of its siblings."""
    box = measure.leaf.location.parent
    if box is None or box.parent is None or not box.parent.is_array or measure.unit != "pt":
        return
    page = box.ancestors[0].parent
    others = box.parent.value[:MAX_SIBLINGS]
    for start, extent in (("x", "width"), ("y", "height")):
        edges = list_edges({start: 0, **page.value}, start, extent) if page else []
        edges += (edge for other in others for edge in list_edges(other, start, extent))
        yield from (abs(own - edge) for own in list_edges(box.value, start, extent) for edge in edges)


class QuantityCheck:
    """Compares the quantities of one unit with the recording."""

    def __init__(self, evidence: Evidence, quantities: Sequence[Quantity], prompt: str) -> None:
        self.evidence = evidence
        self.quantities = quantities
        self.prompt = prompt
        self.unit = quantities[0].unit
        self.written = list_measures(evidence.written, self.unit)[:MAX_MEASURES]

    @cached_property
    def source_values(self) -> dict[str | int, list[float]]:
        """The distinct values in this unit that the unedited documents have, by key."""
        values: defaultdict[str | int, set[float]] = defaultdict(set)
        for source in list_measures(self.evidence.unedited.leaves, self.unit):
            values[source.leaf.location.key].add(source.value)
        return {key: sorted(distinct) for key, distinct in values.items()}

    def is_stated(self, measure: Measure) -> bool:
        """Return whether the prompt has `measure` with its unit or without, or as the difference of two numbers."""
        values = [quantity.value for quantity in self.quantities]
        if self.unit != "pt":
            values += map(float, self.evidence.literals.numbers)
        values += [abs(first - second) for first, second in combinations(values[:30], 2) if self.unit != "pt"]
        return any(map(measure.matches, values))

    def list_earlier_values(self, measure: Measure) -> list[float]:
        """Return the value that `measure` replaced, or for a new file the same property of the seed's files."""
        if measure.leaf.counterpart and is_number(measure.leaf.counterpart.value):
            return [measure.leaf.counterpart.value]
        if measure.leaf.file in self.evidence.case.seed:
            return []
        return self.source_values.get(measure.leaf.location.key, [])

    def is_amount(self, quantity: Quantity) -> bool:
        """Return whether `quantity` is by how much a value changed, on one side or on both, or is a gap."""
        for measure in self.written:
            differences = [abs(measure.value - earlier) for earlier in self.list_earlier_values(measure)]
            amounts = [*differences, *(difference / 2 for difference in differences), *list_distances(measure)]
            if any(measure._replace(value=amount).matches(quantity.value) for amount in amounts):
                return True
        return False

    def is_bound(self, quantity: Quantity) -> bool:
        """Return whether `quantity` and a number right beside it enclose a value that the edit set."""
        start = self.prompt.index(quantity.text)
        end = start + len(quantity.text)
        factor = quantity.value / float(re.findall(NUMBER, quantity.text)[0].replace(",", ""))
        neighbours = NUMBER_BEFORE.findall(self.prompt[:start]) + NUMBER_AFTER.findall(self.prompt[end:])
        ranges = [sorted((quantity.value, float(number) * factor)) for number in neighbours]
        return any(low <= measure.value <= high for low, high in ranges for measure in self.written)

    def is_in_a_text(self, quantity: Quantity) -> bool:
        """Return whether a text states `quantity`, as a sentence, a border or a style rule does."""
        texts = {leaf.value for leaf in self.evidence.written if isinstance(leaf.value, str)}
        others = (other for text in texts for other in Literals(text).quantities if other.unit == self.unit)
        is_written = any(abs(other.value - quantity.value) <= FONT_SIZE_TOLERANCE for other in others)
        return is_written or any(state.has_text(quantity.text) for state in (self.evidence.end, self.evidence.seed))

    def find_overwritten(self, quantity: Quantity, measures: Sequence[Measure]) -> Contradiction | None:
        """Return a contradiction unless the prompt names what replaced `measures`, which had the stated value."""
        start = self.prompt.index(quantity.text)
        context = Literals(self.evidence.get_context(start, start + len(quantity.text)))
        values = [*(other.value for other in context.quantities), *map(float, context.numbers)]
        for measure in measures:
            new = measure.leaf.counterpart
            if new is None or not is_number(new.value) or any(map(measure._replace(value=new.value).matches, values)):
                return None
        leaf = measures[0].leaf._replace(location=measures[0].leaf.counterpart or measures[0].leaf.location)
        found = f"{leaf.describe_value()}, where the seed has {measures[0].leaf.describe_value()}"
        return Contradiction("end", "quantity", leaf.file, quantity.text, found, leaf.describe_location())

    def find_other_value(self, quantity: Quantity) -> Contradiction | None:
        """Return a contradiction if the edit set a like value that the prompt does not state."""
        is_typographic = is_in_points(quantity)
        candidates = [
            measure
            for measure in self.written
            if quantity.value / MAX_RATIO <= abs(measure.value) <= quantity.value * MAX_RATIO
            if is_typographic or measure.leaf.location.key != "size"
            if not self.is_stated(measure) and measure.value not in self.list_earlier_values(measure)
        ]
        if candidates:
            leaf = min(
                candidates,
                key=lambda measure: (
                    is_typographic and measure.leaf.location.key != "size",
                    measure.leaf.counterpart is None,
                    measure.leaf.location.key in POSITION_KEYS,
                    abs(measure.value - quantity.value),
                ),
            ).leaf
            found = f"no such value; the nearest that the edit set is {leaf.describe_value()}"
            return Contradiction("end", "quantity", leaf.file, quantity.text, found, leaf.describe_location())
        return None

    def report_absence(self, quantity: Quantity) -> Contradiction | None:
        """Return the contradiction for a size in points that no document or slide has."""
        files = [file for file, document in self.evidence.end.documents if document.traits.has_formatted_text]
        if is_in_points(quantity) and files and len(files) == len(self.evidence.end.documents):
            return Contradiction("end", "quantity", files[0], quantity.text, "no such size or length")
        return None

    def compare_quantity(self, quantity: Quantity) -> Contradiction | None:
        def select_matching(measures: Sequence[Measure]) -> list[Measure]:
            return [measure for measure in measures if measure.matches(quantity.value)]

        if select_matching(self.written):
            return None
        replaced = select_matching(list_measures(self.evidence.replaced, self.unit))
        if self.is_amount(quantity) or self.is_bound(quantity):
            return None
        kept = select_matching(list_measures(self.evidence.end.leaves, self.unit))
        if replaced:
            is_same_property = {each.leaf.location.key for each in kept} >= {
                each.leaf.location.key for each in replaced
            }
            is_position = any(measure.leaf.location.key in POSITION_KEYS for measure in replaced)
            if is_same_property or is_position:
                return None
            if all(measure.leaf.counterpart is None for measure in replaced):
                return self.find_other_value(quantity)
            return self.find_overwritten(quantity, [measure for measure in replaced if measure.leaf.counterpart])
        if not kept:
            return self.find_other_value(quantity) or self.report_absence(quantity)
        # Among all the lengths of a page, one may match by chance.
        is_length = self.unit == "pt" and not is_in_points(quantity)
        leaves = [each.leaf for each in kept if self.unit != "pt" or (each.leaf.location.key == "size") != is_length]
        leaves = [leaf for leaf in leaves if leaf.location.key not in POSITION_KEYS]
        if is_length and (other := self.find_other_value(quantity)):
            return other
        return report_kept("quantity", quantity.text, leaves) if leaves else self.find_other_value(quantity)


def report_kept(kind: Kind, literal: str, leaves: Sequence[Leaf]) -> Contradiction:
    """Return the contradiction for `leaves`, which have the value of `literal` and which the edit did not touch."""
    first = leaves[0]
    alike = [leaf for leaf in leaves if (leaf.file, leaf.location.segments) == (first.file, first.location.segments)]
    location = describe_locations([leaf.location for leaf in alike], first.traits)
    return Contradiction("seed", kind, first.file, literal, "that, and the edit sets it nowhere", location)


def find_quantity_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    prompt = DECIMAL_COMMA.sub(r"\1.\2", evidence.prompt)
    quantities = [each for each in Literals(prompt).quantities if each.unit in TOLERANCES and each.value]
    for unit in dict.fromkeys(quantity.unit for quantity in quantities):
        check = QuantityCheck(evidence, [quantity for quantity in quantities if quantity.unit == unit], prompt)
        for quantity in check.quantities:
            if (contradiction := check.compare_quantity(quantity)) and not check.is_in_a_text(quantity):
                yield contradiction


def find_percentage_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each percentage that the edit typed into a cell as a whole number, which shows a hundred times as much."""
    percentages = {each.value: each.text for each in evidence.literals.quantities if each.unit == "%"}
    for leaf in evidence.written if percentages else ():
        cell = leaf.location.parent
        if cell and leaf.traits.has_cells and leaf.location.key == "value" and leaf.value in percentages:
            text = str(cell.value.get("text", ""))
            if text.endswith("%") and "formula" not in cell.value:
                found = escape_text(text)
                yield Contradiction(
                    "end", "quantity", leaf.file, percentages[leaf.value], found, leaf.describe_location()
                )


def check_colour(evidence: Evidence, match: re.Match[str]) -> Contradiction | None:
    code = match[0].lower()

    def select_matching(leaves: Sequence[Leaf]) -> list[Leaf]:
        return [leaf for leaf in leaves if isinstance(leaf.value, str) and code[1:] in leaf.value.lower()]

    if select_matching(evidence.written) or select_matching(evidence.replaced):
        return None
    if kept := select_matching(evidence.end.leaves):
        return report_kept("colour", match[0], kept)
    if evidence.is_known_elsewhere(code[1:]):
        return None
    stated_codes = {other.lower() for other in COLOUR_CODE.findall(evidence.prompt)}
    colours = [leaf for leaf in evidence.written if isinstance(leaf.value, str) and COLOUR_CODE.fullmatch(leaf.value)]
    if unstated := [leaf for leaf in colours if leaf.value.lower() not in stated_codes]:
        leaf = min(unstated, key=lambda leaf: math.dist(bytes.fromhex(leaf.value[1:]), bytes.fromhex(code[1:])))
        return Contradiction("end", "colour", leaf.file, match[0], leaf.value, leaf.describe_location())
    documents = evidence.end.documents
    if documents and all(each.traits.has_cells or each.traits.has_formatted_text for _, each in documents):
        return Contradiction("end", "colour", documents[0][0], match[0], "no such colour")
    return None


def find_colour_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    yield from filter(None, (check_colour(evidence, match) for match in COLOUR_CODE.finditer(evidence.prompt)))
