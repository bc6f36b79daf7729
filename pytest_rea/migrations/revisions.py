"""The readings that were revised without a change of shape, and the keys in which each differs from its successor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Revision:
    """The differences between a reading and its successor, in which every pointer keeps its meaning.

    Attributes:
        replacement: The name of the current reading.
        revised_keys: Keys that are new, or whose values are now computed differently. A check that fails on the
            recorded end is repaired only there, so that an author's own mistake is still reported.
        added_keys: Keys that were known before, and that some objects now have or lack where they did not.
        descriptive: Patterns for new values that only describe what the earlier reading showed. Attempts were
            free to differ in them, so a comparison with the end ignores them.
        companions: For a key, the new keys beside it that change with it. They share its exemptions.
        derived: Patterns for new values that only repeat others.
        joins_lines: Whether a text may now have other white space, since its soft line breaks are removed.
    """

    replacement: str
    revised_keys: frozenset[str] = frozenset()
    added_keys: frozenset[str] = frozenset()
    descriptive: Sequence[str] = ()
    companions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    derived: Sequence[str] = ()
    joins_lines: bool = False


def parse_keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHART_KEYS = parse_keys("label_position point_labels trend_lines invisible no_labels tiny_plot tiny_text")
CHART_COMPANIONS = {"labels": ("label_position", "point_labels")}
SHEET_COMPANIONS = {"output": ("results",), "unknown": ("rule",), "columns": ("empty_columns", "default_width")}
TEXT_KEYS = CHART_KEYS | parse_keys(
    "autolink column_gaps exact_height exact_line_height fit_width footer_distance footer_fill footer_height "
    "footer_indent handles header_distance header_fill header_height header_indent hidden_columns hidden_if inset "
    "leading marker_look matrix occurrence range range_repeats section_indent section_right_indent shown_slides "
    "table_style transparency"
)
ADDED_TEXT_KEYS = parse_keys("border colour crop fill filters flip hidden look padding rotation spacing x y")
DESCRIPTIVE_TEXT = ("/**/autolink", "/**/exact_height", "/**/exact_line_height", "/**/label_position")
TEXT_COMPANIONS = CHART_COMPANIONS | {"line_height": ("exact_line_height",), "link": ("autolink",)}

REVISIONS = {
    "spreadsheet/2": Revision(
        "spreadsheet/3",
        revised_keys=CHART_KEYS
        | parse_keys(
            "caption columns default_height default_width empty_cells empty_columns empty_rows encoding output paper "
            "illegible results rule text totals view"
        ),
        added_keys=parse_keys("border border_colour border_style height number vertical"),
        descriptive=("/sheets/*/objects/*/series/*/label_position",),
        companions=CHART_COMPANIONS | SHEET_COMPANIONS,
    ),
    "document/2": Revision("document/3", TEXT_KEYS, ADDED_TEXT_KEYS, DESCRIPTIVE_TEXT, TEXT_COMPANIONS),
    "slides/2": Revision("slides/3", TEXT_KEYS, ADDED_TEXT_KEYS, DESCRIPTIVE_TEXT, TEXT_COMPANIONS),
    "organizer/2": Revision(
        "organizer/3",
        revised_keys=parse_keys("rdate recurrence"),
        added_keys=parse_keys("dtend"),
        companions={"dtstart": ("dtend",)},
        derived=("/items/*/recurrence",),
    ),
    "mail": Revision("mail/2", joins_lines=True),
    "image/2": Revision(
        "image/3",
        revised_keys=parse_keys("conflicting_tags tags"),
        descriptive=("/conflicting_tags", "/tags/xmp", "/tags/iptc"),
        companions={"tags": ("conflicting_tags",)},
    ),
    "pdf": Revision(
        "pdf/2",
        revised_keys=parse_keys("conflicting_tags hidden_text"),
        descriptive=("/conflicting_tags",),
        companions={"text": ("hidden_text",), "tags": ("conflicting_tags",)},
    ),
    "media": Revision("media/2", revised_keys=parse_keys("default flags title")),
}
