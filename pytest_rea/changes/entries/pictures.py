"""What an edit did to the pixels of a picture: its geometry, its tone and the regions that were painted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image, ImageChops, ImageStat

from pytest_rea.changes.entries.entry import DiffEntry
from pytest_rea.changes.media_sources import get_file_data
from pytest_rea.changes.value_summaries import escape_text, join_within
from pytest_rea.readings.media.image.perceptual_hash import split_planes
from pytest_rea.readings.media.regions.added_marks import find_added_marks, find_offset
from pytest_rea.readings.media.regions.picture_edits import (
    MAX_THUMBNAIL_DIFFERENCE,
    Alignment,
    build_thumbnail,
    compare_pictures,
    crop_to_aspect,
    decode_pictures,
)
from pytest_rea.readings.state import FileEntry

TRANSPOSITIONS = {
    None: "",
    Image.Transpose.ROTATE_270: "rotated 90° clockwise",
    Image.Transpose.ROTATE_90: "rotated 90° anticlockwise",
    Image.Transpose.ROTATE_180: "rotated 180°",
    Image.Transpose.FLIP_LEFT_RIGHT: "flipped horizontally",
    Image.Transpose.FLIP_TOP_BOTTOM: "flipped vertically",
    Image.Transpose.TRANSPOSE: "rotated 90° clockwise and flipped horizontally",
    Image.Transpose.TRANSVERSE: "rotated 90° clockwise and flipped vertically",
}
SAMPLE_SIZE = (256, 256)
# The least change of a measurement that is reported, in percent of its range.
MIN_TONE_CHANGE = 1.5
LIST_LENGTH = 200


class Geometry(NamedTuple):
    """A way in which a picture may have been made from `source`."""

    # The mean difference of their thumbnails, in levels.
    difference: float
    source: FileEntry
    # The source after `steps`, at the size of the edited picture.
    picture: Image.Image
    steps: list[str]
    is_scaled: bool = False


def format_size(size: Sequence[int]) -> str:
    return f"{size[0]} × {size[1]} px"


def format_box(box: Sequence[float], unit: str) -> str:
    left, top, right, bottom = map(round, box)
    return f"{right - left} × {bottom - top} {unit} at ({left}, {top})"


def measure_difference(first: Image.Image, second: Image.Image) -> float:
    return ImageStat.Stat(ImageChops.difference(build_thumbnail(first), build_thumbnail(second))).mean[0]


def list_geometries(source: FileEntry, picture: Image.Image, end: Image.Image) -> Iterator[Geometry]:
    """Yield the ways in which `picture`, which is that of `source`, may have become `end`."""
    sample = picture.resize((max(picture.width // 8, 64), max(picture.height // 8, 64)), Image.Resampling.BOX)
    sample = sample if min(picture.size) >= 8 * 64 else picture

    def measure_transposition(method: Image.Transpose | None) -> float:
        return measure_difference(crop_to_aspect(sample if method is None else sample.transpose(method), end.size), end)

    method = min(TRANSPOSITIONS, key=measure_transposition)
    turned = picture if method is None else picture.transpose(method)
    crop = crop_to_aspect(turned, end.size)
    for part in (crop,) if crop is turned else (crop, turned):
        steps = [TRANSPOSITIONS[method]] if method is not None else []
        if part is not turned:
            steps.append(f"cropped about its centre to {format_size(part.size)}")
        if part.size != end.size:
            verb = "scaled" if part is crop else "stretched"
            steps.append(f"{verb} from {format_size(part.size)} to {format_size(end.size)}")
        resized = part.resize(end.size, Image.Resampling.LANCZOS)
        yield Geometry(measure_difference(resized, end), source, resized, steps, turned.size != end.size)
    if picture.size == end.size:
        return
    plane, end_plane = split_planes(picture)[0], split_planes(end)[0]
    if offset := find_offset(plane, end_plane):
        box = (*offset, offset[0] + end.width, offset[1] + end.height)
        crop = picture.crop(box)
        yield Geometry(measure_difference(crop, end), source, crop, [f"cropped to {format_box(box, 'px')}"])
    elif offset := find_offset(end_plane, plane):
        framed = end.convert("RGB")
        framed.paste(picture.convert("RGB"), offset)
        step = f"placed at {offset} on a canvas of {format_size(end.size)}"
        yield Geometry(measure_difference(framed, end), source, framed, [step])


def measure_tone(picture: Image.Image) -> dict[str, float]:
    """Return the mean brightness, the contrast, the mean saturation and the mean opacity of `picture`, in percent."""
    sample = picture.resize(SAMPLE_SIZE, Image.Resampling.NEAREST).convert("RGBA")
    brightness = ImageStat.Stat(sample.convert("L"))
    levels = {
        "brightness": brightness.mean[0],
        "contrast": 2 * brightness.stddev[0],
        "saturation": ImageStat.Stat(sample.convert("RGB").convert("HSV")).mean[1],
        "opacity": ImageStat.Stat(sample).mean[3],
    }
    return {name: level / 2.55 for name, level in levels.items()}


def format_mean_colour(picture: Image.Image) -> str:
    return "#" + picture.convert("RGB").resize((1, 1), Image.Resampling.BOX).tobytes().hex()


def describe_tone(source: Image.Image, end: Image.Image) -> str:
    old, new = measure_tone(source), measure_tone(end)
    names = [name for name in old if abs(old[name] - new[name]) >= MIN_TONE_CHANGE]
    changes = [f"{name} {old[name]:.0f}% → {new[name]:.0f}%" for name in names]
    if "saturation" in names and new["saturation"] < 1:
        changes.insert(0, "made grey")
    elif "saturation" in names or not names:
        changes.append(f"mean colour {format_mean_colour(source)} → {format_mean_colour(end)}")
    return ", ".join(changes)


def list_picture_entries(end_entry: FileEntry, sources: Sequence[FileEntry]) -> Iterator[DiffEntry]:
    """Yield how the picture of `end_entry` differs from the one of `sources` that it is most like."""
    for end in decode_pictures([get_file_data(end_entry)]):
        pictures = [(source, picture) for source in sources for picture in decode_pictures([get_file_data(source)])]
        geometries = (geometry for source, picture in pictures for geometry in list_geometries(source, picture, end))
        best = min(geometries, key=lambda geometry: geometry.difference, default=None)
        if best is None or best.difference > MAX_THUMBNAIL_DIFFERENCE:
            for source, picture in pictures:
                if source.path == end_entry.path or (picture.size == end.size and len(pictures) == 1):
                    tone = describe_tone(picture, end)
                    yield DiffEntry("picture", f"differs throughout from {escape_text(source.path)}: {tone}")
            return
        origin = [f"made from {escape_text(best.source.path)}"] if best.source.path != end_entry.path else []
        if origin or best.steps:
            yield DiffEntry("picture", ", ".join([*origin, *best.steps]))
        edit = compare_pictures(Alignment(best.picture, best.is_scaled), end)
        boxes = edit.boxes if edit.is_local else find_added_marks([best.picture], end)
        if not edit.is_local or (not boxes and best.difference >= MIN_TONE_CHANGE):
            yield DiffEntry("whole picture", describe_tone(best.picture, end))
        if boxes:
            regions = (
                f"{format_box(box, 'px')}, mean colour "
                f"{format_mean_colour(best.picture.crop(box))} → {format_mean_colour(end.crop(box))}"
                for box in boxes
            )
            yield DiffEntry("changed regions", join_within(regions, len(boxes), LIST_LENGTH, "; "))
