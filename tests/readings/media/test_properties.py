"""Properties that a person sees or sets, and that a library does not report by itself."""

import io
import struct

import av
import pytest
from av.stream import Disposition
from PIL import ExifTags, Image, ImageOps

from pytest_rea.grading.similarity import describe_distance, distance_between
from pytest_rea.readings.media.audio_video import container
from pytest_rea.readings.media.image import picture
from pytest_rea.readings.media.pdf import document
from tests.readings.media.test_media import TUNE, add_sound, build_stereo_sound, convert_media
from tests.readings.media.test_pdf import DRAWING, FORM
from tests.readings.media_files import encoded, scene

PHOTO = scene(1, (160, 96))
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/" '
    'exif:GPSLatitude="53,48.0N"><exif:GPSLongitude>1,33,0W</exif:GPSLongitude>'
    "<dc:creator><rdf:Seq><rdf:li>Zoë</rdf:li></rdf:Seq></dc:creator>"
    "<dc:subject><rdf:Bag><rdf:li>sea</rdf:li><rdf:li>kite</rdf:li></rdf:Bag></dc:subject>"
    "</rdf:Description></rdf:RDF></x:xmpmeta>"
)


def encode_video(frames, rate=1, **display_rotation):
    data = io.BytesIO()
    with av.open(data, "w", "mp4") as output:
        stream = output.add_stream("libx264", rate=rate, width=frames[0].width, height=frames[0].height)
        if display_rotation:
            stream.set_display_rotation(**display_rotation)
        for frame in (*map(av.VideoFrame.from_image, frames), None):
            output.mux(stream.encode(frame))
    return container.read(data.getvalue())["video"][0]["likeness"]


@pytest.mark.parametrize(
    ("display_rotation", "method"),
    [
        ({"degrees": 0, "hflip": True}, Image.Transpose.FLIP_LEFT_RIGHT),
        ({"degrees": 180, "hflip": True}, Image.Transpose.FLIP_TOP_BOTTOM),
        ({"degrees": 90}, Image.Transpose.ROTATE_90),
        ({"degrees": 90, "vflip": True}, Image.Transpose.TRANSPOSE),
    ],
)
def test_a_display_matrix_flips_and_turns_a_video(display_rotation, method):
    shown = encode_video([PHOTO], **display_rotation)
    assert distance_between(shown, encode_video([PHOTO.transpose(method)])) < 16
    assert distance_between(shown, encode_video([PHOTO])) > 16


def test_a_late_second_of_a_long_video_is_compared():
    frames = [PHOTO] * 200
    damaged = [*frames[:190], ImageOps.mirror(PHOTO), *frames[191:]]
    one, other = encode_video(frames), encode_video(damaged)
    assert distance_between(one, other) > 60
    assert "near 3:10." in describe_distance(one, other)


def test_concatenated_mp3_files_of_different_formats_are_read():
    options = {"write_xing": "0", "id3v2_version": "0"}
    first, second = (
        convert_media(TUNE, "mp3", "mp3", 16000, options),
        convert_media(build_stereo_sound(TUNE, TUNE), "mp3", "mp3", 32000, options),
    )
    assert container.read(first + second, {"detail": True})["duration"] == pytest.approx(6, abs=0.3)


def test_a_track_has_its_default_flag_only_if_it_is_not_the_first():
    def read_tracks(*dispositions):
        data = io.BytesIO()
        with av.open(data, "w", "matroska") as output:
            packets = [packet for _ in dispositions for packet in add_sound(output, "flac", TUNE)]
            for stream, disposition in zip(output.streams, dispositions, strict=True):
                stream.disposition = disposition
            output.streams[1].metadata["title"] = "French"
            output.mux(packets)
        tracks = container.read(data.getvalue())["sound"]
        return [{key: track[key] for key in ("default", "flags", "title") if key in track} for track in tracks]

    assert read_tracks(Disposition.default, Disposition(0)) == [{}, {"title": "French"}]
    assert read_tracks(Disposition.comment, Disposition.default) == [
        {"flags": ["comment"]},
        {"default": True, "title": "French"},
    ]


@pytest.mark.parametrize(
    ("operators", "hidden_text"),
    [
        ("BT /F 9 Tf 40 200 Td (Fee: 45) Tj ET", None),
        ("30 190 90 30 re f 1 g BT /F 9 Tf 40 200 Td (Fee: 45) Tj ET", None),
        ("1 g BT /F 9 Tf 40 200 Td (Fee: 45) Tj ET", "Fee: 45"),
        ("BT 3 Tr /F 9 Tf 40 200 Td (Fee: 45) Tj ET", "Fee: 45"),
        ("BT /F 0.5 Tf 40 200 Td (Fee: 45) Tj ET", "Fee: 45"),
        ("BT /F 9 Tf 40 200 Td (Fee: 45) Tj ET 1 g 59 195 30 15 re f", "45"),
    ],
    ids=["plain", "white on black", "white", "invisible mode", "tiny", "covered"],
)
@pytest.mark.parametrize("rotation", [0, 90])
def test_text_that_cannot_be_seen_is_listed(operators, hidden_text, rotation):
    data = FORM.replace(DRAWING.encode(), operators.encode()).replace(
        b"/Contents 5", b"/Rotate %d/Contents 5" % rotation
    )
    page = document.read(data)["pages"][0]
    assert (page["text"], page.get("hidden_text")) == ("Fee: 45", hidden_text)


def test_text_outside_the_crop_box_is_left_out():
    page = document.read(FORM.replace(b"/Contents 5", b"/CropBox[20 20 300 335]/Contents 5"))["pages"][0]
    assert (page["text"], page.get("hidden_text")) == ("Pay by June", None)


def test_an_empty_attachment_is_read():
    empty = FORM.replace(b"<<>>stream\nNo fires\nendstream", b"<</Length 0>>stream\nendstream")
    assert document.read(empty)["attachments"] == [{"name": "rules.txt", "content": "e3b0c44298fc1c14"}]


def test_a_transparent_level_of_deep_grey_is_read():
    grey = Image.frombytes("I;16", (2, 1), struct.pack("<2H", 1000, 1001))
    plain, unused, used = (
        picture.read(encoded(grey, **options)) for options in ({}, {"transparency": 7}, {"transparency": 1000})
    )
    assert plain == unused
    assert (used["transparent"], used["depth"]) == (True, 16)
    assert used["pixels"] != picture.read(encoded(grey, transparency=1001))["pixels"]


def test_exif_xmp_and_iptc_give_the_same_tags():
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Zoë".encode()
    exif[ExifTags.Base.XPKeywords] = "kite;sea\0".encode("utf-16-le")
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (53.0, 48.0, 0.0), 3: "W", 4: (1.0, 33.0, 0.0)}
    expected = {"author": "Zoë", "keywords": "kite; sea"}
    for metadata in ({"exif": exif}, {"xmp": XMP.encode()}):
        assert picture.read(encoded(PHOTO, "JPEG", **metadata))["tags"] == expected | {"place": "53.80000 N, 1.55000 W"}
    data_sets = ((80, "Zoë".encode()), (25, b"sea"), (25, b"kite"))
    iptc = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in data_sets)
    segment = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(iptc)) + iptc
    header = b"\xff\xed" + struct.pack(">H", len(segment) + 2)
    assert picture.read(encoded(PHOTO, "JPEG", extra=header + segment))["tags"] == expected
