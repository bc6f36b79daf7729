"""Qwen3-VL's `computer_use` calls, whose coordinates run from 0 to 999 on each axis."""

import re
from typing import Any

from pytest_rea.desktop.action_formats.anthropic_actions import CLICKS
from pytest_rea.desktop.action_formats.builder import (
    StepBuilder,
    read_choice,
    read_number,
    read_object,
    validate_field_names,
)
from pytest_rea.errors import ReaError

SIGNATURES = {
    **dict.fromkeys(CLICKS, "coordinate? keys?"),
    "left_click_drag": "coordinate start_coordinate? duration?",
    "mouse_move": "coordinate",
    "scroll": "pixels coordinate?",
    "hscroll": "pixels coordinate?",
    "type": "text",
    "key": "keys",
    "wait": "time?",
    "terminate": "status? text?",
    "answer": "text",
}
FINAL_ACTIONS = {"success": "done", "failure": "fail"}
DEFAULT_WAIT_SECONDS = 1


def translate_qwen(action: Any, builder: StepBuilder) -> None:
    """Add the steps of a reply with `<tool_call>` blocks, of one call, or of its arguments, to `builder`."""
    calls = [action]
    if isinstance(action, str) and not action.lstrip().startswith("{"):
        # Calls that the model only considers in its reasoning are skipped.
        reply = action.split("</think>", 1)[-1]
        calls = re.findall(r"<tool_call>(.*?)(?:</tool_call>|\Z)", reply, re.DOTALL)
        if not calls:
            raise ReaError('expected <tool_call>{"name": "computer_use", "arguments": {"action": ...}}</tool_call>')
    for call in calls:
        fields = read_object(call, "a tool call")
        fields = read_object(fields.get("function", fields), "function")
        translate_arguments(read_object(fields.get("arguments", fields), "arguments"), builder)


def translate_arguments(fields: dict[str, Any], builder: StepBuilder) -> None:
    name = read_choice(fields.pop("action", None), "action", SIGNATURES)
    validate_field_names(name, fields, SIGNATURES[name])
    point = builder.read_optional_point(fields.get("coordinate"))
    match name:
        case "left_click_drag":
            start = builder.read_optional_point(fields.get("start_coordinate")) or builder.get_pointer_position()
            builder.add_drag([start, builder.read_point(fields["coordinate"])])
        case "mouse_move":
            builder.add_step("hover", point)
        case "scroll" | "hscroll":
            # Despite its name, the reference agent passes `pixels` to pyautogui as a number of wheel clicks.
            wheel_clicks = read_number(fields["pixels"], "pixels")
            negative, positive = ("down", "up") if name == "scroll" else ("left", "right")
            builder.add_scroll(point, positive if wheel_clicks > 0 else negative, wheel_clicks)
        case "type":
            builder.add_text(fields["text"])
        case "key":
            builder.add_chord(fields["keys"])
        case "wait":
            builder.add_wait(fields.get("time", DEFAULT_WAIT_SECONDS))
        case "terminate" | "answer":
            status = read_choice(fields.get("status", "success"), "status", FINAL_ACTIONS)
            builder.add_step(FINAL_ACTIONS[status], answer=fields.get("text"))
        case _:
            builder.add_click(point, *CLICKS[name], keys=fields.get("keys"))
