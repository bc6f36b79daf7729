"""Reads the data-blocks of a `.blend` file: scenes, collections, objects and what they refer to."""

import math
import struct
from collections.abc import Callable
from functools import partial

from pytest_rea.readings.media.blender.meshes import read_mesh
from pytest_rea.readings.media.blender.nodes import read_nodes
from pytest_rea.readings.media.blender.sdna import BlendFile, Struct
from pytest_rea.readings.media.blender.settings import read_field, read_settings, round_number, round_numbers
from pytest_rea.readings.normalization import Json, number, present

OBJECT_TYPES = {
    0: "empty",
    1: "mesh",
    2: "curve",
    3: "surface",
    4: "text",
    5: "metaball",
    10: "light",
    11: "camera",
    12: "speaker",
    22: "lattice",
    25: "armature",
}
LIGHT_TYPES = {0: "point", 1: "sun", 2: "spot", 4: "area"}
CAMERA_TYPES = {0: "perspective", 1: "orthographic", 2: "panoramic"}
ROTATION_MODES = {-1: "axis angle", 0: "quaternion", 1: "XYZ", 2: "XZY", 3: "YXZ", 4: "YZX", 5: "ZXY", 6: "ZYX"}
OBJECT_FLAGS = {"hide_viewport": 1, "hide_select": 2, "hide_render": 4}
COLLECTION_FLAGS = {"hide_viewport": 1, "hide_select": 2, "hide_render": 8}
MODIFIER_FLAGS = {"show_viewport": 1, "show_render": 2}
CONSTRAINT_FLAGS = {"muted": 1 << 9}
FAKE_USER_FLAG = 1 << 9
HIDDEN_BASE_FLAG = 1 << 8
EXCLUDED_LAYER_FLAG = 1 << 4
HIDDEN_LAYER_FLAG = 1 << 7
IDENTITY_MATRIX = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
MATERIAL_FIELDS = ("r", "g", "b", "a", "metallic", "roughness", "spec", "blend_method", "blend_shadow", "blend_flag")
# Windows, screens, workspaces, brushes, palettes and line styles are interface state. Nodes show their images.
SKIPPED_TYPE_CODES = {"WM", "SN", "SR", "WS", "BR", "PL", "LS", "IM"}


def read_flags(value: int, flags: dict[str, int]) -> Json:
    return {name: bool(value & flag) for name, flag in flags.items()}


def get_enum_name(owner: Struct, field_name: str, names: dict[int, str]) -> str:
    value = owner.get_integer(field_name)
    return names.get(value, str(value))


def read_degrees(owner: Struct, field_name: str) -> list[float]:
    return [number(round(math.degrees(angle), 3)) for angle in owner.get_numbers(field_name)]


def read_members(collection: Struct) -> Json:
    objects = [str(item.get_target_name("ob")) for item in collection.get_list("gobject")]
    children = [str(item.get_target_name("collection")) for item in collection.get_list("children")]
    return {"objects": sorted(objects), "collections": sorted(children)}


def read_collection(collection: Struct) -> Json:
    return read_members(collection) | present(**read_flags(collection.get_integer("flag"), COLLECTION_FLAGS))


def list_layer_collections(parent: Struct) -> list[Struct]:
    children = parent.get_list("layer_collections")
    return children + [descendant for child in children for descendant in list_layer_collections(child)]


def read_view_layer(layer: Struct) -> Json:
    collections = list_layer_collections(layer)

    def list_names(items: list[Struct], pointer_name: str, flag: int) -> list[str]:
        return sorted(str(item.get_target_name(pointer_name)) for item in items if item.get_integer("flag") & flag)

    return {"name": layer.get_string("name")} | present(
        hidden_objects=list_names(layer.get_list("object_bases"), "object", HIDDEN_BASE_FLAG),
        hidden_collections=list_names(collections, "collection", HIDDEN_LAYER_FLAG),
        excluded_collections=list_names(collections, "collection", EXCLUDED_LAYER_FLAG),
    )


def read_scene(scene: Struct) -> Json:
    render = scene.get_member("r")
    root_collection = scene.get_target("master_collection")
    return {
        "frame_start": render.get_integer("sfra"),
        "frame_end": render.get_integer("efra"),
        "frame_step": render.get_integer("frame_step"),
        "fps": round_number(render.get_integer("frs_sec") / render.get_numbers("frs_sec_base")[0]),
        "resolution_x": render.get_integer("xsch"),
        "resolution_y": render.get_integer("ysch"),
        "resolution_percent": render.get_integer("size"),
        "engine": render.get_string("engine"),
        "output_path": render.get_string("pic"),
        "output_format": render.get_member("im_format").get_integer("imtype"),
        **present(camera=scene.get_target_name("camera"), world=scene.get_target_name("world")),
        **(read_members(root_collection) if root_collection else {}),
        "view_layers": [read_view_layer(layer) for layer in scene.get_list("view_layers")],
    }


def read_modifier(modifier: Struct) -> Json:
    header = modifier.get_member("modifier")
    return {
        "name": header.get_string("name"),
        "type": modifier.type.name.removesuffix("ModifierData"),
        **read_flags(header.get_integer("mode"), MODIFIER_FLAGS),
        "settings": read_settings(modifier, {"modifier"}),
    }


def read_constraint(constraint: Struct) -> Json:
    data = constraint.get_target("data")
    return {
        "name": constraint.get_string("name"),
        "influence": read_field(constraint, "enforce"),
        **present(**read_flags(constraint.get_integer("flag"), CONSTRAINT_FLAGS)),
        **({"type": data.type.name[1:].removesuffix("Constraint"), "settings": read_settings(data)} if data else {}),
    }


def list_material_names(owner: Struct | None) -> list[str | None]:
    if owner is None or not owner.has_field("mat"):
        return []
    data = owner.get_buffer("mat")
    owner.file.count_values(len(data))
    return [owner.get_name_at(address) for (address,) in struct.iter_unpack("<Q", data)]


def list_material_slots(scene_object: Struct) -> list[str | None]:
    """Return the material in each slot. `matbits` says which slots belong to the object and not to its data."""
    names = list_material_names(scene_object.get_target("data"))
    own_names = list_material_names(scene_object)
    for index, is_own in enumerate(scene_object.get_buffer("matbits")[: len(names)]):
        if is_own:
            names[index] = own_names[index]
    return names


def read_rotation(scene_object: Struct) -> Json:
    mode = get_enum_name(scene_object, "rotmode", ROTATION_MODES)
    rotation: list[float | str]
    if mode == "quaternion":
        rotation = round_numbers(scene_object.get_numbers("quat"))
    elif mode == "axis angle":
        rotation = [*read_degrees(scene_object, "rotAngle"), *round_numbers(scene_object.get_numbers("rotAxis"))]
    else:
        rotation = [*read_degrees(scene_object, "rot")]
    axes = "wxyz"[-len(rotation) :]
    return {"rotation": dict(zip(axes, rotation, strict=True))} | present(rotation_mode=mode != "XYZ" and mode)


def read_vector(owner: Struct, field_name: str) -> Json:
    return dict(zip("xyz", round_numbers(owner.get_numbers(field_name)), strict=True))


def read_object(scene_object: Struct) -> Json:
    parent = scene_object.get_target_name("parent")
    parent_inverse = round_numbers(scene_object.get_numbers("parentinv"))
    return {
        "type": get_enum_name(scene_object, "type", OBJECT_TYPES),
        "location": read_vector(scene_object, "loc"),
        **read_rotation(scene_object),
        "scale": read_vector(scene_object, "size"),
    } | present(
        data=scene_object.get_target_name("data"),
        parent=parent,
        parent_inverse=parent and parent_inverse != IDENTITY_MATRIX and parent_inverse,
        **read_flags(scene_object.get_integer("restrictflag"), OBJECT_FLAGS),
        modifiers=[read_modifier(modifier) for modifier in scene_object.get_list("modifiers", "modifier")],
        constraints=[read_constraint(constraint) for constraint in scene_object.get_list("constraints")],
        materials=list_material_slots(scene_object),
    )


def read_light(light: Struct) -> Json:
    # Blender 4 keeps a scaled `energy` for earlier versions.
    energy_field = "energy_new" if light.has_field("energy_new") else "energy"
    return {
        "type": get_enum_name(light, "type", LIGHT_TYPES),
        "energy": read_field(light, energy_field),
        "colour": [read_field(light, channel) for channel in "rgb"],
        "settings": read_settings(light, {"type", "energy", "energy_new", "r", "g", "b", "flag", "pr_texture"}),
    }


def read_camera(camera: Struct) -> Json:
    return {
        "type": get_enum_name(camera, "type", CAMERA_TYPES),
        "focal_length": read_field(camera, "lens"),
        "settings": read_settings(camera, {"type", "lens", "flag"}),
    }


def read_shader(owner: Struct, field_names: tuple[str, ...], blend_path: str) -> Json:
    """Return the fields `field_names` of a material or a world, and its nodes if it uses them."""
    tree = owner.get_target("nodetree") if owner.get_integer("use_nodes") else None
    settings = {name: read_field(owner, name) for name in field_names}
    return {"settings": settings} | present(nodes=tree and read_nodes(tree, blend_path))


def list_used_data_blocks(file: BlendFile) -> list[Struct]:
    """Return the data-blocks that are content. A deleted object's material is saved once more, and is left out."""
    used = {
        address: data_block
        for address, data_block in file.data_blocks.items()
        if data_block.get_id()[:2] not in SKIPPED_TYPE_CODES
    }
    unused_addresses = {
        address
        for address, data_block in used.items()
        if data_block.type.name == "Material" and not data_block.get_member("id").get_integer("flag") & FAKE_USER_FLAG
    }
    for owner in used.values():
        if owner.type.name != "Material":
            for block in owner.scope.values():
                if len(block.data) % 8 == 0:
                    unused_addresses.difference_update(block.data.cast("Q"))
    return [data_block for address, data_block in used.items() if address not in unused_addresses]


def read_data_blocks(data: bytes, path: str) -> Json:
    """Return the reading of the `.blend` file `data`, which is at `path` in the home directory."""
    readers: dict[str, tuple[str, Callable[[Struct], Json]]] = {
        "Scene": ("scenes", read_scene),
        "Collection": ("collections", read_collection),
        "Object": ("objects", read_object),
        "Mesh": ("meshes", read_mesh),
        "Lamp": ("lights", read_light),
        "Camera": ("cameras", read_camera),
        "Material": ("materials", partial(read_shader, field_names=MATERIAL_FIELDS, blend_path=path)),
        "World": ("worlds", partial(read_shader, field_names=("horr", "horg", "horb"), blend_path=path)),
        "bNodeTree": ("node_groups", lambda tree: {"nodes": read_nodes(tree, path)}),
    }
    other = ("other", lambda data_block: {"type": data_block.type.name})
    content: Json = {key: [] for key, _ in [*readers.values(), other]}
    try:
        for data_block in sorted(list_used_data_blocks(BlendFile(data)), key=Struct.get_id):
            key, read_data_block = readers.get(data_block.type.name, other)
            content[key].append({"name": data_block.get_id()[2:]} | read_data_block(data_block))
    except struct.error as error:
        raise ValueError(f"a block is truncated: {error}") from None
    return content
