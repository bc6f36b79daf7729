"""The functions of pyautogui, as native steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pytest_rea.desktop.action_formats.builder import (
    Point,
    StepBuilder,
    read_choice,
    read_chord,
    read_count,
    read_number,
    validate_field_names,
)
from pytest_rea.errors import ReaError

# The default button and click count of each function that clicks.
CLICKS = {
    "click": ("left", 1),
    "leftClick": ("left", 1),
    "rightClick": ("right", 1),
    "middleClick": ("middle", 1),
    "doubleClick": ("left", 2),
    "tripleClick": ("left", 3),
}
# The parameters in pyautogui's order. Those that only set the speed have no effect.
SIGNATURES = {
    "click": "x? y? clicks? interval? button? duration? tween?",
    **dict.fromkeys(("leftClick", "rightClick", "middleClick"), "x? y? interval? duration? tween?"),
    **dict.fromkeys(("doubleClick", "tripleClick"), "x? y? interval? button? duration? tween?"),
    **dict.fromkeys(("mouseDown", "mouseUp"), "x? y? button? duration? tween?"),
    "moveTo": "x? y? duration? tween?",
    **dict.fromkeys(("move", "moveRel"), "xOffset? yOffset? duration? tween?"),
    "dragTo": "x? y? duration? tween? button?",
    **dict.fromkeys(("drag", "dragRel"), "xOffset? yOffset? duration? tween? button?"),
    **dict.fromkeys(("scroll", "vscroll", "hscroll"), "clicks x? y?"),
    **dict.fromkeys(("write", "typewrite"), "message interval?"),
    "press": "keys presses? interval?",
    **dict.fromkeys(("hotkey", "shortcut"), "keys interval?"),
    **dict.fromkeys(("keyDown", "keyUp"), "key"),
    "sleep": "seconds",
    **dict.fromkeys(("screenshot", "position", "size"), ""),
}
IGNORED_KEYWORDS = ("logScreenshot", "_pause")
SETTINGS = ("pyautogui.FAILSAFE", "pyautogui.PAUSE")
BUTTONS = {"left": "left", "middle": "middle", "right": "right", "primary": "left", "secondary": "right"}
# OSWorld's special actions.
SPECIAL_ACTIONS = ("WAIT", "DONE", "FAIL")
WAIT_SECONDS = 2


def bind_arguments(function: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of a call of `function` by name, without those that are None."""
    if function in ("hotkey", "shortcut") and arguments and not isinstance(arguments[0], tuple):
        arguments = [tuple(arguments)]
    names = SIGNATURES[function].replace("?", "").split()
    if len(arguments) > len(names):
        raise ReaError(f"{function} takes at most {len(names)} positional arguments, not {len(arguments)}")
    fields = dict(zip(names, arguments, strict=False))
    for name, value in keywords.items():
        if name in fields:
            raise ReaError(f"{function} has two values for {name}")
        if name not in IGNORED_KEYWORDS:
            fields[name] = value
    fields = {name: value for name, value in fields.items() if value is not None}
    validate_field_names(function, fields, SIGNATURES[function])
    return fields


def list_keys(keys: Any) -> Sequence[Any]:
    """Return `keys`, which is one key or a sequence of keys, as a sequence."""
    return keys if isinstance(keys, list | tuple) else [keys]


class PyAutoGuiCalls:
    """A `CallHandler` that adds the steps of each call to `builder`."""

    def __init__(self, builder: StepBuilder) -> None:
        self._builder = builder
        self.call_count = 0

    def get_constant(self, name: str) -> Any:
        module, _, constant = name.rpartition(".")
        if name == "WAIT":
            self._builder.add_wait(WAIT_SECONDS)
        elif name in SPECIAL_ACTIONS:
            self._builder.add_step(name.lower())
        elif module == "pyautogui" and constant.lower() in BUTTONS:
            return constant.lower()
        elif not (module == "pyautogui" and constant.startswith(("ease", "linear"))):
            raise ReaError(f"{name[:60]} is not defined")
        return None

    def set_constant(self, name: str) -> None:
        if name not in SETTINGS:
            raise ReaError(f"{name[:60]} cannot be assigned")

    @contextmanager
    def create_context(self, name: str, arguments: Sequence[Any]) -> Iterator[None]:
        if name not in ("pyautogui.hold", "hold") or len(arguments) != 1:
            raise ReaError("the only supported context manager is pyautogui.hold(keys)")
        keys = read_chord(arguments[0])
        self._builder.add_step("keyboard_down", keys=keys)
        yield
        self._builder.add_step("keyboard_up", keys=keys)

    def call_function(self, name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        function = "sleep" if name == "time.sleep" else name.removeprefix("pyautogui.")
        if function not in SIGNATURES:
            raise ReaError(f"{name[:60]} is not available. Use time.sleep, or pyautogui's {', '.join(SIGNATURES)}")
        fields = bind_arguments(function, arguments, keywords)
        self.call_count += 1
        builder = self._builder
        match function:
            case "position":
                builder.add_step("pointer_position")
                return builder.get_pointer_position()
            case "size":
                return tuple(builder.screen_size)
            case "screenshot":
                builder.add_step("screenshot")
            case "sleep":
                builder.add_wait(fields["seconds"])
            case "write" | "typewrite" if isinstance(fields["message"], tuple):
                self._press_keys(fields["message"], 1)
            case "write" | "typewrite":
                builder.add_text(fields["message"])
            case "press":
                self._press_keys(list_keys(fields["keys"]), read_count(fields.get("presses", 1), "presses"))
            case "hotkey" | "shortcut":
                builder.add_chord(fields["keys"])
            case "keyDown":
                builder.add_step("keyboard_down", keys=read_chord(fields["key"]))
            case "keyUp":
                builder.add_step("keyboard_up", keys=read_chord(fields["key"]))
            case _:
                self._call_pointer_function(function, fields)
        return None

    def _press_keys(self, keys: Sequence[Any], repeat: int) -> None:
        if len(keys) == 1:
            self._builder.add_chord(keys[0], repeat)
            return
        for _ in range(repeat):
            for key in keys:
                self._builder.add_chord(key)

    def _call_pointer_function(self, function: str, fields: dict[str, Any]) -> None:
        builder = self._builder
        default_button, default_count = CLICKS.get(function, ("left", 1))
        button = BUTTONS[read_choice(str(fields.get("button", default_button)).lower(), "button", BUTTONS)]
        if function in ("move", "moveRel", "drag", "dragRel"):
            point: Point | None = self._read_offset(fields.get("xOffset", 0), fields.get("yOffset", 0))
        else:
            point = self._read_position(fields.get("x"), fields.get("y"))
        match function:
            case "moveTo" | "move" | "moveRel":
                builder.add_step("hover", point or builder.get_pointer_position())
            case "dragTo" | "drag" | "dragRel":
                start = builder.get_pointer_position()
                builder.add_drag([start, point or start], button)
            case "mouseDown":
                builder.add_step("pointer_down", point, button=button)
            case "mouseUp":
                builder.add_step("pointer_up", point, button=button)
            case "scroll" | "vscroll" | "hscroll":
                wheel_clicks = read_number(fields["clicks"], "clicks")
                negative, positive = ("left", "right") if function == "hscroll" else ("down", "up")
                builder.add_scroll(point, positive if wheel_clicks > 0 else negative, wheel_clicks)
            case _:
                builder.add_click(point, button, read_count(fields.get("clicks", default_count), "clicks"))

    def _read_position(self, x: Any, y: Any) -> Point | None:
        """Return the pixel for pyautogui's `x` and `y`. Either may be None, and `x` may be a pair."""
        if x is None and y is None:
            return None
        if isinstance(x, tuple) and y is None:
            return self._builder.read_point(x, "x")
        if x is None or y is None:
            current_x, current_y = self._builder.get_pointer_position()
            x, y = (current_x, y) if x is None else (x, current_y)
        if 0 < read_number(x, "x") < 1 and 0 < read_number(y, "y") < 1:
            raise ReaError(f"x and y must be pixels of the {self._builder.screen_size} screen, not fractions of it")
        return self._builder.read_point((x, y))

    def _read_offset(self, x_offset: Any, y_offset: Any) -> Point:
        """Return the pixel at an offset from the pointer. Like a real pointer, it stops at the screen's edge."""
        if isinstance(x_offset, tuple) and len(x_offset) == 2:
            x_offset, y_offset = x_offset
        x, y = self._builder.get_pointer_position()
        width, height = self._builder.screen_size
        x += round(read_number(x_offset, "xOffset"))
        y += round(read_number(y_offset, "yOffset"))
        return min(max(0, x), width - 1), min(max(0, y), height - 1)
