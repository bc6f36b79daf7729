"""How each retired reading maps to the reading that replaced it.

The regular expressions here match a whole pointer or pattern. A selector escapes its slashes as `~1`, so `[^/]+` is
one segment.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_rea.migrations.organizer_syntax import (
    TIME_KEYS,
    convert_name_condition,
    convert_time_condition,
    convert_typed_property,
)
from pytest_rea.migrations.revisions import REVISIONS, parse_keys

type Template = str | Callable[[re.Match[str]], str]

# Any further segments, or none.
REST = r"(?P<rest>/.*)?"
SHEET = r"(?P<sheet>/sheets/[^/]+)"
RULE = r"(?P<rule>.*/(?:validations|conditional_formats)/[^/]+)"
SHAPE = r"(?P<shape>.*/shapes/[^/]+)"
SLIDE = r"(?P<slide>/slides/[^/]+)"


@dataclass(frozen=True)
class Relocation:
    """Where the current reading keeps the values that a pattern of the retired reading named.

    Attributes:
        source: A regular expression for the retired pattern.
        targets: Templates for the current patterns.
        relation: How the targets relate to the source.
            `renamed`: the first target holds the same value, and the others hold details of it.
            `equivalent`: together the targets hold the same information in another form.
            `wider`: the targets also hold other information, so a guard must not exempt them.
            `one_of`: like `wider`, and one target is enough to hold the value.
    """

    source: str
    targets: Sequence[Template]
    relation: Literal["renamed", "equivalent", "wider", "one_of"] = "equivalent"


@dataclass(frozen=True)
class Edition:
    """The differences between a retired reading and its replacement.

    Attributes:
        replacement: The name of the current reading.
        prefix: What every pointer gains.
        renames: Pairs of a regular expression for a pattern and its exact equivalent, which replaces it.
        relocations: Where else a pattern's values may be, the likeliest first.
        changed_keys: Keys whose values are now computed differently, or have moved.
        restructured_keys: Those of them under which a forbidden value may no longer appear.
        new_keys: Keys whose content the retired reading did not show.
        conditions: Pairs of a regular expression for a selector condition and its current form.
        ambiguous_conditions: Like `conditions`, for values that are now written in one of several ways.
        derived: Patterns for new values that only repeat others, which a comparison ignores.
        approximate: Patterns for new lengths, which programs round differently by up to a point.
        stable: A regular expression for the paths whose values are the same in both readings.
    """

    replacement: str
    prefix: str = ""
    renames: Sequence[tuple[str, Template]] = ()
    relocations: Sequence[Relocation] = ()
    changed_keys: frozenset[str] = frozenset()
    restructured_keys: frozenset[str] = frozenset()
    new_keys: frozenset[str] = frozenset()
    conditions: Sequence[tuple[str, Template]] = ()
    ambiguous_conditions: Sequence[tuple[str, Template]] = ()
    derived: Sequence[str] = ()
    approximate: Sequence[str] = ()
    stable: str = ".*"


# The formatting that all of a paragraph shares is now in its `look`, and `phrases` holds only the rest.
TEXT_RELOCATIONS = (
    Relocation(r"(.*)/phrases/[^/]+/(text|occurrence)", [r"\1/phrases", r"\1/look"], "wider"),
    Relocation(r"(.*)/phrases/\*/([^/]+)", [r"\1/look/\2", r"\1/phrases/*/\2"]),
    Relocation(r"(.*)/phrases/[^/]+/([^/]+)", [r"\1/look/\2", r"\1/phrases/*/\2", r"\1/phrases/*/text"], "wider"),
    Relocation(r"(.*)/phrases(?:/\*)?", [r"\1/phrases", r"\1/look"]),
    Relocation(r"(.*)/phrases/[^/]+", [r"\1/phrases", r"\1/look"], "wider"),
    Relocation(r"(.*)/text_format" + REST, [r"\1/look\g<rest>"], "renamed"),
    Relocation(r"(.*)/format/border", [r"\1/format/borders"]),
    Relocation(r"(.*)/format/(list|level)", [r"\1/format/\2", r"\1/format/marker", r"\1/format/start"]),
)
TEXT_KEYS = parse_keys(
    "phrases format text_format font size colour bold italic underline strike occurrence fill line shape image"
)
NEW_TEXT_KEYS = parse_keys(
    "after border crop dash effects file_format filters flip keep_together keep_with_next line_width marker "
    "no_space_within_style padding right_to_left spacing start unread vertical widths"
)

SPREADSHEET = Edition(
    "spreadsheet/3",
    renames=((SHEET + "/landscape", r"\g<sheet>/print/landscape"), (RULE + "/operator", r"\g<rule>/when")),
    relocations=(
        Relocation(RULE + "/kind", [r"\g<rule>/when"], "renamed"),
        Relocation(
            SHEET + "/filter", [r"\g<sheet>/filter/range", r"\g<sheet>/filter", r"\g<sheet>/tables/*/filter"], "renamed"
        ),
        Relocation(r"/names/([^/]+)!Print_Titles", [r"/sheets/[name=\1]/print/repeats"]),
        Relocation(r"/names/([^/]+)!Print_Area", [r"/sheets/[name=\1]/print/area"]),
        Relocation(r"/names/([^/]+)!_FilterDatabase", [r"/sheets/[name=\1]/filter"]),
        Relocation(r"/validations" + REST, ["/sheets/*/validations"]),
        Relocation(SHEET + "/(validations|conditional_formats)" + REST, [r"\g<sheet>/\2"], "wider"),
        Relocation(r"(.*/objects/[^/]+)/data" + REST, [r"\1/series/*/values", r"\1/categories"]),
        Relocation(r"(.*/objects/[^/]+)/axis_titles" + REST, [r"\1/axes/*/title"]),
        Relocation(r"(.*/objects/[^/]+)/(chart|shape)", [r"\1/chart", r"\1/shape"]),
        Relocation(r"(.*)/relative", [r"\1/relative", r"\1/inputs", r"\1/live"]),
        Relocation(r"(.*)/format/border", [r"\1/format/border", r"\1/format/border_style", r"\1/format/border_colour"]),
        Relocation(
            SHEET + "/rows" + REST,
            [r"\g<sheet>/pivot_tables/*/output", r"\g<sheet>/pivot_tables/*/totals"],
            "one_of",
        ),
    ),
    changed_keys=parse_keys("filter kind when chart shape data axis_titles validations conditional_formats"),
    restructured_keys=parse_keys("kind data axis_titles"),
    new_keys=parse_keys(
        "array axes border_colour border_style breaks delimiter empty_cells empty_rows encoding file_format fit "
        "formula_hidden group inputs is_text legend live manual_calculation margins options output over_cells paper "
        "part_of pattern place position properties scale shows shrink sparklines spelling stacked tab_colour tables "
        "texts three_d totals unread view"
    ),
    conditions=(
        (r"\[landscape(?=\W)", "[>print/landscape"),
        (r"\[operator(?=\W)", "[when"),
        (r"\[kind=list\]", "[when=list]"),
        (r"\[kind=(?:custom|expression)\]", "[when=formula]"),
    ),
    # In OpenDocument, `bar` was also a column chart.
    ambiguous_conditions=((r"\[chart=bar\]", "[chart=column]"),),
    derived=tuple(f"/sheets/*/rows/*/cells/*/{key}" for key in ("text", "look")),
    stable=r"/sheets/\d+/(name|rows/\d+/cells/[A-Z]+/(value|relative))",
)
DOCUMENT = Edition(
    "document/3",
    renames=(("/title", "/properties/title"),),
    relocations=(
        Relocation(r"/(header|footer)s(?:/[^/]+)?/style", [r"/\1/text"], "wider"),
        Relocation(r"/(header|footer)s(?:/\*)?", [r"/*\1", r"/**/section/*\1"]),
        Relocation(r"/(header|footer)s(?:/[^/]+)?/phrases" + REST, [r"/*\1/phrases", r"/*\1/look"]),
        Relocation(
            r"/(header|footer)s(?:/[^/]+)?" + REST,
            [r"/\1\g<rest>", r"/*_\1\g<rest>", r"/**/section/*\1\g<rest>"],
            "renamed",
        ),
        Relocation(
            r"/styles/([^/]+)/([^/]+)",
            [r"/paragraphs/[style=\1]/look/\2", r"/paragraphs/[style=\1]/format/\2", r"/**/look/\2"],
            "wider",
        ),
        Relocation(r"/styles/([^/]+)", [r"/paragraphs/[style=\1]/look", r"/paragraphs/[style=\1]/format"], "wider"),
        Relocation(r"(.*/(?:notes|comments|cells|objects)/[^/]+)/style", [r"\1/text"], "wider"),
        *TEXT_RELOCATIONS,
        Relocation(r"/paragraphs" + REST, ["/paragraphs/[index^=]"], "one_of"),
    ),
    changed_keys=TEXT_KEYS | parse_keys("headers footers styles style pages other_texts page"),
    restructured_keys=parse_keys("phrases headers footers styles other_texts"),
    new_keys=NEW_TEXT_KEYS | parse_keys("bookmarks changes fields inserted reformatted tracks_changes wrap x y"),
    ambiguous_conditions=((r"\[style=Footnote\]", "[endnote!=true]"), (r"\[style=Endnote\]", "[endnote#=true]")),
    approximate=("/**/x", "/**/y", "/**/widths/*"),
    stable=r"/paragraphs/\d+/(rows/\d+/cells/\d+/)?text",
)
SLIDES = Edition(
    "slides/3",
    relocations=(
        Relocation(SLIDE + "/layout", [r"\g<slide>/master_shapes", r"\g<slide>/shapes/*/role"], "wider"),
        Relocation(SHAPE + "/transform" + REST, [r"\g<shape>/rotation", r"\g<shape>/x", r"\g<shape>/y"]),
        Relocation(SHAPE + "/(x|width)", [r"\g<shape>/\2", r"\g<shape>/middle"]),
        Relocation(SHAPE + "/image", [r"\g<shape>/image", r"\g<shape>/fill"], "one_of"),
        Relocation(SHAPE + "/height", [r"\g<shape>/height", r"\g<shape>/least_height"]),
        Relocation(SLIDE + "/transition", [r"\g<slide>/transition", r"\g<slide>/transition_*"]),
        *TEXT_RELOCATIONS,
    ),
    changed_keys=TEXT_KEYS | parse_keys("layout role transform x y width height background transition"),
    new_keys=NEW_TEXT_KEYS
    | parse_keys(
        "advances_after animations borders comments first_line_indent handles indent least_height line_height "
        "line_spacing loops master_shapes properties space_after space_before table_style transition_direction "
        "transition_seconds"
    ),
    restructured_keys=parse_keys("phrases text_format layout transform"),
    conditions=((r"role=outline\]", "role=body]"), (r"shape=ooxml-", "shape=")),
    ambiguous_conditions=((r"role=subtitle\]", "role=body]"), (r"shape=image\]", "fill^=picture]")),
    approximate=("/**/middle", "/**/widths/*"),
    derived=("/**/over_title", "/**/off_slide"),
    stable=r"/slides/\d+/(notes|shapes/\d+/(paragraphs/\d+/)?text)",
)
LIST_PROPERTIES = "adr|attach|attendee|email|impp|tel|url"
STRUCTURED_PROPERTIES = parse_keys("n org rrule duration trigger exdate rdate categories nickname resources organizer")
ORGANIZER = Edition(
    "organizer/3",
    renames=(
        (
            rf"(?P<item>.*)/(?P<name>{LIST_PROPERTIES})(?P<parameters>(?:;[^/]*)?)(?:/(?P<member>[^/]+))?",
            convert_typed_property,
        ),
        # Any other property's parameters are no longer part of its key.
        (r"(.*/[^/\[;]+);[^/]*" + REST, r"\1\g<rest>"),
    ),
    relocations=(
        Relocation(rf".*/(?:{LIST_PROPERTIES})/[^/]+", [r"\g<0>/value"], "renamed"),
        Relocation(r"(.*)/duration", [r"\1/duration", r"\1/dtend", r"\1/due"]),
    ),
    changed_keys=STRUCTURED_PROPERTIES.union(
        TIME_KEYS.split("|"),
        LIST_PROPERTIES.split("|"),
        parse_keys("photo status class priority transp percent-complete"),
    ),
    restructured_keys=STRUCTURED_PROPERTIES,
    new_keys=parse_keys("calendar completed zone"),
    conditions=(
        (r"\[n=([^\]]*)\]", convert_name_condition),
        (rf"\[(?P<test>(?:{TIME_KEYS})!?[*^]?=)(?P<time>[^\]]*)\]", convert_time_condition),
        (r"\[(email|tel|url)(?=!?[*^$~]?=)", r"[>\1/*/value"),
    ),
    stable=r"/items/\d+/(summary|fn|description|location|note)",
)
IMAGE = Edition(
    "image/3",
    relocations=(Relocation("/pixels", ["/pixels", "/likeness", "/sharpness", "/transparent"]),),
    changed_keys=parse_keys("pixels"),
    restructured_keys=parse_keys("pixels"),
    new_keys=parse_keys("depth dpi format later_frames mode orientation profile tags"),
    stable="/(width|height)",
)
EDITIONS = {
    "document": DOCUMENT,
    "image": IMAGE,
    "layers": Edition("layers/2"),
    "organizer": ORGANIZER,
    "records": Edition("records/2", prefix="/tables", new_keys=parse_keys("pragmas schema"), stable="/tables/.*"),
    "slides": SLIDES,
    "spreadsheet": SPREADSHEET,
    "styles": Edition("elements", new_keys=parse_keys("comments instructions namespaces"), stable="/root/.*"),
}


def find_edition(reading_name: str | None) -> Edition | None:
    """Return the edition of a retired reading, or None for any other name."""
    return EDITIONS.get(reading_name or "")


def get_current_name(reading_name: str) -> str:
    """Return the name of the reading that replaced `reading_name`, or `reading_name` itself if it is current."""
    edition = find_edition(reading_name) or REVISIONS.get(reading_name)
    return edition.replacement if edition else reading_name
