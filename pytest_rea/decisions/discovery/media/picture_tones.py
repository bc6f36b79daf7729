"""The decisions about the amount by which an edit adjusted a whole picture, and about its formula for grey."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from pytest_rea.decisions.arguments import parse_range_around, parse_subset
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import (
    PIXEL_PATTERNS,
    build_exemptions,
    format_bounds,
    get_file_name,
)
from pytest_rea.decisions.discovery.media.picture_sources import MAX_RESIDUAL, PictureOrigin
from pytest_rea.decisions.questions import Decision, Option, Parameter, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.media.measurements import MEASUREMENTS

# In levels. A grey picture may have this much colour, and be this far from the result of a formula.
MAX_GREY_SATURATION, MAX_GREY_RESIDUAL = 4, 14
# A picture keeps at least this share of the recorded contrast, and a mean brightness in this range.
MIN_CONTRAST_SHARE, MIN_BRIGHTNESS, MAX_BRIGHTNESS = 0.3, 20, 235
MAX_HUE_DEGREES = 25
# An adjustment is required by default if it is at least this share as strong as the strongest.
MIN_MAJOR_SHARE = 0.5
# In percent. A smaller change of the contrast may itself be a side effect.
MIN_DELIBERATE_CONTRAST = 10
SHARPNESS = "sharpness"


class Adjustment(NamedTuple):
    """A key of `change` in the measurements reading, or the sharpness. Its numbers are in `unit`."""

    decrease: str
    increase: str
    unit: str
    aspects: Sequence[Aspect]
    noticeable_amount: float
    bounds: tuple[float, float]
    # How far it may move as a side effect: of any adjustment, and of one of the brightness or the contrast.
    side_effect: float
    tonal_side_effect: float


ADJUSTMENTS = {
    "brightness": Adjustment(
        "darker", "brighter", " levels of 255", (Aspect.DARK, Aspect.LIGHT), 5, (-150, 150), 8, 20
    ),
    "contrast": Adjustment("lower in contrast", "higher in contrast", "%", (Aspect.CONTRAST,), 7, (-70, 150), 18, 15),
    "saturation": Adjustment("less saturated", "more saturated", "%", (Aspect.SATURATION,), 12, (-85, 250), 12, 40),
    "warmth": Adjustment("cooler", "warmer", " levels", (Aspect.WARMTH,), 5, (-60, 60), 5, 22),
    "tint": Adjustment("greener", "more magenta", " levels", (Aspect.WARMTH,), 7, (-40, 40), 6, 8),
    SHARPNESS: Adjustment("more blurred", "sharper", " steps", (Aspect.SHARPNESS,), 0.4, (-math.inf, 2.5), 1, 1),
}
COLOUR_ADJUSTMENTS = ("saturation", "warmth", "tint")


def build_measurement_check(edit: Edit, origin: PictureOrigin, name: str, conditions: str) -> dict[str, Any]:
    """Return the check that the picture has measurements, relative to its source `origin`, that meet `conditions`."""
    return edit.build_check(
        f"{get_file_name(edit)} {name}",
        "every",
        reading=MEASUREMENTS,
        scope=["/picture"],
        meets=conditions,
        reading_options=origin.reading_options,
    )


class RecordedTones:
    """The amount of each adjustment from a picture's source to the recorded end."""

    def __init__(self, origin: PictureOrigin) -> None:
        self.origin = origin
        measurements = origin.measurements
        self.is_grey = measurements["max_saturation"] <= MAX_GREY_SATURATION
        self.amounts: dict[str, float] = {name: measurements["change"].get(name, 0) for name in ADJUSTMENTS}
        pairs = zip(measurements["sharpness"], origin.source_sharpness, strict=True)
        self.sharpness_changes = [after - before for after, before in pairs]
        # An encoder's noise sharpens a flat quadrant, and each program scales with another sharpness.
        self.amounts[SHARPNESS] = round(fmean(self.sharpness_changes), 2)
        if min(self.sharpness_changes) < ADJUSTMENTS[SHARPNESS].noticeable_amount and self.amounts[SHARPNESS] > 0:
            self.amounts[SHARPNESS] = 0
        for name in COLOUR_ADJUSTMENTS if self.is_grey else ():
            del self.amounts[name]

    def is_noticeable(self, name: str) -> bool:
        return abs(self.amounts[name]) >= ADJUSTMENTS[name].noticeable_amount

    def compute_strength(self, name: str) -> float:
        """Return the amount of the adjustment `name` in noticeable steps, less what a change of contrast explains."""
        adjustment = ADJUSTMENTS[name]
        is_side_effect = name != "contrast" and abs(self.amounts["contrast"]) >= MIN_DELIBERATE_CONTRAST
        return (abs(self.amounts[name]) - is_side_effect * adjustment.tonal_side_effect) / adjustment.noticeable_amount

    def list_noticeable(self) -> list[str]:
        """Return the noticeable adjustments, the strongest first."""
        return sorted(filter(self.is_noticeable, self.amounts), key=self.compute_strength, reverse=True)

    def describe(self, name: str) -> str:
        adjustment, amount = ADJUSTMENTS[name], self.amounts[name]
        direction = adjustment.increase if amount > 0 else adjustment.decrease
        return direction if name == SHARPNESS else f"{direction} by {abs(amount):.0f}{adjustment.unit}"

    def format_sharpness(self, low: float, high: float) -> str:
        """Return the conditions that the sharpness changed by `low` to `high` in each quadrant that can show it."""
        conditions = ""
        for index, (source, change) in enumerate(
            zip(self.origin.source_sharpness, self.sharpness_changes, strict=True)
        ):
            if low <= change <= high:
                conditions += format_bounds(f">sharpness/{index}", source + low, source + high)
        return conditions

    def format_conditions(self, required_bounds: Mapping[str, tuple[float, float]]) -> str:
        """Return the conditions that those adjustments are within their bounds, and the others only side effects."""
        measurements = self.origin.measurements
        conditions = format_bounds("residual", high=MAX_RESIDUAL)
        for name, amount in self.amounts.items():
            # Only a change of the contrast moves the brightness as a side effect.
            is_tonal = "contrast" in required_bounds or ("brightness" in required_bounds and name != "saturation")
            slack = ADJUSTMENTS[name].tonal_side_effect if is_tonal else ADJUSTMENTS[name].side_effect
            bounds = required_bounds.get(name, (min(amount, 0) - slack, max(amount, 0) + slack))
            conditions += (
                self.format_sharpness(*bounds) if name == SHARPNESS else format_bounds(f">change/{name}", *bounds)
            )
        if self.is_grey:
            conditions += format_bounds("max_saturation", high=MAX_GREY_SATURATION)
        else:
            conditions += format_bounds(">change/hue", -MAX_HUE_DEGREES, MAX_HUE_DEGREES)
        brightness = measurements["brightness"]
        conditions += format_bounds(
            "brightness", min(MIN_BRIGHTNESS, brightness / 2), max(MAX_BRIGHTNESS, (brightness + 255) / 2)
        )
        return conditions + format_bounds("contrast", MIN_CONTRAST_SHARE * measurements["contrast"])

    def compute_direction_bounds(self, name: str) -> tuple[float, float]:
        """Return the bounds of any noticeable amount of the adjustment `name` in its recorded direction."""
        adjustment, amount = ADJUSTMENTS[name], self.amounts[name]
        least = min(adjustment.noticeable_amount, abs(amount) * 0.75)
        if amount > 0:
            return least, max(adjustment.bounds[1], amount * 1.1)
        return min(adjustment.bounds[0], amount * 1.1), -least


def list_recorded_tone_checks(edit: Edit, origin: PictureOrigin) -> list[dict[str, Any]]:
    """Return a check that a crop, whose pixels are not compared, has the recorded tones. Other pictures need none."""
    if "crop" not in origin.measurements:
        return []
    tones = RecordedTones(origin)
    conditions = format_bounds("residual", high=MAX_RESIDUAL)
    for name, amount in origin.measurements["change"].items():
        slack = ADJUSTMENTS[name].noticeable_amount * 0.75 if name in ADJUSTMENTS else MAX_HUE_DEGREES
        conditions += format_bounds(f">change/{name}", amount - slack, amount + slack)
    for index, sharpness in enumerate(origin.measurements["sharpness"]):
        conditions += format_bounds(f">sharpness/{index}", sharpness - 1, sharpness + 1)
    if tones.is_grey:
        conditions += format_bounds("max_saturation", high=MAX_GREY_SATURATION)
    return [build_measurement_check(edit, origin, "tones", conditions)]


def build_grey_decision(edit: Edit, origin: PictureOrigin) -> Decision:
    formula = origin.measurements["grey_formula"]
    conditions = format_bounds("max_saturation", high=MAX_GREY_SATURATION)
    conditions += format_bounds("grey_residual", high=MAX_GREY_RESIDUAL)
    if "crop" not in origin.measurements:
        conditions += RecordedTones(origin).format_sharpness(-ADJUSTMENTS[SHARPNESS].side_effect, math.inf)
    options = [
        Option(
            "recorded", "The greys must be close to the recorded ones.", checks=list_recorded_tone_checks(edit, origin)
        ),
        Option(
            "any-formula",
            "Luma, luminance, average, lightness and value all pass. Any colour, or a change of brightness, fails.",
            build_exemptions(edit.versions.end, PIXEL_PATTERNS),
            checks=[build_measurement_check(edit, origin, "grey", conditions)],
        ),
    ]
    question = f"{get_file_name(edit)} was made grey, as by the formula {formula}. Does the request name a formula?"
    literals = [formula.rpartition(" ")[2], "luminance", "luminosity"]
    return Decision(
        edit.build_id("grey"), "method", edit.versions.file, question, options, "any-formula", literals=literals
    )


def build_amount_decision(edit: Edit, tones: RecordedTones) -> Decision:
    origin, names = tones.origin, tones.list_noticeable()
    major_names = [
        name for name in names if tones.compute_strength(name) >= MIN_MAJOR_SHARE * tones.compute_strength(names[0])
    ]
    exemptions = build_exemptions(edit.versions.end, PIXEL_PATTERNS)
    parts = [Part(name, ADJUSTMENTS[name].aspects, is_default=name == names[0]) for name in names]

    def list_checks(bounds: Mapping[str, tuple[float, float]]) -> list[dict[str, Any]]:
        return [build_measurement_check(edit, origin, "amount", tones.format_conditions(bounds))]

    def build_range_option(argument: str) -> Option:
        least, most = parse_range_around(argument, 100)
        bounds = {}
        for name in major_names:
            ends = tones.amounts[name] * least / 100, tones.amounts[name] * most / 100
            bounds[name] = min(ends), max(ends)
        description = f"The same picture, with from {least:g}% to {most:g}% of the recorded change."
        parameter = Parameter("LOW_PERCENT..HIGH_PERCENT", build_range_option)
        return Option(
            f"range:{least:g}..{most:g}", description, exemptions, checks=list_checks(bounds), parameter=parameter
        )

    def build_direction_option(argument: str) -> Option:
        required_names = parse_subset(argument, names)
        directions = " and ".join(tones.describe(name).partition(" by ")[0] for name in required_names)
        return Option(
            f"any-amount:{','.join(required_names)}",
            f"The same picture, noticeably {directions}, by any amount that leaves it recognizable.",
            exemptions,
            checks=list_checks({name: tones.compute_direction_bounds(name) for name in required_names}),
            parameter=Parameter(",".join(names), build_direction_option, parts),
            cues=[aspect for name in names for aspect in ADJUSTMENTS[name].aspects],
        )

    exact_checks = list_recorded_tone_checks(edit, origin)
    options = [
        Option("exact", "It must look like the recorded result.", checks=exact_checks, cues=(Aspect.AMOUNT,)),
        build_range_option("50..150"),
        build_direction_option(",".join(major_names)),
    ]
    question = (
        f"Compared with its source, {get_file_name(edit)} is {' and '.join(map(tones.describe, names))}. "
        "Does the request fix the amount?"
    )
    return Decision(edit.build_id("amount"), "amount", edit.versions.file, question, options)


def discover_tones(edit: Edit, origin: PictureOrigin) -> Iterator[Decision]:
    """Yield the decision about an edit that adjusted the whole of the picture `origin`, if it made one."""
    tones, measurements = RecordedTones(origin), origin.measurements
    was_coloured = measurements["change"]["saturation"] <= -50
    is_only_grey = measurements["grey_residual"] <= MAX_GREY_RESIDUAL and SHARPNESS not in tones.list_noticeable()
    if tones.is_grey and was_coloured and is_only_grey:
        yield build_grey_decision(edit, origin)
    elif edit.versions.end.view["mode"] == "indexed" and tones.list_noticeable() == [SHARPNESS]:
        # A palette adds edges of its own.
        return
    elif tones.list_noticeable() and (tones.is_grey or abs(measurements["change"]["hue"]) <= MAX_HUE_DEGREES):
        yield build_amount_decision(edit, tones)
