"""OSWorld's pyautogui code and structured actions."""

import pytest

from tests.action_formats.support import build_click, build_drag, build_key, build_scroll, get_error_message, translate

SAVE = build_key("Control", "s")
SHIFT_DOWN = {"action": "keyboard_down", "keys": ["Shift"]}
SHIFT_UP = {"action": "keyboard_up", "keys": ["Shift"]}


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (
            "import pyautogui, time; pyautogui.hotkey('ctrl', 's'); time.sleep(.5)",
            [SAVE, {"action": "wait", "ms": 500}],
        ),
        ("I will save.\n```python\n  # Save\n  pyautogui.hotkey(['ctrl', 's'])\n```", [SAVE]),
        ("import pyautogui as gui\ngui.FAILSAFE = False\n'''Note'''\nkeys = ['ctrl', 's']\ngui.hotkey(*keys)", [SAVE]),
        ("from pyautogui import click\nclick(y=2, x=1.2, button='right', clicks=2)", [build_click(1, 2, "right", 2)]),
        ("pyautogui.click(1, 2, 4, 0.1, pyautogui.MIDDLE)", [build_click(1, 2, "middle", n) for n in (3, 1)]),
        ("pyautogui.doubleClick((1, 2))", [build_click(1, 2, count=2)]),
        ("pyautogui.rightClick(y=2)", [build_click(100, 2, "right")]),
        ("pyautogui.moveTo(5, 6, 1, pyautogui.easeInQuad)", [{"action": "hover", "x": 5, "y": 6}]),
        ("pyautogui.move(-500, 10)", [{"action": "hover", "x": 0, "y": 60}]),
        ("pyautogui.click(5, 6); pyautogui.drag(1, 2, 0.5)", [build_click(5, 6), build_drag([5, 6], [6, 8])]),
        ("pyautogui.dragTo(5, 6, duration=1)", [build_drag([100, 50], [5, 6])]),
        (
            "pyautogui.mouseDown(); pyautogui.mouseUp()",
            [{"action": f"pointer_{n}", "button": "left"} for n in ("down", "up")],
        ),
        ("pyautogui.scroll(-500); pyautogui.hscroll(2)", [build_scroll("down", 100), build_scroll("right", 2)]),
        ("pyautogui.scroll(3, x=1, y=2)", [build_scroll("up", 3, x=1, y=2)]),
        ("pyautogui.write('```a```', interval=0.1)", [{"action": "type", "text": "```a```"}]),
        ("pyautogui.typewrite(['a', 'enter'])", [build_key("a"), build_key("Enter")]),
        ("pyautogui.press('num1', presses=101)", [build_key("1", repeat=100), build_key("1")]),
        ("with pyautogui.hold('shift'):\n    pyautogui.press('left')", [SHIFT_DOWN, build_key("ArrowLeft"), SHIFT_UP]),
        ("pyautogui.keyDown('shift'); pyautogui.keyUp('shift')", [SHIFT_DOWN, SHIFT_UP]),
        ("x, y = pyautogui.size()\npyautogui.click(x // 2, y / 2)", [build_click(640, 400)]),
        (
            "for i in range(1, 3):\n    pyautogui.write(f'{i * 2}\\n')",
            [{"action": "type", "text": f"{n}\n"} for n in (2, 4)],
        ),
        ("pyautogui.write('')", [{"action": "screenshot"}]),
        ("```WAIT```", [{"action": "wait", "ms": 2000}]),
        ("DONE", [{"action": "done"}]),
        ("```\nFAIL\n```", [{"action": "fail"}]),
        (["pyautogui.hotkey('ctrl', 's')", "DONE"], [SAVE, {"action": "done"}]),
        ({"action": "pyautogui.hotkey('ctrl', 's')"}, [SAVE]),
        ({"action": "done", "answer": "7"}, [{"action": "done", "answer": "7"}]),
    ],
)
def test_code(action, expected):
    assert translate("pyautogui", action) == expected


@pytest.mark.parametrize(
    ("action_type", "parameters", "expected"),
    [
        ("MOVE_TO", {"x": 1, "y": 2}, {"action": "hover", "x": 1, "y": 2}),
        ("CLICK", {"x": 1, "y": 2, "button": "middle", "num_clicks": 2}, build_click(1, 2, "middle", 2)),
        ("RIGHT_CLICK", {"x": 1, "y": 2}, build_click(1, 2, "right")),
        ("DOUBLE_CLICK", {"x": 1, "y": 2}, build_click(1, 2, count=2)),
        ("MOUSE_DOWN", {"button": "right"}, {"action": "pointer_down", "button": "right"}),
        ("MOUSE_UP", {}, {"action": "pointer_up", "button": "left"}),
        ("DRAG_TO", {"x": 1, "y": 2}, build_drag([100, 50], [1, 2])),
        ("SCROLL", {"dx": 0, "dy": -2}, build_scroll("down", 2)),
        ("TYPING", {"text": "a"}, {"action": "type", "text": "a"}),
        ("PRESS", {"key": "enter"}, build_key("Enter")),
        ("KEY_DOWN", {"key": "shift"}, SHIFT_DOWN),
        ("KEY_UP", {"key": "shift"}, SHIFT_UP),
        ("HOTKEY", {"keys": ["ctrl", "s"]}, SAVE),
        ("FAIL", {}, {"action": "fail"}),
    ],
)
def test_structured_actions(action_type, parameters, expected):
    assert translate("pyautogui", {"action_type": action_type, "parameters": parameters}) == [expected]
    assert translate("pyautogui", {"action_type": action_type, **parameters}) == [expected]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pyautogui.click(1, 2)\npyautogui.click(1, 800)", "line 2: y must be from 0 to 799"),
        ("pyautogui.click(0.5, 0.25)", "pixels of the 1280x800 screen, not fractions"),
        ("pyautogui.click('button.png')", "x must be a number"),
        ("pyautogui.click(1, 2, buton='left')", "not 'buton'"),
        ("pyautogui.click(x, y)", "x is not defined"),
        ("pyautogui.click(1", "line 1 is not valid Python"),
        ("pyperclip.copy('a')", "pyperclip.copy is not available"),
        ("while True: pass", "`while True:` is not supported"),
        ("import pyautogui", "has no action"),
        ("DONE\npyautogui.click()", "no action may follow"),
        ("for i in range(2000): pyautogui.click()", "at most 1000 steps"),
        ("for i in range(1000000000000): pass", "at most 10000 items"),
        ("pyautogui.write('a' * 1000000000000)", "at most 10000 items"),
        ("a = [0]\nfor i in range(99): a = [a, a]", "at most 10000 items"),
        ("a = 9\nfor i in range(99): a *= a", "a number may be at most"),
        ("pyautogui.click(1 / 0, 1)", "division by zero"),
        pytest.param("-" * 50_000 + "1", "nested too deeply", id="nested"),
        pytest.param("#" * 200_000, "at most 100000 characters", id="long"),
    ],
)
def test_invalid_code_names_its_fault(code, expected):
    assert expected in get_error_message("pyautogui", code)


def test_nested_loops_time_out(monkeypatch):
    monkeypatch.setattr("pytest_rea.desktop.action_formats.python_subset.TIMEOUT_CPU_SECONDS", 0.01)
    assert "use shorter loops" in get_error_message("pyautogui", "for i in range(9999):\n for j in range(9999): pass")


@pytest.mark.parametrize(
    "template",
    ["open({!r}, 'w')", "import os\nos.mkdir({!r})", "pyautogui.write(str(__import__('os').mkdir({!r})))"],
)
def test_code_is_never_executed(template, tmp_path):
    assert "is not" in get_error_message("pyautogui", template.format(str(tmp_path / "created")))
    assert list(tmp_path.iterdir()) == []
