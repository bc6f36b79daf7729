"""The `ini` reading: a key file, such as INI, a `.desktop` file, a systemd unit or git's configuration.

`groups` has each value as trimmed text. A repeated key has a list, and a key without `=` has null. `order` and
`group_order` list the keys and the groups. Each of `comments` has its `text`, and the entry that it is `above` or
`beside`.

Not visible: blank lines, spaces around `=`, indentation, and a group with no keys.
"""

from importlib import import_module

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.positions import COMMENT_POSITIONS, KEY_ORDER
from pytest_rea.readings.reading import OpenFile, Reading

# These may hold lines without an equals sign, which the stored view takes for plain text.
SUFFIXES = (".cfg", ".cnf", ".conf", ".desktop", ".ini", ".service", ".timer")
TRAITS = Traits(
    name_keys=("text",),
    places={"/groups/*": "[{1}]", "/groups/*/*": "{2} in [{1}]", "/comments/*": "the comment {1.text}"},
    side_effects=(KEY_ORDER, COMMENT_POSITIONS),
    is_all_content=False,
)


def starts_with_group(lines: list[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and line[0] not in "#;"), "")
    return first.startswith("[") and "]" in first


def is_suitable(file: OpenFile) -> bool:
    if file.kind:
        return False
    if file.stored["format"] == "text" and file.name.lower().endswith(SUFFIXES):
        return starts_with_group(file.stored["view"]["lines"])
    return bool(file.stored["format"] == "keyfile")


def can_read(file: OpenFile) -> bool:
    return is_suitable(file) or (file.stored["format"] == "text" and file.name.lower().endswith(SUFFIXES))


def read(file: OpenFile) -> object:
    return import_module(f"{__name__}.groups").read(file.data)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("ini", is_suitable, read, TRAITS, rank=-1, format="keyfile", can_read=can_read)]
