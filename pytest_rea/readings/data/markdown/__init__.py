"""The `markdown` reading: the `blocks`, `front_matter` and `unused_links` of CommonMark with GitHub's extensions.

Keys:
    paragraph: text, html, and for a heading a `style` such as `Heading 2`
    list: list (`bullet` or `numbered`), items, start, misnumbered
    item: text, html, checked, blocks
    table: header, rows, alignments, each by `column_1`, `column_2` and so on
    others: code and language, quote and blocks, html, rule

Not visible: padding, soft line breaks, blank lines, the choice of markers and escapes, and whether a link is inline. A
draft checks the file's lines if the edit is about these.

Limits: 4 MiB and 100 levels.
"""

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.text import may_be_text
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.encodings import decode_utf8, is_utf8_text

SUFFIXES = (".markdown", ".md", ".mdown", ".mkd")
TRAITS = Traits(
    name_keys=("text", "column_1", "language"),
    places={
        "/blocks/*": "block {1}",
        "/blocks/*/items/*": "block {1}, item {2}",
        "/blocks/*/rows/*": "block {1}, table row {2}",
    },
)


def is_suitable(file: OpenFile) -> bool:
    """Drafts use the lines of a file whose line breaks or blank lines have a meaning that Markdown does not render."""
    if not file.name.lower().endswith(SUFFIXES) or not is_utf8_text(file.data):
        return False
    from pytest_rea.readings.data.markdown.blocks import has_unrendered_layout

    return not has_unrendered_layout(decode_utf8(file.data))


def read(file: OpenFile) -> object:
    from pytest_rea.readings.data.markdown.blocks import parse_document

    return parse_document(decode_utf8(file.data))


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("markdown", is_suitable, read, TRAITS, rank=1, can_read=may_be_text, hides_source=True)]
