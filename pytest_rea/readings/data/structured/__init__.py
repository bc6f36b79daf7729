"""The `data` reading: JSON with comments, JSON Lines, YAML, TOML and Mozilla's `prefs.js`.

`data` is the file's content, or `documents` for YAML with several. Each of `comments` has its `text`, and the entry
that it is `above` or `beside`. YAML has the types of version 1.2, and its aliases are expanded. A repeated key makes
YAML or TOML unreadable.

Not visible: layout, quotes, the order of keys, the spelling of numbers, and anchors.

Limits: YAML may have 2 MiB, 100 levels, and 10,000,000 characters of expanded aliases.
"""

import re
from importlib import import_module
from pathlib import PurePosixPath

from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.positions import COMMENT_POSITIONS
from pytest_rea.readings.reading import OpenFile, Reading

DIALECT_BY_SUFFIX = {
    ".jsonc": "jsonc",
    ".jsonl": "json_lines",
    ".ndjson": "json_lines",
    ".toml": "toml",
    ".yaml": "yaml",
    ".yml": "yaml",
}
PREFERENCE_FILES = ("prefs.js", "user.js")
# The byte order mark, space and C-style comments.
PREAMBLE = rb"(?:\xef\xbb\xbf)?(?:\s|//[^\n]*+|/\*(?s:.*?)\*/)*+"
DIALECT_BY_PREFIX = {
    rb"%YAML ": "yaml",
    PREAMBLE + rb"""(?:user_|sticky_)?pref\(\s*["']""": "preferences",
    rb"(?:\xef\xbb\xbf)?\{[^\n]*\}[ \t\r]*\n\s*\{": "json_lines",
    PREAMBLE + rb"(?:\{" + PREAMBLE + rb'["}]|\[' + PREAMBLE + rb'[\[{"])': "jsonc",
}
HEADER_BYTES = 65_536
TRAITS = Traits(
    name_keys=(*Traits().name_keys, "text"),
    places={"/comments/*": "the comment {1.text}"},
    side_effects=(COMMENT_POSITIONS,),
    is_all_content=False,
)


def detect_dialect(file: OpenFile) -> str | None:
    suffix = PurePosixPath(file.name).suffix.lower()
    if file.name in PREFERENCE_FILES:
        return "preferences"
    if suffix in DIALECT_BY_SUFFIX:
        return DIALECT_BY_SUFFIX[suffix]
    opening = file.data[:HEADER_BYTES]
    found = (dialect for pattern, dialect in DIALECT_BY_PREFIX.items() if re.match(pattern, opening))
    return next(found, "jsonc" if suffix == ".json" else None)


def is_suitable(file: OpenFile) -> bool:
    """Plain JSON keeps its stored view, which fails what a strict parser would. So does a file that a plugin reads."""
    if detect_dialect(file) == "json_lines" and is_evidence_path(file.path):
        # A log with one record is plain JSON too, but an attempt's may have any number.
        return True
    return detect_dialect(file) is not None and file.stored["format"] in ("text", "keyfile")


def read(file: OpenFile) -> object:
    return import_module(f"{__name__}.dialects").read(str(detect_dialect(file)), file.data)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("data", is_suitable, read, TRAITS, can_read=lambda file: detect_dialect(file) is not None)]
