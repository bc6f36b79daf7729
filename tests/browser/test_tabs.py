"""The open tabs, from written session files and from Chromium."""

import json
import struct

import pytest

from pytest_rea import open_environment
from pytest_rea.captures.browser_profiles import TABS_FILE
from pytest_rea.desktop.browser.tabs import Command, SessionState

HEADER = b"SNSS\3\0\0\0"


def pack_command(command, *numbers, suffix=b""):
    payload = struct.pack(f"<{len(numbers)}i", *numbers) + suffix
    return struct.pack("<HB", len(payload) + 1, command) + payload


def pack_tab(window_id, tab_id, index, *urls):
    data = pack_command(Command.SET_TAB_WINDOW, window_id, tab_id) + pack_command(Command.SET_TAB_INDEX, tab_id, index)
    for url_index, url in enumerate(urls):
        data += pack_command(Command.UPDATE_NAVIGATION, 0, tab_id, url_index, len(url), suffix=url.encode())
    return data + pack_command(Command.SELECT_NAVIGATION, tab_id, len(urls) - 1)


def list_urls(data):
    return [tab["url"] for tab in SessionState(data).list_open_tabs()]


def test_closed_tabs_and_windows_are_omitted():
    data = (
        HEADER + pack_tab(1, 10, 1, "b") + pack_tab(1, 11, 0, "a") + pack_tab(1, 12, 2, "c") + pack_tab(2, 13, 0, "d")
    )
    assert list_urls(data) == ["a", "b", "c", "d"]
    data += pack_command(Command.CLOSE_TAB, 12, 0) + pack_command(Command.CLOSE_WINDOW, 2, 0)
    assert list_urls(data) == ["a", "b"]


def test_a_tab_has_its_selected_navigation():
    data = HEADER + pack_tab(1, 10, 0, "a", "b", "c") + pack_command(Command.SELECT_NAVIGATION, 10, 1)
    assert list_urls(data) == ["b"]
    assert list_urls(data + pack_command(Command.PRUNE_NAVIGATIONS, 10, 0, 1)) == ["b"]


def test_a_truncated_file_gives_only_tabs_that_it_had():
    data = HEADER + pack_tab(1, 10, 0, "a", "b")
    assert {tuple(list_urls(data[:length])) for length in range(len(data) + 1)} == {
        (),
        ("about:blank",),
        ("a",),
        ("b",),
    }


@pytest.mark.desktop
def test_chromium_opens_a_typed_address_in_a_new_tab_of_a_recorded_profile(desktop, require_programs, make_capture):
    require_programs("chromium")
    seed = {
        ".config/chromium/Local State": "{}",
        ".config/chromium/Default/Preferences": json.dumps({"profile": {"exit_type": "Crashed"}}),
        "Documents/a.html": "first",
        "Documents/b.html": "second",
    }
    urls = [f"file:///home/user/Documents/{name}.html" for name in "ab"]
    tabs = [{"url": url, "pinned": False, "active": url == urls[1]} for url in urls]
    capture = make_capture(
        seed=seed,
        end=seed | {TABS_FILE: json.dumps({"tabs": tabs})},
        application={"command": ["chromium", urls[0]], "window_class": "Chromium"},
        manifest={"host": {"home": "/home/user"}},
        checks=[{"kind": "value_equals", "file": TABS_FILE, "pointer": "/tabs", "value": tabs}],
    )
    with open_environment(capture) as environment:
        environment.reset()
        environment.step({"action": "key", "keys": "ctrl+t"})
        environment.step({"action": "type", "text": f"{urls[1]}\n"})
        grade = environment.grade()
    assert grade.passed, grade.explain()
