"""Interprets key presses as text and chords, so that they replay in any keyboard layout."""

from pytest_rea.desktop.recording.input.events import Chord, Text
from pytest_rea.desktop.recording.input.keymaps import SHIFT_MASK, Composer, Keymap, get_key_name

# The bit of each modifier in an X event's state, in the order in which a chord lists them.
MODIFIER_MASKS = {"Control": 1 << 2, "Alt": 1 << 3, "Meta": 1 << 6, "Shift": SHIFT_MASK}
# These keys only change what other keys mean.
MODIFIER_KEYS = {"Alt", "AltGraph", "CapsLock", "Control", "Hyper", "Meta", "NumLock", "Shift", "Super"}
# The letters of the US layout by key code. Toolkits use them for a shortcut in a layout of another script.
US_LETTERS = dict(enumerate("qwertyuiop", 24)) | dict(enumerate("asdfghjkl", 38)) | dict(enumerate("zxcvbnm", 52))


def list_modifiers(state: int) -> tuple[str, ...]:
    return tuple(name for name, mask in MODIFIER_MASKS.items() if state & mask)


class Keyboard:
    """Call its methods for each key event, in order."""

    def __init__(self, keymap: Keymap) -> None:
        self.keymap = keymap
        self._composer = Composer()
        # The key code of Alt, from its press until any other input. Alt alone focuses a menu bar.
        self.lone_alt_keycode: int | None = None

    def press_key(self, time: int, keycode: int, state: int) -> Text | Chord | None:
        keysym = self.keymap.get_keysym(keycode, state)
        key = get_key_name(keysym)
        modifiers = list_modifiers(state)
        self.lone_alt_keycode = keycode if key == "Alt" and not modifiers else None
        if key in MODIFIER_KEYS:
            return None
        is_shortcut = bool(set(modifiers) - {"Shift"})
        composed_text = None if is_shortcut else self._composer.feed_keysym(keysym)
        if composed_text is not None:
            return Text(time, composed_text) if composed_text else None
        if key is None:
            return None
        if len(key) > 1 or (key == " " and is_shortcut):
            return Chord(time, (*modifiers, key))
        if is_shortcut:
            return Chord(time, self._build_shortcut(key, keycode, state))
        return Text(time, key)

    def release_key(self, time: int, keycode: int) -> Chord | None:
        if keycode != self.lone_alt_keycode:
            return None
        self.lone_alt_keycode = None
        return Chord(time, ("Alt",))

    def _build_shortcut(self, character: str, keycode: int, state: int) -> tuple[str, ...]:
        if not character.isascii() and keycode not in self.keymap.rebound:
            names = map(get_key_name, self.keymap.list_group_keysyms(keycode, state))
            ascii_names = (name for name in names if name and name.isascii())
            character = next(ascii_names, US_LETTERS.get(keycode, character))
        if character.isalpha():
            return (*list_modifiers(state), character.lower())
        # Shift only selected the symbol, which another layout has on another level.
        return (*list_modifiers(state & ~SHIFT_MASK), character)
