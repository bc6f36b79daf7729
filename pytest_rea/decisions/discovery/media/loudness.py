"""The decision about the amount by which an edit made a sound louder or quieter."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from pytest_rea.decisions.arguments import parse_positive_number, parse_range_around
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import (
    build_exemptions,
    format_bounds,
    get_file_name,
    get_source_view,
)
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.similarity import distance_between
from pytest_rea.readings.state import FileEntry

# All of these are in decibels. An MP3 encoder lowers the level by about half of one.
STATED_GAIN_TOLERANCE = 0.75
MIN_RECORDED_GAIN, MIN_NOTICEABLE_GAIN, MAX_GAIN = 0.9, 2, 30
# The likeness of a sound does not depend on its level, but these do.
LEVEL_PATTERNS = ("/sound/0/levels", "/sound/0/detail")


def build_level_check(edit: Edit, lowest_offset: float, highest_offset: float) -> dict[str, Any]:
    """Return the check that each channel's level is the recorded one plus a value between the two offsets."""
    conditions = ""
    for index, level in enumerate(edit.versions.end.view["sound"][0]["levels"]):
        conditions += format_bounds(f">levels/{index}", level + lowest_offset, level + highest_offset)
    return edit.build_check(f"{get_file_name(edit)} loudness", "every", scope=["/sound/0"], meets=conditions)


def list_gain_ranges(edit: Edit, gain: float) -> list[Option]:
    """Return the options that accept other amounts than `gain` decibels, in its direction."""
    direction, amount = "louder" if gain > 0 else "quieter", abs(gain)
    exemptions = build_exemptions(edit.versions.end, LEVEL_PATTERNS)

    def build_check(least: float, most: float) -> dict[str, Any]:
        offsets = sorted((bound - amount) * gain / amount for bound in (least, most))
        return build_level_check(edit, *offsets)

    def build_range_option(argument: str) -> Option:
        least, most = parse_range_around(argument, amount)
        description = f"The same sound, from {least:g} to {most:g} dB {direction}."
        parameter = Parameter("LOW_DB..HIGH_DB", build_range_option)
        return Option(
            f"range:{least:g}..{most:g}",
            description,
            exemptions,
            checks=[build_check(least, most)],
            parameter=parameter,
        )

    least, most = min(MIN_NOTICEABLE_GAIN, amount), max(MAX_GAIN, amount)
    description = f"The same sound, from {least:g} to {most:g} dB {direction}. Silence and distortion fail."
    return [
        build_range_option(f"{amount / 2:.1f}..{amount * 2:.1f}"),
        Option("any-amount", description, exemptions, checks=[build_check(least, most)], cues=(Aspect.LOUDNESS,)),
    ]


def discover_loudness(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    end = edit.versions.end
    views = [get_source_view(edit, source) or {} for source in sources]
    source_tracks = [view["sound"][0] for view in views if "sound" in view]
    if "sound" not in end.view or not source_tracks:
        return
    track = get_source_view(edit, edit.case.end[edit.versions.file])["sound"][0]
    source_track = min(source_tracks, key=lambda each: distance_between(each["likeness"], track["likeness"]))
    gain = round(fmean(track["levels"]) - fmean(source_track["levels"]), 1)
    distance = distance_between(source_track["likeness"], track["likeness"])
    is_same_sound = distance <= end.traits.near["/sound/*/likeness"] and "regions" not in end.view["sound"][0]
    if abs(gain) < (MIN_RECORDED_GAIN if is_same_sound else MIN_NOTICEABLE_GAIN):
        return

    def build_exact_option(argument: str) -> Option:
        parse_positive_number(argument)
        return Option(
            "exact",
            f"The level must be within {STATED_GAIN_TOLERANCE} dB of the recorded one.",
            checks=[build_level_check(edit, -STATED_GAIN_TOLERANCE, STATED_GAIN_TOLERANCE)],
            parameter=None if is_same_sound else Parameter("DB", build_exact_option, unit="db"),
            cues=(Aspect.AMOUNT,) if is_same_sound else (),
        )

    default_tolerance = end.traits.near["/sound/*/levels/*"]

    def build_tolerance_option(argument: str) -> Option:
        tolerance = parse_positive_number(argument)
        return Option(
            f"within:{tolerance:g}",
            f"The level may be {tolerance:g} dB off the recorded one.",
            build_exemptions(end, LEVEL_PATTERNS) if tolerance > default_tolerance else (),
            checks=[build_level_check(edit, -tolerance, tolerance)] if tolerance != default_tolerance else [],
            parameter=Parameter("DB", build_tolerance_option),
        )

    options = [build_exact_option("1"), build_tolerance_option(str(default_tolerance))]
    options += list_gain_ranges(edit, gain) if is_same_sound else []
    question = (
        f"On average, {get_file_name(edit)} is {abs(gain):g} dB {'louder' if gain > 0 else 'quieter'} than its source. "
        "Does the request fix that amount?"
    )
    yield Decision(edit.build_id("loudness"), "amount", edit.versions.file, question, options, default="within")
