"""Converts the fields of any struct to JSON, under their SDNA names."""

import math
import re
from collections.abc import Container, Iterable
from typing import Any

from pytest_rea.readings.media.blender.sdna import FORMAT_BY_TYPE, Struct
from pytest_rea.readings.normalization import Json, number

DECIMAL_PLACES = 5
SIGNIFICANT_DIGITS = 6
# Padding, caches and the state of the user interface.
TRANSIENT_FIELD = re.compile(
    r"_.*|pad\d*|.*runtime.*|.*_deprecated|ui_.*|.*_uu?id|active_.*|.*_active|next|prev|face_count"
)
TRANSIENT_TYPES = {"ID", "ListBase", "ImageUser", "ColorMapping"}
# A `char` array that is shorter than this holds numbers.
MIN_STRING_LENGTH = 16


def round_number(value: float) -> float | str:
    """Return `value` without the rounding error of a 32-bit float."""
    if isinstance(value, int):
        return value
    if not math.isfinite(value):
        return str(value)
    return number(round(float(f"{value:.{SIGNIFICANT_DIGITS}g}"), DECIMAL_PLACES))


def round_numbers(values: Iterable[float]) -> list[float | str]:
    return [round_number(value) for value in values]


def read_colour_ramp(ramp: Struct) -> Json:
    field = ramp.type.fields["data"]
    stop_type = ramp.file.struct_types_by_name[field.type_name]
    stops = []
    for index in range(min(ramp.get_integer("tot"), field.length)):
        stop = ramp._replace(type=stop_type, data=ramp.data[field.offset + index * stop_type.size :])
        stops.append(read_settings(stop, {"cur"}))
    return read_settings(ramp, {"cur", "tot"}) | {"stops": stops}


def read_field(struct: Struct, name: str) -> Any:
    """Return the field's value. A pointer gives the name of a data-block, or None if it refers to anything else."""
    field = struct.type.fields[name]
    if field.is_pointer:
        return struct.get_target_name(name)
    if field.type_name == "char" and field.length >= MIN_STRING_LENGTH:
        return struct.get_string(name)
    if field.type_name in FORMAT_BY_TYPE:
        values = round_numbers(struct.get_numbers(name))
        return values[0] if len(values) == 1 else values
    if field.length == 1 and field.type_name in struct.file.struct_types_by_name:
        return read_settings(struct.get_member(name))
    return None


def read_settings(struct: Struct, excluded_names: Container[str] = ()) -> Json:
    """Return the fields of `struct` that are not transient, empty or in `excluded_names`."""
    settings = {}
    struct.file.count_values(5 * len(struct.type.fields))
    for name, field in struct.type.fields.items():
        is_transient_member = field.type_name in TRANSIENT_TYPES and not field.is_pointer
        if name in excluded_names or is_transient_member or TRANSIENT_FIELD.fullmatch(name):
            continue
        if (value := read_field(struct, name)) not in (None, "", {}):
            settings[name] = value
    return settings
