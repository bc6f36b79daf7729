"""The `geometry` reading: a file's own reading, with the position and size of each object added.

A `box` has left, top, right, bottom, page_width and page_height, and before rotation width, height and aspect_ratio.
Spreadsheet addresses do not apply to this reading.

Added keys:
    slides: `box` on each shape, and `text_box`, the estimated extent of its text
    workbook: `cells` and an approximate `box` on each object, and `data`, the range of the sheet's values
    document: `box` on each picture and shape, with only a size unless it is positioned on the page
    SVG: `shapes`, each with name, attributes, text and a `box` in user units

A relation's default tolerance is 0.25% of the page's longer side, or 2 points on a sheet.
"""

from importlib import import_module

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.legibility import find_base_reading
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile, Reading

GEOMETRY = "geometry"
# For each base reading, named without its edition: the module of this package that defines `add_boxes`.
MEASURING_MODULES = {
    "slides": "slide_boxes",
    "spreadsheet": "sheet_boxes",
    "document": "text_boxes",
    "svg": "svg_boxes",
}
TRAITS = Traits(
    name_keys=("name", "title", "table", "label", "role"),
    places={
        "/slides/*": "slide {1}",
        "/slides/*/shapes/*": "slide {1}, shape {2}",
        "/sheets/*": "sheet {1.name}",
        "/sheets/*/objects/*": "{1.name}, object {2}",
        "/sheets/*/pivot_tables/*": "{1.name}, the pivot table at {2.place}",
        "/paragraphs/*": "paragraph {1}",
        "/paragraphs/*/images/*": "paragraph {1}, picture {2}",
        "/shapes/*": "shape {1} ({1.name})",
    },
)


def has_geometry(file: OpenFile) -> bool:
    return str(find_base_reading(file)).partition("/")[0] in MEASURING_MODULES


def compute_geometry(base_name: str, content: Json) -> Json:
    """Return the geometry reading of a file whose reading `base_name` is `content`, which is not modified."""
    module = import_module(f"{__name__}.{MEASURING_MODULES[base_name.partition('/')[0]]}")
    geometry: Json = module.add_boxes(content)
    return geometry


def read_geometry(file: OpenFile) -> Json:
    base_name = str(find_base_reading(file))
    return compute_geometry(base_name, file.read_content(base_name))


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading(GEOMETRY, has_geometry, read_geometry, TRAITS, is_derived=True)]
