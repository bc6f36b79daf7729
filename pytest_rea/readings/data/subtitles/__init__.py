"""The `subtitles` reading: the `cues` of a SubRip, WebVTT or SubStation Alpha file.

A cue has `text`, and `start` and `end` such as `00:01:02.500`. An invalid block is `unparsed`. SubRip may be
`misnumbered`, WebVTT has `header` and `other_blocks`, and SubStation has `info` and `styles`.

Not visible: line endings, trailing spaces, extra blank lines, and WebVTT's cue numbers.
"""

from pathlib import PurePosixPath

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.text import may_be_text
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.encodings import decode_utf8, is_utf8_text

# Text that each format requires, by suffix.
SIGNATURES = {".srt": b"-->", ".vtt": b"WEBVTT", ".ass": b"[Events]", ".ssa": b"[Events]"}
TRAITS = Traits(name_keys=("text", "start"), places={"/cues/*": "cue {1}", "/styles/*": "the style {1}"})


def get_suffix(file: OpenFile) -> str:
    return PurePosixPath(file.name).suffix.lower()


def can_read(file: OpenFile) -> bool:
    return get_suffix(file) in SIGNATURES and may_be_text(file)


def is_suitable(file: OpenFile) -> bool:
    return can_read(file) and is_utf8_text(file.data) and SIGNATURES[get_suffix(file)] in file.data


def read(file: OpenFile) -> object:
    from pytest_rea.readings.data.subtitles import cues

    text = decode_utf8(file.data).replace("\r\n", "\n").replace("\r", "\n")
    if get_suffix(file) == ".srt":
        return cues.parse_subrip(text)
    if get_suffix(file) == ".vtt":
        return cues.parse_webvtt(text)
    from pytest_rea.readings.data.subtitles.substation import parse_substation

    return parse_substation(text)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("subtitles", is_suitable, read, TRAITS, rank=1, can_read=can_read, hides_source=True)]
