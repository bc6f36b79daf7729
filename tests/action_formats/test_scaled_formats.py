"""UI-TARS and Qwen, whose coordinates are scaled."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_rea.desktop.action_formats import anthropic_actions, openai_actions, qwen
from pytest_rea.desktop.action_formats.registry import ACTION_FORMATS
from pytest_rea.errors import ReaError
from tests.action_formats.support import build_click, build_drag, build_key, build_scroll, get_error_message, translate

SCREEN_SIZES = [(1280, 800), (1920, 1080), (1366, 768), (800, 1280), (200, 200), (3840, 2160), (7680, 4320)]


@pytest.mark.parametrize("screen_size", SCREEN_SIZES, ids=str)
@pytest.mark.parametrize(("format_name", "model_type"), [("ui-tars", "qwen25vl"), ("ui-tars-1", "qwen2vl")])
def test_ui_tars_points_match_its_own_parser(format_name, model_type, screen_size):
    from ui_tars.action_parser import parse_action_to_structure_output

    width, height = screen_size
    for x, y in (0, 0), (57, 211), (270, 133):
        reply = f"Thought: Open the menu.\nAction: click(point='<point>{x} {y}</point>')"
        (parsed,) = parse_action_to_structure_output(reply, 1000, height, width, model_type)
        x_fraction, y_fraction, _, _ = ast.literal_eval(parsed["action_inputs"]["start_box"])
        (step,) = translate(format_name, reply, screen_size)
        assert (step["x"], step["y"]) == pytest.approx((x_fraction * width, y_fraction * height), abs=0.501)


@pytest.mark.parametrize("screen_size", SCREEN_SIZES, ids=str)
def test_qwen_coordinates_span_the_screen(screen_size):
    width, height = screen_size
    actions = [{"action": "left_click", "coordinate": point} for point in ([0, 0], [333, 666], [999, 1000])]
    expected = [(0, 0), (round(width / 3), round(height * 2 / 3)), (width - 1, height - 1)]
    assert translate("qwen", actions, screen_size) == [build_click(*point) for point in expected]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("click(start_box='<|box_start|>(500,250)<|box_end|>')", [build_click(640, 200)]),
        ("left_double(start_box='[400, 200, 600, 300]')", [build_click(640, 200, count=2)]),
        ("Thought: The Action: menu. Action: right_single(point='<point>0 0</point>')", [build_click(0, 0, "right")]),
        (
            "drag(start_point='<point>0 0</point>', end_point='<point>500 500</point>')",
            [build_drag([0, 0], [640, 400])],
        ),
        ("Action: hotkey(key='ctrl s')\n\nwait()", [build_key("Control", "s"), {"action": "wait", "ms": 5000}]),
        ("type(content='Action: it\\'s\\n')", [{"action": "type", "text": "Action: it's\n"}]),
        ("Action: type(content='it's\nf(x)\\n')", [{"action": "type", "text": "it's\nf(x)\n"}]),
        ("scroll(point='<point>0 0</point>', direction='down')", [build_scroll("down", 5, x=0, y=0)]),
        ("press(key='shift')", [{"action": "keyboard_down", "keys": ["Shift"]}]),
        ("finished(content='42')", [{"action": "done", "answer": "42"}]),
        ("call_user()", [{"action": "fail"}]),
    ],
)
def test_ui_tars_calls(reply, expected):
    assert translate("ui-tars-1", reply) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"action": "key", "keys": ["ctrl", "s"]}, build_key("Control", "s")),
        ({"action": "type", "text": "a"}, {"action": "type", "text": "a"}),
        ({"action": "mouse_move", "coordinate": [0, 999]}, {"action": "hover", "x": 0, "y": 799}),
        ({"action": "left_click_drag", "coordinate": [0, 0]}, build_drag([100, 50], [0, 0])),
        ({"action": "double_click", "coordinate": [0, 0]}, build_click(0, 0, count=2)),
        ({"action": "scroll", "pixels": -4}, build_scroll("down", 4)),
        ({"action": "wait", "time": 0.5}, {"action": "wait", "ms": 500}),
        ({"action": "answer", "text": "42"}, {"action": "done", "answer": "42"}),
        ({"action": "terminate", "status": "success"}, {"action": "done"}),
        ({"action": "terminate", "status": "failure"}, {"action": "fail"}),
    ],
)
def test_qwen_calls(arguments, expected):
    call = {"name": "computer_use", "arguments": arguments}
    reply = f"<think><tool_call>?</tool_call></think>Action: Go.\n<tool_call>\n{json.dumps(call)}\n</tool_call>"
    chat_call = {"type": "function", "function": call | {"arguments": json.dumps(arguments)}}
    for action in arguments, call, reply, chat_call, {"action": reply}:
        assert translate("qwen", action) == [expected]


@pytest.mark.parametrize(
    ("format_name", "action", "expected"),
    [
        ("qwen", {"action": "left_click", "coordinate": [1200, 5]}, "x must be from 0 to 999; found 1200"),
        ("qwen", "I will click.", "expected <tool_call>"),
        ("ui-tars", "click(point='<point>5 900</point>')", "y must be from 0 to 812"),
        ("ui-tars", "click(point='the button')", "a point must be"),
        ("ui-tars", "click(5, 6)", "expected calls with quoted keyword arguments"),
        ("ui-tars", "open_app(app_name='a')", "the action must be one of click, "),
    ],
)
def test_an_invalid_action_names_its_fault(format_name, action, expected):
    assert expected in get_error_message(format_name, action)


SIGNATURES = anthropic_actions.SIGNATURES | openai_actions.SIGNATURES | qwen.SIGNATURES
FIELD_NAMES = sorted({name.removesuffix("?") for signature in SIGNATURES.values() for name in signature.split()})
WORDS = st.sampled_from(["action", "actions", "action_type", "input", "done", "HOTKEY", *SIGNATURES, *FIELD_NAMES])
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(WORDS, values, max_size=4),
    max_leaves=8,
)


@settings(max_examples=100, deadline=None)
@given(JSON_VALUES)
def test_any_value_is_translated_or_refused(value):
    for format_name in ACTION_FORMATS:
        try:
            steps = translate(format_name, value)
        except ReaError:
            continue
        assert steps
