"""Translates key codes to characters and key names with libxkbcommon, which xdotool also depends on."""

import ctypes
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_void_p
from functools import cache
from typing import Any

from pytest_rea.desktop.processes.programs import DesktopError, MissingProgram
from pytest_rea.desktop.x11.keys import KEYSYMS, can_type

# The result type and the argument types of each function.
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "xkb_context_new": (c_void_p, [c_int]),
    "xkb_context_set_log_level": (None, [c_void_p, c_int]),
    "xkb_keymap_new_from_string": (c_void_p, [c_void_p, c_char_p, c_int, c_int]),
    "xkb_keymap_unref": (None, [c_void_p]),
    "xkb_state_new": (c_void_p, [c_void_p]),
    "xkb_state_unref": (None, [c_void_p]),
    "xkb_state_update_mask": (c_int, [c_void_p, *[c_uint32] * 6]),
    "xkb_state_key_get_one_sym": (c_uint32, [c_void_p, c_uint32]),
    "xkb_keysym_to_utf32": (c_uint32, [c_uint32]),
    "xkb_keysym_to_lower": (c_uint32, [c_uint32]),
    "xkb_keysym_to_upper": (c_uint32, [c_uint32]),
    "xkb_keysym_get_name": (c_int, [c_uint32, c_char_p, c_size_t]),
    "xkb_compose_table_new_from_locale": (c_void_p, [c_void_p, c_char_p, c_int]),
    "xkb_compose_state_new": (c_void_p, [c_void_p, c_int]),
    "xkb_compose_state_feed": (c_int, [c_void_p, c_uint32]),
    "xkb_compose_state_get_status": (c_int, [c_void_p]),
    "xkb_compose_state_get_utf8": (c_int, [c_void_p, c_char_p, c_size_t]),
}
TEXT_FORMAT = 1
LOG_LEVEL_CRITICAL = 10
COMPOSE_NOTHING, COMPOSE_COMPOSED = 0, 2
COMPOSE_LOCALE = b"en_US.UTF-8"
BUFFER_BYTES = 64
# The bits of an X event's state.
SHIFT_MASK, MODIFIER_MASK, GROUP_SHIFT, GROUP_COUNT = 1, 0xFF, 13, 4
# X gives the keysyms from here on no letter case.
FIRST_UNICODE_KEYSYM = 0x1000000
KEY_NAMES = {keysym: name for name, keysym in KEYSYMS.items()} | {"ISO_Left_Tab": "Tab", "Enter": "Enter"}


@cache
def load_library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libxkbcommon.so.0")
    except OSError:
        advice = "On Debian or Ubuntu: sudo apt-get install libxkbcommon0"
        raise MissingProgram(f"libxkbcommon.so.0: not installed. {advice}") from None
    for name, (result_type, argument_types) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype = result_type
        function.argtypes = argument_types
    return library


@cache
def get_context() -> int:
    """Return the process's `xkb_context`, which logs no warning about a keymap."""
    context: int = load_library().xkb_context_new(0)
    load_library().xkb_context_set_log_level(context, LOG_LEVEL_CRITICAL)
    return context


def get_key_name(keysym: int) -> str | None:
    """Return the character or the W3C name for `keysym`, or None if a step has no name for it."""
    library = load_library()
    buffer = ctypes.create_string_buffer(BUFFER_BYTES)
    library.xkb_keysym_get_name(keysym, buffer, BUFFER_BYTES)
    name = buffer.value.decode().removeprefix("KP_")
    if name.endswith("_R"):
        name = name.removesuffix("_R") + "_L"
    if name in KEY_NAMES:
        return KEY_NAMES[name]
    character = chr(library.xkb_keysym_to_utf32(keysym))
    if character == "\n":
        # Applications ignore Linefeed, which some versions of xdotool send for a line end.
        return None
    return character if can_type(character) else None


class Keymap:
    """A display's keymap, from the `description` that xkbcomp prints. Call `close` to free it."""

    def __init__(self, description: str) -> None:
        self._library = load_library()
        keymap = self._library.xkb_keymap_new_from_string(get_context(), description.encode(), TEXT_FORMAT, 0)
        if not keymap:
            raise DesktopError("libxkbcommon cannot compile the display's keymap")
        self._state = self._library.xkb_state_new(keymap)
        self._library.xkb_keymap_unref(keymap)
        # The keysyms of each key code that a client has rebound since, as xdotool does for one key press.
        self.rebound: dict[int, Sequence[int]] = {}

    def get_keysym(self, keycode: int, state: int) -> int:
        """Return the keysym of `keycode` under the modifiers and the layout group in the X event state `state`."""
        if keysyms := self.rebound.get(keycode):
            return self._select_rebound_keysym(keysyms, bool(state & SHIFT_MASK))
        group = (state >> GROUP_SHIFT) % GROUP_COUNT
        self._library.xkb_state_update_mask(self._state, state & MODIFIER_MASK, 0, 0, 0, 0, group)
        return int(self._library.xkb_state_key_get_one_sym(self._state, keycode))

    def _select_rebound_keysym(self, keysyms: Sequence[int], is_shifted: bool) -> int:
        """Apply the core protocol's rule, by which a single letter stands for both of its cases."""
        if len(keysyms) > 1 and keysyms[1]:
            return keysyms[is_shifted]
        if keysyms[0] >= FIRST_UNICODE_KEYSYM:
            return keysyms[0]
        convert_case = self._library.xkb_keysym_to_upper if is_shifted else self._library.xkb_keysym_to_lower
        return int(convert_case(keysyms[0]))

    def list_group_keysyms(self, keycode: int, state: int) -> list[int]:
        """Return the keysym of `keycode` in each layout group, under the modifiers in `state`."""
        states = [state & MODIFIER_MASK | group << GROUP_SHIFT for group in range(GROUP_COUNT)]
        return [self.get_keysym(keycode, group_state) for group_state in states]

    def close(self) -> None:
        self._library.xkb_state_unref(self._state)


@cache
def load_compose_table() -> int | None:
    table: int | None = load_library().xkb_compose_table_new_from_locale(get_context(), COMPOSE_LOCALE, 0)
    return table


class Composer:
    """Combines dead keys and Compose sequences into text, as a toolkit does."""

    def __init__(self) -> None:
        self._library = load_library()
        table = load_compose_table()
        self._state = self._library.xkb_compose_state_new(table, 0) if table else None

    def feed_keysym(self, keysym: int) -> str | None:
        """Return None if `keysym` is in no sequence, the text if it completes one, and otherwise an empty string."""
        if not self._state or not self._library.xkb_compose_state_feed(self._state, keysym):
            return None
        status = self._library.xkb_compose_state_get_status(self._state)
        if status != COMPOSE_COMPOSED:
            return None if status == COMPOSE_NOTHING else ""
        buffer = ctypes.create_string_buffer(BUFFER_BYTES)
        self._library.xkb_compose_state_get_utf8(self._state, buffer, BUFFER_BYTES)
        return buffer.value.decode(errors="ignore")
