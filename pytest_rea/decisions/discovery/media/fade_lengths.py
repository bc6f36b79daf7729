"""The decision about the length of a fade at the start or the end of a sound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_rea.decisions.arguments import parse_range_around
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import build_exemptions, format_bounds, get_file_name
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.reading_keys import format_reading_key, get_reading_options
from pytest_rea.readings.media.fades import DIRECTIONS, FADES
from pytest_rea.readings.media.fades.fitting import BLOCK_SECONDS, compute_envelope, fit_fade
from pytest_rea.readings.state import FileEntry

# In percent of the source's amplitude: how well a curve must explain the recording, and an attempt.
MAX_RECORDED_ERROR, MAX_ERROR = 4, 8
MIN_FADE_SECONDS = 0.4
# `exact` accepts this share of the length, plus one block. A range may reach this multiple of the length.
LENGTH_TOLERANCE_SHARE, MAX_LENGTH_FACTOR = 0.12, 4
# The keys of `media/2` that a fade's length changes. The first three are compared outside the fades.
REST_KEYS = ("likeness", "left_likeness", "detail")
FADE_PATTERNS = [f"/sound/0/{key}" for key in (*REST_KEYS, "levels", "regions")]


class Fade(NamedTuple):
    # `fade_in` or `fade_out`.
    direction: str
    seconds: float
    source_envelope: list[int]


def find_fades(end: FileEntry, source: FileEntry) -> list[Fade]:
    """Return the fades at the start and the end of `source` that explain how `end` differs from it there."""
    reading = format_reading_key("media/2", {"detail": True})
    view, source_view = (entry.readings[reading]["view"] or {} for entry in (end, source))
    fades = []
    for direction in DIRECTIONS:
        envelope, source_envelope = (compute_envelope(each, direction) for each in (view, source_view))
        # The other half may have a fade of its own.
        for block_count in (len(source_envelope), len(source_envelope) // 2):
            fit = fit_fade(envelope, source_envelope[:block_count])
            if fit["error_percent"] <= MAX_RECORDED_ERROR and fit["seconds"] >= MIN_FADE_SECONDS:
                block_count = min(block_count, round(MAX_LENGTH_FACTOR * fit["seconds"] / BLOCK_SECONDS))
                fades.append(Fade(direction, fit["seconds"], source_envelope[:block_count]))
                break
    if len(fades) > 1:
        half_count = int(source_view["duration"] / 2 / BLOCK_SECONDS)
        fades = [fade._replace(source_envelope=fade.source_envelope[:half_count]) for fade in fades]
    return fades


@dataclass
class FadeOptionBuilder:
    edit: Edit
    fades: list[Fade]

    def build_length_check(self, fade: Fade, low: float, high: float) -> dict[str, Any]:
        return self.edit.build_check(
            f"{get_file_name(self.edit)} {fade.direction}",
            "every",
            reading=FADES,
            scope=[f"/{fade.direction}"],
            meets=format_bounds("seconds", low, high) + format_bounds("error_percent", high=MAX_ERROR),
            reading_options={fade.direction: fade.source_envelope},
        )

    def build_exact_option(self) -> Option:
        checks = []
        for fade in self.fades:
            tolerance = LENGTH_TOLERANCE_SHARE * fade.seconds + BLOCK_SECONDS
            checks.append(self.build_length_check(fade, fade.seconds - tolerance, fade.seconds + tolerance))
        description = "The length must be within about 15% of the recorded one. A linear or a sine curve passes."
        return Option("exact", description, checks=checks)

    def build_rest_check(self, max_seconds: float) -> dict[str, Any]:
        """Return the check on the sound outside the `max_seconds` that each fade may last."""
        end = self.edit.versions.end
        regions = []
        for fade in self.fades:
            seconds = round(min(max_seconds, len(fade.source_envelope) * BLOCK_SECONDS), 2)
            duration = end.view["duration"]
            span = [0, seconds] if fade.direction == "fade_in" else [max(round(duration - seconds, 2), 0), duration + 1]
            regions.append({"seconds": span, "is_fade": True})
        scope = [f"/sound/0/{key}" for key in REST_KEYS if key in end.view["sound"][0]]
        fields = {"reading_options": {"detail": True, "regions": regions}, "scope": scope, "near": end.traits.near}
        return self.edit.build_check(f"{get_file_name(self.edit)} rest", "matches_end", **fields)

    def build_range_option(self, argument: str) -> Option:
        for fade in self.fades:
            low, high = parse_range_around(argument, round(fade.seconds, 1))
        checks = [self.build_length_check(fade, low * 0.95, high * 1.05) for fade in self.fades]
        return Option(
            f"range:{low:g}..{high:g}",
            f"A fade of {low:g} to {high:g} seconds passes, with any usual curve. The rest must be unchanged.",
            build_exemptions(self.edit.versions.end, FADE_PATTERNS),
            checks=[*checks, self.build_rest_check(high)],
            parameter=Parameter("LOW_SECONDS..HIGH_SECONDS", self.build_range_option),
        )


def discover_fade_lengths(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision for a sound whose only edits are a fade in, a fade out or both."""
    regions = get_reading_options(str(edit.versions.reading)).get("regions", [])
    view = edit.versions.end.view
    if not regions or not all(region.get("is_fade") for region in regions) or "video" in view or len(view["sound"]) > 1:
        return
    candidates = (find_fades(edit.case.end[edit.versions.file], source) for source in sources)
    fades = next((fades for fades in candidates if len(fades) == len(regions)), None)
    if not fades:
        return
    builder, lengths = FadeOptionBuilder(edit, fades), [fade.seconds for fade in fades]
    options = [
        builder.build_exact_option(),
        builder.build_range_option(f"{min(lengths) / 2:.1f}..{max(lengths) * 2:.1f}"),
    ]
    recorded = " and ".join(f"a {fade.direction.replace('_', ' ')} of about {fade.seconds:.1f} s" for fade in fades)
    question = f"{get_file_name(edit)} has {recorded}. Does the request give the length?"
    aspects = (Aspect.DURATION, Aspect.AMOUNT, Aspect.FACTOR)
    yield Decision(edit.build_id("fade length"), "amount", edit.versions.file, question, options, "range", aspects)
