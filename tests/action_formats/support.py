"""Translates an action without a desktop."""

import pytest

from pytest_rea.desktop.action_formats.registry import translate_action
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.errors import ReaError

POINTER_POSITION = (100, 50)


def translate(format_name, action, screen_size=(1280, 800)):
    steps = translate_action(action, format_name, ScreenSize(*screen_size), lambda: POINTER_POSITION)
    return [{"action": step.action, **step.arguments} for step in steps]


def get_error_message(format_name, action):
    with pytest.raises(ReaError) as raised:
        translate(format_name, action)
    return str(raised.value)


def build_click(x, y, button="left", count=1, **arguments):
    return {"action": "click", "x": x, "y": y, "button": button, "count": count, **arguments}


def build_key(*keys, repeat=1):
    return {"action": "key", "keys": list(keys), "repeat": repeat}


def build_scroll(direction, amount, **arguments):
    return {"action": "scroll", "direction": direction, "amount": amount, **arguments}


def build_drag(*path, **arguments):
    return {"action": "drag", "path": list(path), "button": "left", **arguments}
