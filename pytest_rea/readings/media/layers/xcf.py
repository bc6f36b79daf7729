"""The `layers/2` reading of an XCF picture: its stack, top first, in the shape that OpenRaster's has."""

import re
import struct
import zlib
from typing import NotRequired, TypedDict, cast

from PIL import Image

from pytest_rea.readings.media.image.pixels import digest_painted_pixels
from pytest_rea.readings.media.layers.xcf_file import Cursor, Property, Tiles
from pytest_rea.readings.normalization import Json, digest, number, present
from pytest_rea.views.limits import Unreadable

MAX_VERSION = 23
FIRST_VERSION_WITH = {"precision": 4, "path items": 18, "filters": 20}
COLOUR_MODES = ("RGB", "greyscale", "indexed")
# By the hundreds of the precision's number.
DEPTHS = {2: 16, 3: 32, 5: 16, 6: 32, 7: 64}
# By a layer's type.
PIXEL_LAYOUTS = ("RGB", "RGBA", "L", "LA", "P", "PA")
# By number. The first 23 are the older forms of later ones.
BLEND_MODES = """
    normal dissolve behind multiply screen overlay difference plus subtract darken lighten hue saturation color value
    divide color-dodge color-burn hard-light soft-light grain-extract grain-merge color-erase
    overlay lch-hue lch-chroma lch-color lch-lightness normal behind multiply screen difference plus subtract darken
    lighten hue saturation color value divide color-dodge color-burn hard-light soft-light grain-extract grain-merge
    vivid-light pin-light linear-light hard-mix exclusion linear-burn luma-darken luma-lighten luminosity color-erase
    erase merge split pass-through
""".split()  # noqa: SIM905
TEXT_SETTING = re.compile(rb'^\((text|markup|font) "((?:[^"\\]|\\.)*)"\)|^\((font-size) ([\d.]+)\)', re.MULTILINE)
ESCAPE = re.compile(rb"\\(.)")
HORIZONTAL = 1


class Layer(TypedDict):
    name: str
    opacity: float
    visible: bool
    mode: str
    locked: NotRequired[bool]
    locked_position: NotRequired[bool]
    locked_alpha: NotRequired[bool]
    # A group has these, and no position, size or pixels of its own.
    layers: NotRequired[list[Layer]]
    x: NotRequired[int]
    y: NotRequired[int]
    width: NotRequired[int]
    height: NotRequired[int]
    alpha: NotRequired[bool]
    pixels: NotRequired[str]
    mask: NotRequired[str]
    mask_disabled: NotRequired[bool]
    text: NotRequired[str]
    font: NotRequired[str]
    font_size: NotRequired[float]


def read_flag(properties: dict[int, bytes], key: Property, default: int = 0) -> int:
    return int.from_bytes(properties[key]) if key in properties else default


def read_text_settings(parasites: bytes) -> Json:
    cursor, settings = Cursor(parasites), dict[str, object]()
    while cursor.position < len(parasites):
        name, _, payload = cursor.read_string(), cursor.read_number(), cursor.take(cursor.read_number())
        for key, quoted, _, size in TEXT_SETTING.findall(payload) if name == "gimp-text-layer" else ():
            if size:
                settings["font_size"] = number(round(float(size), 1))
            else:
                text = ESCAPE.sub(lambda match: b"\n" if match[1] == b"n" else match[1], quoted)
                settings["font" if key == b"font" else "text"] = text.decode(errors="replace")
    return settings


def digest_planes(planes: list[Image.Image]) -> str:
    return digest("".join(digest(plane.tobytes()) for plane in planes).encode())


class Stack:
    def __init__(self, properties: dict[int, bytes]) -> None:
        self.tiles = Tiles(properties.get(Property.COMPRESSION, b""))
        self.palette = properties.get(Property.COLOUR_MAP, b"")[4:]

    def digest_pixels(self, hierarchy: Cursor, layout: str, x: int, y: int) -> str:
        planes = self.tiles.read_planes(hierarchy)
        if len(planes) != len(layout):
            # More than 8 bits a sample.
            return digest_planes(planes)
        if layout.startswith("P"):
            planes[0].putpalette(self.palette)
            planes[:1] = planes[0].convert("RGB").split()
        return digest_painted_pixels(Image.merge(layout.replace("P", "RGB"), planes).convert("RGBA"), x, y)

    def read_channel(self, cursor: Cursor) -> dict[str, str] | None:
        """Read the channel at `cursor`. Return None for the selection, which is stored as a channel."""
        cursor.unpack("II")
        name = cursor.read_string()
        if Property.SELECTION in cursor.read_properties():
            return None
        return {
            "name": name,
            "pixels": digest_planes(self.tiles.read_planes(cursor.build_cursor(cursor.read_pointer()))),
        }

    def read_layer(self, cursor: Cursor) -> tuple[Layer, int]:
        """Return the layer at `cursor` and its nesting depth."""
        width, height, layer_type = cursor.unpack("III")
        name, properties = cursor.read_string(), cursor.read_properties()
        hierarchy, mask = cursor.read_pointer(), cursor.read_pointer()
        if cursor.version >= FIRST_VERSION_WITH["filters"] and cursor.read_pointer():
            raise Unreadable(f"the layer {name} has filters that are not merged, and those are not read")
        mode = read_flag(properties, Property.MODE)
        layer: Json = {
            "name": name,
            "opacity": number(round(read_flag(properties, Property.OPACITY, 255) / 255, 2)),
            "visible": bool(read_flag(properties, Property.VISIBLE, 1)),
            "mode": BLEND_MODES[mode] if mode < len(BLEND_MODES) else str(mode),
        } | present(
            locked=bool(read_flag(properties, Property.LOCK_CONTENT)),
            locked_position=bool(read_flag(properties, Property.LOCK_POSITION)),
            locked_alpha=bool(read_flag(properties, Property.LOCK_ALPHA)),
        )
        if Property.GROUP in properties:
            layer["layers"] = []
        else:
            x, y = struct.unpack(">ii", properties.get(Property.OFFSETS, bytes(8)))
            layout = PIXEL_LAYOUTS[layer_type]
            layer |= {"x": x, "y": y, "width": width, "height": height} | present(alpha=layout.endswith("A"))
            layer["pixels"] = self.digest_pixels(cursor.build_cursor(hierarchy), layout, x, y)
            layer |= read_text_settings(properties.get(Property.PARASITES, b""))
        if mask and (channel := self.read_channel(cursor.build_cursor(mask))):
            layer |= present(mask=channel["pixels"], mask_disabled=not read_flag(properties, Property.APPLY_MASK, 1))
        return cast(Layer, layer), len(properties.get(Property.ITEM_PATH, bytes(4))) // 4 - 1

    def read_layers(self, cursors: list[Cursor]) -> list[Layer]:
        """Return the tree of layers. In the file, a group directly precedes its members."""
        open_lists: list[list[Layer]] = [[]]
        for layer, depth in map(self.read_layer, cursors):
            open_lists[depth].append(layer)
            del open_lists[depth + 1 :]
            if "layers" in layer:
                open_lists.append(layer["layers"])
        return open_lists[0]


def read_picture(data: bytes) -> Json:
    version = 0 if data[9:13] == b"file" else int(data[10:13])
    if version > MAX_VERSION:
        raise Unreadable(f"it is in version {version} of XCF, and {MAX_VERSION} is the newest that is read")
    cursor = Cursor(data, 14, version)
    width, height, colour_mode = cursor.unpack("III")
    precision = cursor.read_number() if version >= FIRST_VERSION_WITH["precision"] else 0
    properties, layers, channels = cursor.read_properties(), cursor.items(), cursor.items()
    if version >= FIRST_VERSION_WITH["path items"] and cursor.read_pointer():
        raise Unreadable(f"it has paths in the form of version {version} of XCF, and those are not read")
    stack = Stack(properties)
    guides = struct.iter_unpack(">ib", properties.get(Property.GUIDES, b""))
    paths = properties.get(Property.PATHS, b"") + properties.get(Property.VECTORS, b"")
    return {"width": width, "height": height, "layers": stack.read_layers(layers)} | present(
        mode=colour_mode and COLOUR_MODES[colour_mode],
        depth=DEPTHS.get(precision // 100),
        dpi=round(struct.unpack(">ff", properties.get(Property.RESOLUTION, bytes(8)))[0]),
        channels=list(filter(None, map(stack.read_channel, channels))),
        guides=[{"y" if direction == HORIZONTAL else "x": offset} for offset, direction in guides],
        paths=paths and digest(paths),
    )


def read(data: bytes) -> Json:
    try:
        return read_picture(data)
    except (struct.error, zlib.error) as error:
        raise ValueError(error) from None
