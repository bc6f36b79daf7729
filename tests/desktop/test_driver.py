"""The events that each step sends, as xev receives them."""

import os
import re
import subprocess

import pytest

from pytest_rea.desktop.playback import perform_step
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.solution import parse_step
from pytest_rea.desktop.x11.display import Display
from pytest_rea.desktop.x11.driver import DOUBLE_CLICK_SECONDS, Driver
from pytest_rea.desktop.x11.keys import KEYSYMS

pytestmark = pytest.mark.desktop
EVENT_PATTERN = re.compile(
    r"^(?:Button|Key)(?P<type>Press|Release) event.*?time (?P<time>\d+).*?root:\((?P<point>.*?)\)"
    r".*?state 0x(?P<state>\w+), (?:button |keycode \d+ \(keysym \w+, )(?P<name>\w+)",
    re.DOTALL | re.MULTILINE,
)


@pytest.fixture
def send_steps(display, tmp_path):
    """Return a function that sends steps to xev, releases everything, and returns the matches of the events."""
    log_path = tmp_path / "events"
    command = ["xev", "-geometry", "1000x700", "-event", "button", "-event", "keyboard"]
    with log_path.open("w") as log, subprocess.Popen(command, env=display.environment, stdout=log) as xev:

        def send(*steps):
            assert wait_for(display.connection.get_active_window, 60)
            driver = Driver(display)
            for step in steps:
                perform_step(driver, parse_step(step))
            driver.release_all()
            # This key marks the end of the log.
            driver.press(["F12"])
            assert wait_for(lambda: log_path.read_text().count("F12") == 2, 30)
            return list(EVENT_PATTERN.finditer(log_path.read_text()))[:-2]

        yield send
        xev.terminate()


def format_events(events):
    """Return `events` in the form `+a -a`, for a press and a release."""
    return " ".join(("+" if event["type"] == "Press" else "-") + event["name"] for event in events)


def test_pointer_events_have_their_position_and_modifiers(send_steps):
    events = send_steps(
        {"action": "click", "x": 600, "y": 400, "button": "right", "count": 2},
        {"action": "scroll", "x": 610, "y": 410, "direction": "down", "amount": 1, "modifiers": "ctrl"},
        {"action": "drag", "path": [[500, 300], [550, 350], [700, 320]], "duration_ms": 50, "modifiers": "shift"},
        {"action": "click", "button": "back"},
        {"action": "scroll", "direction": "left", "amount": 1},
        {"action": "pointer_down", "x": 400, "y": 200, "button": "forward"},
        {"action": "pointer_up", "x": 450, "y": 250, "button": "forward"},
    )
    assert [event.group("type", "point", "state", "name") for event in events if event["name"].isdigit()] == [
        *[("Press", "600,400", "0", "3"), ("Release", "600,400", "400", "3")] * 2,
        ("Press", "610,410", "4", "5"),
        ("Release", "610,410", "1004", "5"),
        ("Press", "500,300", "1", "1"),
        ("Release", "700,320", "101", "1"),
        ("Press", "700,320", "0", "8"),
        ("Release", "700,320", "0", "8"),
        ("Press", "700,320", "0", "6"),
        ("Release", "700,320", "0", "6"),
        ("Press", "400,200", "0", "9"),
        ("Release", "450,250", "0", "9"),
    ]


def test_held_keys_stay_down_across_steps_until_released(send_steps):
    events = send_steps(
        {"action": "keyboard_down", "keys": "ctrl+alt"},
        {"action": "key", "keys": "ctrl+a"},
        {"action": "keyboard_up", "keys": "alt"},
        {"action": "click", "x": 600, "y": 400, "modifiers": "ctrl"},
        {"action": "keyboard_up"},
        {"action": "keyboard_up", "keys": "b"},
        {"action": "keyboard_down", "keys": "c"},
        {"action": "wait", "ms": 800},
        {"action": "pointer_down", "button": "middle"},
    )
    assert format_events(events) == "+Control_L +Alt_L +a -a -Alt_L +1 -1 -Control_L +c +2 -2 -c"


def test_a_timed_hold_repeats_a_character_but_not_a_modifier(send_steps):
    events = send_steps(
        {"action": "keyboard_down", "keys": "ctrl+a", "hold_ms": 570},
        {"action": "keyboard_down", "keys": "shift", "hold_ms": 570},
    )
    assert format_events(events) == "+Control_L +a -a +a -a +a -a -Control_L +Shift_L -Shift_L"
    assert int(events[-1]["time"]) - int(events[-2]["time"]) >= 569


def test_a_click_after_a_press_is_complete_and_is_no_double_click(send_steps):
    events = send_steps({"action": "pointer_down", "x": 600, "y": 400}, {"action": "click"})
    assert format_events(events) == "+1 -1 +1 -1"
    assert int(events[2]["time"]) - int(events[0]["time"]) >= DOUBLE_CLICK_SECONDS * 1000 - 1


def test_every_named_key_has_a_keycode(display):
    from pytest_rea.desktop.x11.connection import get_keysym_value
    from pytest_rea.desktop.x11.keyboard import Keyboard

    keyboard = Keyboard(display.connection)
    for key, keysym_name in KEYSYMS.items():
        keycode = keyboard.get_keycodes([key])[-1]
        assert get_keysym_value(keysym_name) in display.connection.read_keymap()[keycode]


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_child_cannot_close_the_connection(display):
    child_pid = os.fork()
    if child_pid == 0:
        try:
            display.connection.close()
        finally:
            os._exit(0)
    os.waitpid(child_pid, 0)
    assert display.connection.read_screen().size == (1280, 800)


def test_a_request_to_a_stopped_server_times_out(desktop, scratch, monkeypatch):
    monkeypatch.setattr("pytest_rea.desktop.x11.connection.REQUEST_TIMEOUT_SECONDS", 2)
    with Display.private() as display:
        scratch.process("Xvfb").suspend()
        with pytest.raises(DesktopError, match="the display does not answer"):
            display.connection.read_screen()
        scratch.process("Xvfb").resume()
