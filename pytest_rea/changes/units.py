"""The units of the numbers that readings return."""

from pytest_rea.changes.locations import Location
from pytest_rea.grading.traits import Traits

# The keys that hold a length in points, in documents and slides.
POINT_KEYS = frozenset(
    {"size", "x", "y", "width", "height", "indent", "right_indent", "first_line_indent", "space_before", "space_after"}
    | {"line_height", "exact_line_height", "spacing", "line_width", "margins", "widths", "padding", "middle"}
)
OFFICE_UNITS = {"rotation": "°", "transition_seconds": "s", "advances_after": "s", "seconds": "s", "delay": "s"}
MEDIA_UNITS = {"width": "px", "height": "px", "dpi": "dpi", "duration": "s", "rate": "Hz", "levels": "dB"}
PAGE_UNITS = {"width": "pt", "height": "pt", "rotation": "°"}


def get_unit(location: Location, traits: Traits) -> str | None:
    """Return the symbol of the unit of the number at `location`, or None if its reading defines none."""
    trail = location.trail
    key = next((step for step in reversed(trail) if isinstance(step, str)), "")
    if traits.has_cells:
        is_row_height = key == "height" and not {"rows", "empty_rows"}.isdisjoint(trail)
        return "pt" if key == "size" or is_row_height or "margins" in trail else None
    if traits.has_formatted_text:
        return OFFICE_UNITS.get(key) if POINT_KEYS.isdisjoint(trail[-2:]) else "pt"
    if "/pages/*" in traits.places:
        return PAGE_UNITS.get(key)
    is_media = not {"/sound/*", "/later_frames/*", "/layers/*"}.isdisjoint(traits.places)
    return MEDIA_UNITS.get(key) if is_media else None
