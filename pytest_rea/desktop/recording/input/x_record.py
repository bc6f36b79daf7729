"""Records a private display's input with the X RECORD extension. It never connects to the user's own display."""

import contextlib
import struct
import threading
from typing import Any, Self

import xcffib
import xcffib.record
import xcffib.xproto

from pytest_rea.desktop.processes.programs import DesktopError, run_program
from pytest_rea.desktop.recording.input.events import Button, Event, Motion, Rectangle, WindowMapped
from pytest_rea.desktop.recording.input.keymaps import Keymap
from pytest_rea.desktop.recording.input.keystrokes import Keyboard, list_modifiers
from pytest_rea.desktop.x11.display import Display

# Core event codes.
KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION_NOTIFY = range(2, 7)
CREATE_NOTIFY, MAP_NOTIFY, CONFIGURE_NOTIFY = 16, 19, 22
# The requests that change a keymap: a core opcode, and XKB's minor opcodes of SetMap and GetKbdByName.
CHANGE_KEYBOARD_MAPPING = 100
XKB_KEYMAP_OPCODES = (9, 23)
# The categories of RECORD's replies.
FROM_SERVER, FROM_CLIENT, END_OF_DATA = 0, 1, 5
TIME_BYTES, EVENT_BYTES = 4, 32
STOP_TIMEOUT_SECONDS = 30


def build_range(
    requests: tuple[int, int] = (0, 0),
    extension_request: tuple[int, int] = (0, 0),
    delivered_events: tuple[int, int] = (0, 0),
    device_events: tuple[int, int] = (0, 0),
) -> Any:
    """Return a RECORD range. `extension_request` is a major and a minor opcode; each other is a first and last code."""
    major, minor = extension_request
    empty = (0, 0)
    extension_requests = ((major, major), (minor, minor))
    return xcffib.record.Range.synthetic(
        requests, empty, extension_requests, (empty, empty), delivered_events, device_events, empty, False, False
    )


class InputRecorder:
    """A context manager that appends the input to `display` to `events`. The list is complete after `stop`."""

    def __init__(self, display: Display) -> None:
        if display.process_group is None:
            raise DesktopError(f"the input of display {display.name} is not recorded, since other programs share it")
        self.events: list[Event] = []
        # Why `events` lacks some input, if it does.
        self.error: DesktopError | None = None
        self._display = display
        self._keyboard = Keyboard(self._load_keymap())
        self._is_keymap_stale = False
        self._window_areas: dict[int, Rectangle] = {}
        try:
            self._control: Any = xcffib.connect(display.name)
            self._stream: Any = xcffib.connect(display.name)
            self._root = self._control.get_setup().roots[0].root
            self._context: int | None = self._create_context()
            self._cookie = self._stream(xcffib.record.key).EnableContext(self._context)
            # The first reply confirms that recording has started.
            self._cookie.reply()
        except xcffib.XcffibException as error:
            raise DesktopError(f"the input of display {display.name} cannot be recorded: {error}") from None
        self._thread = threading.Thread(target=self._read_replies, name="rea-input-recorder", daemon=True)
        self._thread.start()

    def _load_keymap(self) -> Keymap:
        return Keymap(run_program(["xkbcomp", "-w", "0", "-xkb", self._display.name, "-"], self._display.environment))

    def _create_context(self) -> int:
        # RECORD sees a window event only if some client has selected it.
        event_mask = [xcffib.xproto.EventMask.SubstructureNotify]
        self._control.core.ChangeWindowAttributes(self._root, xcffib.xproto.CW.EventMask, event_mask)
        xkb_opcode = self._control.core.QueryExtension(len("XKEYBOARD"), "XKEYBOARD").reply().major_opcode
        ranges = [
            build_range(device_events=(KEY_PRESS, MOTION_NOTIFY)),
            build_range(requests=(CHANGE_KEYBOARD_MAPPING, CHANGE_KEYBOARD_MAPPING)),
            *(build_range(delivered_events=(code, code)) for code in (CREATE_NOTIFY, MAP_NOTIFY, CONFIGURE_NOTIFY)),
            *(build_range(extension_request=(xkb_opcode, minor)) for minor in XKB_KEYMAP_OPCODES),
        ]
        context: int = self._control.generate_id()
        header, clients = xcffib.record.HType.FromServerTime, [xcffib.record.CS.AllClients]
        self._control(xcffib.record.key).CreateContextChecked(context, header, 1, len(ranges), clients, ranges).check()
        return context

    def _read_replies(self) -> None:
        try:
            # The connection ends early if the display does, and no more input can follow then.
            with contextlib.suppress(xcffib.XcffibException):
                while (reply := self._cookie.reply()).category != END_OF_DATA:
                    data = bytes(reply.data)
                    if reply.category == FROM_CLIENT:
                        self._handle_requests(data)
                    elif reply.category == FROM_SERVER:
                        for time, event in struct.iter_unpack(f"=I{EVENT_BYTES}s", data):
                            self._handle_event(time, event)
        except DesktopError as error:
            self.error = error

    def _handle_requests(self, data: bytes) -> None:
        while data:
            opcode, keycode_count, word_count = struct.unpack_from("=BBH", data)
            if opcode != CHANGE_KEYBOARD_MAPPING or not word_count:
                self._is_keymap_stale = True
                self._keyboard.keymap.rebound.clear()
            else:
                first_keycode, level_count = struct.unpack_from("=BB", data, 4)
                for index in range(keycode_count if word_count == 2 + keycode_count * level_count else 0):
                    keysyms = struct.unpack_from(f"={level_count}I", data, 8 + 4 * level_count * index)
                    self._keyboard.keymap.rebound[first_keycode + index] = keysyms
            data = data[4 * word_count :] if word_count else b""

    def _handle_event(self, time: int, data: bytes) -> None:
        code = data[0]
        event = self._parse_input_event(time, data) if code <= MOTION_NOTIFY else self._parse_window_event(time, data)
        if event:
            self.events.append(event)

    def _parse_input_event(self, time: int, data: bytes) -> Event | None:
        code, detail, x, y, state = struct.unpack_from("=BB18xhh4xH", data)
        if code == MOTION_NOTIFY:
            return Motion(time, (x, y))
        if code == KEY_RELEASE:
            return self._keyboard.release_key(time, detail)
        if code == KEY_PRESS:
            self._refresh_keymap()
            return self._keyboard.press_key(time, detail, state)
        self._keyboard.lone_alt_keycode = None
        return Button(time, (x, y), detail, code == BUTTON_PRESS, list_modifiers(state))

    def _refresh_keymap(self) -> None:
        if self._is_keymap_stale:
            stale_keymap = self._keyboard.keymap
            self._keyboard.keymap = self._load_keymap()
            self._keyboard.keymap.rebound = stale_keymap.rebound
            stale_keymap.close()
            self._is_keymap_stale = False

    def _parse_window_event(self, time: int, data: bytes) -> WindowMapped | None:
        code, parent, window = struct.unpack_from("=B3xII", data)
        if parent != self._root:
            return None
        if code == MAP_NOTIFY:
            area = self._window_areas.get(window, Rectangle(0, 0, 0, 0))
            return WindowMapped(time, area, is_popup=bool(data[12]))
        if code in (CREATE_NOTIFY, CONFIGURE_NOTIFY):
            offset = 12 if code == CREATE_NOTIFY else 16
            self._window_areas[window] = Rectangle(*struct.unpack_from("=hhHH", data, offset))
        return None

    def stop(self) -> None:
        """Receive the events that the server still holds, and disconnect. Calling it again does nothing."""
        if self._context is None:
            return
        with contextlib.suppress(xcffib.XcffibException):
            self._control(xcffib.record.key).DisableContext(self._context)
            self._control.flush()
        self._context = None
        self._thread.join(STOP_TIMEOUT_SECONDS)
        if self._thread.is_alive():
            self.error = DesktopError(f"the display did not end its recording in {STOP_TIMEOUT_SECONDS} s")
            return
        for connection in (self._control, self._stream):
            with contextlib.suppress(xcffib.XcffibException):
                connection.disconnect()
        self._keyboard.keymap.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
