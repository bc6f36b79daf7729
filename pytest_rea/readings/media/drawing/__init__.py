"""The `drawing` reading: the `entities`, `layers` and `blocks` of an ASCII DXF file.

An entity has `type`, `layer`, `x` and `y`, in the drawing's units to six decimal places. A LINE has x2 and y2, a CIRCLE
radius, an ARC start_angle and end_angle, a text `text` and height, an INSERT block, and a POLYLINE points and closed.
Colours are DXF's indexes.

Not visible: header variables, text and dimension styles, extended data, and the width of a multi-line text's box.
"""

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import Reading, build_reading

READERS = {"dxf": "media.drawing.dxf"}
TRAITS = Traits(unordered=("/entities/*",))


@hookimpl
def rea_readings() -> list[Reading]:
    return [build_reading("drawing", READERS, TRAITS)]
