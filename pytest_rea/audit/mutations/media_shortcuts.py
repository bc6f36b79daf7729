"""Copies of an edited picture, PDF, sound or video that skip the edit, or that have other content in its region."""

import io
from collections.abc import Iterator
from itertools import chain

from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.mutations.overlay import build_file_entry, build_state_with_entry
from pytest_rea.changes.media_sources import MEDIA_READINGS, get_file_data, list_media_sources
from pytest_rea.readings.state import FileEntry

MAX_REGIONS_MUTATED = 2
# Only a change of this many times a grid's tolerance is certainly no encoder's noise.
MIN_GAP_SHARE = 1.5
# The standard deviation of brightness, in levels of 255, from which a picture is not blank.
MIN_CONTRAST = 10


def iterate_region_mutations(end: FileEntry, sources: list[FileEntry]) -> Iterator[tuple[str, str, bytes]]:
    """Yield the family, the description and the bytes of pictures that differ from `end` only where it was edited."""
    from PIL import Image, ImageOps

    from pytest_rea.readings.media.image.pixels import open_picture
    from pytest_rea.readings.media.regions.grey_slack import is_grey
    from pytest_rea.readings.media.regions.picture_edits import (
        Alignment,
        align_source,
        compare_pictures,
        decode_pictures,
    )

    stored = open_picture(get_file_data(end))
    # Another frame, a palette or an orientation would not survive the encoding below.
    if (
        getattr(stored, "n_frames", 1) > 1
        or stored.mode not in ("L", "RGB", "RGBA")
        or "orientation" in end.readings["image/3"]["view"]
    ):
        return
    (picture,) = decode_pictures([get_file_data(end)])
    alignment = align_source(decode_pictures(map(get_file_data, sources)), picture)
    edit = alignment and compare_pictures(alignment, picture, MIN_GAP_SHARE)
    # In a grey picture, the source's colours would only be made grey again.
    if not edit or not edit.is_local or (is_grey(picture) and not is_grey(edit.source.picture)):
        return

    def replace_box(box: tuple[int, int, int, int], content: Image.Image) -> bytes:
        mutated, stream = picture.copy(), io.BytesIO()
        mutated.paste(content, box)
        metadata = {key: stored.info[key] for key in ("exif", "xmp", "dpi", "icc_profile") if key in stored.info}
        mutated.convert(stored.mode).save(stream, stored.format, quality=95, compress_level=1, **metadata)
        return stream.getvalue()

    for box in edit.boxes[:MAX_REGIONS_MUTATED]:
        area_text = f"from x={box[0]}, y={box[1]} to x={box[2]}, y={box[3]}"
        yield "undone", f"that is as its source {area_text}", replace_box(box, edit.source.picture.crop(box))
        # The middle third, since a cover may be drawn a little larger or smaller.
        third = (box[2] - box[0]) // 3
        middle = box[0] + third, box[1], box[2] - third, box[3]
        content = picture.crop(middle)
        mirrored = ImageOps.mirror(content)
        if not edit.find_cover(box) and compare_pictures(Alignment(content, False), mirrored, MIN_GAP_SHARE).boxes:
            yield "near-miss", f"that has other content {area_text}", replace_box(middle, mirrored)


def iterate_blank_pictures(end: FileEntry) -> Iterator[tuple[str, str, bytes]]:
    """Yield a black and a white picture of the size of `end`, unless `end` is nearly of one tone itself."""
    from PIL import Image, ImageStat

    from pytest_rea.readings.media.image.pixels import open_picture

    stored = open_picture(get_file_data(end))
    if stored.format not in ("PNG", "JPEG") or ImageStat.Stat(stored.convert("L")).stddev[0] < MIN_CONTRAST:
        return
    for colour in ("black", "white"):
        stream = io.BytesIO()
        Image.new("L" if stored.mode == "L" else "RGB", stored.size, colour).save(stream, stored.format)
        yield "empty", f"that is all {colour}", stream.getvalue()


def audit_media_shortcuts(judge: MutationGrader, file: str, findings: Findings) -> None:
    case, end = judge.case, judge.case.end[file]
    if end.best_reading not in MEDIA_READINGS or "error" in end.readings[end.best_reading]:
        return
    sources = list_media_sources(case, file)
    if any(source.sha256 == end.sha256 for source in sources):
        return
    mutations = []
    if file not in judge.seed_paths:
        # A right attempt may show that a plain copy will do.
        allowed = {state[file]["sha256"] for state, _ in judge.right_attempts if file in state}
        mutations += [
            ("undone", f"that is a plain copy of {source.path}", source)
            for source in sources
            if source.sha256 not in allowed
        ]
    if end.best_reading == "image/3":
        for family, clause, data in chain(iterate_region_mutations(end, sources), iterate_blank_pictures(end)):
            mutations.append((family, clause, build_file_entry(case, file, data)))
    for family, clause, entry in mutations:
        state = build_state_with_entry(case, file, entry)
        if judge.passes(file, state):
            findings.add(Finding(family, file, passes_a_copy(file, clause), [state], is_of_edit=True))
        else:
            findings.tried[family] += 1
