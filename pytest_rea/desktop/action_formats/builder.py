"""Collects and validates the native steps of one action. Every format's translator writes to a `StepBuilder`."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from pytest_rea.desktop.solution import MAX_CLICKS, MAX_STEPS, RESPONSE_ACTIONS, Step, format_value, parse_step
from pytest_rea.desktop.x11.keys import MODIFIERS, NAMES_BY_LOWER, get_keysym, normalize_chord
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.errors import ReaError

type Point = tuple[int, int]

MAX_NUMBER = 10**9
MAX_WAIT_SECONDS = 120
# The limits of one native step.
MAX_STEP_WAIT_MS = 60_000
MAX_STEP_REPEAT = 100
MAX_WHEEL_CLICKS = 100
# The X keysyms and pyautogui's names that native steps do not accept, in lower case and without underscores.
KEY_ALIASES = {
    **{f"{prefix}{digit}": str(digit) for prefix in ("kp", "num", "numpad", "digit") for digit in range(10)},
    **{"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "decimal": "."},
    **{"kpadd": "+", "kpsubtract": "-", "kpmultiply": "*", "kpdivide": "/", "kpdecimal": "."},
    **{"exclam": "!", "at": "@", "numbersign": "#", "dollar": "$", "percent": "%", "asciicircum": "^"},
    **{"ampersand": "&", "parenleft": "(", "parenright": ")", "braceleft": "{", "braceright": "}", "bar": "|"},
    **{"quotedbl": '"', "asciitilde": "~", "metar": "Meta", "winright": "Meta", "prntscrn": "PrintScreen"},
}
MAX_CHORD_LENGTH = 200


def parse_json(text: str) -> Any:
    """Return the value of the JSON `text`, or raise `ReaError`."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReaError(f"not JSON: {error}") from None


def read_object(value: Any, name: str) -> dict[str, Any]:
    """Return the non-null fields of a mapping, its JSON text or an SDK's pydantic object. `name` is for the error."""
    if isinstance(value, str):
        value = parse_json(value)
    elif hasattr(value, "model_dump") and not isinstance(value, type):
        value = value.model_dump(warnings=False)
    if not isinstance(value, Mapping):
        raise ReaError(f"{name} must be an object; found {format_value(value)}")
    return {key: field for key, field in value.items() if field is not None}


def read_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return `value`, or raise `ReaError` unless it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ReaError(f"{name} must be one of {', '.join(choices)}; found {format_value(value)}")
    return value


def read_number(value: Any, name: str) -> float:
    """Return `value`, or raise `ReaError` unless it is a finite number within `MAX_NUMBER`."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= MAX_NUMBER:
        raise ReaError(f"{name} must be a number; found {format_value(value)}")
    return value


def read_count(value: Any, name: str) -> int:
    """Return `value`, or raise `ReaError` unless it is an integer from 0 to `MAX_STEPS`."""
    if type(value) is not int or not 0 <= value <= MAX_STEPS:
        raise ReaError(f"{name} must be a whole number from 0 to {MAX_STEPS}; found {format_value(value)}")
    return value


def validate_field_names(action: str, fields: Collection[str], signature: str) -> None:
    """Raise `ReaError` unless `fields` fit `signature`, which lists names and marks optional ones, as in `x y keys?`.

    An unknown field is refused because ignoring a misspelt coordinate would click somewhere else.
    """
    names = [name.removesuffix("?") for name in signature.split()]
    for name in fields:
        if name not in names:
            raise ReaError(f"{action} takes {', '.join(names) or 'no arguments'}, not {str(name)[:40]!r}")
    if missing_names := [name for name in signature.split() if not name.endswith("?") and name not in fields]:
        raise ReaError(f"{action} needs {' and '.join(missing_names)}")


def read_chord(keys: Any) -> list[str]:
    """Return the standard names of `keys`, which is a string such as `ctrl+s`, a list of names, or None."""
    if keys is None or keys == "":
        return []
    parts = [keys] if isinstance(keys, str) else keys
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str) for part in parts):
        raise ReaError(f'keys must be names such as "ctrl" and "s"; found {format_value(keys)}')
    if sum(map(len, parts)) > MAX_CHORD_LENGTH:
        raise ReaError(f"a key combination must have at most {MAX_CHORD_LENGTH} characters")
    names = [KEY_ALIASES.get(re.sub(r"(?<=.)_", "", name.lower()), name) for name in normalize_chord(parts)]
    for name in names:
        get_keysym(name)
    names = [NAMES_BY_LOWER.get(name.lower(), name) for name in names]
    if MODIFIERS.isdisjoint(names):
        return names
    # Beside a modifier, a capital letter names the key and does not add Shift.
    return [name.lower() if len(name) == 1 and name.isascii() else name for name in names]


class StepBuilder:
    """Each method validates its arguments, which come from a model, and raises `ReaError` if they are invalid.

    A `point` of None stands for the pointer's position.

    Attributes:
        coordinate_extent: The coordinates that the model gives to the screen's right and bottom edges.
    """

    def __init__(
        self, screen_size: ScreenSize, coordinate_extent: tuple[int, int], get_pointer_position: Callable[[], Point]
    ) -> None:
        self.steps: list[Step] = []
        self.screen_size = screen_size
        self.coordinate_extent = coordinate_extent
        self._get_initial_position = get_pointer_position
        self._pointer_position: Point | None = None
        self._total_wait_ms = 0

    def get_pointer_position(self) -> Point:
        """Return where the pointer is after the steps so far."""
        return self._pointer_position or self._get_initial_position()

    def read_point(self, coordinates: Any, name: str = "coordinate") -> Point:
        """Return the screen pixel at the model's `[x, y]`."""
        if not isinstance(coordinates, list | tuple) or len(coordinates) != 2:
            raise ReaError(f"{name} must be [x, y]; found {format_value(coordinates)}")
        pixels = []
        for axis, value, extent, size in zip("xy", coordinates, self.coordinate_extent, self.screen_size, strict=True):
            # A scaled coordinate may be on the far edge, which models also give as 1000 of 999.
            maximum = size - 1 if self.coordinate_extent == self.screen_size else extent + 1
            if not 0 <= read_number(value, axis) < maximum + 1:
                raise ReaError(f"{axis} must be from 0 to {min(maximum, extent)}; found {format_value(value)}")
            pixels.append(min(round(value * size / extent), size - 1))
        return pixels[0], pixels[1]

    def read_optional_point(self, coordinates: Any) -> Point | None:
        return None if coordinates is None else self.read_point(coordinates)

    def add_step(self, action: str, point: Point | None = None, **arguments: Any) -> None:
        """Add one native step. Arguments that are None or an empty list are omitted."""
        if self.steps and self.steps[-1].action in RESPONSE_ACTIONS:
            raise ReaError("no action may follow the one that ends the task")
        if len(self.steps) >= MAX_STEPS:
            raise ReaError(f"one action may have at most {MAX_STEPS} steps; send it in parts")
        fields: dict[str, Any] = {"action": action}
        if point:
            fields["x"], fields["y"] = self._pointer_position = point
        fields |= {name: value for name, value in arguments.items() if value not in (None, [])}
        step = parse_step(fields, self.screen_size)
        self._total_wait_ms += sum(step.arguments.get(name, 0) for name in ("ms", "hold_ms", "duration_ms"))
        if self._total_wait_ms > MAX_WAIT_SECONDS * 1000:
            raise ReaError(f"one action may wait for at most {MAX_WAIT_SECONDS} seconds")
        self.steps.append(step)

    def add_click(self, point: Point | None, button: str = "left", count: int = 1, keys: Any = None) -> None:
        for sent_count in range(0, count, MAX_CLICKS):
            step_count = min(MAX_CLICKS, count - sent_count)
            self.add_step("click", point, button=button, count=step_count, modifiers=read_chord(keys))

    def add_drag(self, path: list[Point], button: str = "left", keys: Any = None) -> None:
        self.add_step("drag", path=[list(point) for point in path], button=button, modifiers=read_chord(keys))
        self._pointer_position = path[-1]

    def add_scroll(self, point: Point | None, direction: str, wheel_clicks: float, keys: Any = None) -> None:
        """Add a scroll of `abs(wheel_clicks)`, rounded to between 1 and `MAX_WHEEL_CLICKS`. 0 only moves to `point`."""
        if wheel_clicks:
            amount = min(max(1, round(abs(wheel_clicks))), MAX_WHEEL_CLICKS)
            self.add_step("scroll", point, direction=direction, amount=amount, modifiers=read_chord(keys))
        elif point:
            self.add_step("hover", point)

    def add_text(self, text: Any) -> None:
        if not isinstance(text, str):
            raise ReaError(f"the text to type must be a string; found {format_value(text)}")
        if text:
            self.add_step("type", text=text.replace("\r\n", "\n").replace("\r", "\n"))

    def add_chord(self, keys: Any, repeat: int = 1) -> None:
        chord = read_chord(keys)
        for sent_count in range(0, repeat, MAX_STEP_REPEAT):
            self.add_step("key", keys=chord, repeat=min(MAX_STEP_REPEAT, repeat - sent_count))

    def add_wait(self, seconds: Any) -> None:
        if read_number(seconds, "the duration") < 0:
            raise ReaError(f"the duration must be at least 0 seconds; found {seconds}")
        total_ms = round(seconds * 1000)
        for elapsed_ms in range(0, total_ms, MAX_STEP_WAIT_MS):
            self.add_step("wait", ms=min(MAX_STEP_WAIT_MS, total_ms - elapsed_ms))
