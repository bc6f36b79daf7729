"""The `styles` reading used the file's own XML prefixes. `elements` derives each prefix from its namespace."""

from typing import Any

from pytest_rea.grading.values import is_element


def map_xml_names(stored_root: Any, current_root: Any) -> dict[str, str]:
    """Return the current name of each element and attribute whose name differs between two trees of one file."""
    names: dict[str, str] = {}
    pending = [(stored_root, current_root)]
    while pending:
        stored, current = pending.pop()
        names.setdefault(stored["name"], current["name"])
        current_attributes = {get_local_name(name): name for name in current["attributes"] if ":" in name}
        for name in stored["attributes"]:
            if ":" in name and name not in current["attributes"]:
                names.setdefault(name, current_attributes.get(get_local_name(name), name))
        pending += zip(filter(is_element, stored["children"]), filter(is_element, current["children"]), strict=False)
    return {old: new for old, new in names.items() if old != new}


def get_local_name(name: str) -> str:
    return name.rpartition(":")[2]
