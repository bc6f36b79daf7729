"""The decision about how large an object may be."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from pytest_rea.decisions.arguments import parse_names
from pytest_rea.decisions.discovery.boxes.grouping import ObjectGroup, Requirement
from pytest_rea.decisions.discovery.boxes.lengths import parse_length, parse_percentage
from pytest_rea.decisions.discovery.boxes.objects import BoxObject
from pytest_rea.decisions.literals import Measure
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.normalization import Json

DIMENSIONS = ("width", "height")
# For a length that was typed into a dialog, in steps of the scale.
TYPED_TOLERANCE = 1.5
# In percent: for an aspect ratio, for a size that the prompt determines, and for one that it only describes.
RATIO_TOLERANCE, CLOSE_TOLERANCE, ROUGH_TOLERANCE = 3, 5, 40
# The tolerances from which a right attempt selects.
TOLERANCE_STEPS = ("10%", "20%", "30%", "40%", "50%")
# A length must change by this fraction, or else by half of the recorded change, to count as larger or smaller.
MIN_CHANGE_FRACTION = 0.05
# An object that takes up less of its page cannot be meant to fill it, or half of it.
MIN_FILLING_FRACTION = 0.4
# An object is small up to this fraction of its page, and stays legible down to this factor of its recorded size.
MAX_SMALL_FRACTION, MIN_SMALL_FACTOR = 0.3, 0.35
# A prompt that mentions one of these may determine a size by a limit or by a reference, such as the original size.
REFERENCE_ASPECTS = (Aspect.LENGTH, Aspect.FACTOR, Aspect.LOOK, Aspect.STABLE_ORDER, Aspect.LARGER, Aspect.SMALLER)
# With equal sides, these are a square or a circle.
REGULAR_SHAPE = re.compile("rect|ellipse|circle", re.IGNORECASE)
ANY_LENGTHS = (Measure(0, "pt", math.inf), Measure(0, "px", math.inf))


def list_dimensions(each: BoxObject) -> list[str]:
    """Return the dimensions that the file stores for `each`. The others follow from its text."""
    is_stored = {"width": "middle" not in each.shape, "height": "rows" not in each.shape and "text" not in each.shape}
    return [key for key in DIMENSIONS if is_stored[key] or key in each.shape]


def is_unchanged(each: BoxObject, key: str) -> bool:
    return each.earlier_shape is not None and abs(each.box[key] - each.earlier_shape["box"][key]) <= each.scale.step


def has_fixed_ratio(each: BoxObject) -> bool:
    """Return whether `each` was scaled evenly, or is a new picture, circle or square."""
    ratio = each.box.get("aspect_ratio")
    if not ratio or len(list_dimensions(each)) < len(DIMENSIONS):
        return False
    if each.earlier_shape is None and each.noun == "picture":
        return True
    if each.earlier_shape is None and not REGULAR_SHAPE.search(each.shape.get("shape", "rect")):
        return False
    reference = each.earlier_shape["box"].get("aspect_ratio", 0) if each.earlier_shape else 1
    return math.isclose(ratio, reference, rel_tol=RATIO_TOLERANCE / 100)


def measure_page_fraction(box: Json) -> float:
    """Return the larger of the fractions of its page's width and height that `box` takes up."""
    return float(max(box[key] / box.get(f"page_{key}", 1) for key in DIMENSIONS))


def is_small(each: BoxObject) -> bool:
    """Return whether `each` has fixed proportions, and takes up a small part of its page."""
    return has_fixed_ratio(each) and 0 < measure_page_fraction(each.box) <= MAX_SMALL_FRACTION


def build_ratio_condition(each: BoxObject) -> str:
    ratio = each.box.get("aspect_ratio")
    return f"[box proportional_to {ratio:g} within {RATIO_TOLERANCE}%]" if ratio else ""


def build_length_condition(each: BoxObject, key: str, tolerance: str = "") -> str:
    tolerance = tolerance or f"{round(TYPED_TOLERANCE * each.scale.step, 4):g}"
    return f"[>box/{key} near {each.box[key]:g} within {tolerance}]"


def build_shape_conditions(each: BoxObject) -> str:
    """Return the conditions that keep the fixed aspect ratio of `each`, or else its unchanged dimensions."""
    if has_fixed_ratio(each):
        return build_ratio_condition(each)
    return "".join(build_length_condition(each, key) for key in list_dimensions(each) if is_unchanged(each, key))


def build_change_conditions(each: BoxObject) -> str:
    """Return the conditions that each resized dimension of `each` changed in the recorded direction."""
    conditions = ""
    for key in list_dimensions(each):
        if each.earlier_shape and not is_unchanged(each, key):
            before = each.earlier_shape["box"][key]
            change = each.box[key] - before
            limit = before + math.copysign(min(before * MIN_CHANGE_FRACTION, abs(change) / 2), change)
            conditions += f"[>box/{key}{'>' if change > 0 else '<'}={round(limit, 1):g}]"
    return conditions


def list_stated_lengths(each: BoxObject, key: str) -> list[Measure]:
    """Return the values by which a prompt may state the dimension `key` of `each`."""
    length = each.box[key]
    literals = each.scale.list_measures(length) if length != each.shape.get("look", {}).get("size") else []
    if each.earlier_shape and not is_unchanged(each, key) and (before := each.earlier_shape["box"][key]):
        percent = 100 * length / before
        literals += [
            *each.scale.list_measures(abs(length - before)),
            Measure(percent, "%", 1),
            Measure(abs(percent - 100), "%", 1),
        ]
    return literals


class SizeOptions:
    """Builds the options for the size of the objects of `group`. Each still requires a recorded change of size."""

    def __init__(self, group: ObjectGroup) -> None:
        self.group = group
        self.scale = group.objects[0].scale
        self.dimensions = [key for key in DIMENSIONS if all(key in list_dimensions(each) for each in group.objects)]
        self.names = list(self.dimensions)
        if len(self.dimensions) == len(DIMENSIONS):
            self.names.append("proportions")

    def build_option(self, option_id: str, description: str, build_conditions: Callable[[BoxObject], str]) -> Option:
        objects = self.group.objects
        exemptions = self.group.build_exemptions(pattern for each in objects for pattern in each.size_patterns)
        requirements = [Requirement(build_conditions(each) + build_change_conditions(each)) for each in objects]
        return Option(option_id, description, exemptions, checks=self.group.build_checks("size", requirements))

    def build_part(self, name: str) -> Part:
        objects = self.group.objects
        if name == "proportions":
            return Part(name, is_default=any(map(has_fixed_ratio, objects)))
        literals = [literal for each in objects for literal in list_stated_lengths(each, name)]
        return Part(name, (), literals, is_default=not self.group.is_new and not any(map(has_fixed_ratio, objects)))

    def build_keep_option(self, argument: str) -> Option:
        kept_names = parse_names(argument, self.names)

        def build_conditions(each: BoxObject) -> str:
            lengths = "".join(build_length_condition(each, key) for key in self.dimensions if key in kept_names)
            if "proportions" in kept_names or has_fixed_ratio(each):
                return lengths + build_ratio_condition(each)
            return lengths

        description = f"Only these must be as recorded: {', '.join(kept_names)}.{self.describe_ratio()}"
        parts = list(map(self.build_part, self.names))
        return replace(
            self.build_option(f"keep:{argument}", description, build_conditions),
            parameter=Parameter("PART,PART...", self.build_keep_option, parts),
            literals=[literal for part in parts for literal in part.literals],
        )

    def build_within_option(self, argument: str) -> Option:
        percent = f"{parse_percentage(argument):g}%"

        def build_conditions(each: BoxObject) -> str:
            lengths = "".join(build_length_condition(each, key, percent) for key in self.dimensions)
            return lengths + build_shape_conditions(each)

        description = f"Each length may differ from the recorded one by {percent}.{self.describe_ratio()}"
        option = self.build_option(f"within:{percent}", description, build_conditions)
        return replace(option, parameter=Parameter("PERCENT", self.build_within_option, candidates=TOLERANCE_STEPS))

    def build_range_option(self, key: str, argument: str) -> Option:
        low_text, _, high_text = argument.partition("..")
        low, high = parse_length(low_text) - self.scale.step, parse_length(high_text) + self.scale.step
        if outliers := [each.box[key] for each in self.group.objects if not low <= each.box[key] <= high]:
            raise ValueError(f"the recorded {key}, {self.scale.format_length(outliers[0])}, is outside that range")
        description = f"Any {key} from {low_text} to {high_text}.{self.describe_ratio()}"
        conditions = f"[>box/{key}>={low:g}][>box/{key}<={high:g}]"
        option = self.build_option(
            f"{key}-between:{argument}", description, lambda each: conditions + build_shape_conditions(each)
        )
        return replace(option, parameter=Parameter("LENGTH..LENGTH", partial(self.build_range_option, key)))

    def build_default_range_option(self, key: str) -> Option:
        lengths = [each.box[key] for each in self.group.objects]
        limits = map(self.scale.format_length, (min(lengths) / 2, max(lengths) * 1.5 + self.scale.step))
        return self.build_range_option(key, "..".join(limits))

    def build_small_option(self) -> Option:
        """Return the range of widths for a prompt that describes the size of a small object without stating it."""
        box = self.group.objects[0].box
        widths = [each.box["width"] for each in self.group.objects]
        max_factor = min(max(MAX_SMALL_FRACTION / measure_page_fraction(box), 1 + ROUGH_TOLERANCE / 100), 2)
        limits = map(self.scale.format_length, (min(widths) * MIN_SMALL_FACTOR, max(widths) * max_factor))
        option = self.build_range_option("width", "..".join(limits))
        return replace(option, cues=(Aspect.SIZE,), vetoes=REFERENCE_ASPECTS)

    def describe_ratio(self) -> str:
        return " A stretched or squashed one fails." if any(map(has_fixed_ratio, self.group.objects)) else ""

    def build_widest_options(self) -> list[Option]:
        first = self.group.objects[0]
        if first.earlier_shape:
            is_larger = sum(first.box[key] - first.earlier_shape["box"][key] for key in DIMENSIONS) > 0
            name, aspect = ("larger", Aspect.LARGER) if is_larger else ("smaller", Aspect.SMALLER)
            description = f"Any size that is visibly {name} than before.{self.describe_ratio()}"
            option = self.build_option(name, description, build_shape_conditions)
            return [replace(option, cues=(aspect,), vetoes=(Aspect.FACTOR, Aspect.LOOK, Aspect.COPY))]
        options = [self.build_option("any", "Any legible size, also with other proportions.", lambda each: "")]
        if self.describe_ratio():
            description = "Any legible size with the recorded proportions. A stretched or squashed one fails."
            options.insert(0, self.build_option("proportional", description, build_shape_conditions))
        return options


def describe_size(group: ObjectGroup) -> str:
    first = group.objects[0]
    text = " by ".join(first.scale.format_length(first.box[key]) for key in DIMENSIONS)
    if first.earlier_shape:
        text += ", and was " + " by ".join(
            first.scale.format_length(first.earlier_shape["box"][key]) for key in DIMENSIONS
        )
    return f"In the recording, {'the first' if group.objects[1:] else 'it'} is {text}."


def list_size_cues(each: BoxObject) -> Sequence[Aspect]:
    """Return the aspects by which a prompt determines the size of `each` without stating it."""
    is_large = measure_page_fraction(each.box) >= MIN_FILLING_FRACTION
    may_fill = each.earlier_shape is not None or (is_large and each.noun != "text box")
    cues = [Aspect.COPY]
    if may_fill:
        cues.append(Aspect.FACTOR)
    if each.earlier_shape is None:
        cues += [Aspect.WIDTH, Aspect.HEIGHT]
    if each.has_earlier_position:
        cues += [Aspect.LOOK, Aspect.SIZE]
    return cues


def matches_neighbour(each: BoxObject) -> bool:
    """Return whether `each` has the size of another object on its page, which a prompt may refer to."""
    boxes = (neighbour.shape["box"] for neighbour in each.neighbours)
    return any(all(abs(box[key] - each.box[key]) <= each.scale.step for key in DIMENSIONS) for box in boxes)


def build_size_decision(group: ObjectGroup) -> Decision:
    builder, first = SizeOptions(group), group.objects[0]
    is_rough = group.is_new and not matches_neighbour(first)
    options = [Option("exact", "Only the recorded size passes.")]
    close = replace(builder.build_within_option(str(CLOSE_TOLERANCE)), cues=list_size_cues(first))
    if builder.dimensions:
        options += [builder.build_keep_option(builder.dimensions[0]), close]
        ranges = list(map(builder.build_default_range_option, builder.dimensions))
        if is_rough and all(map(is_small, group.objects)):
            ranges[0] = builder.build_small_option()
        options += ranges
    widest = builder.build_widest_options()
    if not group.is_new:
        # A stated length that is not the recorded one is a limit, which `larger` would ignore.
        options[0] = replace(options[0], cues=(Aspect.LARGER, Aspect.SMALLER), literals=ANY_LENGTHS)
    # The size of a text is more likely that of its font.
    has_text = group.is_new and first.noun in ("text box", "table")
    return Decision(
        id=group.build_id("size"),
        kind="size",
        file=group.edit.versions.file,
        question=f"What size may {group.describe_objects()} have? {describe_size(group)}",
        options=[*options, *widest],
        default=widest[0].id if group.is_new else "exact",
        aspects=(Aspect.SIZE,) if builder.dimensions and not has_text else (),
        when_mentioned=f"within:{ROUGH_TOLERANCE if is_rough else CLOSE_TOLERANCE}%",
        subject=group.subject,
    )


def build_placeholder_decision(group: ObjectGroup) -> Decision:
    """Return the one decision about the frames of new placeholders, which a slide's layout determines."""
    patterns = [pattern for each in group.objects for pattern in (*each.position_patterns, *each.size_patterns)]
    description = "Any legible position and size, as another layout or a text box gives."
    return Decision(
        id=group.build_id("frame"),
        kind="position",
        file=group.edit.versions.file,
        question=f"Must {group.describe_objects()} have the position and the size that the recorded layout gives it?",
        options=[
            Option("exact", "Only the recorded position and size pass."),
            Option("any", description, group.build_exemptions(patterns)),
        ],
        default="any",
        aspects=(Aspect.COPY, Aspect.LAYOUT),
    )
