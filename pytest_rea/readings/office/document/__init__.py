"""The `document/3` reading: the paragraphs, tables and sections of a docx, odt, fodt or abw file.

`format` and `look` are the effective result of defaults, styles and direct formatting. `phrases` are the ranges of text
that differ from `look`, or that have a link, a field or a tracked change. A cell, a note or a shape has the keys of its
only paragraph, or else `text` and `paragraphs`.

Keys:
    document: file_format, paragraphs, page, header, footer, properties, tracks_changes, protected
    page: width, height, landscape, margins, columns, fill, borders, numbers
    paragraph: text, style, format, look, phrases, notes, comments, bookmarks, fields, changes, images, objects, section
    format: heading, alignment, indent, right_indent, first_line_indent, space_before, space_after, line_spacing,
        line_height, exact_line_height, leading, page_break, fill, borders, tabs, keep_with_next, keep_together,
        right_to_left, list, level, marker, start
    look: font, size, bold, italic, underline, strike, colour, highlight, position, caps, spacing, stretch, raised,
        transparency, effects, hidden
    table: table (its first text), rows, widths, alignment, indent, padding, border
    row: label, cells, height, exact_height, hidden, repeats
    cell: merged, fill, vertical, padding, borders
    index: index, heading, entries
    picture: image (a digest), crop, filters, wrap, and the keys of a shape in `slides/3`

An item in the text has `after`, the word before it, and a comment or a bookmark has `range`, the text that it covers. A
page break is `page_break` on the next block. Fields that vary read as `{page}`, `{date}` and so on. Some formatting is
listed only where it can conceal content.

The derived reading `revisions` has each paragraph with its tracked changes rejected and accepted.

Not visible: view and printer settings, authors and dates, unused styles, language and proofing, character style names,
the formatting of empty paragraphs and comments, page numbers in an index, and the stacking of floating drawings.

Limits: 2,000,000 table cells, 200,000,000 characters of repeated text, and fields nested 20 deep.
"""

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.office.document.effects import EFFECTS
from pytest_rea.readings.office.document.revisions import REVISIONS, is_document, read_revisions
from pytest_rea.readings.office.document.templates import BOXES, NEW_ITEMS
from pytest_rea.readings.office.tolerances import TOLERANCES
from pytest_rea.readings.reading import Reading, build_reading

READERS = {"docx": "office.document.docx", "odt": "office.document.odt", "abw": "office.document.abw"}
TRAITS = Traits(
    name_keys=("table", "label", "index"),
    places={"/paragraphs/*": "paragraph {1}", "/paragraphs/*/rows/*/cells/*": "table {1.table}, row {2}, column {3}"},
    derived=("/paragraphs/*/table", "/paragraphs/*/rows/*/label"),
    new_items=NEW_ITEMS,
    boxes=BOXES,
    effects=EFFECTS,
    bookkeeping=("/paragraphs/*/comments/*/author",),
    near=TOLERANCES | {"/**/margins/*": 0.5, "/paragraphs/*/indent": 1},
    has_formatted_text=True,
)


@hookimpl
def rea_readings() -> list[Reading]:
    revision_traits = Traits(name_keys=TRAITS.name_keys, places=TRAITS.places)
    return [
        build_reading("document/3", READERS, TRAITS, rank=1),
        Reading(REVISIONS, is_document, read_revisions, revision_traits, is_derived=True),
    ]
