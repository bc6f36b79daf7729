"""The action formats by name, and the one function that translates an action in any of them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pytest_rea.desktop.action_formats import anthropic_actions, openai_actions, osworld, qwen, ui_tars
from pytest_rea.desktop.action_formats.builder import (
    Point,
    StepBuilder,
    parse_json,
    read_choice,
)
from pytest_rea.desktop.solution import MAX_BYTES, MAX_STEPS, RESPONSE_ACTIONS, Step, parse_step
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.errors import ReaError

NATIVE_FORMAT = "native"
UI_TARS_CLICK = "click(point='<point>%d %d</point>')"
COORDINATE_CLICK = '{"action": "left_click", "coordinate": [%d, %d]}'
UI_TARS_USAGE = (
    "An action is a call: click(point='<point>x y</point>'), left_double(point), right_single(point), "
    "drag(start_point, end_point), hotkey(key='ctrl s'), type(content='text'), scroll(point, direction), wait() or "
    "finished(content='answer')."
)


class ActionFormat(NamedTuple):
    """A way to write actions.

    Attributes:
        translate: Adds the steps of one action to a builder.
        usage: Tells a model how to write an action.
        click_template: The text of a click, with a `%d` for each coordinate.
        is_text: Whether an action is usually a string rather than an object.
        get_extent: Returns the coordinates that the model gives to a screen's right and bottom edges.
    """

    translate: Callable[[Any, StepBuilder], None]
    usage: str
    click_template: str
    is_text: bool = False
    get_extent: Callable[[ScreenSize], tuple[int, int]] = lambda screen_size: screen_size


def describe_signatures(key: str, signatures: Mapping[str, str]) -> str:
    calls = [f"{name}({', '.join(signature.split())})" for name, signature in signatures.items()]
    return f'An action is an object with "{key}" and its fields, of which ? marks the optional: {", ".join(calls)}.'


ACTION_FORMATS = {
    "anthropic": ActionFormat(
        anthropic_actions.translate_anthropic,
        describe_signatures("action", anthropic_actions.SIGNATURES),
        COORDINATE_CLICK,
    ),
    "openai": ActionFormat(
        openai_actions.translate_openai,
        describe_signatures("type", openai_actions.SIGNATURES),
        '{"type": "click", "button": "left", "x": %d, "y": %d}',
    ),
    "pyautogui": ActionFormat(
        osworld.translate_osworld,
        "An action is Python code that calls only pyautogui and time.sleep, or one of WAIT, DONE and FAIL.",
        "pyautogui.click(%d, %d)",
        is_text=True,
    ),
    "qwen": ActionFormat(
        qwen.translate_qwen,
        describe_signatures("action", qwen.SIGNATURES),
        COORDINATE_CLICK,
        get_extent=lambda _: (999, 999),
    ),
    "ui-tars": ActionFormat(
        ui_tars.translate_ui_tars, UI_TARS_USAGE, UI_TARS_CLICK, is_text=True, get_extent=ui_tars.get_resized_extent
    ),
    "ui-tars-1": ActionFormat(
        ui_tars.translate_ui_tars, UI_TARS_USAGE, UI_TARS_CLICK, is_text=True, get_extent=lambda _: (1000, 1000)
    ),
}
FORMAT_NAMES = (NATIVE_FORMAT, *ACTION_FORMATS)


def validate_format_name(name: object) -> str:
    """Return `name`, or `NATIVE_FORMAT` for None. Raises `ReaError` if no format has that name."""
    return read_choice(NATIVE_FORMAT if name is None else name, "action_format", FORMAT_NAMES)


def describe_format(name: str, screen_size: ScreenSize | None) -> str:
    """Return the text that tells a model how to write actions in the format `name`, which is not the native one."""
    action_format = ACTION_FORMATS[name]
    if screen_size is None:
        return action_format.usage
    width, height = action_format.get_extent(screen_size)
    return f"{action_format.usage} Coordinates run from (0, 0) at the top left to ({width}, {height})."


def translate_action(
    action: Any, format_name: str, screen_size: ScreenSize, get_pointer_position: Callable[[], Point]
) -> list[Step]:
    """Return the validated native steps of `action`. There is at least one.

    Args:
        action: One action, or in any format but the native one a list of them. The native `done` and `fail` are
            valid in every format.
        get_pointer_position: Called only if the action is relative to the pointer.

    Raises:
        ReaError: Some part of `action` is invalid. The message is written for the model.
    """
    if format_name == NATIVE_FORMAT:
        return [parse_step(dict(action) if isinstance(action, Mapping) else action, screen_size)]
    builder = StepBuilder(screen_size, ACTION_FORMATS[format_name].get_extent(screen_size), get_pointer_position)
    action = decode_json_text(action)
    if not isinstance(action, list | tuple):
        translate_single_action(action, format_name, builder)
    elif not 0 < len(action) <= MAX_STEPS:
        raise ReaError(f"a list must have 1 to {MAX_STEPS} actions, not {len(action)}")
    else:
        for index, member in enumerate(action):
            try:
                translate_single_action(decode_json_text(member), format_name, builder)
            except ReaError as error:
                raise ReaError(f"action {index + 1} of {len(action)}: {error}") from None
    return builder.steps or [Step("screenshot", {})]


def decode_json_text(action: Any) -> Any:
    """Return the value of `action` if it is the JSON text of an object or a list, and otherwise `action` itself."""
    if not isinstance(action, str):
        return action
    if len(action) > MAX_BYTES:
        raise ReaError(f"an action may have at most {MAX_BYTES} characters, not {len(action)}")
    return parse_json(action) if action.lstrip().startswith(("{", "[")) else action


def translate_single_action(action: Any, format_name: str, builder: StepBuilder) -> None:
    if isinstance(action, Mapping) and action.get("action") in RESPONSE_ACTIONS:
        final_step = parse_step({name: value for name, value in action.items() if value is not None})
        builder.add_step(final_step.action, **final_step.arguments)
        return
    action_format = ACTION_FORMATS[format_name]
    # A tool's arguments are always an object, so a tool sends text as {"action": TEXT}.
    text = action.get("action") if isinstance(action, Mapping) and len(action) == 1 else None
    if isinstance(text, str) and (action_format.is_text or "<tool_call>" in text):
        action = text
    action_format.translate(action, builder)
