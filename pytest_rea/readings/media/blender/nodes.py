"""Reads a node tree. A node is named by its type and its position in the graph, not by the order of creation."""

import json
import posixpath
from collections import Counter, defaultdict
from typing import Any

from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.readings.media.blender.sdna import Struct
from pytest_rea.readings.media.blender.settings import read_colour_ramp, read_field, read_settings
from pytest_rea.readings.normalization import Json, present

MUTED_NODE_FLAG = 1 << 9
ACTIVE_OUTPUT_FLAG = 1 << 6
MUTED_LINK_FLAG = 1 << 4
GENERATED_IMAGE_SOURCE = 4
LAYOUT_NODE_TYPES = {"NodeFrame"}
# These nodes keep their value in their output socket.
CONSTANT_NODE_TYPES = {"ShaderNodeRGB", "ShaderNodeValue"}


def read_image(image: Struct, blend_path: str) -> Json:
    """Return an image's path and colour space. A relative path is resolved, so that it equals the absolute one."""
    colour_space = image.get_member("colorspace_settings").get_string("name")
    if image.get_integer("source") == GENERATED_IMAGE_SOURCE:
        generated = {name: read_field(image, name) for name in ("gen_x", "gen_y", "gen_type", "gen_color")}
        return {"name": image.get_id()[2:], "colour_space": colour_space} | generated
    path = image.get_string("name")
    if path.startswith("//"):
        path = posixpath.join(str(SHIPPED_HOST.home), posixpath.dirname(blend_path), path[2:])
    is_packed = bool(image.get_member("packedfiles").get_integer("first"))
    return {"path": posixpath.normpath(path), "colour_space": colour_space} | present(packed=is_packed)


def read_socket_values(node: Struct, list_name: str) -> list[tuple[int, str, Any]]:
    """Return the address, a unique name and the value of each socket in the node's list `list_name`.

    Unavailable sockets are included, because loading a file can change which are available.
    """
    sockets = []
    name_counts: Counter[str] = Counter()
    address = node.get_member(list_name).get_integer("first")
    for socket in node.get_list(list_name):
        name = socket.get_string("name")
        name_counts[name] += 1
        default = socket.get_target("default_value")
        value = read_field(default, "value") if default and default.has_field("value") else None
        sockets.append((address, name if name_counts[name] == 1 else f"{name} {name_counts[name]}", value))
        address = socket.get_integer("next")
    return sockets


def read_node(node: Struct, blend_path: str) -> Json:
    """Return the properties of `node` other than its name and its inputs."""
    node_type = node.get_string("idname")
    settings = present(**{name: read_field(node, name) for name in ("custom1", "custom2", "custom3", "custom4")})
    # Storage without a struct type, such as a string, has the index 0.
    block = node.scope.get(node.get_integer("storage"))
    if block and block.struct_index and (storage := node.get_target("storage")):
        settings |= read_colour_ramp(storage) if storage.type.name == "ColorBand" else read_settings(storage, {"base"})
    if node_type in CONSTANT_NODE_TYPES:
        settings["value"] = read_socket_values(node, "outputs")[0][2]
    target = node.file.data_blocks.get(node.get_integer("id"))
    image = read_image(target, blend_path) if target and target.type.name == "Image" else None
    return {"type": node_type.removeprefix("ShaderNode")} | present(
        label=node.get_string("label"),
        muted=bool(node.get_integer("flag") & MUTED_NODE_FLAG),
        active_output="Output" in node_type and bool(node.get_integer("flag") & ACTIVE_OUTPUT_FLAG),
        image=image,
        data_block=not image and node.get_target_name("id"),
        settings=settings,
    )


def read_nodes(tree: Struct, blend_path: str) -> Json:
    """Return the nodes of `tree` by name, depth first from its output. A linked input is under `links`."""
    nodes, inputs = {}, {}
    output_names: dict[int, str] = {}
    address = tree.get_member("nodes").get_integer("first")
    for node in tree.get_list("nodes"):
        if node.get_string("idname") not in LAYOUT_NODE_TYPES:
            nodes[address] = read_node(node, blend_path)
            inputs[address] = read_socket_values(node, "inputs")
            output_names |= {socket: name for socket, name, _ in read_socket_values(node, "outputs")}
        address = node.get_integer("next")
    sources: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for link in tree.get_list("links"):
        output_name = output_names.get(link.get_integer("fromsock"))
        if output_name is not None and not link.get_integer("flag") & MUTED_LINK_FLAG:
            sources[link.get_integer("tosock")].append((link.get_integer("fromnode"), output_name))
    linked_nodes = {source for links in sources.values() for source, _ in links}

    def get_sort_key(address: int) -> tuple[bool, bool, str]:
        content = json.dumps([nodes[address], [value for _, _, value in inputs[address]]])
        return "active_output" not in nodes[address], address in linked_nodes, content

    names: dict[int, str] = {}
    type_counts: Counter[str] = Counter()
    stack = sorted(nodes, key=get_sort_key, reverse=True)
    while stack:
        if (address := stack.pop()) in names:
            continue
        node_type = nodes[address]["type"]
        type_counts[node_type] += 1
        names[address] = node_type if type_counts[node_type] == 1 else f"{node_type} {type_counts[node_type]}"
        source_nodes = [source for socket, _, _ in inputs[address] for source, _ in sources[socket]]
        tree.file.count_values(10 * len(source_nodes))
        stack.extend(reversed(source_nodes))
    result = {}
    for address, name in names.items():
        values, links = {}, {}
        for socket, socket_name, value in inputs[address]:
            if sources[socket]:
                links[socket_name] = ", ".join(f"{names[source]}: {output}" for source, output in sources[socket])
            elif value is not None:
                values[socket_name] = value
        result[name] = nodes[address] | present(inputs=values, links=links)
    return result
