"""What a picture's file says about it."""

import io

from PIL import ExifTags, Image, ImageCms

from pytest_rea.readings.media.image.embedded_metadata import (
    decode_text,
    find_conflicts,
    format_angle,
    join_values,
    read_iptc,
    read_xmp,
)
from pytest_rea.readings.normalization import present

EXIF_TAGS = {
    "description": ExifTags.Base.ImageDescription,
    "author": ExifTags.Base.Artist,
    "copyright": ExifTags.Base.Copyright,
    "make": ExifTags.Base.Make,
    "model": ExifTags.Base.Model,
    "taken": ExifTags.Base.DateTimeOriginal,
    "serial_number": ExifTags.Base.BodySerialNumber,
    "owner": ExifTags.Base.CameraOwnerName,
    "lens": ExifTags.Base.LensModel,
}
# Windows writes these, in UTF-16.
WINDOWS_TAGS = {
    "title": ExifTags.Base.XPTitle,
    "author": ExifTags.Base.XPAuthor,
    "comment": ExifTags.Base.XPComment,
    "keywords": ExifTags.Base.XPKeywords,
}
TEXT_KEYS = ("title", "description", "author", "copyright", "comment")
GPS_TAGS = (ExifTags.GPS.GPSLatitudeRef, ExifTags.GPS.GPSLongitudeRef)
# What programs write when nobody chose a resolution.
UNCHOSEN_DPI = (0, 1, 72, 96)


def format_tag_value(value: object) -> str:
    if isinstance(value, str) and max(value, default="") <= "\xff":
        # Pillow decodes EXIF text as Latin-1, though most programs write UTF-8.
        value = value.encode("latin-1")
    text = decode_text(value) if isinstance(value, bytes) else str(value)
    return text.strip("\0 \n")


def read_user_comment(value: object) -> str:
    """Return the text of EXIF's UserComment, whose first eight bytes name its encoding."""
    if not isinstance(value, bytes):
        return format_tag_value(value)
    if not value.startswith(b"UNICODE"):
        return format_tag_value(value[8:])
    # The byte order is not recorded. Zero bytes are mostly the high bytes of Latin letters.
    is_big_endian = value[8::2].count(0) > value[9::2].count(0)
    return value[8:].decode("utf-16-be" if is_big_endian else "utf-16-le", errors="replace").strip("\0\ufeff \n")


def format_gps_position(exif: Image.Exif) -> str:
    """Such as `53.80000 N, 1.55000 W`."""
    gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
    angles = []
    for direction in GPS_TAGS:
        # Degrees, minutes and seconds are under the tag after the direction's.
        if isinstance(parts := gps.get(direction + 1), tuple):
            angles.append(format_angle(list(map(float, parts)), format_tag_value(gps.get(direction, ""))))
    return ", ".join(angles)


def read_tags(picture: Image.Image) -> dict[str, str]:
    """Return each tag from the first that has it of EXIF, the format's own text, XMP, IPTC and Windows's tags."""
    exif = picture.getexif()
    stated = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    tags = {"comment": read_user_comment(stated.get(ExifTags.Base.UserComment, ""))}
    for name, tag in WINDOWS_TAGS.items():
        if isinstance(stated.get(tag), bytes):
            tags[name] = join_values(name, stated[tag].decode("utf-16-le", errors="replace").strip("\0").split(";"))
    tags |= read_iptc(picture) | read_xmp(picture)
    own_text = {str(key).lower(): value for key, value in picture.info.items() if str(key).lower() in TEXT_KEYS}
    tags |= present(**{name: format_tag_value(value) for name, value in own_text.items()})
    tags |= present(**{name: format_tag_value(stated[tag]) for name, tag in EXIF_TAGS.items() if tag in stated})
    return present(**tags | present(place=format_gps_position(exif)))


def read_conflicting_tags(picture: Image.Image) -> dict[str, str]:
    """Return the values in XMP and IPTC that another value of the same tag hides."""
    return find_conflicts(read_tags(picture), [read_xmp(picture), read_iptc(picture)])


def read_dpi(picture: Image.Image) -> int | None:
    across = float(picture.info.get("dpi", [0])[0])
    # A fraction with a zero below it is not a number, and fails this test.
    return round(across) if across > 0 and round(across) not in UNCHOSEN_DPI else None


def read_profile_name(picture: Image.Image) -> str | None:
    """Return the name of the colour profile, or None for sRGB, which is the default."""
    if not (embedded := picture.info.get("icc_profile")):
        return None
    if not isinstance(embedded, bytes):
        return "damaged"
    try:
        name = ImageCms.getProfileDescription(io.BytesIO(embedded)).strip()
    except ImageCms.PyCMSError:
        return "damaged"
    return None if "sRGB" in name else name
