"""The `layers/2` reading: an OpenRaster picture's stack, top first."""

from pytest_rea.readings.markup import Node, find, find_all, local
from pytest_rea.readings.media.image.pixels import Decoder, digest_painted_pixels
from pytest_rea.readings.normalization import Json, digest, number, present
from pytest_rea.views.archive import Archive
from pytest_rea.views.limits import WHOLE
from pytest_rea.views.xml import parse_xml


class Stack:
    def __init__(self, data: bytes) -> None:
        self.archive = Archive(data, WHOLE)
        self.decoder = Decoder()

    def read_layers(self, stack: Node | None) -> list[Json]:
        return [self.read_layer(node) for node in find_all(stack, "*")]

    def read_layer(self, node: Node) -> Json:
        layer = {
            "name": node.get("name", ""),
            # Editors that keep opacity in a byte move it by up to 1/510.
            "opacity": number(round(float(node.get("opacity", 1)), 2)),
            "visible": node.get("visibility") != "hidden",
            "mode": node.get("composite-op", "src-over").removeprefix("svg:").replace("src-over", "normal"),
        } | present(locked=node.get("edit-locked") == "true")
        if local(node.tag) == "stack":
            return layer | {"layers": self.read_layers(node)}
        return layer | {"pixels": self.digest_pixels(node)}

    def digest_pixels(self, node: Node) -> str:
        if not (source := node.get("src")):
            return "empty"
        data, x, y = self.archive.read(source), int(float(node.get("x", 0))), int(float(node.get("y", 0)))
        if source.lower().endswith(".svg"):
            return digest(repr((x, y)).encode() + data)
        return digest_painted_pixels(self.decoder.decode_first_frame(data), x, y)


def read(data: bytes) -> Json:
    stack = Stack(data)
    root = parse_xml(stack.archive.read("stack.xml"))
    return {
        "width": int(root.attrib["w"]),
        "height": int(root.attrib["h"]),
        "layers": stack.read_layers(find(root, "stack")),
    }
