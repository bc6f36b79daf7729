"""A small edit is compared where it happened, the rest stays guarded, and a plain copy never passes."""

import io
import json
import math
import wave
from array import array
from functools import cache

import av
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageOps

from pytest_rea import audit_task, export
from pytest_rea.bundles.extras import find_required_extras
from pytest_rea.bundles.verifier import load_verifier, verifier_rows
from pytest_rea.readings import get_readings, subprocess_reader
from pytest_rea.readings.options import list_option_errors
from pytest_rea.views.files import MemoryFiles
from tests.readings.files import zipped
from tests.readings.media.test_media import TUNE, clip, convert_media
from tests.readings.media.test_pdf import DRAWING, FORM
from tests.readings.media_files import encoded, scene
from tests.recordings.score import with_task

PHOTO = scene(1, (600, 400))
ACCOUNT_LINE = "BT /F 12 Tf 40 150 Td (Account: {}) Tj ET "


def add_caption(text, picture=PHOTO, font_size=16):
    captioned = picture.copy()
    ImageDraw.Draw(captioned).text(
        (20, 150), text, "white", ImageFont.load_default(font_size), stroke_width=1, stroke_fill="black"
    )
    return captioned


def draw_box(picture, box, colour="black"):
    covered = picture.copy()
    covered.paste(colour, box)
    return covered


def apply_gain(get_gain):
    """Return TUNE with each sample multiplied by `get_gain` of its time in seconds."""
    samples = array("h", (int(sample * get_gain(index / 16000)) for index, sample in enumerate(array("h", TUNE[44:]))))
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(samples.tobytes())
    return stream.getvalue()


def build_pdf(drawing):
    return FORM.replace(DRAWING.encode(), drawing.encode())


@pytest.fixture(autouse=True)
def read_in_this_process(monkeypatch):
    """Starting a subprocess for each reading would take most of these tests' time."""

    def run_reader(module_name, data, options_json):
        return json.dumps(subprocess_reader.build_response(module_name, data, json.loads(options_json)))

    monkeypatch.setattr(subprocess_reader, "run_reader", cache(run_reader))


@pytest.fixture
def assert_verdicts(drafted, passes):
    """Draft the export of `end` as `name`, and grade `right` and `wrong`, which map names to the file's content."""

    def check(prompt, seed, name, end, right, wrong):
        case = drafted(prompt, seed, {name: end})
        verdicts = {label: passes(case, seed | {name: data}) for label, data in (right | wrong).items()}
        assert verdicts == dict.fromkeys(right, True) | dict.fromkeys(wrong, False)
        return case

    return check


def test_a_caption_needs_its_digits_and_an_undamaged_rest(assert_verdicts):
    captioned = add_caption("Lot 2026")
    case = assert_verdicts(
        "Caption a.jpg, as b.jpg.",
        {"Pictures/a.jpg": encoded(PHOTO, "JPEG")},
        "Pictures/b.jpg",
        encoded(captioned, "JPEG", quality=90),
        right={"quality 50": encoded(captioned, "JPEG", quality=50)},
        wrong={
            "other digit": encoded(add_caption("Lot 2028"), "JPEG", quality=90),
            "spot": encoded(draw_box(captioned, (400, 300, 405, 305)), "JPEG", quality=90),
            "copy": encoded(PHOTO, "JPEG"),
        },
    )
    assert not audit_task(case).survivors
    lax_check = {"kind": "matches_end", "file": "Pictures/b.jpg", "reading": "image/3", "scope": ["/width"]}
    report = audit_task(with_task(case, {"name": "edit", "prompt": "Caption it.", "checks": [lax_check]})).explain()
    for clause in ("is a plain copy of Pictures/a.jpg", "is as its source from x=", "has other content from x="):
        assert clause in report


def test_a_caption_on_a_scaled_picture_needs_its_digits(assert_verdicts):
    def build_picture(text, method=Image.Resampling.LANCZOS):
        return encoded(add_caption(text, PHOTO.resize((450, 300), method)), "JPEG", quality=90)

    seed = {"Pictures/a.jpg": encoded(PHOTO, "JPEG")}
    right, wrong = build_picture("2026", Image.Resampling.BILINEAR), build_picture("2028")
    end = build_picture("2026")
    assert_verdicts("Scale and caption it.", seed, "Pictures/b.jpg", end, {"bilinear": right}, {"other digit": wrong})


@pytest.mark.parametrize(
    ("prompt", "is_size_open"), [("Hide the number.", True), ("Fill from 16, 148 to 100, 172.", False)]
)
def test_a_box_over_text_may_be_larger_unless_the_prompt_places_it(drafted, passes, prompt, is_size_open):
    screenshot = add_caption("40318826", Image.new("RGB", (300, 200), "white"))

    def build_home(box, colour="black"):
        return {"Pictures/a.png": encoded(draw_box(screenshot, box, colour))}

    case = drafted(prompt, {"Pictures/a.png": encoded(screenshot)}, build_home((16, 148, 100, 172)))
    assert passes(case, build_home((13, 145, 103, 175))) == is_size_open
    assert not passes(case, build_home((16, 148, 84, 172)))
    assert not passes(case, build_home((16, 120, 100, 172)))
    assert not passes(case, build_home((16, 148, 100, 172), "navy"))


def test_a_redaction_may_be_roomier_but_must_cover_and_remove_its_text(assert_verdicts):
    def redact(box, digits=""):
        return build_pdf(ACCOUNT_LINE.format(digits) + f"{box} re f")

    assert_verdicts(
        "Redact the number.",
        {"Documents/a.pdf": build_pdf(ACCOUNT_LINE.format("40318826"))},
        "Documents/b.pdf",
        redact("89 147 56 13"),
        right={"roomier": redact("88 144 60 19")},
        wrong={"text kept": redact("89 147 56 13", "40318826"), "short": redact("89 147 40 13")},
    )


def test_a_silence_is_checked_to_a_fraction_of_a_second(assert_verdicts, tmp_path):
    def silence(*spans):
        return apply_gain(lambda seconds: not any(start <= seconds < end for start, end in spans))

    case = assert_verdicts(
        "Silence the name.",
        {"Music/a.wav": TUNE},
        "Music/b.wav",
        silence((1, 1.2)),
        right={"wider": silence((0.99, 1.21))},
        wrong={"later": silence((1.15, 1.35)), "dropout": silence((1, 1.2), (2.4, 2.55))},
    )
    verifier = load_verifier(export(case, tmp_path / "bundle").directory / "artifacts/edit-check/verify.py")
    files = MemoryFiles({"Music/a.wav": TUNE, "Music/b.wav": silence((1, 1.2), (2.4, 2.55))})
    assert "loudness differs near 0:02." in json.dumps(verifier_rows(verifier, case, files, case.capture.host))


def test_a_fade_may_have_another_curve_but_not_another_length(assert_verdicts):
    def fade(seconds, curve=lambda share: share):
        return apply_gain(lambda time: curve(min(1, (3 - time) / seconds)))

    right = {"s-curve": fade(1, lambda share: share**2 * (3 - 2 * share))}
    assert_verdicts("Fade it out.", {"Music/a.wav": TUNE}, "Music/b.wav", fade(1), right, {"short": fade(0.4)})


def test_a_whistle_above_the_likeness_must_be_removed(assert_verdicts):
    whistle = (round(2000 * math.sin(2 * math.pi * 6000 * index / 16000)) for index in range(48_000))
    source = TUNE[:44] + array("h", map(sum, zip(array("h", TUNE[44:]), whistle, strict=True))).tobytes()
    end = apply_gain(lambda seconds: 0.97)
    wrong = {"saved again": convert_media(source, "wav", "pcm_s16le")}
    assert_verdicts("Remove the whistle.", {"Music/a.wav": source}, "Music/b.wav", end, {"louder": TUNE}, wrong)


def test_a_stated_bit_rate_is_required(assert_verdicts):
    def encode_mp3(bit_rate, rate=16000):
        data = io.BytesIO()
        with av.open(data, "w", "mp3") as output, av.open(io.BytesIO(TUNE)) as sound:
            stream = output.add_stream("mp3", rate=rate, layout="mono", bit_rate=bit_rate)
            for frame in (*sound.decode(audio=0), None):
                output.mux(stream.encode(frame))
        return data.getvalue()

    right, wrong = {"32 kHz": encode_mp3(96_000, 32000)}, {"lower": encode_mp3(64_000), "higher": encode_mp3(128_000)}
    assert_verdicts("Convert it at 96 kbps.", {"Music/a.wav": TUNE}, "Music/b.mp3", encode_mp3(96_000), right, wrong)


def test_a_caption_in_a_video_needs_its_digits(assert_verdicts):
    def build_clip(text, codec="libx264"):
        def draw_text(frame):
            ImageDraw.Draw(frame).text(
                (10, 95), text, "white", ImageFont.load_default(16), stroke_width=1, stroke_fill="black"
            )
            return frame

        return clip(codec, alter=draw_text, sound=None)

    right, wrong = {"MPEG-4": build_clip("2026", "mpeg4")}, {"other digit": build_clip("2028")}
    assert_verdicts("Caption it.", {"Videos/a.mp4": clip(sound=None)}, "Videos/b.mp4", build_clip("2026"), right, wrong)


@pytest.mark.parametrize("prompt", ["Compress it to under 14 KB.", "Compress it."])
def test_a_compressed_file_must_be_small(assert_verdicts, prompt):
    files = {quality: encoded(PHOTO, "JPEG", quality=quality) for quality in (30, 40, 80, 95)}
    assert len(files[40]) < 14_000 < len(files[80])
    right, wrong = {"smaller": files[30]}, {"too large": files[80], "copy": files[95]}
    assert_verdicts(prompt, {"Pictures/a.jpg": files[95]}, "Pictures/b.jpg", files[40], right, wrong)


def test_a_copy_fails_where_only_the_encoding_changed(assert_verdicts):
    source = encoded(PHOTO, "JPEG")
    end, again = (encoded(PHOTO, "JPEG", progressive=True, quality=quality) for quality in (75, 76))
    assert_verdicts(
        "Export it for the web.", {"Pictures/a.jpg": source}, "Pictures/b.jpg", end, {"again": again}, {"copy": source}
    )


def test_a_copy_fails_where_only_an_open_choice_changed(assert_verdicts):
    def resample(rate):
        return convert_media(TUNE, "wav", "pcm_s16le", rate)

    wrong = {"copy": TUNE, "other rate": resample(32000)}
    assert_verdicts("Convierte el archivo.", {"Music/a.wav": TUNE}, "Music/b.wav", resample(22050), {}, wrong)


def test_a_palette_may_differ_within_the_stated_count(assert_verdicts):
    source = ImageOps.posterize(PHOTO, 7)
    right = {"refined": encoded(source.quantize(200, kmeans=2))}
    wrong = {"more colours": encoded(source.quantize(256)), "copy": encoded(source)}
    end = encoded(source.quantize(200))
    assert_verdicts(
        "Reduce it to 200 colours.", {"Pictures/a.png": encoded(source)}, "Pictures/b.png", end, right, wrong
    )


def test_a_grey_thumbnail_may_use_another_formula_and_be_stored_as_rgb(assert_verdicts):
    thumbnail = ImageOps.fit(PHOTO, (200, 200))
    grey, rec_709 = thumbnail.convert("L"), thumbnail.convert("L", (0.2126, 0.7152, 0.0722, 0))
    assert_verdicts(
        "Make a square greyscale thumbnail.",
        {"Pictures/a.png": encoded(PHOTO)},
        "Pictures/b.png",
        encoded(grey),
        right={"Rec. 709 as RGB": encoded(rec_709.convert("RGB"))},
        wrong={
            "colour": encoded(thumbnail),
            "mirrored": encoded(ImageOps.mirror(grey)),
            "darker": encoded(grey.point(lambda level: level * 0.8)),
        },
    )


def test_a_slide_may_be_exported_at_any_size_but_in_its_proportions(assert_verdicts):
    def export_slide(title, size=(640, 360)):
        return encoded(add_caption(title, Image.new("RGB", (640, 360), "lightgreen"), 32).resize(size))

    assert_verdicts(
        "Export the slide.",
        {"Documents/notes.txt": b"Plan"},
        "Documents/slide.png",
        export_slide("Seed swap 2026"),
        right={"small": export_slide("Seed swap 2026", (320, 180))},
        wrong={
            "stale": export_slide("Seed swap 2028"),
            "other slide": export_slide("Leftovers", (320, 180)),
            "squashed": export_slide("Seed swap 2026", (360, 360)),
        },
    )


def test_written_members_of_nested_archives_are_read_by_their_readings(assert_verdicts):
    def pack(pdf=FORM, table="a,b\n1,2\n", quality=90):
        inner = zipped({"photo.jpg": encoded(PHOTO, "JPEG", quality=quality)})
        return zipped({"form.pdf": pdf, "table.csv": table, "inner.zip": inner})

    case = assert_verdicts(
        "Pack them.",
        {"Documents/notes.txt": b"Plan"},
        "Documents/all.zip",
        pack(),
        right={"saved again": pack(FORM.replace(b"(One)", b"(Two)"), '"a","b"\n1,2\n', 60)},
        wrong={
            "other cell": pack(table="a,b\n1,3\n"),
            "other field": pack(FORM.replace(b"(Ada)", b"(Bo)")),
            "no PDF": pack(b"junk"),
        },
    )
    assert find_required_extras(case) == {"pdf"}


def test_a_member_that_reads_like_its_source_is_held_to_its_bytes(assert_verdicts):
    source, compressed = (encoded(PHOTO, "JPEG", quality=quality) for quality in (95, 60))
    wrong = {"copy": zipped({"a.jpg": source})}
    assert_verdicts(
        "Compress and pack it.", {"Pictures/a.jpg": source}, "Pictures/a.zip", zipped({"a.jpg": compressed}), {}, wrong
    )


@pytest.mark.parametrize(
    ("reading", "options", "message"),
    [
        ("image/3", {"regions": [{"box": [5, 5, 1, 9]}]}, "left less than right"),
        ("media/2", {"regions": [{}]}, "must have `box` or `seconds`"),
        ("archive", {"members": {"a": {"reading": "nothing"}}}, "the name of a reading"),
        ("archive", {"members": {"a": {"reading": "pdf/2", "reading_options": {"detail": 1}}}}, "true or false"),
    ],
)
def test_invalid_options_are_refused(reading, options, message):
    assert message in list_option_errors(get_readings()[reading], options)[0]


@pytest.mark.parametrize(
    "edit_whole",
    [
        lambda picture: picture.crop((0, 130, 400, 400)),
        lambda picture: picture.convert("L").convert("RGB"),
        lambda picture: picture.point(lambda level: level // 2),
        lambda picture: ImageOps.expand(picture, 30, "black"),
    ],
    ids=["crop", "grey", "darker", "border"],
)
def test_a_caption_is_compared_closely_beside_an_edit_of_the_whole_picture(drafted, passes, edit_whole):
    def build_files(caption, quality=90):
        return {"Pictures/a.jpg": encoded(add_caption(caption, edit_whole(PHOTO)), "JPEG", quality=quality)}

    case = drafted("Edit it.", {"Pictures/a.jpg": encoded(PHOTO, "JPEG", quality=90)}, build_files("Harvest 2026"))
    assert passes(case, build_files("Harvest 2026", quality=70))
    assert not passes(case, build_files("Harvest 2028"))


def test_each_caption_of_many_pictures_is_compared_closely(drafted, passes):
    def build_files(caption, quality=90):
        data = encoded(add_caption(caption, PHOTO.crop((0, 0, 300, 260))), "JPEG", quality=quality)
        return {f"Pictures/{index}.jpg": data for index in range(13)}

    end = build_files("Harvest 2026")
    case = drafted("Caption them all.", build_files(""), end)
    assert passes(case, build_files("Harvest 2026", quality=70))
    assert not passes(case, end | {"Pictures/7.jpg": build_files("Harvest 2028")["Pictures/7.jpg"]})


def test_a_stated_gain_is_required_to_the_decibel(drafted, passes):
    def build_files(decibels):
        return {"Music/a.wav": apply_gain(lambda _: 10 ** (decibels / 20))}

    case = drafted("Lower the volume by 3 dB.", build_files(0), build_files(-3))
    assert passes(case, build_files(-3.2))
    assert not passes(case, build_files(-2))
    assert not passes(case, build_files(-4))


def build_xmp(author):
    return (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<rdf:Description><dc:creator><rdf:Seq><rdf:li>{author}</rdf:li></rdf:Seq></dc:creator></rdf:Description>"
        "</rdf:RDF>"
    ).encode()


def build_tagged_picture(author, xmp_author):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = author
    return {"Pictures/a.jpg": encoded(PHOTO, "JPEG", exif=exif, xmp=build_xmp(xmp_author))}


def build_tagged_pdf(author, xmp_author):
    data = FORM.replace(b"/Producer(One)", b"/Author(%b)" % author.encode())
    data = data.replace(b"/Type/Catalog", b"/Type/Catalog/Metadata 15 0 R").replace(b"trailer\n<</Size 15", b"@@")
    packet = b"15 0 obj\n<</Type/Metadata/Subtype/XML>>stream\n%b\nendstream\nendobj\n" % build_xmp(xmp_author)
    return {"Documents/a.pdf": data.replace(b"@@", packet + b"trailer\n<</Size 16")}


@pytest.mark.parametrize("build_files", [build_tagged_picture, build_tagged_pdf])
def test_a_replaced_author_may_not_remain_in_xmp(drafted, passes, build_files):
    case = drafted('Set the author to "Bo".', build_files("Ada", "Ada"), build_files("Bo", "Bo"))
    assert passes(case, build_files("Bo", ""))
    assert not passes(case, build_files("Bo", "Ada"))
    case = drafted('Set the author to "Bo".', build_files("Ada", "Ada"), build_files("Bo", "Ada"))
    assert passes(case, build_files("Bo", "Bo"))


def test_a_brief_silence_is_required_beside_a_change_of_gain(drafted, passes):
    def build_files(start, end):
        return {"Music/a.wav": apply_gain(lambda seconds: 0 if start <= seconds < end else 0.5)}

    case = drafted("Halve the volume and silence the name.", {"Music/a.wav": TUNE}, build_files(1, 1.2))
    assert passes(case, build_files(0.99, 1.21))
    assert not passes(case, build_files(0, 0))


def test_a_caption_is_compared_closely_under_a_size_limit(drafted, passes):
    def build_files(caption, quality):
        return {"Pictures/a.jpg": encoded(add_caption(caption), "JPEG", quality=quality)}

    case = drafted("Caption it, and keep it under 90 KB.", build_files("", 95), build_files("Harvest 2026", 70))
    assert passes(case, build_files("Harvest 2026", 50))
    assert not passes(case, build_files("Harvest 2028", 70))
