"""What a tag, an attribute or a key says of the value under it."""

import re
from functools import lru_cache
from itertools import pairwise

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
MAX_NAME_LENGTH = 200
remembered = lru_cache(maxsize=8192)


def table(spelled: str) -> frozenset[str]:
    return frozenset(spelled.split())


def phrases(spelled: str) -> frozenset[tuple[str, ...]]:
    """Pairs of neighbouring words."""
    return frozenset(tuple(phrase.split("-")) for phrase in spelled.split())


# Whole attribute names. The other tables hold lowercase words, as `words` gives them.
NUMBERED_IDENTIFIERS = ("id", "xid", "xml:id")
ID_WORDS = table("id xid uid guid uuid rsid")

# These name view state wherever they stand in a name.
VIEW_WORDS = table("cursor caret selection selections selected scroll scrolling scrollbar zoom viewport")
# These are also things that people keep records of, so they count alone or beside one of the qualifiers.
DOUBTFUL_VIEW_WORDS = table("window windows splitter splitters printer generator history view views")
VIEW_QUALIFIERS = table(
    "active app area book bottom current data dialog editor file geometry h height id last layout left list main "
    "maximized maximised mode name pane panel placement pos position recent right save setting settings setup sheet "
    "size sizes state top undo version w width workbook x y"
)
# Deeper than this in a file, a bare "history" is a patient's or an account's, not the document's.
DOCUMENT_LEVEL_WORDS = table("history")
DOCUMENT_LEVELS = 2
VIEW_PHRASES = phrases(
    "configuration-settings edit-time editing-duration editing-cycles last-saved document-statistic modified-by "
    "document-statistics visible-area active-cell active-tab active-sheet current-layer current-page"
)
# Words of an archive entry's name.
PICTURE_OF_THE_VIEW_WORDS = table("thumbnail thumbnails")

STAMP_WORDS = table("cdate mdate created modified saved updated creation modification")
DATE_PARTS = table("year month day hour hours minute minutes second seconds")
TIME_WORDS = STAMP_WORDS | table(
    "time times timestamp stamp ts date datetime epoch mtime ctime atime started changed accessed opened visited "
    "lastsave lastrun at"
)
METADATA_WORDS = table("meta metadata docprops")
COUNT_WORDS = table(
    "count counter counts total revision revisions version cycles saves duration time "
    "words characters chars paragraphs lines pages slides"
)

# `rea draft` goes by these as well. `describe` does not, since users' snapshots hold its answers.
SAVE_WORDS = STAMP_WORDS | table("entered edited lastsave lastrun revision timestamp ts mtime ctime")
# These name what passes, where a document has the thing once. In a record they are content, as a current balance is.
PASSING_WORDS = table("gui preview thumbnail thumbnails select current recent expanded folded etag checksum counter")
LAST_RUN_WORDS = table("geometry recent maximized maximised lastrun")
# With one of these, a name is that of a preference about the last run, as remember-recent-files is.
CHOICE_WORDS = table("remember restore show enable max toggle")
MEASURE_WORDS = table("width height x y position pos sash paned")
# With a date for its value, such a field says when the user ticked something off.
COMPLETION_WORDS = table("done completed completion finished closed resolved")
RANK_WORDS = table("sequence order rank ordinal")


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


@remembered
def words(name: str) -> tuple[str, ...]:
    """The lowercase words of a name, without its prefix: `ooo:CursorPositionX` gives cursor, position, x."""
    return tuple(word.lower() for word in WORD.findall(local_name(name[:MAX_NAME_LENGTH])))


def has_word(name: str, expected: frozenset[str]) -> bool:
    return not expected.isdisjoint(words(name))


def has_phrase(name: str, expected: frozenset[tuple[str, ...]]) -> bool:
    return not expected.isdisjoint(pairwise(words(name)))


@remembered
def is_id_name(name: str) -> bool:
    """`id`, `ItemID`, `task-id` or `w:rsidR`, but not `PAID`."""
    return local_name(name).lower().startswith("rsid") or not ID_WORDS.isdisjoint(words(name)[-1:])


@remembered
def names_view_state(name: str, depth: int = 0) -> bool:
    """Whether a tag, attribute or key, `depth` names into its file, is about the view rather than the document."""
    held = words(name)
    if has_phrase(name, VIEW_PHRASES):
        return True
    if len(held) == 1 and held[0] in DOUBTFUL_VIEW_WORDS:
        return held[0] not in DOCUMENT_LEVEL_WORDS or depth < DOCUMENT_LEVELS
    # A key with a space in it may be the user's own words, such as "Wine selection".
    if " " not in name and has_word(name, VIEW_WORDS):
        return True
    return has_word(name, DOUBTFUL_VIEW_WORDS | VIEW_WORDS) and has_word(name, VIEW_QUALIFIERS)


@remembered
def label_names_view_state(label: str) -> bool:
    """Whether a name-like attribute's value does. It must be one token of several words, as programs write them."""
    return len(label.split()) == 1 and len(words(label)) > 1 and names_view_state(label)


def names_a_stamp(name: str) -> bool:
    """When the application made, changed or saved something."""
    return has_word(name, STAMP_WORDS)


def is_date_part(name: str) -> bool:
    return local_name(name).lower() in DATE_PARTS


def names_metadata(name: str) -> bool:
    """A tag, a key, or an archive entry such as `meta.xml` or `docProps/app.xml`."""
    return not METADATA_WORDS.isdisjoint(re.split(r"[\W_]+", name[:MAX_NAME_LENGTH].lower()))
