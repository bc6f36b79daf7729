"""The names that the specification's draft goes by, beside those of `changes.noise`. Nothing else may use them.

Some serve one application. They stay because users' snapshots hold what `describe` made of them.
"""

import re

from pytest_rea.changes.change import Change
from pytest_rea.changes.noise import key_names
from pytest_rea.changes.noise.detection import noise_of
from pytest_rea.changes.noise.key_names import (
    NUMBERED_IDENTIFIERS,
    has_phrase,
    has_word,
    local_name,
    phrases,
    remembered,
    table,
    words,
)
from pytest_rea.changes.noise.value_patterns import COUNT, has_shape

# Whole attribute names, best first.
IDENTIFIERS = ("name", *NUMBERED_IDENTIFIERS)
REFERENCE_KEYS = ("key", "id")

# Endings, since some applications write ANNAME or bankname as one word.
NAME_LIKE_ENDINGS = ("name", "label", "title", "caption")
NAME_LIKE_WORDS = table("key")
COORDINATE_WORDS = table("x y z cx cy dx dy xpos ypos zpos pos left top right bottom width height")
CANVAS_WORDS = table("namedview")
# What an application counts and times as it starts.
LAUNCH_COUNT_PHRASES = phrases("run-counter run-count launch-count")
LAUNCH_TIME_PHRASES = phrases("lastrun-time lastrun-date")

# Whole names: the archive entries that hold styles, and what applications fill in there as they save.
STYLE_ENTRIES = table("styles.xml")
UPKEEP_ATTRIBUTES = table("loext:tab-stop-distance")

# Tags without their prefix.
PARAGRAPH_TAGS = table("p h h1 h2 h3 h4 h5 h6 li para")
RUN_TAGS = table("tspan span a")
# With their prefix, since `office:text` is a whole document.
DRAWN_TEXT_TAGS = table("text svg:text")

SMALL_INTEGER = re.compile(r"-?\d{1,5}", re.ASCII)
DECIMAL = re.compile(r"[+-]?(?:0|[1-9]\d{0,14})?\.\d+(?:[eE][+-]?\d{1,2})?", re.ASCII)
LETTER = re.compile(r"[^\W\d_]")
MIN_STEM_LENGTH = 3


@remembered
def is_name_like(name: str) -> bool:
    """An attribute or key whose value says which thing this is, such as `ANNAME` or `inkscape:label`."""
    local = local_name(name).lower()
    return local.endswith(NAME_LIKE_ENDINGS) or local in NAME_LIKE_WORDS


def shares_stem(attribute: str, tag: str) -> bool:
    """As `payee` and `pay` do."""
    tag = local_name(tag).lower()
    stems = (sorted((word, tag), key=len) for word in (*words(attribute), local_name(attribute).lower()))
    return any(len(short) >= MIN_STEM_LENGTH and long.startswith(short) for short, long in stems)


def names_the_canvas(name: str) -> bool:
    return has_word(name, CANVAS_WORDS) and (" " not in name or has_word(name, key_names.VIEW_QUALIFIERS))


def names_view_state(name: str) -> bool:
    return key_names.names_view_state(name) or names_the_canvas(name)


def spec_noise_of(change: Change) -> str | None:
    """`noise_of`, with these words too. A time outranks view state, which outranks what is volatile."""
    kind = noise_of(change)
    if kind not in (None, "view_state", "volatile", "renumbered", "upkeep"):
        return kind
    if any(has_phrase(field, LAUNCH_TIME_PHRASES) for field in change.fields):
        return "timestamp"
    tokens = [label for label in change.labels if len(label.split()) == 1 and len(words(label)) > 1]
    if kind == "view_state" or (change.format != "sqlite" and any(map(names_the_canvas, (*change.names, *tokens)))):
        return "view_state"
    if has_shape(COUNT, change.value) and any(has_phrase(field, LAUNCH_COUNT_PHRASES) for field in change.fields):
        return "volatile"
    return kind
