"""Anthropic's and OpenAI's actions, built with the SDKs' own types."""

import json
from typing import get_args

import pytest

from pytest_rea.desktop.action_formats import anthropic_actions, openai_actions
from tests.action_formats.support import build_click, build_drag, build_key, build_scroll, get_error_message, translate

POINT = {"coordinate": [10, 20]}
# An input of each member, and its steps.
ANTHROPIC_CASES = {
    "left_click": (POINT | {"text": "ctrl+shift"}, [build_click(10, 20, modifiers=["Control", "Shift"])]),
    "right_click": (POINT, [build_click(10, 20, "right")]),
    "middle_click": ({}, [{"action": "click", "button": "middle", "count": 1}]),
    "double_click": (POINT, [build_click(10, 20, count=2)]),
    "triple_click": (POINT, [build_click(10, 20, count=3)]),
    "left_click_drag": (POINT | {"start_coordinate": [1, 2]}, [build_drag([1, 2], [10, 20])]),
    "left_mouse_down": ({}, [{"action": "pointer_down"}]),
    "left_mouse_up": ({}, [{"action": "pointer_up"}]),
    "mouse_move": (POINT, [{"action": "hover", "x": 10, "y": 20}]),
    "scroll": ({"scroll_direction": "left", "scroll_amount": 4}, [build_scroll("left", 4)]),
    "type": ({"text": "a\r\nb"}, [{"action": "type", "text": "a\nb"}]),
    "key": ({"text": "CTRL+Page_Down", "repeat": 2}, [build_key("Control", "PageDown", repeat=2)]),
    "hold_key": (
        {"text": "Down", "duration": 2},
        [{"action": "keyboard_down", "keys": ["ArrowDown"], "hold_ms": 2000}],
    ),
    "wait": ({"duration": 61}, [{"action": "wait", "ms": 60_000}, {"action": "wait", "ms": 1000}]),
    "zoom": ({"region": [0, 0, 40, 30]}, [{"action": "zoom", "region": [0, 0, 40, 30]}]),
    "screenshot": ({}, [{"action": "screenshot"}]),
    "cursor_position": ({}, [{"action": "pointer_position"}]),
}
XY = {"x": 10, "y": 20}
OPENAI_CASES = {
    "click": (XY | {"button": "wheel", "keys": ["CTRL"]}, [build_click(10, 20, "middle", modifiers=["Control"])]),
    "double_click": (XY, [build_click(10, 20, count=2)]),
    "move": (XY, [{"action": "hover", **XY}]),
    "drag": ({"path": [{"x": 1, "y": 2}, XY]}, [build_drag([1, 2], [10, 20])]),
    "scroll": (
        XY | {"scroll_x": -10, "scroll_y": 600},
        [build_scroll("down", 5, **XY), build_scroll("left", 1, **XY)],
    ),
    "keypress": ({"keys": ["ALT", "F"]}, [build_key("Alt", "f")]),
    "type": ({"text": "é"}, [{"action": "type", "text": "é"}]),
    "wait": ({}, [{"action": "wait", "ms": 1000}]),
    "screenshot": ({}, [{"action": "screenshot"}]),
}


def list_union_members(annotation):
    """Return the classes of `Annotated[Union[...], discriminator]`."""
    return get_args(get_args(annotation)[0])


def list_field_names(signature):
    return set(signature.replace("?", "").split())


def test_every_member_of_the_anthropic_toolset():
    from anthropic.types import ComputerToolUseBlock, ToolUseBlock

    names = set()
    for block_class in list_union_members(ComputerToolUseBlock):
        (name,) = get_args(block_class.model_fields["name"].annotation)
        names.add(name)
        fields, expected = ANTHROPIC_CASES[name]
        raw_block = {"type": "tool_use", "id": "toolu_1", "toolset_name": "computer", "name": name, "input": fields}
        block = block_class.model_validate(raw_block | {"caller": {"type": "direct"}})
        assert set(type(block.input).model_fields) <= list_field_names(anthropic_actions.SIGNATURES[name])
        earlier_input = {"action": name, **fields}
        earlier_block = ToolUseBlock(type="tool_use", id="toolu_1", name="computer", input=earlier_input)
        for action in block, block.input, raw_block, json.dumps(raw_block), earlier_input, earlier_block:
            assert translate("anthropic", action) == expected, action
    assert names == set(ANTHROPIC_CASES)


def test_every_openai_action_alone_and_in_a_call():
    from openai.types.responses import ComputerAction, ResponseComputerToolCall

    call_fields = {
        "type": "computer_call",
        "id": "1",
        "call_id": "2",
        "pending_safety_checks": [],
        "status": "completed",
    }
    actions, expected_steps, names = [], [], set()
    for action_class in list_union_members(ComputerAction):
        (name,) = get_args(action_class.model_fields["type"].annotation)
        names.add(name)
        assert set(action_class.model_fields) == {"type"} | list_field_names(openai_actions.SIGNATURES[name])
        fields, expected = OPENAI_CASES[name]
        action = action_class.model_validate({"type": name, **fields})
        call = ResponseComputerToolCall.model_validate(call_fields | {"action": action.model_dump()})
        for form in action, action.model_dump(), call, call.model_dump_json():
            assert translate("openai", form) == expected, form
        actions.append(action)
        expected_steps += expected
    assert names == set(OPENAI_CASES)
    assert translate("openai", ResponseComputerToolCall(**call_fields, actions=actions)) == expected_steps
    assert translate("openai", actions) == expected_steps


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Return", [["Enter"]]),
        ("ctrl+S", [["Control", "s"]]),
        ("ctrl++", [["Control", "+"]]),
        ("ctrl+KP_Add", [["Control", "+"]]),
        ("Page Down", [["PageDown"]]),
        ("ctrl+a BackSpace", [["Control", "a"], ["Backspace"]]),
        ("A", [["A"]]),
    ],
)
def test_anthropic_key_syntax(text, expected):
    assert translate("anthropic", {"action": "key", "text": text}) == [build_key(*keys) for keys in expected]


def test_the_first_anthropic_tool_drags_from_the_pointer():
    actions = [{"action": "left_click_drag", **POINT}, {"action": "left_click_drag", "coordinate": [7, 8]}]
    assert translate("anthropic", actions) == [build_drag([100, 50], [10, 20]), build_drag([10, 20], [7, 8])]


def test_openai_capitals_do_not_add_shift():
    actions = [{"type": "keypress", "keys": keys} for keys in (["A"], ["CMD", "SHIFT", "Z"], ["SPACE"], ["ESC"])]
    assert [step["keys"] for step in translate("openai", actions)] == [["a"], ["Meta", "Shift", "z"], [" "], ["Escape"]]


@pytest.mark.parametrize(
    ("format_name", "action", "expected"),
    [
        (
            "anthropic",
            {"action": "left_click", "coordinates": [1, 2]},
            "takes coordinate, text, key, not 'coordinates'",
        ),
        ("anthropic", {"action": "left_click", "coordinate": [1280, 2]}, "x must be from 0 to 1279; found 1280"),
        ("anthropic", {"action": "left_click", "coordinate": "1,2"}, "coordinate must be [x, y]"),
        ("anthropic", {"action": "scroll", "scroll_amount": 1}, "scroll needs scroll_direction"),
        ("anthropic", {"action": "key", "text": "Retrun"}, 'did you mean "Enter"'),
        ("anthropic", {"action": "wait", "duration": 1e9}, "at most 120 seconds"),
        ("anthropic", {"name": "bash", "input": {"command": "ls"}}, "must be one of left_click, "),
        ("anthropic", POINT, "action, or the name of the tool_use block, must be one of"),
        ("openai", {"actions": [{"type": "wait"}, {"type": "click", "x": 1}]}, "actions[1]: click needs y"),
        ("openai", {"type": "computer_call", "actions": []}, "expected a computer_call with actions"),
        ("openai", {"type": "move", "x": float("nan"), "y": 1}, "x must be a number"),
        ("openai", {"type": "drag", "path": [XY]}, "path must be a list of 2 to 100 points"),
        ("openai", "click", "not JSON"),
    ],
)
def test_an_invalid_action_names_its_fault(format_name, action, expected):
    assert expected in get_error_message(format_name, action)
