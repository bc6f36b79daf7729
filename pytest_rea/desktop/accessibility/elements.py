"""An element of the accessibility tree, and the table in which a model reads such elements."""

from dataclasses import dataclass, field
from enum import IntFlag
from typing import NamedTuple

from pytest_rea.desktop.accessibility.bus import Reference

# The columns of OSWorld's linearized tree.
HEADER = "tag\tname\ttext\tclass\tdescription\tposition (top-left x&y)\tsize (w&h)"
MAX_FIELD_LENGTH = 2000
CLIPPING_ROLES = {"document web", "scroll pane", "table", "tree table", "viewport"}
CONTAINER_ROLES = {"filler", "panel", "root pane", "scroll pane", "split pane", "viewport"}
# U+FFFC stands for a child element in its parent's text.
ESCAPES = str.maketrans(
    {"\t": r"\t", "\n": r"\n", "\ufffc": ""} | dict.fromkeys("\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " ")
)


class State(IntFlag):
    """The bits of `AtspiStateType` that are used."""

    ACTIVE = 1 << 1
    CHECKED = 1 << 4
    EDITABLE = 1 << 7
    ENABLED = 1 << 8
    EXPANDED = 1 << 10
    FOCUSABLE = 1 << 11
    FOCUSED = 1 << 12
    PRESSED = 1 << 20
    SELECTED = 1 << 23
    SENSITIVE = 1 << 24
    SHOWING = 1 << 25
    MANAGES_DESCENDANTS = 1 << 31


REPORTED_STATES = (State.CHECKED, State.EXPANDED, State.FOCUSED, State.PRESSED, State.SELECTED)


class Rectangle(NamedTuple):
    """An area of the screen, in pixels."""

    x: int
    y: int
    width: int
    height: int

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def translate(self, offset: tuple[int, int]) -> Rectangle:
        return self._replace(x=self.x + offset[0], y=self.y + offset[1])

    def intersect(self, other: Rectangle) -> Rectangle:
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Rectangle(x, y, right - x, bottom - y)

    def contains_center(self, other: Rectangle) -> bool:
        center = Rectangle(other.x + other.width // 2, other.y + other.height // 2, 1, 1)
        return not self.intersect(center).is_empty


EMPTY_RECTANGLE = Rectangle(0, 0, 0, 0)


@dataclass
class Element:
    """An accessible object. `area` is the part of its extents that lies within `viewport`."""

    reference: Reference
    # The area to which the screen and the scrolling ancestors clip it.
    viewport: Rectangle
    # What must be added to the coordinates that the application reports, to get those on the screen.
    offset: tuple[int, int] = (0, 0)
    # The parent's extents, if this is its only child.
    container: Rectangle = EMPTY_RECTANGLE
    extents: Rectangle = EMPTY_RECTANGLE
    area: Rectangle = EMPTY_RECTANGLE
    states: int = 0
    role: str = ""
    name: str = ""
    description: str = ""
    text: str = ""
    child_count: int = 0
    children: list[Element] = field(default_factory=list)

    def has_state(self, state: State) -> bool:
        """Return whether the element has any of the bits in `state`."""
        return bool(self.states & state.value)

    def set_extents(self, reported: Rectangle) -> None:
        """Set `offset`, `extents` and `area` from the extents that the application reports.

        LibreOffice omits the height of GTK's menu bar from the positions of its own widgets, but not from those of
        the GTK widgets among them. At each change of toolkit an only child fills its parent, which gives the offset.
        """
        fills_parent = not reported.is_empty and reported[2:] == self.container[2:]
        if fills_parent and (self.role == "root pane" or any(self.offset)):
            self.offset = (self.container.x - reported.x, self.container.y - reported.y)
        self.extents = reported.translate(self.offset)
        self.area = self.extents.intersect(self.viewport)

    def create_child(self, reference: Reference) -> Element:
        is_clipping = self.role in CLIPPING_ROLES and not self.area.is_empty
        container = self.extents if self.child_count == 1 else EMPTY_RECTANGLE
        return Element(reference, self.area if is_clipping else self.viewport, self.offset, container)


def escape_field(text: str) -> str:
    """Return `text` on one line, without tabs, and truncated to `MAX_FIELD_LENGTH` characters."""
    escaped_text = text[:MAX_FIELD_LENGTH].translate(ESCAPES).strip()
    if escaped_text and len(text) > MAX_FIELD_LENGTH:
        return escaped_text + "…"
    return escaped_text


def format_row(element: Element) -> str | None:
    """Return the table row of `element`, or None if it is off screen or is only a container."""
    name, text, description = map(escape_field, (element.name, element.text, element.description))
    is_control = element.has_state(State.EDITABLE | State.FOCUSABLE) and element.role not in CONTAINER_ROLES
    if element.area.is_empty or not (name or text or description or is_control):
        return None
    state_names = [str(state.name).lower() for state in REPORTED_STATES if element.has_state(state)]
    if not element.has_state(State.ENABLED | State.SENSITIVE):
        state_names.append("disabled")
    x, y, width, height = element.area
    tag = escape_field(element.role).replace(" ", "-") or "unknown"
    return "\t".join([tag, name, text, " ".join(state_names), description, f"({x}, {y})", f"({width}, {height})"])
