"""The one tool that an adapter gives a model: its description and its JSON Schema, for each action format."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pytest_rea.desktop.action_formats import anthropic_actions, openai_actions, qwen
from pytest_rea.desktop.action_formats.registry import NATIVE_FORMAT, describe_format
from pytest_rea.desktop.solution import ACTIONS, BUTTONS, DIRECTIONS, RESPONSE_ACTIONS, list_required_arguments
from pytest_rea.desktop.x11.screen import ScreenSize

TOOL_NAME = "desktop"
FINISHING_INSTRUCTIONS = (
    'Only saved files count, so save your work and then send {"action": "done"}, with the "answer" to any question. '
    "Its result may be a further request. "
    'If a request cannot be carried out, change nothing and send {"action": "fail"}.'
)
INTEGER_LIST = {"type": "array", "items": {"type": "integer"}}
STRING_LIST = {"type": "array", "items": {"type": "string"}}
STEP_FIELDS: dict[str, Any] = {
    "action": {"type": "string", "enum": list(ACTIONS), "description": "What to do."},
    "x": {"type": "integer", "description": "Pixels from the left."},
    "y": {"type": "integer", "description": "Pixels from the top."},
    "button": {"type": "string", "enum": list(BUTTONS), "description": "For click and drag. Default: left."},
    "count": {"type": "integer", "description": "2 for a double click."},
    "modifiers": {**STRING_LIST, "description": "Keys held with the pointer."},
    "path": {"type": "array", "items": INTEGER_LIST, "description": "The points [x, y] of a drag."},
    "duration_ms": {"type": "integer", "description": "How long a drag takes."},
    "direction": {"type": "string", "enum": list(DIRECTIONS), "description": "Where to scroll."},
    "amount": {"type": "integer", "description": "Notches of the wheel."},
    "text": {"type": "string", "description": "What to type. A line break is Enter."},
    "keys": {**STRING_LIST, "description": 'One chord, such as ["Control", "s"].'},
    "repeat": {"type": "integer", "description": "How many times to press the chord."},
    "hold_ms": {"type": "integer", "description": "For keyboard_down: release the keys after this time."},
    "region": {**INTEGER_LIST, "description": "For zoom: [x0, y0, x1, y1]."},
    "answer": {"type": "string", "description": "For done: your one answer to a question. For fail: the reason."},
    "ms": {"type": "integer", "description": "How long to wait."},
}
# The fields of the other formats whose actions are objects.
FORMAT_FIELDS: dict[str, Any] = {
    **STEP_FIELDS,
    "button": {"type": "string", "enum": list(openai_actions.BUTTONS), "description": "The mouse button."},
    "path": {
        "type": "array",
        "items": {"type": "object", "properties": {"x": STEP_FIELDS["x"], "y": STEP_FIELDS["y"]}},
        "description": "The points of a drag.",
    },
    "text": {"type": "string", "description": 'What to type, or the keys to press or hold, such as "ctrl+s".'},
    "key": {"type": "string", "description": "Keys held during a click."},
    "coordinate": {**INTEGER_LIST, "description": "The point [x, y]."},
    "start_coordinate": {**INTEGER_LIST, "description": "The point [x, y] at which a drag starts."},
    "scroll_direction": STEP_FIELDS["direction"],
    "scroll_amount": STEP_FIELDS["amount"],
    "scroll_x": {"type": "integer", "description": "Pixels to scroll right, or left if negative."},
    "scroll_y": {"type": "integer", "description": "Pixels to scroll down, or up if negative."},
    "pixels": {"type": "number", "description": "Notches of the wheel, up or right if positive."},
    "duration": {"type": "number", "description": "Seconds."},
    "time": {"type": "number", "description": "Seconds to wait."},
    "status": {"type": "string", "enum": list(qwen.FINAL_ACTIONS), "description": "The outcome of the task."},
}
# The field that names the action, and each action's signature.
OBJECT_FORMATS: dict[str, tuple[str, Mapping[str, str]]] = {
    "anthropic": ("action", anthropic_actions.SIGNATURES),
    "openai": ("type", openai_actions.SIGNATURES),
    "qwen": ("action", qwen.SIGNATURES),
}


class ToolDefinition(NamedTuple):
    description: str
    # The JSON Schema of the arguments.
    parameters: dict[str, Any]


def build_tool_definition(format_name: str, screen_size: ScreenSize | None) -> ToolDefinition:
    """Return the tool for actions in the format `format_name`. A `screen_size` of None is not mentioned."""
    if format_name != NATIVE_FORMAT:
        usage = describe_format(format_name, screen_size)
        parameters = build_format_schema(format_name)
    else:
        usage = f"Points are pixels of the {screen_size or 'whole'} screenshot."
        for action in ACTIONS:
            usage += f" {action} needs {', '.join(list_required_arguments(action)) or 'nothing'}."
        parameters = {"type": "object", "properties": STEP_FIELDS, "required": ["action"]}
    description = f"Take one step in the open application, and see the screen. {usage} {FINISHING_INSTRUCTIONS}"
    return ToolDefinition(description, parameters)


def build_format_schema(format_name: str) -> dict[str, Any]:
    """Return the JSON Schema of an action in a format other than the native one, or of the native `done` or `fail`."""
    properties = {"answer": STEP_FIELDS["answer"]}
    if format_name not in OBJECT_FORMATS:
        properties["action"] = {"type": "string", "description": "The text of the action, or done, or fail."}
        return {"type": "object", "properties": properties, "required": ["action"]}
    name_field, signatures = OBJECT_FORMATS[format_name]
    choices = {"action": list(RESPONSE_ACTIONS)}
    choices[name_field] = [*signatures, *choices.get(name_field, ())]
    for name, values in choices.items():
        properties[name] = {"type": "string", "enum": values, "description": "What to do."}
    for signature in signatures.values():
        properties |= {name: FORMAT_FIELDS[name] for name in signature.replace("?", "").split()}
    return {"type": "object", "properties": properties, "required": ["action"] if name_field == "action" else []}
