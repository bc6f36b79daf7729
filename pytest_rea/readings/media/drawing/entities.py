"""DXF entities with named keys. A group that has no name here is kept under its code."""

from collections.abc import Iterator

from pytest_rea.readings.media.drawing.records import Record, Value
from pytest_rea.readings.normalization import Json, present

COMMON = {8: "layer", 6: "linetype", 62: "colour", 420: "true_colour", 370: "lineweight", 48: "linetype_scale"}
COMMON |= {39: "thickness", 60: "hidden", 67: "paper_space", 10: "x", 20: "y", 30: "z"}
SECOND_POINT = {11: "x2", 21: "y2", 31: "z2"}
TEXT = {1: "text", 40: "height", 50: "rotation", 41: "width_factor", 51: "slant", 7: "style", 71: "mirrored"}
TEXT |= {72: "horizontal", **SECOND_POINT}
NAMES = {
    "LINE": SECOND_POINT,
    "CIRCLE": {40: "radius"},
    "ARC": {40: "radius", 50: "start_angle", 51: "end_angle"},
    "ELLIPSE": {11: "major_x", 21: "major_y", 31: "major_z", 40: "ratio", 41: "start", 42: "end"},
    "TEXT": TEXT | {73: "vertical"},
    "ATTRIB": TEXT | {2: "tag", 74: "vertical"},
    "ATTDEF": TEXT | {2: "tag", 74: "vertical", 3: "prompt"},
    "MTEXT": {1: "text", 40: "height", 50: "rotation", 7: "style", 71: "attachment", 44: "line_spacing"},
    "INSERT": {2: "block", 41: "x_scale", 42: "y_scale", 43: "z_scale", 50: "rotation", 70: "columns", 71: "rows"},
    "DIMENSION": {1: "text", 3: "style", 70: "kind", 50: "angle", 13: "x1", 23: "y1", 14: "x2", 24: "y2"},
    "HATCH": {2: "pattern", 70: "solid", 41: "scale", 52: "angle"},
    "SPLINE": {70: "flags", 71: "degree", 40: "knots"},
    "POLYLINE": {70: "flags", 43: "width", 38: "elevation"},
    "VERTEX": {40: "start_width", 41: "end_width", 42: "bulge"},
}
# Any other key is left out when it is zero or empty.
DEFAULTS: dict[str, Value | None] = {
    **dict.fromkeys(("x", "y", "x1", "y1", "x2", "y2", "start_angle", "end_angle", "radius", "layer")),
    **dict.fromkeys(("linetype_scale", "width_factor", "x_scale", "y_scale", "z_scale", "columns", "rows"), 1),
    **{"linetype": "BYLAYER", "colour": 256, "lineweight": -1, "style": "STANDARD", "230": 1, "410": "Model"},
    **{"line_spacing": 1, "true_colour": None},
}
# Counts, flags and measurements that repeat what the rest of the entity says, and names that the writer makes up.
DERIVED = {
    "POLYLINE": {66, 90, 10, 20, 30},
    "INSERT": {66},
    "MTEXT": {41, 42, 43, 72, 73},
    "DIMENSION": {2, 42, 71, 280},
    "HATCH": {92},
    "SPLINE": {42, 43, 44, 72, 73, 74},
    "VERTEX": {8, 6, 62, 370, 91},
}
# Values that cannot be meant, which two-dimensional editors write for what they do not use.
UNSET = {("INSERT", 43, 0), ("SPLINE", 230, 0)}
VERTEX_CODES = (10, 20, 40, 41, 42, 91)
CLOSED = 1


def read_entity_fields(record: Record) -> Json:
    names, derived = COMMON | NAMES.get(record.kind, {}), DERIVED.get(record.kind, ())
    groups: dict[str, list[Value]] = {}
    for code, value in record.pairs:
        if code not in derived and (record.kind, code, value) not in UNSET:
            # Names of line types and styles are matched without regard to case.
            key = names.get(code, str(code))
            groups.setdefault(key, []).append(str(value).upper() if key in ("linetype", "style") else value)
    if record.kind == "MTEXT":
        groups["text"] = ["".join(map(str, groups.pop("3", []) + groups.get("text", []))).replace("\\P", "\n")]
    if record.kind == "TEXT" and not any(groups.get("horizontal", []) + groups.get("vertical", [])):
        # Only aligned text uses its second point.
        groups = {key: values for key, values in groups.items() if key not in SECOND_POINT.values()}
    return {
        key: values if len(values) > 1 else values[0]
        for key, values in groups.items()
        if any(value != DEFAULTS.get(key, 0 if not isinstance(value, str) else "") for value in values)
    }


def convert_to_polyline(record: Record) -> list[Record]:
    """Convert an LWPOLYLINE to a POLYLINE and its VERTEX records, which a format upgrade merges."""
    records = [Record("POLYLINE", [])]
    for code, value in record.pairs:
        if code == VERTEX_CODES[0]:
            records.append(Record("VERTEX", []))
        records[-1 if code in VERTEX_CODES else 0].pairs.append((code, value))
    return records


def expand_records(records: list[Record]) -> Iterator[Record]:
    for record in records:
        yield from convert_to_polyline(record) if record.kind == "LWPOLYLINE" else [record]


def read_entities(records: list[Record]) -> list[Json]:
    found: list[Json] = []
    for record in expand_records(records):
        own = read_entity_fields(record)
        if record.kind in ("VERTEX", "ATTRIB"):
            found[-1].setdefault("points" if record.kind == "VERTEX" else "attributes", []).append(own)
        elif record.kind in ("POLYLINE", "SPLINE"):
            flags = int(own.pop("flags", 0)) & (CLOSED if record.kind == "SPLINE" else ~0)
            found.append(
                {"type": record.kind, "layer": "0"} | own | present(closed=bool(flags & CLOSED), flags=flags & ~CLOSED)
            )
        elif record.kind not in ("SEQEND", "VIEWPORT"):
            found.append({"type": record.kind, "layer": "0"} | own)
    return found
