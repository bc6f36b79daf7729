"""A mailbox's messages, and the marks that each kind of store keeps in its own way."""

import re
from email import message_from_bytes
from email.message import Message

from pytest_rea.readings.data.mail import FROM_LINE, MAILDIR_NAME
from pytest_rea.readings.data.mail.messages import Mail, read_content
from pytest_rea.readings.normalization import present
from pytest_rea.views.limits import Unreadable

MAX_MESSAGES = 100_000
QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
MAILDIR_MARKS = {"S": "read", "F": "flagged", "R": "answered", "D": "draft", "T": "deleted"}
MBOX_MARKS = {"R": "read", "F": "flagged", "A": "answered", "T": "draft", "D": "deleted"}
MOZILLA_MARKS = {0x1: "read", 0x2: "answered", 0x4: "flagged"}
MOZILLA_EXPUNGED = 0x8
TAG_HEADERS = ("x-keywords", "x-label", "x-mozilla-keys")


def read_mozilla_status(message: Message) -> int:
    digits = str(message.get("x-mozilla-status", "")).strip()
    return int(digits, 16) if re.fullmatch(r"[0-9a-fA-F]{4}", digits) else 0


def read_flags(message: Message, name: str) -> set[str]:
    if MAILDIR_NAME.fullmatch(name):
        letters = "".join(re.findall(r"[:!;]2,([A-Za-z]*)$", name))
        return {mark for letter, mark in MAILDIR_MARKS.items() if letter in letters}
    if "x-mozilla-status" in message:
        return {mark for bit, mark in MOZILLA_MARKS.items() if read_mozilla_status(message) & bit}
    letters = f"{message.get('status', '')}{message.get('x-status', '')}"
    return {mark for letter, mark in MBOX_MARKS.items() if letter in letters}


def is_shown(message: Message) -> bool:
    """Return False for a deleted message that awaits compaction, and for a server's internal record."""
    is_server_record = "x-imap" in message and "FOLDER INTERNAL DATA" in str(message.get("subject"))
    return not read_mozilla_status(message) & MOZILLA_EXPUNGED and not is_server_record


def read_message(message: Message, name: str) -> Mail:
    tags = " ".join(str(message.get(header, "")) for header in TAG_HEADERS).replace(",", " ").split()
    marks = dict.fromkeys(sorted(read_flags(message, name)), True)
    return read_content(message) | {"read": False} | marks | present(tags=sorted(set(tags)))


def read(name: str, data: bytes) -> dict[str, list[Mail]]:
    if FROM_LINE.match(data):
        sources = [QUOTED_FROM.sub(rb"\1", source) for source in FROM_LINE.split(data)[1:]]
    else:
        sources = [data] if data.strip() else []
    if len(sources) > MAX_MESSAGES:
        raise Unreadable(f"it has more than {MAX_MESSAGES:,} messages")
    messages = [read_message(message, name) for message in map(message_from_bytes, sources) if is_shown(message)]
    return {"messages": sorted(messages, key=lambda mail: (mail.get("date", ""), mail.get("subject", "")))}
