"""A canonical form for SVG's transforms and path data, and for a shape that a translation moves."""

import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pytest_rea.readings.legibility.vector_drawings import parse_transform

# These patterns match values that `svg_tree.normalize_list` has formatted.
NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
TRANSFORM = re.compile(
    r"(?:(?:matrix\(N(?: N){5}\)|(?:translate|scale)\(N(?: N)?\)|rotate\(N(?: N N)?\)) ?){1,3}".replace("N", NUMBER)
)
TRANSLATION = re.compile(rf"translate\(({NUMBER}) ({NUMBER})\)")
PATH = re.compile(rf"[Mm](?: (?:{NUMBER}|[A-Za-z]))+")
# The axis of each argument of a path command: x, y, or - for one that is no coordinate.
AXES_BY_COMMAND = {
    "M": "xy", "L": "xy", "T": "xy", "H": "x", "V": "y", "C": "xyxyxy", "S": "xyxy", "Q": "xyxy", "A": "-----xy",
}  # fmt: skip
COORDINATES_BY_TAG = {
    "circle": ("cx", "cy"), "ellipse": ("cx", "cy"), "rect": ("x", "y"), "line": ("x1", "y1", "x2", "y2"),
}  # fmt: skip
# Editors write a matrix with six or more significant digits.
MATRIX_DIGITS = 5

type Point = dict[str, Decimal]


def format_decimal(value: Decimal) -> str:
    return f"{value.normalize():f}" if value else "0"


def normalize_transform(text: str) -> str:
    """Return `text` as one `translate` or `matrix`, or "" for the identity. Any that is not understood is kept."""
    if not TRANSFORM.fullmatch(text):
        return text
    a, b, c, d, e, f = matrix = parse_transform(text)
    if not all(map(math.isfinite, matrix)):
        return text
    factors = [format_decimal(Decimal(f"{round(value, 9):.{MATRIX_DIGITS}g}")) for value in (a, b, c, d)]
    if factors == ["1", "0", "0", "1"]:
        offsets = [format_decimal(Decimal(f"{value:.9f}")) for value in (e, f)]
        return "" if offsets == ["0", "0"] else f"translate({' '.join(offsets)})"
    offsets = [format_decimal(Decimal(f"{value:.3f}")) for value in (e, f)]
    return f"matrix({' '.join([*factors, *offsets])})"


def iterate_segments(text: str) -> Iterator[tuple[str, Sequence[Decimal]]]:
    """Yield each command of the path data `text` with one set of arguments.

    Raises:
        ValueError: A command is unknown or has the wrong number of arguments.
    """
    for command, argument_text in re.findall(r"(?<!\S)([A-Za-z])((?: [^A-Za-z]\S*)*)", text):
        arguments = list(map(Decimal, argument_text.split()))
        if command in "Zz" and not arguments:
            yield "Z", ()
            continue
        count = len(AXES_BY_COMMAND.get(command.upper(), ""))
        if not count or not arguments or len(arguments) % count:
            raise ValueError(f"the path command {command} has {len(arguments)} arguments")
        for index in range(0, len(arguments), count):
            yield command, arguments[index : index + count]
            command = {"M": "L", "m": "l"}.get(command, command)


def normalize_path(text: str, offset: Point) -> str | None:
    """Return the path data `text` in absolute coordinates, moved by `offset`, or None if it is not understood."""
    try:
        segments = list(iterate_segments(text)) if PATH.fullmatch(text) else []
    except ValueError:
        return None
    point = start = offset
    tokens = []
    for command, arguments in segments:
        name, origin = command.upper(), point if command.islower() else offset
        axes = AXES_BY_COMMAND.get(name, "")
        values = [value + origin.get(axis, 0) for axis, value in zip(axes, arguments, strict=True)]
        point = point | {axis: value for axis, value in zip(axes, values, strict=True) if axis in point}
        if name in "HV":
            name, values = "L", [point["x"], point["y"]]
        elif name == "M":
            start = point
        elif name == "Z":
            point = start
        tokens += [name, *map(format_decimal, values)]
    return " ".join(tokens) or None


def apply_translation(tag: str, attributes: dict[str, str]) -> dict[str, str]:
    """Return the `attributes` of a shape with its translation added to its coordinates, where they are numbers."""
    translation = TRANSLATION.fullmatch(attributes.get("transform", ""))
    if translation is None:
        return attributes
    offset = {"x": Decimal(translation[1]), "y": Decimal(translation[2])}
    moved = {name: value for name, value in attributes.items() if name != "transform"}
    if tag == "path" and (path := normalize_path(attributes.get("d", ""), offset)):
        return moved | {"d": path}
    coordinates = {name: moved.pop(name, "0") for name in COORDINATES_BY_TAG.get(tag, ())}
    if not coordinates or not all(re.fullmatch(NUMBER, value) for value in coordinates.values()):
        return attributes
    for name, value in coordinates.items():
        if coordinate := Decimal(value) + offset["x" if "x" in name else "y"]:
            moved[name] = format_decimal(coordinate)
    return moved
