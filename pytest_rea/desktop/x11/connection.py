"""This process's connection to an X server. Importing the module loads libxcb, so import it late."""

# xcffib's generated modules have no annotations.
# mypy: allow-untyped-calls

import contextlib
import math
import os
import re
import socket
import struct
import threading
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import xcffib
from PIL import Image
from xcffib import damage, keysymdef, xf86keysym, xproto, xtest
from xcffib.ffi import ffi

from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.x11.screen import ScreenSize

REQUEST_TIMEOUT_SECONDS = 60
ALL_PLANES = 0xFFFFFFFF
MAX_PROPERTY_LENGTH = 64
# A character beyond Latin-1 has this value plus its code point as its keysym.
UNICODE_KEYSYM_OFFSET = 0x1000000
# The codes of events in the core protocol.
KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION_NOTIFY, CLIENT_MESSAGE = 2, 3, 4, 5, 6, 33
REPLY_HEADER_BYTES = 32
ATOM_NAMES = ("WM_PROTOCOLS", "WM_TRANSIENT_FOR", "_NET_ACTIVE_WINDOW", "_NET_WM_PING")


class DisplayEvents(NamedTuple):
    """A summary of the events since the previous poll."""

    # Whether a top-level window was mapped or unmapped, or another one became active.
    has_window_change: bool
    # Whether anything was drawn.
    has_damage: bool
    # The windows whose clients answered a ping.
    ping_replies: set[int]


def get_keysym_value(keysym_name: str) -> int:
    """Return the number of a keysym that `keys.keysym` has named."""
    if re.fullmatch("U[0-9A-F]+", keysym_name):
        code_point = int(keysym_name[1:], 16)
        return code_point if code_point < 0x100 else UNICODE_KEYSYM_OFFSET + code_point
    if keysym_name.startswith("XF86"):
        return int(getattr(xf86keysym, keysym_name.replace("XF86", "XF86XK_")))
    return int(getattr(keysymdef, f"XK_{keysym_name}"))


class Connection:
    """Sends input, reads pixels and receives events. It is thread-safe.

    Every method raises `DesktopError` if the server is gone or does not answer. Pixels travel over the socket and
    never through shared memory, so only the display's own clients can reach them.
    """

    _xcb: Any

    def __init__(self, display_name: str) -> None:
        self._owner_pid = os.getpid()
        self._lock = threading.Lock()
        try:
            self._xcb = xcffib.Connection(display_name)
        except xcffib.XcffibException as error:
            raise DesktopError(f"the display {display_name} cannot be opened: {error}") from None
        self._socket = socket.fromfd(self._xcb.get_file_descriptor(), socket.AF_UNIX, socket.SOCK_STREAM)
        self._request_deadline = math.inf
        self._closed = threading.Event()
        threading.Thread(target=self._enforce_timeout, name="rea-x11-timeout", daemon=True).start()
        try:
            self._initialize_screen()
        except BaseException:
            self.close()
            raise

    def _initialize_screen(self) -> None:
        """Read the screen's size, and subscribe to its events."""
        screen = self._xcb.setup.roots[self._xcb.pref_screen]
        self._root = screen.root
        self.screen_size = ScreenSize(screen.width_in_pixels, screen.height_in_pixels)
        with self._request() as core:
            self._atoms = {name: core.InternAtom(False, len(name), name).reply().atom for name in ATOM_NAMES}
            event_mask = xproto.EventMask.SubstructureNotify | xproto.EventMask.PropertyChange
            # Qt addresses its reply to a ping to the clients that have this mask.
            event_mask |= xproto.EventMask.StructureNotify
            core.ChangeWindowAttributes(self._root, xproto.CW.EventMask, [event_mask])
            self._damage_id = self._xcb.generate_id()
            self._xcb(damage.key).QueryVersion(1, 1).reply()
            self._xcb(damage.key).Create(self._damage_id, self._root, damage.ReportLevel.NonEmpty)

    @contextlib.contextmanager
    def _request(self) -> Iterator[Any]:
        """Yield the core protocol for exclusive use, and then flush the requests."""
        with self._lock:
            self._request_deadline = time.monotonic() + REQUEST_TIMEOUT_SECONDS
            try:
                yield self._xcb.core
                self._xcb.flush()
            except xcffib.XcffibException as error:
                raise DesktopError(f"the display does not answer: {error}") from None
            finally:
                self._request_deadline = math.inf

    def _enforce_timeout(self) -> None:
        """Run until `close`. libxcb has no timeout, but a request fails once its socket is shut down."""
        while not self._closed.wait(REQUEST_TIMEOUT_SECONDS / 4):
            if time.monotonic() > self._request_deadline:
                with contextlib.suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)

    def read_screen(self) -> Image.Image:
        """Return the pixels of the whole screen."""
        width, height = self.screen_size
        with self._request() as core:
            cookie = core.GetImage(xproto.ImageFormat.ZPixmap, self._root, 0, 0, width, height, ALL_PLANES)
            # `cookie.reply` would build a list with one integer per byte.
            reply = self._xcb.wait_for_reply(cookie.sequence)
            pixels = ffi.buffer(reply.cdata, reply.known_max)[REPLY_HEADER_BYTES:]
        if len(pixels) != width * height * 4:
            raise DesktopError("the screen cannot be read: it does not have 32 bits per pixel")
        return Image.frombytes("RGB", self.screen_size, pixels, "raw", "BGRX")

    def get_pointer_position(self) -> tuple[int, int]:
        """Return the pointer's position in screen pixels."""
        with self._request() as core:
            pointer = core.QueryPointer(self._root).reply()
        return pointer.root_x, pointer.root_y

    def send_motion(self, x: int, y: int) -> None:
        """Move the pointer to a point of the screen."""
        self._send_input(MOTION_NOTIFY, 0, x, y)

    def send_button(self, button_number: int, is_press: bool) -> None:
        """Press or release a button of the pointer."""
        self._send_input(BUTTON_PRESS if is_press else BUTTON_RELEASE, button_number)

    def send_key(self, keycode: int, is_press: bool) -> None:
        """Press or release a key."""
        self._send_input(KEY_PRESS if is_press else KEY_RELEASE, keycode)

    def _send_input(self, event_code: int, detail: int, x: int = 0, y: int = 0) -> None:
        """Return once the server has processed the event."""
        with self._request():
            self._xcb(xtest.key).FakeInputChecked(event_code, detail, xcffib.CurrentTime, self._root, x, y, 0).check()

    def read_keymap(self) -> dict[int, list[int]]:
        """Return the keysyms of each keycode. The first is without Shift, the second is with it, and 0 means none."""
        keycodes = range(self._xcb.setup.min_keycode, self._xcb.setup.max_keycode + 1)
        with self._request() as core:
            reply = core.GetKeyboardMapping(keycodes.start, len(keycodes)).reply()
        stride = reply.keysyms_per_keycode
        return {keycode: reply.keysyms[index * stride : (index + 1) * stride] for index, keycode in enumerate(keycodes)}

    def bind_keycode(self, keycode: int, keysym_value: int) -> None:
        """Make `keycode` produce `keysym_value`, with or without Shift."""
        with self._request() as core:
            core.ChangeKeyboardMappingChecked(1, keycode, 2, [keysym_value, keysym_value]).check()

    def _read_property(self, window: int, name: str) -> tuple[int, ...]:
        """Return the 32-bit values of a property, or none if `window` lacks it or has been destroyed."""
        with self._request() as core:
            try:
                reply = core.GetProperty(False, window, self._atoms[name], 0, 0, MAX_PROPERTY_LENGTH).reply()
            except xproto.WindowError:
                return ()
        return tuple(reply.value.to_atoms()) if reply.format == 32 else ()

    def get_active_window(self) -> int:
        """Return the id of the window that the window manager has focused, or 0."""
        return next(iter(self._read_property(self._root, "_NET_ACTIVE_WINDOW")), 0)

    def get_window_class(self, window: int) -> str:
        """Return the class in the `WM_CLASS` of `window`, or an empty string if it has none or has been destroyed."""
        with self._request() as core:
            try:
                reply = core.GetProperty(False, window, xproto.Atom.WM_CLASS, 0, 0, MAX_PROPERTY_LENGTH).reply()
            except xproto.WindowError:
                return ""
        return str(reply.value.buf().partition(b"\0")[2].rstrip(b"\0").decode("latin-1"))

    def get_window_width(self, window: int) -> int:
        """Return the width of `window` in pixels, or 0 if it has been destroyed."""
        with self._request() as core:
            try:
                return int(core.GetGeometry(window).reply().width)
            except xproto.DrawableError:
                return 0

    def is_dialog(self, window: int) -> bool:
        """Return whether `window` is transient for another."""
        return bool(self._read_property(window, "WM_TRANSIENT_FOR"))

    def send_ping(self, window: int) -> bool:
        """Send `_NET_WM_PING` to `window`, and return whether it supports that protocol.

        A client answers once it has handled every earlier event.
        """
        ping_atom = self._atoms["_NET_WM_PING"]
        if ping_atom not in self._read_property(window, "WM_PROTOCOLS"):
            return False
        event = struct.pack("=BB2x5I8x", CLIENT_MESSAGE, 32, window, self._atoms["WM_PROTOCOLS"], ping_atom, 0, window)
        with self._request() as core:
            try:
                core.SendEventChecked(False, window, xproto.EventMask.NoEvent, event).check()
            except xproto.WindowError:
                return False
        return True

    def poll_events(self) -> DisplayEvents:
        """Consume the events that have arrived, without blocking."""
        has_window_change = False
        has_damage = False
        ping_replies = set()
        with self._request():
            while event := self._xcb.poll_for_event():
                if isinstance(event, damage.NotifyEvent):
                    has_damage = True
                elif isinstance(event, xproto.MapNotifyEvent | xproto.UnmapNotifyEvent):
                    has_window_change = True
                elif isinstance(event, xproto.PropertyNotifyEvent):
                    has_window_change |= event.atom == self._atoms["_NET_ACTIVE_WINDOW"]
                elif isinstance(event, xproto.ClientMessageEvent):
                    protocol, _, window, *_ = event.data.data32
                    if protocol == self._atoms["_NET_WM_PING"]:
                        ping_replies.add(window)
            if has_damage:
                # The server reports no further damage until the region is empty again.
                self._xcb(damage.key).Subtract(self._damage_id, xcffib.NONE, xcffib.NONE)
        return DisplayEvents(has_window_change, has_damage, ping_replies)

    def close(self) -> None:
        """Disconnect. It may be called more than once."""
        # Disconnecting shuts down the socket, which a forked child shares with its parent.
        if os.getpid() != self._owner_pid:
            return
        with self._lock:
            self._xcb.disconnect()
            self._socket.close()
        self._closed.set()
