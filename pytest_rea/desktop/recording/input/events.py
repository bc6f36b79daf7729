"""The events of a recording, which no longer depend on a keyboard layout. Times are the X server's, in milliseconds."""

from typing import NamedTuple

type Point = tuple[int, int]


class Text(NamedTuple):
    """A key press, or a sequence of them, that typed `text`."""

    time: int
    text: str


class Chord(NamedTuple):
    """A key press that is not text. `keys` has the modifiers first."""

    time: int
    keys: tuple[str, ...]


class Button(NamedTuple):
    """A press or a release of the pointer button that X numbers `number`."""

    time: int
    point: Point
    number: int
    is_press: bool
    modifiers: tuple[str, ...] = ()


class Motion(NamedTuple):
    time: int
    point: Point


class Rectangle(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def contains(self, point: Point) -> bool:
        return 0 <= point[0] - self.x < self.width and 0 <= point[1] - self.y < self.height


class WindowMapped(NamedTuple):
    """A top-level window appeared. A popup, such as a menu or a tooltip, bypasses the window manager."""

    time: int
    area: Rectangle
    is_popup: bool


type Event = Text | Chord | Button | Motion | WindowMapped
