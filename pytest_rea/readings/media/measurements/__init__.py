"""The `measurements` reading: an image's tone and colour as numbers from 0 to 255, under the key `picture`.

The keys are brightness, contrast, saturation, max_saturation, and for each quadrant fine_detail and sharpness.

Options:
    box: Measures only this part.
    colour: Adds `colour_percent`, the share of each quadrant that has about this colour.
    reference: A thumbnail of the source in base64, which a draft makes. Adds `change` (brightness, warmth, tint,
        contrast, saturation, hue), `grey_formula`, `grey_residual`, and `residual`, the largest difference that no
        global adjustment explains.
    reference_box, source_size: Add `crop`, the image's edges in the source.

`[residual<=20][>change/brightness<=-5]` means the same image, but darker. The comparison has 48 by 48 cells, and may
miss a smaller change.
"""

from typing import TYPE_CHECKING

from pytest_rea.hooks import hookimpl
from pytest_rea.readings.media.image import is_picture
from pytest_rea.readings.reading import OpenFile, Reading

if TYPE_CHECKING:
    from pydantic import BaseModel

MEASUREMENTS = "measurements"


def get_options_model() -> type[BaseModel]:
    from pytest_rea.readings.media.measurements.reference import ReferenceOptions

    return ReferenceOptions


def read_measurements(file: OpenFile) -> object:
    from pytest_rea.readings.media.image.pixels import Decoder
    from pytest_rea.readings.media.measurements.tones import measure_picture

    return {"picture": measure_picture(Decoder().decode_first_frame(file.data), file.options)}


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading(MEASUREMENTS, is_picture, read_measurements, is_derived=True, options_model=get_options_model)]
