"""Key names of the `computer_*` tools (W3C UI Events), their aliases, and their X keysyms."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_rea.errors import ReaError

KEYSYMS = {
    **{name: name for name in ("Cancel", "Clear", "Delete", "End", "Escape", "Execute", "Find", "Help", "Home")},
    **{name: name for name in ("Insert", "Pause", "Redo", "Select", "Tab", "Undo")},
    **{name: f"{name}_L" for name in ("Alt", "Control", "Hyper", "Shift", "Super")},
    **{f"Arrow{way}": way for way in ("Down", "Left", "Right", "Up")},
    **{f"F{number}": f"F{number}" for number in range(1, 25)},
    **{name: f"XF86{name}" for name in ("Copy", "Cut", "Paste", "ZoomIn", "ZoomOut")},
    "AltGraph": "ISO_Level3_Shift",
    "Backspace": "BackSpace",
    "CapsLock": "Caps_Lock",
    "ContextMenu": "Menu",
    "Enter": "Return",
    "Meta": "Super_L",
    "NumLock": "Num_Lock",
    "PageDown": "Next",
    "PageUp": "Prior",
    "PrintScreen": "Print",
    "ScrollLock": "Scroll_Lock",
}
TYPED_KEYS = {"\n": "Enter", "\t": "Tab"}
NAMES_BY_LOWER = {name.lower(): name for name in KEYSYMS}
# What models, xdotool and pyautogui call the keys, in lower case and without underscores.
ALIASES = {
    **{way.lower(): f"Arrow{way}" for way in ("Down", "Left", "Right", "Up")},
    **dict.fromkeys(("ctrl", "ctl", "controll", "controlr", "ctrlleft", "ctrlright"), "Control"),
    **dict.fromkeys(("option", "opt", "altl", "altr", "altleft", "altright"), "Alt"),
    **dict.fromkeys(("shiftl", "shiftr", "shiftleft", "shiftright"), "Shift"),
    **dict.fromkeys(("cmd", "command", "win", "windows", "superl", "superr", "metal", "winleft"), "Meta"),
    **dict.fromkeys(("return", "ret", "kpenter", "numpadenter"), "Enter"),
    **dict.fromkeys(("pgdn", "pgdown", "pagedn", "next"), "PageDown"),
    **dict.fromkeys(("pgup", "prior"), "PageUp"),
    **dict.fromkeys(("print", "prtsc", "prtscr"), "PrintScreen"),
    **dict.fromkeys(("menu", "apps"), "ContextMenu"),
    **dict.fromkeys(("space", "spacebar"), " "),
    **{"altgr": "AltGraph", "bksp": "Backspace", "caps": "CapsLock", "del": "Delete", "esc": "Escape", "ins": "Insert"},
    **{"plus": "+", "minus": "-", "equal": "=", "equals": "=", "asterisk": "*", "slash": "/", "backslash": "\\"},
    **{"comma": ",", "period": ".", "semicolon": ";", "colon": ":", "apostrophe": "'", "grave": "`"},
    **{"bracketleft": "[", "bracketright": "]", "underscore": "_", "less": "<", "greater": ">", "question": "?"},
}
MAX_KEY_NAME_LENGTH = 100
MODIFIERS = {"Alt", "Control", "Meta", "Shift", "Super"}
# A plus or a hyphen joins two keys, unless it is itself the key, as the last one of "ctrl++" is.
SEPARATOR = re.compile(r"(?<=[^+\-\s])\s*[+-]\s*(?=\S)")


def can_type(character: str) -> bool:
    return character in TYPED_KEYS or unicodedata.category(character) not in ("Cc", "Cs")


def get_keysym(key: str) -> str:
    """Return the name of the keysym of one character or of a named key. A character's has the form `U20AC`."""
    if len(key) == 1 and can_type(key):
        return KEYSYMS[TYPED_KEYS[key]] if key in TYPED_KEYS else f"U{ord(key):04X}"
    if name := NAMES_BY_LOWER.get(key.lower()):
        return KEYSYMS[name]
    raise ReaError(f"{key[:40]!r} is not a key: {_format_hint(key[:40].lower())}")


def is_modifier(key: str) -> bool:
    """Return whether `key` changes the meaning of other keys, as Shift and CapsLock do."""
    return get_keysym(key).endswith(("_L", "_Lock", "_Shift"))


def _format_hint(key: str) -> str:
    known = NAMES_BY_LOWER | ALIASES
    if close := difflib.get_close_matches(key, known, n=1):
        return f'did you mean "{known[close[0]]}"?'
    return 'use one character or the name of a key, such as "Enter"'


def _get_standard_name(key: str) -> str | None:
    if len(key) == 1:
        return key
    bare = re.sub(r"[\s_-]", "", key.lower())
    return NAMES_BY_LOWER.get(bare) or ALIASES.get(bare)


def normalize_chord(keys: Sequence[str]) -> list[str]:
    """Return `keys` as W3C key names. An unknown name is kept, for `get_keysym` to reject."""
    if all(len(key) == 1 or key.lower() in NAMES_BY_LOWER for key in keys):
        return list(keys)
    parts = [part for key in keys for part in ([key] if _get_standard_name(key) else SEPARATOR.split(key))]
    names = [_get_standard_name(part) or part for part in parts]
    if MODIFIERS.isdisjoint(names):
        return names
    # "Ctrl+S", as a menu writes it, means the key and not the capital.
    return [name.lower() if len(name) == 1 and name.isascii() else name for name in names]


def normalize_key_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return `arguments` with `keys` and `modifiers` normalized. A single string is one chord."""
    normalized = dict(arguments)
    for name in ("keys", "modifiers"):
        value = arguments.get(name)
        keys = [value] if isinstance(value, str) else value
        if isinstance(keys, list) and all(isinstance(key, str) and len(key) < MAX_KEY_NAME_LENGTH for key in keys):
            normalized[name] = normalize_chord(keys)
    return normalized
