"""The JSON file in which Chromium and its kin keep bookmarks."""

from typing import Any

from pytest_rea.readings.data.bookmarks.items import (
    Bookmarks,
    Item,
    build_bookmark_folder,
    build_empty_bookmarks,
    build_link,
    refuse_deep,
)
from pytest_rea.readings.reading import OpenFile

ROOT_NAMES = {"bookmark_bar": "toolbar", "other": "other", "synced": "mobile"}


def read_items(node: Any, depth: int) -> list[Item]:
    refuse_deep(depth)
    children = node.get("children", []) if isinstance(node, dict) else None
    if not isinstance(children, list) or not all(isinstance(child, dict) for child in children):
        raise ValueError("a folder's children are not a list of objects")
    return [
        build_link(child["name"], child["url"])
        if child["type"] == "url"
        else build_bookmark_folder(child["name"], read_items(child, depth + 1))
        for child in children
    ]


def read(file: OpenFile) -> Bookmarks:
    roots = file.stored["view"]["roots"]
    folders = {name: root for name, root in roots.items() if name in ROOT_NAMES or isinstance(root, dict)}
    return build_empty_bookmarks() | {ROOT_NAMES.get(name, name): read_items(root, 0) for name, root in folders.items()}
