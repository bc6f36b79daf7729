"""Reads a mesh. Its digests do not depend on the order of its elements, which differs between runs of one operator."""

import math
import struct
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from pytest_rea.readings.media.blender.sdna import Struct
from pytest_rea.readings.normalization import Json, digest, number, present

COORDINATE_SCALE = 10_000
SMOOTH_FACE_FLAG = 1
AUTO_SMOOTH_FLAG = 1 << 5
SHARP_EDGE_FLAG = 1 << 9
# Of `CustomDataLayer.type`. These layers of Blender 3 have no name.
LEGACY_LAYER_NAMES = {0: "MVert", 3: "MEdge", 25: "MPoly", 26: "MLoop"}
LEGACY_UV_TYPE = 16
FLOAT2_LAYER_TYPE = 49
# Of `Attribute` in Blender 5.
FLOAT2_ATTRIBUTE_TYPE = 6
CORNER_DOMAIN = 3
SINGLE_VALUE_STORAGE = 1

type Row = tuple[Any, ...]


class Attributes:
    """A mesh's arrays by name, from its custom data layers and, since Blender 5, its attribute storage."""

    def __init__(self, mesh: Struct) -> None:
        self.file = mesh.file
        # The struct whose `data` points to each array, and whether that holds one value for all elements.
        self.arrays: dict[str, tuple[Struct, bool]] = {}
        self.uv_formats: dict[str, str] = {}
        for member in ("vdata", "edata", "pdata", "ldata"):
            for layer in mesh.get_member(member).get_array("layers"):
                layer_type = layer.get_integer("type")
                name = LEGACY_LAYER_NAMES.get(layer_type) or layer.get_string("name")
                self.arrays[name] = (layer, False)
                if member == "ldata" and layer_type in (LEGACY_UV_TYPE, FLOAT2_LAYER_TYPE):
                    self.uv_formats[name] = "2f4x" if layer_type == LEGACY_UV_TYPE else "2f"
        if not mesh.has_field("attribute_storage"):
            return
        for attribute in mesh.get_member("attribute_storage").get_array("dna_attributes"):
            name = attribute.get_string("name")
            if array := attribute.get_target("data"):
                self.arrays[name] = (array, attribute.get_integer("storage_type") == SINGLE_VALUE_STORAGE)
            kind = attribute.get_integer("data_type"), attribute.get_integer("domain")
            if kind == (FLOAT2_ATTRIBUTE_TYPE, CORNER_DOMAIN):
                self.uv_formats[name] = "2f"

    def read_rows(self, name: str, row_format: str, row_count: int) -> list[Row]:
        """Return `row_count` rows of the array `name`, each unpacked by `row_format`."""
        if row_count < 0:
            raise ValueError(f"the array {name} has {row_count} rows")
        if row_count == 0:
            return []
        self.file.count_values(2 * row_count)
        owner, is_single_value = self.arrays[name]
        data = owner.get_buffer("data")
        if is_single_value:
            return [struct.unpack_from(f"<{row_format}", data)] * row_count
        rows = list(struct.iter_unpack(f"<{row_format}", data[: row_count * struct.calcsize(f"<{row_format}")]))
        if len(rows) != row_count:
            raise ValueError(f"the array {name} has {len(rows)} rows, not {row_count}")
        return rows

    def read_column(self, name: str, code: str, row_count: int) -> list[int]:
        """Return the values of an optional array, which are 0 if it is absent."""
        if name not in self.arrays:
            return [0] * row_count
        return [value for (value,) in self.read_rows(name, code, row_count)]


def quantize_rows(rows: Iterable[Row]) -> list[Row]:
    return [tuple(round(value * COORDINATE_SCALE) for value in row) for row in rows]


def digest_rows(rows: Iterable[Any]) -> str | None:
    """Return a digest of `rows` in any order, or None if there are none."""
    lines = sorted(map(repr, rows))
    return digest("\n".join(lines).encode()) if lines else None


def read_edges(attributes: Attributes, edge_count: int) -> list[Row]:
    """Return each edge's two vertex indexes, and whether it is sharp."""
    if "MEdge" in attributes.arrays:
        rows = attributes.read_rows("MEdge", "2I2xH", edge_count)
        return [(first, second, flags & SHARP_EDGE_FLAG) for first, second, flags in rows]
    rows = attributes.read_rows(".edge_verts", "2I", edge_count)
    sharp_flags = attributes.read_column("sharp_edge", "B", edge_count)
    return [(*row, is_sharp) for row, is_sharp in zip(rows, sharp_flags, strict=True)]


def read_faces(mesh: Struct, attributes: Attributes, face_count: int) -> list[Row]:
    """Return each face's range of corners, its material slot, and whether it is smooth."""
    if "MPoly" in attributes.arrays:
        rows = attributes.read_rows("MPoly", "2IhBx", face_count)
        slots = attributes.read_column("material_index", "i", face_count)
        return [
            (range(start, start + size), slot or legacy_slot, flags & SMOOTH_FACE_FLAG)
            for (start, size, legacy_slot, flags), slot in zip(rows, slots, strict=True)
        ]
    if face_count == 0:
        return []
    offsets = struct.unpack_from(f"<{face_count + 1}I", mesh.get_buffer("poly_offset_indices"))
    slots = attributes.read_column("material_index", "i", face_count)
    flat_flags = attributes.read_column("sharp_face", "B", face_count)
    columns = zip(pairwise(offsets), slots, flat_flags, strict=True)
    return [(range(start, end), slot, not is_flat) for (start, end), slot, is_flat in columns]


def read_mesh(mesh: Struct) -> Json:
    attributes = Attributes(mesh)
    counts = [mesh.get_integer(name) for name in ("totvert", "totedge", "totpoly", "totloop")]
    vertex_count, edge_count, face_count, corner_count = counts
    vertex_array = ("MVert", "3f4x") if "MVert" in attributes.arrays else ("position", "3f")
    corner_array = ("MLoop", "I4x") if "MLoop" in attributes.arrays else (".corner_vert", "I")
    vertices = quantize_rows(attributes.read_rows(*vertex_array, vertex_count))
    corners = [vertices[index] for (index,) in attributes.read_rows(*corner_array, corner_count)]
    edges = [
        (sorted((vertices[first], vertices[second])), is_sharp)
        for first, second, is_sharp in read_edges(attributes, edge_count)
    ]
    faces = []
    for indexes, slot, is_smooth in read_faces(mesh, attributes, face_count):
        mesh.file.count_values(len(indexes))
        # A face's directed edges give its shape and its normal, whichever corner is first.
        points = [corners[index] for index in indexes]
        shape = digest_rows(pairwise(points + points[:1]))
        faces.append((shape, indexes, slot, is_smooth))
    smooth_shapes = [shape for shape, _, _, is_smooth in faces if is_smooth]
    shading = "flat" if not smooth_shapes else "smooth" if len(smooth_shapes) == face_count else "mixed"
    uv_maps = {}
    for name, row_format in attributes.uv_formats.items():
        coordinates = quantize_rows(attributes.read_rows(name, row_format, corner_count))
        mesh.file.count_values(sum(len(indexes) for _, indexes, _, _ in faces))
        uv_maps[name] = digest_rows(
            (shape, corners[index], coordinates[index]) for shape, indexes, _, _ in faces for index in indexes
        )
    has_auto_smooth = mesh.get_integer("flag") & AUTO_SMOOTH_FLAG
    return {
        "vertex_count": vertex_count,
        "edge_count": edge_count,
        "face_count": face_count,
        "geometry": digest_rows([*vertices, *(ends for ends, _ in edges), *(shape for shape, *_ in faces)]),
        "shading": shading,
    } | present(
        smooth_faces=shading == "mixed" and digest_rows(smooth_shapes),
        auto_smooth_angle=has_auto_smooth and number(round(math.degrees(mesh.get_numbers("smoothresh")[0]), 2)),
        sharp_edges=digest_rows(ends for ends, is_sharp in edges if is_sharp),
        face_materials=digest_rows((shape, slot) for shape, _, slot, _ in faces if slot),
        uv_maps=uv_maps,
    )
