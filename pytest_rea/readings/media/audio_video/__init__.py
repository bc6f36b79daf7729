"""The `media/2` reading: an audio or video file. It needs the extra `media`, and opens no playlist or other file.

Keys:
    file: container, duration, tags, video, sound, subtitles, covers, chapters, attachments
    video track: codec, width, height, frame_rate
    audio track: codec, rate, channels, levels (each channel's mean power in decibels), left_likeness
    any track: likeness, language, title, flags, default

An audio `likeness` has 24 bands from 60 to 3,400 Hz every 0.1 s, and drafts allow a distance of 8. A video's has 20 by
20 cells every 0.2 s, and drafts allow 16.

The options `detail`, `regions` and `ignored_regions` are those of `image/3`, with `seconds` (start and end). A region
with `is_fade` accepts any fade curve. `treble` adds `treble_levels`, for 3.5 to 10 kHz.

Not visible: bit rate, pixel format, what is finer than the likeness, audio above 4 kHz without `treble`, phase, the
encoder's tags, subtitle styles and data tracks.

Limits: 3 hours of audio, 1 hour of video, 32 tracks, 20,000,000,000 pixels in a track, and 100 s and 4 GiB to decode.
"""

import re

from pytest_rea.grading.detail_grids import NEAR_DETAIL
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.media.image import NEAR_PICTURE
from pytest_rea.readings.media.regions import get_options_model
from pytest_rea.readings.reading import Extra, OpenFile, Reading

SECONDS_OF_PADDING = 0.3
NEAR_TREBLE_DECIBELS = 4
TRAITS = Traits(
    places={
        "/sound/*": "sound track {1}",
        "/video/*": "video track {1}",
        "/sound/*/regions/*": "edited region {2} of sound track {1}",
        "/video/*/regions/*": "edited region {2} of video track {1}",
        "/subtitles/*": "subtitle track {1}",
        "/chapters/*": "the chapter {1.title}",
    },
    choices={
        "/tags": "tags",
        "/*/*/language": "language",
        "/sound/*/codec": "codec",
        "/sound/*/rate": "sample-rate",
        "/sound/*/depth": "bit-depth",
        "/video/*/codec": "codec",
        "/video/*/frame_rate": "frame-rate",
        "/video/*/pixel_aspect": "pixel-aspect",
    },
    near={
        "/duration": SECONDS_OF_PADDING,
        "/sound/*/likeness": 8,
        "/sound/*/left_likeness": 8,
        "/sound/*/levels/*": 1.5,
        "/sound/*/treble_levels/*": NEAR_TREBLE_DECIBELS,
        "/video/*/likeness": 16,
        "/*/*/detail": NEAR_DETAIL,
        "/*/*/regions/*": NEAR_DETAIL,
        "/covers/*/likeness": NEAR_PICTURE,
        "/chapters/*/start": SECONDS_OF_PADDING,
        "/subtitles/*/cues/*/start": SECONDS_OF_PADDING,
        "/subtitles/*/cues/*/end": SECONDS_OF_PADDING,
    },
)
EXTRA = Extra("media", ("av", "numpy"))
# FFmpeg's name for each container that is read, and how its files open. None of these refers to another file.
PREFIXS = {
    "mov": rb"....ftyp(?!hei|hev|mif1|msf1|avi[fs]|crx)|\0...(?:moov|mdat|wide)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI ",
    "wav": rb"(?:RIFF|RF64)....WAVE",
    "aiff": rb"FORM....AIF[FC]",
    "flac": rb"fLaC",
    "ogg": rb"OggS\0",
    "mp3": rb"ID3[\x02-\x04]\0|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66",
    "flv": rb"FLV\x01",
    "mpeg": rb"\0\0\x01\xba",
    "mpegts": rb"G\x40[\0\x11].{185}G.{187}G",
}


def is_media(file: OpenFile) -> bool:
    return any(re.match(opening, file.data, re.DOTALL) for opening in PREFIXS.values())


def read(file: OpenFile) -> object:
    from pytest_rea.readings.subprocess_reader import read_in_subprocess

    return read_in_subprocess("media.audio_video.container", file.data, file.options)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("media/2", is_media, read, TRAITS, extra=EXTRA, options_model=get_options_model)]
