"""The decision about a media file's size in bytes, which for a sound may stand for its bit rate."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.media_sources import get_file_data
from pytest_rea.decisions.arguments import parse_positive_number
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import (
    build_exemptions,
    build_storage_check,
    format_bounds,
    get_file_name,
    get_source_view,
)
from pytest_rea.decisions.discovery.media.pdf_layout import has_copied_pages
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.detail_grids import NEAR_DETAIL
from pytest_rea.readings.state import FileEntry

# A file counts as compressed below this share of its source's size.
MAX_COMPRESSED_SHARE = 0.8
# Without a stated limit, another file may be this many times as large as a compressed recording, or as any other.
COMPRESSED_SIZE_FACTOR, ORDINARY_SIZE_FACTOR = 1.1, 5
# At one bit rate, two encoders' sizes differ by this share, and by their headers.
BIT_RATE_ALLOWANCE, HEADER_BYTES = 0.12, 2048
BYTES_PER_KILOBIT = 125
LOSSLESS_CODECS = ("pcm", "flac", "alac")
# A file may be compressed far below a limit, and then loses these.
DETAIL_PATTERNS = ("/detail", "/regions", "/pages/*/detail", "/sound/*/detail", "/video/*/detail", "/*/*/regions")


def build_mark_checks(edit: Edit, sources: Sequence[FileEntry]) -> list[dict[str, Any]]:
    """Return a check on the captions and drawings that the edit added to a picture, which survive any compression."""
    view = edit.versions.end.view
    if "regions" not in view:
        return []
    # It imports Pillow.
    from pytest_rea.readings.media.regions.added_marks import find_mark_regions
    from pytest_rea.readings.media.regions.picture_edits import decode_pictures

    (picture,) = decode_pictures([get_file_data(edit.case.end[edit.versions.file])])
    regions = find_mark_regions(decode_pictures(map(get_file_data, sources)), picture, view["mode"])
    fields = {"reading_options": {"regions": [region.to_json() for region in regions]}, "scope": ["/regions"]}
    name = f"{get_file_name(edit)} marks"
    return [edit.build_check(name, "matches_end", **fields, near={"/regions/*": NEAR_DETAIL})] if regions else []


def build_bit_rate_option(edit: Edit, size: int, argument: str) -> Option:
    """Return the option for `argument` kilobits a second. The duration is checked, so the size stands for the rate."""
    kilobits = parse_positive_number(argument)
    sizes = size, kilobits * BYTES_PER_KILOBIT * edit.versions.end.view["duration"]
    least = max(round(min(sizes) * (1 - BIT_RATE_ALLOWANCE)) - HEADER_BYTES, 0)
    most = round(max(sizes) * (1 + BIT_RATE_ALLOWANCE)) + HEADER_BYTES
    return Option(
        f"bit-rate:{kilobits:g}",
        f"The bit rate must be about {kilobits:g} kbit/s. A higher or a lower one fails.",
        checks=[build_storage_check(edit, "size", format_bounds(".", least, most))],
        parameter=Parameter(
            "KBPS", lambda text: build_bit_rate_option(edit, size, text), unit="kbps", recorded=kilobits
        ),
    )


def measure_content_amount(view: Any) -> float:
    """Return the seconds, pages or pixels of a media file whose reading is `view`."""
    return float(view.get("duration") or len(view.get("pages", ())) or view.get("width", 1) * view.get("height", 1))


def is_compressed_from(edit: Edit, source: FileEntry) -> bool:
    """Return whether the edited file takes far fewer bytes than `source` for each second, page or pixel."""
    source_view = get_source_view(edit, source)
    if not source_view:
        return False
    amount_ratio = measure_content_amount(edit.versions.end.view) / measure_content_amount(source_view)
    size = len(get_file_data(edit.case.end[edit.versions.file]))
    return size < MAX_COMPRESSED_SHARE * min(amount_ratio, 1) * len(get_file_data(source))


def has_quality_setting(view: Any) -> bool:
    """Return whether the file whose reading is `view` is in a lossy format, or may contain pictures that are."""
    if "sound" in view and "video" not in view:
        return view["sound"][0]["codec"] not in LOSSLESS_CODECS
    return "pixels" not in view


def discover_file_size(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision for a file that the edit compressed, or encoded in a format with a quality setting."""
    end, size = edit.versions.end, len(get_file_data(edit.case.end[edit.versions.file]))
    is_compressed = bool(sources) and is_compressed_from(edit, sources[0])
    # A changed tag leaves the encoded content alone, and so does a PDF whose pages were copied.
    coverage = Coverage(end.traits.choices)
    is_copied = all(coverage.covers(change.location) for change in edit.changes) or has_copied_pages(edit, sources)
    if not is_compressed and (is_copied or not has_quality_setting(end.view)):
        return
    mark_checks = build_mark_checks(edit, sources)

    def build_limit_option(argument: str) -> Option:
        limit = round(parse_positive_number(argument))
        # A kilobyte is 1,024 bytes if only that fits the recording.
        binary_limit = round(limit * 1.024 ** math.floor(math.log10(max(limit, 1)) / 3))
        if size > binary_limit:
            raise ValueError(f"the recorded file has {size} bytes")
        checks = [build_storage_check(edit, "size", format_bounds(".", high=limit if size <= limit else binary_limit))]
        return Option(
            f"at-most:{limit}",
            f"At most {limit:,} bytes. Give the limit that the request states. Stronger compression passes too.",
            build_exemptions(end, DETAIL_PATTERNS),
            checks=checks + mark_checks,
            parameter=Parameter("BYTES", build_limit_option, unit="byte", recorded=size),
        )

    similar_size = round(size * (COMPRESSED_SIZE_FACTOR if is_compressed else ORDINARY_SIZE_FACTOR))
    similar_check = build_storage_check(edit, "size", format_bounds(".", high=similar_size))
    options = [
        Option("similar", f"At most {similar_size:,} bytes, at about the recorded quality.", checks=[similar_check])
    ]
    if "sound" in end.view and "video" not in end.view and has_quality_setting(end.view):
        kilobits = max(round(size / BYTES_PER_KILOBIT / max(end.view["duration"], 0.01)), 1)
        options.append(build_bit_rate_option(edit, size, str(kilobits)))
    options += [build_limit_option(str(similar_size)), Option("any", "Any size, at about the recorded quality.")]
    comparison = f", and {sources[0].path} had {len(get_file_data(sources[0])):,}" if is_compressed else ""
    question = f"{get_file_name(edit)} has {size:,} bytes{comparison}. Does the request limit its size?"
    if any(option.name == "bit-rate" for option in options):
        question += " Or does it give a bit rate?"
    yield Decision(edit.build_id("file size"), "size", edit.versions.file, question, options, default="any")
