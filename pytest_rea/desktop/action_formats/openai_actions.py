"""OpenAI's computer actions, alone or in a `computer_call`."""

from typing import Any

from pytest_rea.desktop.action_formats.builder import (
    Point,
    StepBuilder,
    read_choice,
    read_chord,
    read_number,
    read_object,
    validate_field_names,
)
from pytest_rea.desktop.solution import MAX_DRAG_POINTS, format_value
from pytest_rea.errors import ReaError

SIGNATURES = {
    "click": "x y button? keys?",
    "double_click": "x y keys?",
    "move": "x y keys?",
    "drag": "path keys?",
    "scroll": "x y scroll_x? scroll_y? keys?",
    "keypress": "keys",
    "type": "text",
    "wait": "",
    "screenshot": "",
}
BUTTONS = {
    "left": "left",
    "right": "right",
    "wheel": "middle",
    "middle": "middle",
    "back": "back",
    "forward": "forward",
}
# What Chromium scrolls for one wheel click.
PIXELS_PER_WHEEL_CLICK = 120
WAIT_SECONDS = 1


def translate_openai(action: Any, builder: StepBuilder) -> None:
    """Add the steps of one action, or of every action of a `computer_call`, to `builder`."""
    fields = read_object(action, "an action")
    if "actions" not in fields and "action" not in fields and fields.get("type") != "computer_call":
        translate_single_action(fields, builder)
    elif batch := fields.get("actions"):
        if not isinstance(batch, list | tuple):
            raise ReaError(f"actions must be a list; found {format_value(batch)}")
        for index, member in enumerate(batch):
            try:
                translate_single_action(read_object(member, "an action"), builder)
            except ReaError as error:
                raise ReaError(f"actions[{index}]: {error}") from None
    elif isinstance(fields.get("action", ""), str):
        raise ReaError(f"expected a computer_call with actions, or an action whose type is {', '.join(SIGNATURES)}")
    else:
        translate_single_action(read_object(fields["action"], "action"), builder)


def read_path(path: Any, builder: StepBuilder) -> list[Point]:
    """Return the pixels of a drag's `path`, whose points are `{x, y}` or `[x, y]`."""
    if not isinstance(path, list | tuple) or not 2 <= len(path) <= MAX_DRAG_POINTS:
        raise ReaError(f"path must be a list of 2 to {MAX_DRAG_POINTS} points {{x, y}}; found {format_value(path)}")
    points = []
    for point in path:
        if not isinstance(point, list | tuple):
            fields = read_object(point, "a point of path")
            point = (fields.get("x"), fields.get("y"))
        points.append(builder.read_point(point, "a point of path"))
    return points


def translate_single_action(fields: dict[str, Any], builder: StepBuilder) -> None:
    name = read_choice(fields.pop("type", None), "type", SIGNATURES)
    validate_field_names(name, fields, SIGNATURES[name])
    point = builder.read_point((fields["x"], fields["y"])) if "x" in fields else None
    # The model writes every key in capitals, so "A" is the key without Shift.
    keys = [key.lower() if len(key) == 1 and key.isascii() else key for key in read_chord(fields.get("keys"))]
    match name:
        case "click":
            builder.add_click(point, BUTTONS[read_choice(fields.get("button", "left"), "button", BUTTONS)], keys=keys)
        case "double_click":
            builder.add_click(point, count=2, keys=keys)
        case "move" if keys:
            builder.add_step("keyboard_down", keys=keys)
            builder.add_step("hover", point)
            builder.add_step("keyboard_up", keys=keys)
        case "move":
            builder.add_step("hover", point)
        case "drag":
            builder.add_drag(read_path(fields["path"], builder), keys=keys)
        case "scroll":
            for field_name, negative, positive in (("scroll_y", "up", "down"), ("scroll_x", "left", "right")):
                if pixels := read_number(fields.get(field_name, 0), field_name):
                    direction = positive if pixels > 0 else negative
                    builder.add_scroll(point, direction, pixels / PIXELS_PER_WHEEL_CLICK, keys)
        case "keypress":
            builder.add_chord(keys)
        case "type":
            builder.add_text(fields["text"])
        case "wait":
            builder.add_wait(WAIT_SECONDS)
        case "screenshot":
            builder.add_step("screenshot")
