"""Presses and releases keys by name, whether or not the display's keymap has them."""

from collections.abc import Iterable
from typing import NamedTuple

from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.x11.connection import Connection, get_keysym_value
from pytest_rea.desktop.x11.keys import get_keysym


class KeyBinding(NamedTuple):
    keycode: int
    needs_shift: bool


class Keyboard:
    """The keyboard of `connection`'s display. Keys are characters or W3C names.

    A key that the keymap lacks is bound to an unused keycode. It stays bound until that keycode is needed again,
    because a client looks up a keycode only when it handles the event.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # The keycodes that are down, in the order in which they were pressed.
        self.pressed_keycodes: list[int] = []
        self._bindings: dict[int, KeyBinding] = {}
        # The least recently bound comes first.
        self._spare_keycodes: list[int] = []
        for keycode, keysym_values in connection.read_keymap().items():
            for level, keysym_value in enumerate(keysym_values[:2]):
                self._bindings.setdefault(keysym_value, KeyBinding(keycode, needs_shift=level == 1))
            # Clients ignore keycode 8, which is 0 in the kernel's numbering.
            if keycode > 8 and not any(keysym_values):
                self._spare_keycodes.append(keycode)

    def get_keycodes(self, keys: Iterable[str]) -> list[int]:
        """Return the keycodes to press, in order, for the chord `keys`. They include Shift where a key needs it."""
        keycodes = []
        for key in keys:
            keysym_value = get_keysym_value(get_keysym(key))
            binding = self._bindings.get(keysym_value) or self._bind_spare_keycode(keysym_value)
            if binding.needs_shift:
                keycodes += self.get_keycodes(["Shift"])
            keycodes.append(binding.keycode)
        return keycodes

    def tap_keysym(self, keysym_name: str) -> None:
        """Press and release the key of `keysym_name`, which the keymap has and agents have no name for."""
        keycode = self._bindings[get_keysym_value(keysym_name)].keycode
        self.release_keycodes(self.press_keycodes([keycode]))

    def _bind_spare_keycode(self, keysym_value: int) -> KeyBinding:
        keycode = next((keycode for keycode in self._spare_keycodes if keycode not in self.pressed_keycodes), None)
        if keycode is None:
            raise DesktopError(f"the keymap has no unused keycode for the keysym {keysym_value:#x}")
        self._spare_keycodes.remove(keycode)
        self._spare_keycodes.append(keycode)
        self._connection.bind_keycode(keycode, keysym_value)
        self._bindings = {value: binding for value, binding in self._bindings.items() if binding.keycode != keycode}
        self._bindings[keysym_value] = KeyBinding(keycode, needs_shift=False)
        return self._bindings[keysym_value]

    def press_keycodes(self, keycodes: Iterable[int]) -> list[int]:
        """Press those of `keycodes` that are not down yet, and return them."""
        new_keycodes = [keycode for keycode in dict.fromkeys(keycodes) if keycode not in self.pressed_keycodes]
        for keycode in new_keycodes:
            self._connection.send_key(keycode, is_press=True)
            self.pressed_keycodes.append(keycode)
        return new_keycodes

    def release_keycodes(self, keycodes: Iterable[int]) -> None:
        """Release those of `keycodes` that are down, the most recently pressed first."""
        released_keycodes = set(keycodes)
        for keycode in self.pressed_keycodes[::-1]:
            if keycode in released_keycodes:
                self._connection.send_key(keycode, is_press=False)
                self.pressed_keycodes.remove(keycode)
