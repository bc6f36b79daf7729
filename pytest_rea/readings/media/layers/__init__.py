"""The `layers/2` reading: the canvas and the layers of an OpenRaster or XCF image, from the top down.

Keys:
    image: width, height, layers, and in XCF mode, depth, dpi, channels, guides, paths
    layer: name, opacity, visible, mode, and `pixels` (a digest) or `layers`
    XCF layer: x, y, width, height, alpha, mask, its locks, and text, font, font_size

Not visible: the selection, the active layer, thumbnails, colour tags, links between layers, the grid, metadata and
profiles.

Limits: 64,000,000 pixels in a layer, 2,000 layers and 1 GiB unpacked. Unmerged filters and GIMP 3's paths are not read.
"""

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import Reading, build_reading

READERS = {"ora": "media.layers.ora", "xcf": "media.layers.xcf"}
TRAITS = Traits(
    places={"/layers/*": "layer {1.name}", "/layers/*/layers/*": "layer {2.name} in {1.name}"},
    unordered=("/guides/*",),
    choices={"/dpi": "dpi"},
)


@hookimpl
def rea_readings() -> list[Reading]:
    return [build_reading("layers/2", READERS, TRAITS, rank=1)]
