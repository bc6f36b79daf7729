"""The input that `rea capture` records, on a private display and in a window on a person's desktop."""

import json
import re
import subprocess

import pytest

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.recording.input.events import Button, Chord, Motion, Rectangle, Text, WindowMapped
from pytest_rea.desktop.recording.input.steps import convert_to_steps
from pytest_rea.desktop.recording.input.x_record import InputRecorder
from pytest_rea.desktop.solution import dump_solution
from pytest_rea.desktop.x11.display import Display

TODO = "Documents/todo.txt"
MENU, SUBMENU = Rectangle(0, 40, 200, 300), Rectangle(200, 100, 150, 100)


def build_click(time, point, number=1, modifiers=()):
    return [Button(time, point, number, True, modifiers), Button(time + 60, point, number, False, modifiers)]


def build_text(time, text):
    return [Text(time + 100 * index, character) for index, character in enumerate(text)]


def convert_to_json(events, keeps_pauses=False):
    return json.loads(dump_solution(convert_to_steps(events, keeps_pauses)))["steps"]


def test_keystrokes_merge_into_text_and_repeated_chords():
    events = [*build_text(0, "tea"), Chord(9000, ("Tab",)), *build_text(20_000, "2x"), Chord(21_000, ("Backspace",))]
    events += [Chord(21_100, ("Backspace",)), Chord(22_000, ("Control", "s")), Chord(23_000, ("Enter",))]
    assert convert_to_json(events) == [
        {"action": "type", "text": "tea\t2x"},
        {"action": "key", "keys": ["Backspace"], "repeat": 2},
        {"action": "key", "keys": ["Control", "s"]},
        {"action": "key", "keys": ["Enter"]},
    ]


def test_text_is_split_where_a_dialog_opens():
    events = [*build_text(0, "a"), Chord(100, ("Enter",)), WindowMapped(200, MENU, False), *build_text(300, "b")]
    assert convert_to_json(events) == [{"action": "type", "text": "a\n"}, {"action": "type", "text": "b"}]


def test_clicks_merge_only_within_the_double_click_time():
    events = [*build_click(0, (10, 10)), *build_click(200, (11, 10)), *build_click(2000, (10, 10))]
    events += build_click(5000, (50, 60), 3, ("Shift",))
    assert convert_to_json(events) == [
        {"action": "click", "x": 10, "y": 10, "count": 2},
        {"action": "wait", "ms": 500},
        {"action": "click", "x": 10, "y": 10},
        {"action": "click", "x": 50, "y": 60, "button": "right", "modifiers": ["Shift"]},
    ]


def test_a_drag_keeps_only_its_corners():
    points = [(x, 10 + x % 2) for x in range(10, 101)] + [(100, y) for y in range(11, 91)]
    events = [Button(0, (10, 10), 1, True), *(Motion(5, point) for point in points), Button(400, (100, 90), 1, False)]
    assert convert_to_json(events) == [{"action": "drag", "path": [[10, 10], [100, 10], [100, 90]]}]


def test_a_key_during_a_drag_separates_the_press_from_the_release():
    events = [Button(0, (1, 2), 1, True), Motion(9, (30, 40)), Chord(20, ("Escape",)), Button(30, (30, 40), 1, False)]
    assert [step["action"] for step in convert_to_json(events)] == ["pointer_down", "hover", "key", "pointer_up"]


def test_wheel_clicks_merge_by_direction_up_to_the_limit_of_a_step():
    events = [event for time in range(103) for event in build_click(time, (5, 5), 5)] + build_click(200, (5, 5), 4)
    amounts = [(step["direction"], step["amount"]) for step in convert_to_json(events)]
    assert amounts == [("down", 100), ("down", 3), ("up", 1)]


def test_a_hover_is_kept_for_a_submenu_and_not_for_a_tooltip():
    events = [*build_click(0, (20, 30)), WindowMapped(80, MENU, True)]
    events += [Motion(500, (50, 60)), WindowMapped(1000, Rectangle(50, 80, 90, 15), True)]
    events += [Motion(1500, (50, 110)), WindowMapped(1800, SUBMENU, True), *build_click(2500, (250, 120))]
    assert convert_to_json(events) == [
        {"action": "click", "x": 20, "y": 30},
        {"action": "hover", "x": 50, "y": 110},
        {"action": "click", "x": 250, "y": 120},
    ]


def test_a_pause_is_kept_only_before_a_late_window_unless_all_are_requested():
    events = [Chord(0, ("F5",)), Chord(30_000, ("F6",)), WindowMapped(32_200, MENU, False), Chord(50_000, ("F7",))]
    assert [step.get("ms") for step in convert_to_json(events)] == [None, None, 2500, None]
    assert [step.get("ms") for step in convert_to_json(events, keeps_pauses=True)] == [None, 5000, None, 2500, None]


def press_keycodes(display, *chords):
    """Press physical keys, as a keyboard does. Each chord is a list of key codes."""
    for chord in chords:
        arguments = [word for keycode in chord for word in ("keydown", keycode)]
        display.xdotool(*arguments, *(word for keycode in chord[::-1] for word in ("keyup", keycode)))


def set_layout(display, layout):
    subprocess.run(["setxkbmap", layout], env=display.environment, check=True)


@pytest.mark.desktop
def test_keys_are_recorded_by_their_meaning_in_each_layout(display):
    shift, control, alt, alt_graph = 50, 37, 64, 108
    with InputRecorder(display) as recorder:
        display.xdotool("type", "ß€ж")
        set_layout(display, "de")
        press_keycodes(display, [29], [21], [26], [alt_graph, 24], [shift, 47], [control, shift, 16], [shift, 23])
        assert wait_for(lambda: display.xdotool("mousemove", 1, 1) or len(recorder.events) > 8, 10)
        set_layout(display, "ru")
        press_keycodes(display, [39], [control, shift, 39], [alt])
    assert convert_to_json(recorder.events) == [
        {"action": "type", "text": "ß€жzé@Ö"},
        {"action": "key", "keys": ["Control", "/"]},
        {"action": "key", "keys": ["Shift", "Tab"]},
        {"action": "type", "text": "ы"},
        {"action": "key", "keys": ["Control", "Shift", "s"]},
        {"action": "key", "keys": ["Alt"]},
    ]


@pytest.mark.desktop
def test_a_shared_display_is_never_recorded(display):
    with pytest.raises(DesktopError, match="other programs share it"):
        InputRecorder(Display(display.name))


@pytest.mark.desktop
def test_only_the_input_to_the_window_is_recorded(
    require_programs, display, capture_command, scratch, tmp_path, monkeypatch
):
    require_programs("Xephyr")
    (tmp_path / "mine/Documents").mkdir(parents=True)
    (tmp_path / "mine" / TODO).write_text("eggs\n")
    set_layout(display, "de")
    monkeypatch.setenv("DISPLAY", display.name)
    terminal = capture_command("out", "--no-resave", "--from", "mine", "--", "mousepad", TODO)
    terminal.expect("Ready.")
    window = display.xdotool("search", "--name", "^rea capture").split()[0]
    display.process_group.start(["xmessage", "-title", "login", "password:"], display.environment)
    display.xdotool("search", "--sync", "--onlyvisible", "--name", "^login$", "windowactivate", "--sync")
    display.xdotool("type", "hunter2")
    display.xdotool("windowactivate", "--sync", window, "mousemove", "--window", window, 600, 400, "click", 1)
    press_keycodes(display, [29], [34], [21], [26], [36], [37, 39])
    assert wait_for(lambda: "zü" in (scratch.home() / TODO).read_text(), 60)
    display.xdotool("key", "alt+F4")

    assert terminal.finish() == 0
    solution = json.loads((tmp_path / "out/solution.json").read_text())
    assert solution["maximized"] is True
    assert solution["steps"] == [
        {"action": "click", "x": 600, "y": 400},
        {"action": "type", "text": "züé\n"},
        {"action": "key", "keys": ["Control", "s"]},
    ]
    assert [(tmp_path / "out" / name / TODO).read_text() for name in ("end", "replayed")] == ["eggs\nzüé\n"] * 2
    assert re.search(r"second run +repeated the edit", terminal.output)
