"""A Maildir names a message's file for the moment of its delivery, so a message is known by what it holds."""

import re
from collections.abc import Hashable

from pytest_rea.grading.diff.pairing import pair_equal
from pytest_rea.grading.values import fingerprint
from pytest_rea.grading.verdicts import State

MESSAGE_PATH = re.compile(r"(.*)/(?:cur|new)/\d{9,}\.[^/.]+\.[^/]+")


def mailbox_of(path: str) -> str | None:
    match = MESSAGE_PATH.fullmatch(path)
    return match[1] if match else None


def message_keys(paths: list[str], state: State, reading: str) -> dict[int, Hashable]:
    keys: dict[int, Hashable] = {}
    for position, path in enumerate(paths):
        if mailbox_of(path) and (view := state[path].get("readings", {}).get(reading, {}).get("view")):
            keys[position] = mailbox_of(path), fingerprint(view)
    return keys


def without_renamed_messages(
    lost: list[str], new: list[str], recorded: State, state: State
) -> tuple[list[str], list[str]]:
    """Of the lost files and the new ones, those that are not one message, in one mailbox, under two names."""
    reading = next(filter(None, (recorded[path].get("best_reading") for path in lost if mailbox_of(path))), None)
    if reading is None:
        return lost, new
    pairs = dict(pair_equal(message_keys(lost, recorded, reading), message_keys(new, state, reading)))
    renamed = {new[position] for position in pairs.values()}
    return [path for at, path in enumerate(lost) if at not in pairs], [path for path in new if path not in renamed]
