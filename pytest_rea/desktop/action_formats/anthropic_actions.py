"""Anthropic's computer actions: the members of the toolset, and the earlier single tool with an `action` field."""

import re
from typing import Any

from pytest_rea.desktop.action_formats.builder import (
    StepBuilder,
    read_choice,
    read_chord,
    read_count,
    read_number,
    read_object,
    validate_field_names,
)
from pytest_rea.desktop.solution import DIRECTIONS
from pytest_rea.errors import ReaError

# The button and the click count of each member that clicks.
CLICKS = {
    "left_click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
# The held keys are in `text`, or with the earlier tool also in `key`.
SIGNATURES = {
    **dict.fromkeys(CLICKS, "coordinate? text? key?"),
    "left_click_drag": "start_coordinate? coordinate text?",
    "left_mouse_down": "coordinate?",
    "left_mouse_up": "coordinate?",
    "mouse_move": "coordinate",
    "scroll": "scroll_direction scroll_amount coordinate? text?",
    "type": "text",
    "key": "text repeat?",
    "hold_key": "text duration",
    "wait": "duration",
    "zoom": "region",
    "screenshot": "",
    "cursor_position": "",
}
# The SDK's class for a member's input, which has no field that names the member.
INPUT_CLASS_NAME = re.compile(r"(?:Beta)?Computer(\w+)Input")


def read_member(action: Any) -> tuple[str, dict[str, Any]]:
    """Return the member's name and its input, from a `tool_use` block or from an input alone."""
    fields = read_object(action, "an action")
    name = None
    if match := INPUT_CLASS_NAME.fullmatch(type(action).__name__):
        name = re.sub(r"\B(?=[A-Z])", "_", match[1]).lower()
    elif "input" in fields:
        name, fields = fields.get("name"), read_object(fields["input"], "input")
    return read_choice(fields.pop("action", name), "action, or the name of the tool_use block,", SIGNATURES), fields


def split_chords(text: Any) -> list[Any]:
    """Return the chords in `text`. As in xdotool, spaces separate chords, except in one such as `Page Down`."""
    try:
        return [read_chord(text)]
    except ReaError:
        if not isinstance(text, str) or not text.strip():
            raise
        return text.split()


def translate_anthropic(action: Any, builder: StepBuilder) -> None:
    """Add the steps of one `tool_use` block or input to `builder`."""
    name, fields = read_member(action)
    validate_field_names(name, fields, SIGNATURES[name])
    point = builder.read_optional_point(fields.get("coordinate"))
    text = fields.get("text", fields.get("key"))
    match name:
        case "left_click_drag":
            start = builder.get_pointer_position()
            if "start_coordinate" in fields:
                start = builder.read_point(fields["start_coordinate"], "start_coordinate")
            builder.add_drag([start, builder.read_point(fields["coordinate"])], keys=text)
        case "left_mouse_down":
            builder.add_step("pointer_down", point)
        case "left_mouse_up":
            builder.add_step("pointer_up", point)
        case "mouse_move":
            builder.add_step("hover", point)
        case "scroll":
            direction = read_choice(fields["scroll_direction"], "scroll_direction", DIRECTIONS)
            builder.add_scroll(point, direction, read_count(fields["scroll_amount"], "scroll_amount"), text)
        case "type":
            builder.add_text(text)
        case "key":
            for chord in split_chords(text):
                builder.add_chord(chord, read_count(fields.get("repeat", 1), "repeat"))
        case "hold_key":
            hold_ms = round(read_number(fields["duration"], "duration") * 1000)
            builder.add_step("keyboard_down", keys=read_chord(text), hold_ms=hold_ms)
        case "wait":
            builder.add_wait(fields["duration"])
        case "zoom":
            region = fields["region"]
            builder.add_step("zoom", region=list(region) if isinstance(region, tuple) else region)
        case "screenshot":
            builder.add_step("screenshot")
        case "cursor_position":
            builder.add_step("pointer_position")
        case _:
            builder.add_click(point, *CLICKS[name], keys=text)
