"""The options that accept another crop of a picture's source, if it keeps a region."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from PIL import Image

from pytest_rea.changes.media_sources import get_file_data
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import (
    PIXEL_PATTERNS,
    build_exemptions,
    format_bounds,
    get_file_name,
)
from pytest_rea.decisions.discovery.media.picture_sizes import MAX_SIZE_FACTOR, SIZE_PATTERNS
from pytest_rea.decisions.discovery.media.picture_sources import MAX_RECORDED_RESIDUAL, MAX_RESIDUAL
from pytest_rea.decisions.discovery.media.picture_tones import ADJUSTMENTS, MAX_HUE_DEGREES
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.readings.media.measurements import MEASUREMENTS
from pytest_rea.readings.media.measurements.reference import encode_reference, flatten_picture
from pytest_rea.readings.media.measurements.tones import EDGE_NAMES, measure_picture
from pytest_rea.readings.media.regions.picture_edits import decode_pictures
from pytest_rea.readings.state import FileEntry

REFERENCE_SIZE = (192, 192)
# Two aspect ratios within this factor count as equal.
ASPECT_RATIO_FACTOR = 1.02
# The default region is the recorded crop without this share of its size at each edge.
DEFAULT_MARGIN_SHARE = 0.2
# The precision with which a crop is located, as a share of the source's longer side.
EDGE_TOLERANCE_SHARE = 0.005
# An off-centre, scaled crop gets `regions` as if it had a caption. Up to this residual, it has none.
MAX_UNMARKED_RESIDUAL = 3
REGION = re.compile(r"(\d{1,6}),(\d{1,6}),(\d{1,6}),(\d{1,6})")


class LocatedCrop(NamedTuple):
    # The options of the measurements reading that locate a picture in the source, and the end's edges there.
    reading_options: dict[str, Any]
    edges: list[int]
    source_size: tuple[int, int]
    residual: float


@lru_cache(maxsize=4)
def locate_recorded_crop(end_data: bytes, source_data: bytes) -> LocatedCrop | None:
    """Return where the picture `end_data` is in `source_data`, unless it has the same aspect ratio or other tones."""
    end, source = map(flatten_picture, decode_pictures([end_data, source_data]))
    if abs(math.log(end.width / end.height * source.height / source.width)) <= 2 * math.log(ASPECT_RATIO_FACTOR):
        return None
    reference = encode_reference(source.resize(REFERENCE_SIZE, Image.Resampling.LANCZOS))
    options = {"reference": reference, "source_size": list(source.size)}
    measurements = measure_picture(end, options)
    changes = measurements["change"]
    is_adjusted = any(abs(changes.get(name, 0)) >= each.noticeable_amount for name, each in ADJUSTMENTS.items())
    if is_adjusted:
        return None
    return LocatedCrop(
        options, [measurements["crop"][name] for name in EDGE_NAMES], source.size, measurements["residual"]
    )


@dataclass
class FramingOptions:
    edit: Edit
    crop: LocatedCrop

    def format_region_conditions(self, argument: str) -> str:
        """Return the conditions that a crop contains the region `argument`, or raise `ValueError`."""
        match = REGION.fullmatch(argument)
        left, top, right, bottom = map(int, match.groups()) if match else (0, 0, 0, 0)
        first_x, first_y, last_x, last_y = self.crop.edges
        if not (first_x <= left < right <= last_x and first_y <= top < bottom <= last_y):
            raise ValueError(f"the region must be inside the recorded crop, {first_x},{first_y},{last_x},{last_y}")
        tolerance = EDGE_TOLERANCE_SHARE * max(self.crop.source_size)
        conditions = format_bounds(">crop/left", high=left + tolerance)
        conditions += format_bounds(">crop/top", high=top + tolerance)
        conditions += format_bounds(">crop/right", right - tolerance)
        return conditions + format_bounds(">crop/bottom", bottom - tolerance)

    def build_option(self, is_any_size: bool, argument: str) -> Option:
        edit, end = self.edit, self.edit.versions.end
        name, width = get_file_name(edit), end.view["width"]
        conditions = format_bounds("residual", high=MAX_RESIDUAL) + self.format_region_conditions(argument)
        for key in ("brightness", "contrast", "saturation", "warmth", "tint"):
            conditions += format_bounds(f">change/{key}", -ADJUSTMENTS[key].side_effect, ADJUSTMENTS[key].side_effect)
        conditions += format_bounds(">change/hue", -MAX_HUE_DEGREES, MAX_HUE_DEGREES)
        ratio = width / end.view["height"]
        conditions += format_bounds("aspect_ratio", ratio / ASPECT_RATIO_FACTOR, ratio * ASPECT_RATIO_FACTOR)
        fields = {"reading": MEASUREMENTS, "reading_options": self.crop.reading_options}
        checks = [edit.build_check(f"{name} framing", "every", scope=["/picture"], meets=conditions, **fields)]
        if is_any_size:
            bounds = format_bounds(".", width / MAX_SIZE_FACTOR, width * MAX_SIZE_FACTOR)
            checks.append(edit.build_check(f"{name} width", "every", scope=["/width"], meets=bounds))
        size = "proportions and any size" if is_any_size else "size in pixels"
        return Option(
            f"{'contains-any-size' if is_any_size else 'contains'}:{argument}",
            f"Any undistorted crop that contains this region of the source passes, with the recorded {size}. "
            "Give the edges of the subject that must stay in view; the example is the middle of the recorded crop.",
            build_exemptions(end, SIZE_PATTERNS if is_any_size else PIXEL_PATTERNS),
            checks=checks,
            parameter=Parameter("LEFT,TOP,RIGHT,BOTTOM", partial(self.build_option, is_any_size)),
        )

    def list_options(self) -> list[Option]:
        left, top, right, bottom = self.crop.edges
        x_margin, y_margin = int(DEFAULT_MARGIN_SHARE * (right - left)), int(DEFAULT_MARGIN_SHARE * (bottom - top))
        region = f"{left + x_margin},{top + y_margin},{right - x_margin},{bottom - y_margin}"
        return [self.build_option(is_any_size, region) for is_any_size in (False, True)]


def discover_framing(edit: Edit, sources: Sequence[FileEntry], crop_decision: Decision | None) -> Iterator[Decision]:
    """Yield the decision about which part of its source a picture shows. It extends `crop_decision`, if given."""
    end_data = get_file_data(edit.case.end[edit.versions.file])
    crops = (locate_recorded_crop(end_data, get_file_data(source)) for source in sources)
    max_residual = MAX_UNMARKED_RESIDUAL if "regions" in edit.versions.end.view else MAX_RECORDED_RESIDUAL
    crop = next((crop for crop in crops if crop and crop.residual <= max_residual), None)
    options = FramingOptions(edit, crop).list_options() if crop else []
    if crop_decision:
        yield replace(crop_decision, options=[*crop_decision.options, *options])
    elif crop:
        question = (
            "{} shows the part from {}, {} to {}, {} of a picture of {} by {} pixels. Does the request determine "
            "exactly that part, or only what must stay in view?"
        ).format(get_file_name(edit), *crop.edges, *crop.source_size)
        options.insert(0, Option("exact", "It must show the recorded part."))
        yield Decision(edit.build_id("crop"), "tolerance", edit.versions.file, question, options)
