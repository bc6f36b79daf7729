"""The decisions about a picture's size in pixels, and about the edges of a crop."""

from collections.abc import Iterator, Sequence
from typing import Any

from pytest_rea.decisions.arguments import parse_positive_number, parse_range_around
from pytest_rea.decisions.discovery.edit import Edit, build_slug
from pytest_rea.decisions.discovery.media.option_parts import (
    PIXEL_PATTERNS,
    build_exemptions,
    format_bounds,
    get_file_name,
    get_source_view,
)
from pytest_rea.decisions.discovery.media.picture_sources import CROP_MARGIN_SHARE, PictureOrigin
from pytest_rea.decisions.discovery.media.picture_tones import build_measurement_check, list_recorded_tone_checks
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.detail_grids import NEAR_DETAIL
from pytest_rea.grading.reading_keys import get_reading_options
from pytest_rea.readings.media.measurements.tones import EDGE_NAMES
from pytest_rea.readings.state import FileEntry

SIZE_PATTERNS = ("/width", "/height", *PIXEL_PATTERNS)
SIZE_ASPECTS = (Aspect.SIZE, Aspect.WIDTH, Aspect.HEIGHT, Aspect.RESOLUTION)
# Without a stated size, a picture may be this many times as wide or as narrow as the recorded one.
MAX_SIZE_FACTOR = 4
# A scaled picture's width must differ from its source's by at least this factor.
MIN_SCALE_FACTOR = 1.1
# The default tolerance of a crop's edges, as a share of its shorter side, and its least value in pixels.
CROP_TOLERANCE_SHARE, MIN_CROP_TOLERANCE = 0.02, 2


def list_any_size_checks(edit: Edit, is_export: bool) -> list[dict[str, Any]]:
    """Return the checks that a picture shows what the recorded one does, at any size."""
    name, view = get_file_name(edit), edit.versions.end.view
    recorded_options = get_reading_options(str(edit.versions.reading))
    options = {"any_size": True} | {key: recorded_options[key] for key in recorded_options.keys() & {"grey_slack"}}
    near = {pattern: edit.versions.end.traits.near[pattern] for pattern in ("/likeness", "/aspect_ratio")}
    checks = [edit.build_check(f"{name} content", "matches_end", reading_options=options, scope=list(near), near=near)]
    regions = [{"box": [0, 0, view["width"], view["height"]]}] if is_export else recorded_options.get("regions")
    if regions:
        # Most attempts have the recorded size, and those can be compared closely.
        fields = {"reading_options": {"regions": regions}}
        has_other_size = edit.build_check(
            "other size", "every", **fields, scope=["/width"], meets=f"[.!={view['width']}]"
        )
        has_same_detail = edit.build_check(
            "same detail", "matches_end", **fields, scope=["/regions"], near={"/regions/*": NEAR_DETAIL}
        )
        check_id = build_slug(name, "detail")
        checks.append({"id": check_id, "kind": "any_of", "checks": [has_same_detail, has_other_size]})
    return checks


def has_larger_canvas(edit: Edit, sources: Sequence[FileEntry]) -> bool:
    """Return whether the picture has a larger area than each of `sources`, as after padding or joining them."""
    end = edit.versions.end.view
    views = list(filter(None, (get_source_view(edit, source) for source in sources)))
    return bool(views) and all(view["width"] * view["height"] < end["width"] * end["height"] for view in views)


def discover_output_size(edit: Edit, origin: PictureOrigin | None, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision about the size of a picture that the edit scaled, padded, or exported from another format."""
    end = edit.versions.end
    is_export = edit.versions.before is None and not (origin and origin.is_global_edit) and "detail" not in end.view
    documents = (edit.case.seed[path] for path in edit.case.seed if not path.startswith("."))
    is_export = is_export and any(document.best_reading != "image/3" for document in documents)
    is_resized = bool(origin and origin.is_scaled) or has_larger_canvas(edit, sources)
    if "later_frames" in end.view or not (is_export or is_resized):
        return
    width, height = end.view["width"], end.view["height"]
    exemptions, content_checks = build_exemptions(end, SIZE_PATTERNS), list_any_size_checks(edit, is_export)

    def list_checks(least: float, most: float) -> list[dict[str, Any]]:
        conditions = format_bounds(".", least, most)
        return [
            *content_checks,
            edit.build_check(f"{get_file_name(edit)} width", "every", scope=["/width"], meets=conditions),
        ]

    def build_range_option(argument: str) -> Option:
        least, most = parse_range_around(argument, width)
        description = f"The same picture in the same proportions, from {least:g} to {most:g} pixels wide."
        parameter = Parameter("LOW..HIGH", build_range_option)
        return Option(
            f"width:{least:g}..{most:g}", description, exemptions, checks=list_checks(least, most), parameter=parameter
        )

    least, most = max(width // MAX_SIZE_FACTOR, 1), width * MAX_SIZE_FACTOR
    if origin and not is_export:
        source_width = origin.box[2] - origin.box[0]
        if width < source_width:
            most = min(most, max(round(source_width / MIN_SCALE_FACTOR), width))
        else:
            least = max(least, min(round(source_width * MIN_SCALE_FACTOR), width))
    description = f"The same picture in the same proportions, from {least} to {most} pixels wide."
    options = [
        Option("exact", "The width and the height must be as recorded.", cues=SIZE_ASPECTS),
        build_range_option(f"{max(round(width * 0.9), 1)}..{round(width * 1.1)}"),
        # A slide or a page has no size in pixels until someone exports it.
        Option(
            "proportional", description, exemptions, checks=list_checks(least, most), cues=[Aspect.SLIDE] * is_export
        ),
    ]
    source = ", and its source {} by {}".format(*origin.source_size) if origin and not is_export else ""
    question = f"{get_file_name(edit)} is {width} by {height} pixels{source}. Does the request determine that size?"
    yield Decision(edit.build_id("size"), "size", edit.versions.file, question, options, literals=(width, height))


def discover_crop(edit: Edit, origin: PictureOrigin, checks_tones: bool) -> Iterator[Decision]:
    """Yield the decision about the edges of a crop. Without `checks_tones`, another decision checks the tones."""
    if "crop" not in origin.measurements:
        return
    left, top, right, bottom = origin.box
    width, height = right - left, bottom - top
    max_tolerance = int(CROP_MARGIN_SHARE * min(width, height))
    default_tolerance = max(round(CROP_TOLERANCE_SHARE * min(width, height)), MIN_CROP_TOLERANCE)
    margins = (left, top, origin.source_size[0] - right, origin.source_size[1] - bottom)
    # The source itself must fail.
    max_tolerance = min(max_tolerance, max(margins) // 2)
    if max_tolerance < 1:
        return

    def build_option(argument: str) -> Option:
        tolerance = parse_positive_number(argument)
        if tolerance > max_tolerance:
            raise ValueError(f"at most {max_tolerance} pixels are supported for this crop")
        conditions = ""
        for name in EDGE_NAMES:
            edge = origin.measurements["crop"][name]
            conditions += format_bounds(f">crop/{name}", edge - tolerance, edge + tolerance)
        checks = [build_measurement_check(edit, origin, "crop", conditions)]
        return Option(
            f"within:{tolerance:g}",
            f"Each edge may be {tolerance:g} pixels off, as when it is drawn by hand. The limit is {max_tolerance}.",
            build_exemptions(edit.versions.end, SIZE_PATTERNS),
            checks=checks + (list_recorded_tone_checks(edit, origin) if checks_tones else []),
            parameter=Parameter("PIXELS", build_option),
        )

    options = [
        Option("exact", "The edges must be as recorded."),
        build_option(str(min(default_tolerance, max_tolerance))),
    ]
    is_centred = abs(margins[0] - margins[2]) <= 1 and abs(margins[1] - margins[3]) <= 1
    is_calculated = is_centred or width == height or sum(margin == 0 for margin in margins) > 1
    source_width, source_height = origin.source_size
    yield Decision(
        edit.build_id("crop"),
        "tolerance",
        edit.versions.file,
        f"{get_file_name(edit)} is the part from {left}, {top} to {right}, {bottom} of a picture of {source_width} by "
        f"{source_height} pixels. Does the request give those edges as numbers, or by an exact rule?",
        options,
        default="exact" if is_calculated else "within",
        aspects=(*SIZE_ASPECTS, Aspect.PROPORTION, Aspect.AMOUNT),
    )
