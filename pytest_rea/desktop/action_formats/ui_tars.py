"""UI-TARS's calls, such as `click(point='<point>200 300</point>')`, with the coordinates of version 1 or 1.5."""

import ast
import math
import re
from typing import Any

from pytest_rea.desktop.action_formats.builder import Point, StepBuilder, read_choice, read_chord, validate_field_names
from pytest_rea.desktop.action_formats.python_subset import parse_python
from pytest_rea.desktop.solution import DIRECTIONS, format_value
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.errors import ReaError

# Version 1.5 sees an image whose sides are multiples of the patch size, and whose area is within these bounds.
PATCH_PIXELS = 28
MIN_IMAGE_AREA = 100 * PATCH_PIXELS**2
MAX_IMAGE_AREA = 16384 * PATCH_PIXELS**2
CLICKS = {"click": ("left", 1), "left_single": ("left", 1), "left_double": ("left", 2), "right_single": ("right", 1)}
SIGNATURES = {
    **dict.fromkeys((*CLICKS, "hover", "move_to"), "point"),
    **dict.fromkeys(("drag", "select"), "point end_point"),
    **dict.fromkeys(("mouse_down", "mouse_up"), "point? button?"),
    **dict.fromkeys(("hotkey", "press", "keydown", "release", "keyup"), "key"),
    "type": "content",
    "scroll": "direction point?",
    "wait": "",
    "finished": "content?",
    "call_user": "content?",
}
ARGUMENT_ALIASES = {"start_box": "point", "start_point": "point", "end_box": "end_point", "hotkey": "key"}
# The values that the model's prompt and its reference parser use.
WAIT_SECONDS = 5
WHEEL_CLICKS = 5
CALL_START = re.compile(r"\s*\w+\(")
CONTENT_CALL = re.compile(r"(type|finished)\(content='(.*)'\)", re.DOTALL)
ESCAPES = {"n": "\n", "t": "\t"}


def get_resized_extent(screen_size: ScreenSize) -> tuple[int, int]:
    """Return the width and height of the image that version 1.5 sees for a screenshot of `screen_size`."""
    width, height = (round(side / PATCH_PIXELS) * PATCH_PIXELS for side in screen_size)
    area = screen_size.width * screen_size.height
    if width * height > MAX_IMAGE_AREA:
        ratio = math.sqrt(area / MAX_IMAGE_AREA)
        width, height = (math.floor(side / ratio / PATCH_PIXELS) * PATCH_PIXELS for side in screen_size)
    elif width * height < MIN_IMAGE_AREA:
        ratio = math.sqrt(MIN_IMAGE_AREA / area)
        width, height = (math.ceil(side * ratio / PATCH_PIXELS) * PATCH_PIXELS for side in screen_size)
    return width, height


def translate_ui_tars(action: Any, builder: StepBuilder) -> None:
    """Add the steps of a reply, or of its calls alone, to `builder`."""
    for name, arguments in parse_calls(action):
        translate_call(name, arguments, builder)


def extract_code(reply: str) -> str:
    """Return the part of `reply` after its `Action:` label, if it has one."""
    code = reply.strip().removeprefix("```").removesuffix("```")
    if not CALL_START.match(code):
        label = re.search(r"^Action:", code, re.MULTILINE) or re.search(r"Action:(?=\s*\w+\()", code)
        code = code[label.end() :] if label else code
    return code.strip().removesuffix("[EOS]").strip()


def parse_calls(reply: Any) -> list[tuple[str, dict[str, str]]]:
    """Return the name and the arguments of each call in `reply`."""
    usage = "expected calls with quoted keyword arguments, such as click(point='<point>200 300</point>')"
    if not isinstance(reply, str):
        raise ReaError(f"{usage}; found {format_value(reply)}")
    code = extract_code(reply)
    try:
        statements = parse_python(code)
    except ReaError:
        # The model often leaves quotes and line breaks in `content` unescaped.
        if match := CONTENT_CALL.fullmatch(code):
            content = re.sub(r"""\\([nt'"\\])""", lambda escape: ESCAPES.get(escape[1], escape[1]), match[2])
            return [(match[1], {"content": content})]
        statements = []
    calls = []
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name(name), [], keywords)):
                arguments = {}
                for keyword in keywords:
                    if not (isinstance(keyword.value, ast.Constant) and isinstance(keyword.value.value, str)):
                        raise ReaError(f"{usage}; found {format_value(code)}")
                    arguments[ARGUMENT_ALIASES.get(str(keyword.arg), str(keyword.arg))] = keyword.value.value
                calls.append((name, arguments))
            case _:
                raise ReaError(f"{usage}; found {format_value(code)}")
    if not calls:
        raise ReaError(f"{usage}; found {format_value(code)}")
    return calls


def read_box(text: str, builder: StepBuilder) -> Point:
    """Return the pixel at the point, or at the center of the box, in `text`. Tags and brackets are ignored."""
    numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]
    if len(numbers) == 4:
        numbers = [(numbers[0] + numbers[2]) / 2, (numbers[1] + numbers[3]) / 2]
    if len(numbers) != 2:
        raise ReaError(f"a point must be '<point>x y</point>' or '(x,y)'; found {format_value(text)}")
    return builder.read_point(numbers)


def translate_call(name: str, arguments: dict[str, str], builder: StepBuilder) -> None:
    validate_field_names(name, arguments, SIGNATURES[read_choice(name, "the action", SIGNATURES)])
    point = read_box(arguments["point"], builder) if "point" in arguments else None
    keys = read_chord(arguments.get("key", "").split())
    match name:
        case "hover" | "move_to":
            builder.add_step("hover", point)
        case "drag" | "select":
            builder.add_drag([read_box(arguments["point"], builder), read_box(arguments["end_point"], builder)])
        case "mouse_down":
            builder.add_step("pointer_down", point, button=arguments.get("button"))
        case "mouse_up":
            builder.add_step("pointer_up", point, button=arguments.get("button"))
        case "hotkey":
            builder.add_chord(keys)
        case "press" | "keydown":
            builder.add_step("keyboard_down", keys=keys)
        case "release" | "keyup":
            builder.add_step("keyboard_up", keys=keys)
        case "type":
            builder.add_text(arguments["content"])
        case "scroll":
            builder.add_scroll(point, read_choice(arguments["direction"], "direction", DIRECTIONS), WHEEL_CLICKS)
        case "wait":
            builder.add_wait(WAIT_SECONDS)
        case "finished":
            builder.add_step("done", answer=arguments.get("content"))
        case "call_user":
            builder.add_step("fail", answer=arguments.get("content"))
        case _:
            builder.add_click(point, *CLICKS[name])
