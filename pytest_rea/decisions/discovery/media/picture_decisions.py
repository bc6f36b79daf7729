"""Lists the decisions about an edited picture, and defines those about its exact pixels, its palette and a cover."""

import math
from collections.abc import Iterator, Sequence

from pytest_rea.changes.media_sources import get_file_data
from pytest_rea.decisions.arguments import parse_positive_number
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.edited_areas import discover_edited_areas
from pytest_rea.decisions.discovery.media.encoder_settings import is_quantized
from pytest_rea.decisions.discovery.media.option_parts import (
    build_exemptions,
    build_storage_check,
    format_bounds,
    get_file_name,
)
from pytest_rea.decisions.discovery.media.picture_framing import discover_framing
from pytest_rea.decisions.discovery.media.picture_sizes import discover_crop, discover_output_size
from pytest_rea.decisions.discovery.media.picture_sources import (
    MAX_CHOSEN_COLOUR_COUNT,
    count_new_colours,
    find_picture_origin,
)
from pytest_rea.decisions.discovery.media.picture_tones import discover_tones
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.detail_grids import NEAR_DETAIL
from pytest_rea.grading.reading_keys import get_reading_options
from pytest_rea.readings.media.regions.picture_edits import align_source, compare_pictures, decode_pictures
from pytest_rea.readings.state import FileEntry

MAX_PALETTE_SIZE = 256
# A request is likely to round a palette's size up to a multiple of one of these, or to a power of two.
PALETTE_SIZE_STEPS = (10, 50)


def discover_pixels(edit: Edit, sources: Sequence[FileEntry], is_filtered: bool) -> Iterator[Decision]:
    """Yield the decision about the exact pixels of a lossless picture, unless the edit only rearranged them.

    `is_filtered` says whether the edit scaled the picture or adjusted all of it.
    """
    end = edit.versions.end
    exemptions = build_exemptions(end, end.traits.inexact_after)
    if not exemptions or (edit.versions.before and edit.versions.before.view.get("pixels") == end.view.get("pixels")):
        return
    new_colour_count = count_new_colours(
        get_file_data(edit.case.end[edit.versions.file]), list(map(get_file_data, sources))
    )
    is_calculated = new_colour_count > MAX_CHOSEN_COLOUR_COUNT or is_filtered or is_quantized(edit.versions, sources)
    # Another encoder may choose a smaller palette, even if the recorded one has every colour of the sources.
    is_new_palette = edit.versions.before is None and end.view.get("mode") == "indexed"
    if sources and not is_calculated and not new_colour_count and not is_new_palette:
        return
    yield Decision(
        edit.build_id("pixels"),
        "tolerance",
        edit.versions.file,
        f"Must {get_file_name(edit)} have exactly the recorded pixels? Programs scale, filter and smooth differently.",
        [
            Option("exact", "Every pixel must be as recorded."),
            Option("similar", "It must look the same. Differences too faint to see pass.", exemptions),
        ],
        default="similar" if is_calculated else "exact",
    )


def discover_palette(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision about the number of colours of a picture that the edit reduced to a palette."""
    storages = [entry.readings["storage"]["view"] or {} for entry in (edit.case.end[edit.versions.file], *sources)]
    recorded_count, *source_counts = (storage.get("colour_count", math.inf) for storage in storages)
    if recorded_count >= min([MAX_PALETTE_SIZE, *source_counts]):
        return

    def build_option(argument: str) -> Option:
        limit = int(parse_positive_number(argument))
        if limit < recorded_count:
            raise ValueError(f"the recording has {recorded_count} colours")
        return Option(
            f"at-most:{limit}",
            f"A palette of more than {limit} colours fails.",
            checks=[build_storage_check(edit, "colour_count", format_bounds(".", high=limit))],
            parameter=Parameter("COLOURS", build_option),
            cues=(Aspect.AMOUNT,),
            literals=[str(limit)],
        )

    power_of_two = 2 ** math.ceil(math.log2(recorded_count))
    limits = {recorded_count, power_of_two, *(math.ceil(recorded_count / step) * step for step in PALETTE_SIZE_STEPS)}
    options = [build_option(str(limit)) for limit in sorted(limits) if limit < MAX_PALETTE_SIZE]
    options.append(Option("any", "A palette of any size passes, if the picture looks as recorded."))
    question = f"{get_file_name(edit)} has a palette of {recorded_count} colours. Does the request limit their number?"
    yield Decision(edit.build_id("palette"), "size", edit.versions.file, question, options, default="any")


def discover_covers(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision about the boxes of one colour that the edit drew over content."""
    limits = get_reading_options(str(edit.versions.reading)).get("ignored_regions")
    if not limits:
        return
    (picture,) = decode_pictures([get_file_data(edit.case.end[edit.versions.file])])
    alignment = align_source(decode_pictures(map(get_file_data, sources)), picture)
    assert alignment
    comparison = compare_pictures(alignment, picture)
    covers = list(filter(None, map(comparison.find_cover, comparison.boxes)))
    literals: list[int | str] = []
    for (left, top, right, bottom), content, _ in covers:
        literals += [left, top, right, bottom, right - 1, bottom - 1, right - left, bottom - top]
        literals.append("#" + picture.crop(content).convert("RGB").tobytes()[:3].hex())
    fields = {
        "reading_options": {"regions": limits},
        "scope": ["/regions", "/pixels"],
        "near": {"/regions/*": NEAR_DETAIL},
    }
    positions = " and ".join("from {}, {} to {}, {}".format(*cover.box) for cover in covers)
    yield Decision(
        edit.build_id("box"),
        "position",
        edit.versions.file,
        f"A filled box in {get_file_name(edit)} hides the pixels {positions}. Does the request give its exact edges?",
        [
            Option(
                "exact", "Its edges must be as recorded.", checks=[edit.build_check("box", "matches_end", **fields)]
            ),
            Option("covers", "It must hide the same content in the same colour, and may cover some blank margin too."),
        ],
        default="covers",
        literals=literals,
    )


def discover_picture_decisions(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    view = edit.versions.end.view
    origin = find_picture_origin(get_file_data(edit.case.end[edit.versions.file]), tuple(map(get_file_data, sources)))
    tone_decisions = list(discover_tones(edit, origin)) if origin and origin.is_global_edit else []
    # A reference shows one opaque frame, and is too coarse for a caption or another small edit.
    if view.keys().isdisjoint(("transparent", "later_frames")):
        crop_decision = None
        if origin and origin.is_global_edit and "regions" not in view:
            yield from tone_decisions
            crop_decision = next(discover_crop(edit, origin, checks_tones=not tone_decisions), None)
        yield from discover_framing(edit, sources, crop_decision)
    yield from discover_output_size(edit, origin, sources)
    yield from discover_covers(edit, sources)
    yield from discover_edited_areas(edit, sources)
    yield from discover_palette(edit, sources)
    yield from discover_pixels(edit, sources, is_filtered=bool(tone_decisions or (origin and origin.is_scaled)))
