"""The `mail/2` reading: the `messages` of an mbox, an .eml file, or a Maildir's file.

A message has subject, from, to, cc, bcc, reply_to, date (in UTC), message_id, text, html, attachments and headers, and
the marks read, flagged, answered, draft, deleted and tags. Check a Maildir as a directory, in which the names of its
files do not matter.

Not visible: the order of messages, encodings, MIME structure, a mail program's own headers, and expunged messages.

Limits: 100,000 messages.
"""

import re
from importlib import import_module

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import NewItemTemplate, PartTemplate, SideEffectTemplate
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading

# It has a time, or nothing, and a header follows. Not every program quotes a "From " that opens a line of the text.
FROM_LINE = re.compile(rb"^From (?:(?=[^\n]*\d\d:\d\d)[^\n]*+|-? ?\r?)\n(?=[!-9;-~]+:)", re.MULTILINE)
HEADER = re.compile(rb"[!-9;-~]+:")
MAILDIR_NAME = re.compile(r"\d{9,}\.[^.]+\..+|.+[:!;]2,[A-Za-z]*")
MESSAGE_PARTS = (
    PartTemplate("recipient-names", ("/to/*/name", "/cc/*/name", "/bcc/*/name"), (Aspect.NAME,)),
    PartTemplate("sender-name", ("/from/*/name",), (Aspect.NAME,)),
)
TRAITS = Traits(
    name_keys=("subject", "name"),
    places={"/messages/*": "the message {1.subject}"},
    unordered=("/messages/*",),
    side_effects=(
        SideEffectTemplate(
            "read-flags", ("/messages/*/read",), "which messages are marked as read", (Aspect.READ_STATUS,)
        ),
    ),
    new_items=(NewItemTemplate("extras", "message", "/messages/*", MESSAGE_PARTS),),
    bookkeeping=("/messages/*/message_id",),
    creation_times=("/messages/*/date", "/messages/*/attachments/*/messages/*/date"),
    is_all_content=False,
)


def is_suitable(file: OpenFile) -> bool:
    is_one_message = file.name.lower().endswith(".eml") or MAILDIR_NAME.fullmatch(file.name)
    return bool(FROM_LINE.match(file.data) or (is_one_message and HEADER.match(file.data)))


def can_read(file: OpenFile) -> bool:
    """Return whether `file` is mail. An emptied mailbox cannot be recognized by its content."""
    return is_suitable(file) or not file.data.strip()


def read(file: OpenFile) -> object:
    return import_module(f"{__name__}.mailboxes").read(file.name, file.data)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("mail/2", is_suitable, read, TRAITS, can_read=can_read)]
