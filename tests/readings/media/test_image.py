import struct
import zlib

import pytest
from PIL import ExifTags, Image, ImageCms, ImageEnhance, ImageFilter, ImageOps, PngImagePlugin

from pytest_rea.grading.similarity import distance_between
from pytest_rea.readings.media.image.pixels import digest_painted_pixels
from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, read_as
from tests.readings.media_files import encoded, guard, scene

XCF = DATA / "xcf"
OTHER_CONTENT = {
    "flipped": ImageOps.mirror,
    "cropped": lambda picture: picture.resize(picture.size, box=(8, 5, *picture.size)),
    "grey": lambda picture: picture.convert("L").convert("RGB"),
    "darker": lambda picture: ImageEnhance.Brightness(picture).enhance(0.9),
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(2)),
}


def read_image(data):
    return read_as("image/3", "file", data)


def read_layers(name):
    return read_as("layers/2", name, (XCF / name).read_bytes())


def build_16_bit_png(colour_type, samples):
    """One row of two pixels, with 16 bits a sample."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", 2, 1, 16, colour_type, 0, 0, 0)
    row = zlib.compress(struct.pack(f">x{len(samples)}H", *samples))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", row) + chunk(b"IEND", b"")


def build_16_bit_tiff(order, samples, compressed):
    strip = struct.pack(f"{order}6H", *samples)
    strip = zlib.compress(strip) if compressed else strip
    tags = {256: 2, 257: 1, 258: 16, 259: 8 if compressed else 1, 262: 2, 273: 110, 277: 3, 279: len(strip)}
    entries = b"".join(struct.pack(f"{order}HHIHH", tag, 3, 1, value, 0) for tag, value in tags.items())
    return {"<": b"II", ">": b"MM"}[order] + struct.pack(f"{order}HIH", 42, 8, len(tags)) + entries + bytes(4) + strip


@pytest.mark.parametrize("seed", range(3))
def test_a_likeness_survives_another_interpolation_and_quality(seed):
    large = scene(seed, (900, 600))
    recorded = encoded(large.resize((300, 200), Image.Resampling.LANCZOS), "JPEG", quality=95)
    other = encoded(large.resize((300, 200), Image.Resampling.BILINEAR), "JPEG", quality=40, progressive=True)
    assert "pixels" not in read_image(recorded)
    assert guard("image/3", recorded, other).passed


@pytest.mark.parametrize("change", OTHER_CONTENT)
def test_a_likeness_does_not_survive_other_content(change):
    for picture in map(scene, range(3)):
        verdict = guard("image/3", encoded(picture, "JPEG"), encoded(OTHER_CONTENT[change](picture), "JPEG"))
        assert verdict.outcome == "failed"


def test_a_failure_gives_the_distance_and_no_signature():
    found = guard("image/3", encoded(scene(1), "JPEG"), encoded(scene(2), "JPEG")).found
    assert "/likeness changed from the recorded one to one at a distance of" in found
    assert len(found) < 200


@pytest.mark.parametrize("other", ["likeness:1:AAAA", "likeness:1:A", "text", 3, None])
def test_what_is_no_likeness_is_infinitely_far(other):
    assert distance_between(read_image(encoded(scene(1)))["likeness"], other) == float("inf")


def test_a_lossless_picture_is_exact():
    picture, touched = scene(1), scene(1)
    touched.putpixel((5, 5), (1, 2, 3))
    assert guard("image/3", encoded(picture), encoded(picture.convert("RGBA"), compress_level=1)).passed
    assert "/pixels changed" in guard("image/3", encoded(picture), encoded(touched)).found
    assert read_image(encoded(picture, "WEBP", lossless=True))["pixels"] == read_image(encoded(picture))["pixels"]
    assert "pixels" not in read_image(encoded(picture, "WEBP"))


@pytest.mark.parametrize(("colour_type", "count"), [(0, 2), (2, 6), (4, 4), (6, 8)])
def test_every_low_byte_of_a_deep_picture_counts(colour_type, count):
    samples = [0x1234 + 0x1111 * place for place in range(count)]
    altered = [[sample + (place == at) for place, sample in enumerate(samples)] for at in range(count)]
    readings = [read_image(build_16_bit_png(colour_type, each)) for each in (samples, *altered)]
    assert readings[0]["depth"] == 16
    assert len({reading["pixels"] for reading in readings}) == count + 1


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compressed", [False, True])
def test_deep_pixels_are_the_same_in_any_format(order, compressed):
    samples = [0x0102, 0x0304, 0x0506, 0x0708, 0x090A, 0x0B0C]
    assert (
        read_image(build_16_bit_tiff(order, samples, compressed))["pixels"]
        == read_image(build_16_bit_png(2, samples))["pixels"]
    )


def test_a_picture_is_read_upright_with_its_tags():
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Ada"})
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (53.0, 48.0, 0.0), 3: "W", 4: (1.0, 33.0, 0.0)}
    reading = read_image(encoded(scene(1), "JPEG", exif=exif, dpi=(300, 300)))
    turned = read_image(encoded(scene(1).transpose(Image.Transpose.ROTATE_270), "JPEG"))
    assert reading.items() >= {"format": "JPEG", "width": 200, "height": 300, "orientation": 6, "dpi": 300}.items()
    assert reading["tags"] == {"author": "Ada", "place": "53.80000 N, 1.55000 W"}
    assert distance_between(reading["likeness"], turned["likeness"]) < 5


def test_what_an_encoder_says_of_itself_is_invisible():
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", "an editor")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert read_image(encoded(scene(1), pnginfo=text, icc_profile=profile, dpi=(72, 72))) == read_image(
        encoded(scene(1))
    )


@pytest.mark.parametrize(("mode", "name"), [("L", "greyscale"), ("LA", "greyscale"), ("P", "indexed"), ("RGBA", "RGB")])
def test_modes(mode, name):
    assert read_image(encoded(scene(1).convert(mode)))["mode"] == name


def test_transparency_is_not_white():
    clear = read_image(encoded(Image.new("RGBA", (40, 40))))
    assert clear["transparent"]
    assert (
        distance_between(clear["likeness"], read_image(encoded(Image.new("RGB", (40, 40), "white")))["likeness"]) > 200
    )


def test_an_animation_has_its_frames_and_their_times():
    frames = [Image.new("RGB", (8, 8), colour) for colour in ("red", "green", "blue")]
    reading = read_image(
        encoded(frames[0], "GIF", save_all=True, append_images=frames[1:], duration=[50, 60, 70], loop=0)
    )
    assert [frame["milliseconds"] for frame in (reading, *reading["later_frames"])] == [50, 60, 70]
    assert reading["later_frames"][1]["pixels"] == read_image(encoded(frames[2]))["pixels"]
    assert reading["repeats"] == "forever"


def test_xcf_layers():
    caption, weather, sky = read_layers("day.xcf")["layers"]
    assert caption.items() >= {"visible": False, "text": 'Café "noon"\nto six', "font_size": 12}.items()
    assert weather["layers"][0].items() >= {"name": "Sun", "opacity": 0.6, "mode": "multiply", "x": 60}.items()
    assert "mask" in weather["layers"][0]
    with Image.open(XCF / "sky.png") as exported:
        assert sky["pixels"] == digest_painted_pixels(exported.convert("RGBA"), 0, 0)
    assert read_layers("day-indexed.xcf")["mode"] == "indexed"


def test_xcf_shows_paint_and_no_selection():
    assert read_layers("day-selected.xcf") == read_layers("day.xcf")
    verdict = guard("layers/2", (XCF / "day.xcf").read_bytes(), (XCF / "day-painted.xcf").read_bytes())
    assert verdict.found.startswith("that layer Sky pixels changed")


def test_an_xcf_file_that_is_cut_short_is_unreadable():
    data = (XCF / "day.xcf").read_bytes()
    for length in range(14, len(data) - 100, 97):
        with pytest.raises(Unreadable, match="damaged"):
            read_as("layers/2", "day.xcf", data[:length])
