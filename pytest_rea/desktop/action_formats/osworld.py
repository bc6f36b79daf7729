"""OSWorld's actions: pyautogui code, the words WAIT, DONE and FAIL, and the structured form with `action_type`."""

import re
import textwrap
from typing import Any

from pytest_rea.desktop.action_formats.builder import StepBuilder, read_choice, read_object, validate_field_names
from pytest_rea.desktop.action_formats.pyautogui_calls import SPECIAL_ACTIONS, PyAutoGuiCalls
from pytest_rea.desktop.action_formats.python_subset import Interpreter
from pytest_rea.errors import ReaError

# The pyautogui function and the parameters of each `action_type`.
STRUCTURED_ACTIONS = {
    "MOVE_TO": ("moveTo", "x y"),
    "CLICK": ("click", "x? y? button? num_clicks?"),
    "RIGHT_CLICK": ("rightClick", "x? y?"),
    "DOUBLE_CLICK": ("doubleClick", "x? y?"),
    "MOUSE_DOWN": ("mouseDown", "button?"),
    "MOUSE_UP": ("mouseUp", "button?"),
    "DRAG_TO": ("dragTo", "x y"),
    "SCROLL": ("scroll", "dx? dy?"),
    "TYPING": ("write", "text"),
    "PRESS": ("press", "key"),
    "KEY_DOWN": ("keyDown", "key"),
    "KEY_UP": ("keyUp", "key"),
    "HOTKEY": ("hotkey", "keys"),
}
CODE_FENCE = re.compile(r"```(?:(?:python3?|py|json)\b)?(.*?)```", re.DOTALL)
# Code that has a fence inside one of its strings is not a reply with fenced code.
CODE_START = re.compile(r"\s*(import |from \w+ import |pyautogui\.|time\.)")


def translate_osworld(action: Any, builder: StepBuilder) -> None:
    """Add the steps of code, of a reply with fenced code, or of a structured action, to `builder`."""
    calls = PyAutoGuiCalls(builder)
    if not isinstance(action, str):
        translate_structured_action(action, calls)
        return
    fenced_blocks = [] if CODE_START.match(action) else CODE_FENCE.findall(action)
    interpreter = Interpreter(calls)
    for block in fenced_blocks or [action]:
        code = textwrap.dedent(block).strip()
        if code.startswith("{"):
            translate_structured_action(code, calls)
        else:
            interpreter.run(code)
    if not calls.call_count and not builder.steps:
        raise ReaError("the code has no action; call pyautogui, or send WAIT, DONE or FAIL")


def translate_structured_action(action: Any, calls: PyAutoGuiCalls) -> None:
    fields = read_object(action, "an action that is not pyautogui code")
    name = read_choice(fields.pop("action_type", None), "action_type", [*STRUCTURED_ACTIONS, *SPECIAL_ACTIONS])
    if name in SPECIAL_ACTIONS:
        calls.get_constant(name)
        return
    fields |= read_object(fields.pop("parameters", {}), "parameters")
    function, signature = STRUCTURED_ACTIONS[name]
    validate_field_names(name, fields, signature)
    if name == "SCROLL":
        calls.call_function("hscroll", [fields.get("dx", 0)], {})
        calls.call_function("vscroll", [fields.get("dy", 0)], {})
        return
    renamed_fields = {"num_clicks": "clicks", "text": "message"} | ({"key": "keys"} if name == "PRESS" else {})
    calls.call_function(function, [], {renamed_fields.get(key, key): value for key, value in fields.items()})
