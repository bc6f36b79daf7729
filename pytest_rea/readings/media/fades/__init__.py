"""The `fades` reading: the length of an audio fade, relative to the envelope of its source.

The options `fade_in` and `fade_out` each give the source's amplitude in blocks of 0.1 s from that end. For each, the
reading has the `seconds` and the `curve` of the fade that fits best, and the remaining `error_percent`.
"""

from typing import TYPE_CHECKING

from pytest_rea.hooks import hookimpl
from pytest_rea.readings.media.audio_video import EXTRA, is_media
from pytest_rea.readings.reading import OpenFile, Reading

if TYPE_CHECKING:
    from pydantic import BaseModel

FADES = "fades"
DIRECTIONS = ("fade_in", "fade_out")


def get_options_model() -> type[BaseModel]:
    from pytest_rea.readings.media.fades.fitting import FadeOptions

    return FadeOptions


def read_fades(file: OpenFile) -> object:
    from pytest_rea.readings.media.fades.fitting import measure_fade

    view = file.read_content("media/2", {"detail": True})
    return {each: measure_fade(view, each, file.options[each]) for each in DIRECTIONS if each in file.options}


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading(FADES, is_media, read_fades, extra=EXTRA, is_derived=True, options_model=get_options_model)]
