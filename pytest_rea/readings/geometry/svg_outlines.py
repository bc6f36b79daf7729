"""Points along the curves of an SVG drawing, from which a bounding box under any transform follows."""

import cmath
import math
from decimal import Decimal

from pytest_rea.readings.data.web.svg_geometry import iterate_segments, normalize_path

SAMPLES_PER_CURVE = 32
CURVE_FRACTIONS = [index / SAMPLES_PER_CURVE for index in range(SAMPLES_PER_CURVE + 1)]
# The commands after which each smooth command reflects the previous control point.
SMOOTH_PREDECESSORS = {"S": "CS", "T": "QT"}

type Point = tuple[float, float]


def sample_ellipse(centre: Point, radius_x: float, radius_y: float) -> list[Point]:
    angles = [math.tau * fraction for fraction in CURVE_FRACTIONS]
    return [(centre[0] + radius_x * math.cos(angle), centre[1] + radius_y * math.sin(angle)) for angle in angles]


def sample_bezier(controls: list[complex]) -> list[complex]:
    degree = len(controls) - 1
    points = []
    for fraction in CURVE_FRACTIONS:
        weights = [math.comb(degree, n) * fraction**n * (1 - fraction) ** (degree - n) for n in range(degree + 1)]
        points.append(sum(weight * control for weight, control in zip(weights, controls, strict=True)))
    return points


def sample_arc(start: complex, end: complex, arguments: list[float]) -> list[complex]:
    """Return points on the arc from `start` to `end`. `arguments` are those of the `A` command."""
    radius_x, radius_y, degrees, is_large, is_clockwise = abs(arguments[0]), abs(arguments[1]), *arguments[2:5]
    if not radius_x or not radius_y or start == end:
        return [end]
    rotation = cmath.rect(1, math.radians(degrees))
    # Half of the chord, in the coordinates in which the ellipse is the unit circle.
    unrotated = (start - end) / 2 / rotation
    half_chord = complex(unrotated.real / radius_x, unrotated.imag / radius_y)
    radius = max(abs(half_chord), 1)
    centre = -1j * half_chord / abs(half_chord) * math.sqrt(radius**2 - abs(half_chord) ** 2)
    if bool(is_large) == bool(is_clockwise):
        centre = -centre
    first_angle = cmath.phase(half_chord - centre)
    sweep = (cmath.phase(-half_chord - centre) - first_angle) % math.tau - (0 if is_clockwise else math.tau)
    points = [centre + cmath.rect(radius, first_angle + sweep * fraction) for fraction in CURVE_FRACTIONS]
    return [(start + end) / 2 + complex(point.real * radius_x, point.imag * radius_y) * rotation for point in points]


def sample_path(data: str) -> list[Point]:
    """Return points along the path data `data`, as the svg reading spells it. Malformed data has none."""
    points: list[complex] = []
    current = start = last_control = 0j
    previous_command = "M"
    for command, decimals in iterate_segments(normalize_path(data, {"x": Decimal(0), "y": Decimal(0)}) or ""):
        arguments = list(map(float, decimals))
        coordinates = arguments[-2:] if command == "A" else arguments
        targets = [complex(x, y) for x, y in zip(coordinates[::2], coordinates[1::2], strict=True)] or [start]
        if command in SMOOTH_PREDECESSORS:
            targets.insert(
                0, 2 * current - last_control if previous_command in SMOOTH_PREDECESSORS[command] else current
            )
        if command == "A":
            points += sample_arc(current, targets[0], arguments)
        elif len(targets) > 1:
            points += sample_bezier([current, *targets])
            last_control = targets[-2]
        else:
            points += targets
        current, previous_command = targets[-1], command
        if command == "M":
            start = current
    return [(point.real, point.imag) for point in points]
