"""The properties of a text document's new items that a request may leave unspecified."""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import BoxTemplate, NewItemTemplate, PartTemplate
from pytest_rea.readings.office.text_templates import (
    ALT_TEXT,
    WHOLE_STYLE,
    build_font_parts,
    build_paragraph_parts,
    build_replacement_template,
    build_table_templates,
)

PICTURE = "/paragraphs/*/images/*"
DRAWING = "/paragraphs/*/objects/*"
PARAGRAPH_PARTS = (PartTemplate("style-name", ("/style",), (Aspect.STYLE_NAME,)), *build_paragraph_parts())
HEADER_PARTS = (
    *build_font_parts("/**"),
    PartTemplate("spacing", ("/**/format/space_*", "/**/format/line_*", "/**/format/*indent"), (Aspect.SPACING,)),
)
TABLE_PARTS = (
    PartTemplate("table-alignment", ("/alignment", "/indent"), (Aspect.ALIGNMENT, Aspect.SPACING)),
    PartTemplate("repeated-heading", ("/rows/*/repeats",), (Aspect.REPETITION,)),
)
LINK_PARTS = (
    PartTemplate("colour", ("/colour",), (Aspect.COLOUR,)),
    PartTemplate("underline", ("/underline",), (Aspect.UNDERLINE,)),
)
DRAWING_PARTS = (
    *build_paragraph_parts("/**"),
    PartTemplate("fill", ("/fill",), (Aspect.FILL,)),
    PartTemplate("outline", ("/line", "/line_width"), (Aspect.BORDER, Aspect.COLOUR)),
    ALT_TEXT,
)
INDEX_HEADING = PartTemplate("heading", ("/heading",), (Aspect.NAME,), must_be_quoted=True)

NEW_ITEMS = (
    NewItemTemplate("style", "paragraph", "/paragraphs/[words(text)>0]", PARAGRAPH_PARTS, WHOLE_STYLE),
    *build_table_templates("/paragraphs/[table*=]", *TABLE_PARTS),
    NewItemTemplate("extras", "picture", PICTURE, (ALT_TEXT,)),
    build_replacement_template(PICTURE),
    NewItemTemplate("style", "shape", DRAWING, DRAWING_PARTS, WHOLE_STYLE),
    NewItemTemplate("style", "note", "/paragraphs/*/notes/*", build_paragraph_parts("/**"), WHOLE_STYLE),
    NewItemTemplate("style", "link", "/paragraphs/*/phrases/[link*=]", LINK_PARTS, WHOLE_STYLE),
    NewItemTemplate("name", "table of contents", "/paragraphs/[index*=]", (INDEX_HEADING,), name="heading"),
    NewItemTemplate("style", "header", "/header", HEADER_PARTS, WHOLE_STYLE),
    NewItemTemplate("style", "footer", "/footer", HEADER_PARTS, WHOLE_STYLE),
)
BOXES = (BoxTemplate(PICTURE, is_anchored=True), BoxTemplate(DRAWING, is_anchored=True))
