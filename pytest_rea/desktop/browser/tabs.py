"""Reads Chromium's open tabs from its session file, so that the browser needs no debugging port.

The file is a header and a log of commands. Each has a 16-bit size, an 8-bit id and a payload.
"""

import contextlib
import json
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from posixpath import basename, join, relpath

from pytest_rea.captures.browser_profiles import TABS_FILE
from pytest_rea.desktop.live_home import LiveHome
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY
from pytest_rea.views.files import NotAFile
from pytest_rea.views.limits import Unreadable

MAGIC = b"SNSS"
HEADER_BYTES = 8
USER_DATA_FLAG = "--user-data-dir="


class Command(IntEnum):
    """The ids in Chromium's session_service_commands.cc."""

    SET_TAB_WINDOW = 0
    SET_TAB_INDEX = 2
    UPDATE_NAVIGATION = 6
    SELECT_NAVIGATION = 7
    SELECT_TAB = 8
    SET_PINNED = 12
    CLOSE_TAB = 16
    CLOSE_WINDOW = 17
    PRUNE_NAVIGATIONS = 24


@dataclass
class Tab:
    window_id: int | None = None
    index: int = 0
    is_pinned: bool = False
    # The URLs, by their index in the tab's history.
    navigations: dict[int, str] = field(default_factory=dict)
    navigation_index: int = 0

    def prune_navigations(self, start: int, count: int) -> None:
        """Remove `count` navigations from the index `start`, and renumber the later ones."""
        self.navigations = {
            index - count if index >= start else index: navigation
            for index, navigation in self.navigations.items()
            if not start <= index < start + count
        }
        if self.navigation_index >= start:
            self.navigation_index = max(start - 1, self.navigation_index - count)


def split_commands(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the id and the payload of each complete command."""
    offset = HEADER_BYTES
    while size := int.from_bytes(data[offset : offset + 2], "little"):
        end = offset + 2 + size
        if end > len(data):
            return
        yield data[offset + 2], data[offset + 3 : end]
        offset = end


def parse_navigation(payload: bytes) -> tuple[int, int, str]:
    """Return the tab id, the index and the URL in a navigation's pickle. Its title is often not set yet."""
    tab_id, index, url_length = struct.unpack_from("<4xiiI", payload)
    return tab_id, index, payload[16 : 16 + url_length].decode(errors="replace")


class SessionState:
    """The windows and tabs that result from a session file's commands."""

    def __init__(self, data: bytes) -> None:
        self.tabs: dict[int, Tab] = defaultdict(Tab)
        self.selected_indexes: dict[int, int] = {}
        self.closed_window_ids: set[int | None] = {None}
        for command, payload in split_commands(data) if data.startswith(MAGIC) else ():
            with contextlib.suppress(struct.error):
                self.apply_command(command, payload)

    def apply_command(self, command: int, payload: bytes) -> None:
        subject_id, value = struct.unpack_from("<ii", payload)
        match command:
            case Command.SET_TAB_WINDOW:
                self.tabs[value].window_id = subject_id
            case Command.SET_TAB_INDEX:
                self.tabs[subject_id].index = value
            case Command.UPDATE_NAVIGATION:
                tab_id, index, url = parse_navigation(payload)
                self.tabs[tab_id].navigations[index] = url
            case Command.SELECT_NAVIGATION:
                self.tabs[subject_id].navigation_index = value
            case Command.SELECT_TAB:
                self.selected_indexes[subject_id] = value
            case Command.SET_PINNED:
                self.tabs[subject_id].is_pinned = bool(payload[4])
            case Command.CLOSE_TAB:
                self.tabs.pop(subject_id, None)
            case Command.CLOSE_WINDOW:
                self.closed_window_ids.add(subject_id)
            case Command.PRUNE_NAVIGATIONS:
                self.tabs[subject_id].prune_navigations(*struct.unpack_from("<4xii", payload))

    def list_open_tabs(self) -> list[dict[str, str | bool]]:
        """Return the entries of tabs.json, by window and then from left to right."""
        open_tabs = [tab for tab in self.tabs.values() if tab.window_id not in self.closed_window_ids]
        entries: list[dict[str, str | bool]] = []
        for tab in sorted(open_tabs, key=lambda tab: (tab.window_id, tab.index)):
            url = tab.navigations.get(tab.navigation_index, "about:blank")
            is_active = self.selected_indexes.get(tab.window_id or 0, 0) == tab.index
            entries.append({"url": url, "pinned": tab.is_pinned, "active": is_active})
        return entries


def read_session_file(home: LiveHome, directory: str) -> bytes | None:
    """Return the newest session file of the user data directory `directory`, if a browser is running on it."""
    with contextlib.suppress(OSError, NotAFile, Unreadable):
        if home.read_link(f"{directory}/SingletonLock".split("/")):
            paths = home.list_directory(f"{directory}/Default/Sessions")
            if session_paths := [path for path in paths if basename(path).startswith("Session_")]:
                return home.read(max(session_paths))
    return None


def collect_tab_evidence(home: LiveHome, command: Sequence[str]) -> dict[str, bytes]:
    """Return tabs.json by its path under `.rea/`, or nothing if no browser is running.

    The user data directory is the one that `command` names, or else any in `.config`.
    """
    named = [argument.removeprefix(USER_DATA_FLAG) for argument in command if argument.startswith(USER_DATA_FLAG)]
    directories = [relpath(join(home.inner_path, path), home.inner_path) for path in named]
    directories = [directory for directory in directories if not directory.startswith("..")]
    with contextlib.suppress(OSError):
        directories += sorted(home.list_directory(".config"))
    for directory in directories:
        if data := read_session_file(home, directory):
            text = json.dumps({"tabs": SessionState(data).list_open_tabs()}, indent=2, ensure_ascii=False)
            return {relpath(TABS_FILE, EVIDENCE_DIRECTORY): f"{text}\n".encode()}
    return {}
