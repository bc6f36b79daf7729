"""A database's keys as a tree, so that a key's path is its pointer."""

from typing import Any

from pytest_rea.readings.data.settings.defaults import load_known_defaults
from pytest_rea.readings.data.settings.gvdb import Database, Variant
from pytest_rea.readings.normalization import Json

# As `dconf dump` marks them. A plain int32 has no mark.
INTEGER_TYPES = {"y": "byte", "n": "int16", "q": "uint16", "u": "uint32", "x": "int64", "t": "uint64"}


def format_untyped_value(stored: Variant) -> Any:
    """An application ignores a number of the wrong type, and only a schema could say which type is right."""
    return f"{INTEGER_TYPES[stored.signature]} {stored.value}" if stored.signature in INTEGER_TYPES else stored.value


def build_tree(values: dict[str, Any]) -> Json:
    directories = {path[:at] for path in values for at, character in enumerate(path) if character == "/"}
    tree: Json = {}
    for path in sorted(values):
        # A key that has the name of a directory stands in that directory, with no name.
        *steps, key = (f"{path}/" if path in directories else path).removeprefix("/").split("/")
        directory = tree
        for step in steps:
            directory = directory.setdefault(step, {})
        directory[key] = values[path]
    return tree


def read(data: bytes) -> Json:
    defaults = load_known_defaults()
    values = {path: default.value for path, default in defaults.items()}
    unknown = []
    for path, stored in Database(data).read_root().items():
        if not isinstance(stored, Variant) or not path.startswith("/") or path.endswith("/"):
            raise ValueError(f"{path[:60]!r} is no dconf key")
        if path not in defaults:
            values[path] = format_untyped_value(stored)
            unknown.append(path)
        # GSettings takes a value of another type for no value.
        elif stored.signature == defaults[path].signature:
            values[path] = stored.value
    return build_tree(values) | {"unknown_defaults": sorted(unknown)}
