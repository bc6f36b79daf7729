"""The `blender` reading: the data-blocks of a `.blend` file, with each list sorted by name.

Keys:
    scenes: the frame range, fps, the resolution, engine, the output, camera, world, objects, collections, view_layers
    collections: objects, collections, hide_viewport, hide_select, hide_render
    objects: type, data, parent, location, rotation (in degrees), scale, modifiers, constraints, materials, and the
        three flags
    meshes: counts, shading, and the digests geometry, smooth_faces, sharp_edges, face_materials and uv_maps
    lights, cameras: type, energy, colour, focal_length, settings
    materials, worlds, node_groups: `nodes` by type, each with `inputs` and `links`
    other: the name and type of any other data-block

Save the seed with the version of Blender that the agent gets, because a later version converts values as it loads a
file. A check on a directory compares a `.blend` file's bytes.

Not visible: the selection and the current frame, node names and positions, unused materials, image pixels, keyframes
and drivers, curves, text, armatures, vertex groups, shape keys, physics, custom properties, the compositor and the
sequencer.

Limits: 64 MiB decompressed and about 200,000 vertices, in 64-bit little-endian files of Blender 2.80 to 5.x.
"""

import re

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Blender 5 has the longer header.
HEADER = re.compile(rb"BLENDER(?P<layout>[-_][vV]|17-01v)(?P<version>\d{3,4})")
HEADER_BYTES = 17
# The maximum size of a zstd block, with room for the frame's header.
ZSTD_PREFIX_BYTES = 129 << 10
TRAITS = Traits(
    places={
        "/scenes/*": "scene {1.name}",
        "/collections/*": "collection {1.name}",
        "/objects/*": "object {1.name}",
        "/objects/*/modifiers/*": "modifier {2.name} of {1.name}",
        "/meshes/*": "mesh {1.name}",
        "/lights/*": "light {1.name}",
        "/cameras/*": "camera {1.name}",
        "/materials/*": "material {1.name}",
        "/materials/*/nodes/*": "node {2} of {1.name}",
    },
    unordered=("/*/*/objects/*", "/*/*/collections/*"),
)


def is_blend_file(file: OpenFile) -> bool:
    header = file.data[:HEADER_BYTES]
    if header.startswith(ZSTD_MAGIC):
        from compression import zstd

        try:
            header = zstd.ZstdDecompressor().decompress(file.data[:ZSTD_PREFIX_BYTES], HEADER_BYTES)
        except zstd.ZstdError:
            return False
    return HEADER.match(header) is not None


def read_blend_file(file: OpenFile) -> object:
    from pytest_rea.readings.media.blender.data_blocks import read_data_blocks

    return read_data_blocks(file.data, file.path)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("blender", is_blend_file, read_blend_file, TRAITS, applies_to_directories=False)]
