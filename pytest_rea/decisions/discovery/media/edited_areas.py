"""The decisions about an area of a picture that the edit blurred, or in which it drew an outline or an arrow."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import sub
from typing import Any

from PIL import Image, ImageChops, ImageDraw, ImageStat

from pytest_rea.changes.media_sources import get_file_data
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import (
    PIXEL_PATTERNS,
    build_exemptions,
    format_bounds,
    get_file_name,
)
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.reading_keys import get_reading_options
from pytest_rea.readings.media.measurements import MEASUREMENTS
from pytest_rea.readings.media.measurements.reference import flatten_picture
from pytest_rea.readings.media.measurements.residuals import compute_maximum
from pytest_rea.readings.media.measurements.tones import measure_picture
from pytest_rea.readings.media.regions.changed_boxes import MARK_CONTRAST, grow_box, threshold_picture
from pytest_rea.readings.media.regions.picture_edits import PADDING_PIXELS, align_source, decode_pictures
from pytest_rea.readings.media.regions.picture_grids import PixelBox
from pytest_rea.readings.state import FileEntry

# As shares of the area's shorter side: how much farther an attempt may blur, and how much it may leave at each edge.
OUTER_MARGIN_SHARE, INNER_MARGIN_SHARE = 0.4, 0.1
# An area counts as blurred if it keeps at most this share of its fine detail.
MAX_KEPT_DETAIL_SHARE = 0.6
# An attempt must remove at least this share of the fine detail, and of the contrast, that the recording removed.
MIN_DETAIL_REMOVED_SHARE, MIN_CONTRAST_REMOVED_SHARE = 0.8, 0.5
# In levels. Blurring mixes in the surroundings, and an encoder adds noise.
BRIGHTNESS_TOLERANCE, NOISE_LEVELS = 20, 1
# A drawing has at most this many separate parts, and fills at most this share of its box. A text has more parts.
MAX_STROKE_COUNT, MAX_STROKE_SHARE = 1, 0.25
MAX_MASK_SIDE = 400
# Another stroke may have this many times the recorded one's area, or that part of it.
STROKE_AREA_FACTOR = 3.5


def format_blur_conditions(source: Image.Image, end: Image.Image, box: PixelBox) -> str | None:
    """Return the conditions that `box` is about as blurred as in `end`, or None if `end` is not blurred there."""
    before, after = (measure_picture(picture, {"box": box}) for picture in (source, end))
    is_recoloured = max(abs(after[key] - before[key]) for key in ("brightness", "saturation")) > BRIGHTNESS_TOLERANCE
    if is_recoloured or sum(after["fine_detail"]) >= MAX_KEPT_DETAIL_SHARE * sum(before["fine_detail"]):
        return None

    def compute_limit(source_value: float, recorded_value: float, removed_share: float) -> float:
        return max(source_value - removed_share * (source_value - recorded_value), recorded_value + NOISE_LEVELS)

    conditions = format_bounds(
        "contrast", high=compute_limit(before["contrast"], after["contrast"], MIN_CONTRAST_REMOVED_SHARE)
    )
    for index, values in enumerate(zip(before["fine_detail"], after["fine_detail"], strict=True)):
        conditions += format_bounds(f">fine_detail/{index}", high=compute_limit(*values, MIN_DETAIL_REMOVED_SHARE))
    for key in ("brightness", "saturation"):
        conditions += format_bounds(key, after[key] - BRIGHTNESS_TOLERANCE, after[key] + BRIGHTNESS_TOLERANCE)
    return conditions


def count_strokes(mask: Image.Image) -> int:
    """Return how many separate white parts `mask` has, up to one more than MAX_STROKE_COUNT."""
    mask = mask.copy()
    count = 0
    while count <= MAX_STROKE_COUNT and (index := mask.tobytes().find(255)) >= 0:
        ImageDraw.floodfill(mask, (index % mask.width, index // mask.width), 0)
        count += 1
    return count


def find_stroke_colour(source: Image.Image, end: Image.Image, box: PixelBox) -> str | None:
    """Return the colour of the outline, line or arrow that `end` has in `box`, or None if it has a text or a patch."""
    before, after = (flatten_picture(picture).crop(box) for picture in (source, end))
    mask = threshold_picture(compute_maximum(ImageChops.difference(before, after)), MARK_CONTRAST)
    if not 0 < mask.histogram()[255] <= MAX_STROKE_SHARE * mask.width * mask.height:
        return None
    factor = math.ceil(max(mask.size) / MAX_MASK_SIDE)
    if count_strokes(threshold_picture(mask.reduce(factor), 0)) > MAX_STROKE_COUNT:
        return None
    return "#" + bytes(ImageStat.Stat(after, mask).median).hex()


def format_stroke_conditions(before: Sequence[float], after: Sequence[float]) -> str | None:
    """Return the conditions that each quadrant gained about as much of a colour as from `before` to `after`."""
    gains = list(map(sub, after, before, strict=True))
    if max(gains) <= 0:
        return None
    conditions = ""
    for index, (source_percent, gain) in enumerate(zip(before, gains, strict=True)):
        # A quadrant that the stroke barely enters need not have any of it.
        least = source_percent + gain / STROKE_AREA_FACTOR if gain >= max(gains) / 2 else 0
        conditions += format_bounds(f">colour_percent/{index}", least, source_percent + STROKE_AREA_FACTOR * max(gains))
    return conditions


class EditedAreas:
    """The areas in which an edit changed a picture that it left alone elsewhere."""

    def __init__(self, edit: Edit, sources: Sequence[FileEntry], regions: Sequence[Any]) -> None:
        self.edit = edit
        (self.end,) = decode_pictures([get_file_data(edit.case.end[edit.versions.file])])
        alignment = align_source(decode_pictures(map(get_file_data, sources)), self.end)
        assert alignment
        self.source = alignment.picture
        self.boxes = [grow_box(region["box"], -PADDING_PIXELS, self.end.size) for region in regions]
        self.positions = " and ".join("from {}, {} to {}, {}".format(*box) for box in self.boxes)

    def resize_box(self, box: PixelBox, margin_share: float, padding: int = 0) -> PixelBox:
        """Return `box` with `margin_share` of its shorter side, and `padding` pixels, added at each edge."""
        return grow_box(box, round(margin_share * min(box[2] - box[0], box[3] - box[1])) + padding, self.end.size)

    def build_area_check(self, name: str, options: Mapping[str, Any], conditions: str) -> dict[str, Any]:
        fields = {"reading": MEASUREMENTS, "scope": ["/picture"], "meets": conditions, "reading_options": options}
        return self.edit.build_check(f"{get_file_name(self.edit)} {name}", "every", **fields)

    def build_option(
        self, name: str, description: str, checks: list[dict[str, Any]], cues: Sequence[Aspect] = ()
    ) -> Option:
        """Return the option that applies `checks` to the areas, and compares the rest of the picture closely."""
        end = self.edit.versions.end
        ignored = [{"box": list(self.resize_box(box, OUTER_MARGIN_SHARE, PADDING_PIXELS))} for box in self.boxes]
        near = {pattern: end.traits.near[pattern] for pattern in ("/likeness", "/detail")}
        fields = {"reading_options": {"detail": True, "ignored_regions": ignored}, "scope": list(near), "near": near}
        rest_check = self.edit.build_check(f"{get_file_name(self.edit)} rest", "matches_end", **fields)
        return Option(name, description, build_exemptions(end, PIXEL_PATTERNS), checks=[*checks, rest_check], cues=cues)

    def build_blur_decision(self) -> Decision | None:
        checks = []
        for box in self.boxes:
            inner_box = self.resize_box(box, -INNER_MARGIN_SHARE)
            conditions = format_blur_conditions(self.source, self.end, inner_box)
            if conditions is None:
                return None
            checks.append(self.build_area_check("blurred", {"box": list(inner_box)}, conditions))
        description = (
            "It must lose about as much detail or more, and may be somewhat larger. The rest must be unchanged."
        )
        options = [
            Option("exact", "The area must look as recorded.", cues=(Aspect.AMOUNT,)),
            self.build_option("any-amount", description, checks, cues=(Aspect.SHARPNESS,)),
        ]
        question = (
            f"{get_file_name(self.edit)} is blurred or pixelated {self.positions}. "
            "Does the request give the exact area and strength?"
        )
        return Decision(self.edit.build_id("blur"), "amount", self.edit.versions.file, question, options)

    def build_drawing_decision(self) -> Decision | None:
        checks = []
        for box in self.boxes:
            colour = find_stroke_colour(self.source, self.end, self.resize_box(box, 0, PADDING_PIXELS))
            if colour is None:
                return None
            reading_options = {"box": list(self.resize_box(box, OUTER_MARGIN_SHARE, PADDING_PIXELS)), "colour": colour}
            before, after = (
                measure_picture(each, reading_options)["colour_percent"] for each in (self.source, self.end)
            )
            conditions = format_stroke_conditions(before, after)
            if conditions is None:
                return None
            checks.append(self.build_area_check("drawing", reading_options, conditions))
        description = (
            "A stroke of about that colour, position and extent passes, as when it is drawn by hand. Its shape is not "
            "checked, so a rectangle passes for an ellipse. The rest must be unchanged."
        )
        options = [
            Option("exact", "It must have the recorded pixels."),
            self.build_option("by-hand", description, checks),
        ]
        question = (
            f"{get_file_name(self.edit)} has a new outline, line or arrow {self.positions}. "
            "Does the request give its exact coordinates and thickness?"
        )
        return Decision(self.edit.build_id("drawing"), "position", self.edit.versions.file, question, options)


def discover_edited_areas(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision for a picture in which each area that the edit changed is blurred, or has a new stroke."""
    options = get_reading_options(str(edit.versions.reading))
    if options.keys() == {"detail", "regions"}:
        areas = EditedAreas(edit, sources, options["regions"])
        if decision := areas.build_blur_decision() or areas.build_drawing_decision():
            yield decision
