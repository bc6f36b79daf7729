"""The properties of a presentation's new items that a request may leave unspecified."""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import BoxTemplate, NewItemTemplate, PartTemplate
from pytest_rea.readings.office.text_templates import (
    ALT_TEXT,
    WHOLE_STYLE,
    build_paragraph_parts,
    build_replacement_template,
    build_table_templates,
)

SHAPE = "/slides/*/shapes/*"
SHAPES_WITH_PARAGRAPHS = "/slides/*/shapes/[length(paragraphs)>=2]"
SHAPE_PARTS = (
    PartTemplate("fill", ("/fill",), (Aspect.FILL, Aspect.PROMINENCE)),
    PartTemplate("outline", ("/line",), (Aspect.BORDER, Aspect.COLOUR), main_colour_part="fill"),
    PartTemplate("line-width", ("/line_width",), (Aspect.BORDER, Aspect.COLOUR), main_colour_part="fill"),
    PartTemplate("shadow", ("/effects",), is_extra=True, theme_value="shadow"),
    ALT_TEXT,
)
TEXT_SHAPE_PARTS = (
    *build_paragraph_parts("/**"),
    # A layout may show its title in capitals.
    PartTemplate("capitals", ("/**/look/caps",), (Aspect.LETTER_CASE, Aspect.LAYOUT), is_extra=True),
    PartTemplate("bullets", ("/**/format/list", "/**/[*][level#=1]/level"), (Aspect.LIST,)),
    PartTemplate("bullet-symbol", ("/**/format/marker",), (Aspect.MARKER,)),
    PartTemplate("text-anchor", ("/vertical", "/padding"), (Aspect.CENTRE, Aspect.SPACING)),
    # A slide's `title` is derived from its title placeholder, so that role stays required.
    PartTemplate("placeholder", ("/role",), (Aspect.LAYOUT,)),
    *SHAPE_PARTS,
)
CHART_PARTS = (
    PartTemplate("title", ("/title",), (Aspect.TITLE,), is_extra=True),
    PartTemplate("legend", ("/legend",), (Aspect.LEGEND,)),
    PartTemplate("axis-titles", ("/axes/*/title",), (Aspect.AXIS, Aspect.LABEL), is_extra=True),
    PartTemplate("data-labels", ("/series/*/labels",), (Aspect.LABEL,), is_extra=True),
    PartTemplate("series-names", ("/series/*/name",), (Aspect.NAME, Aspect.LEGEND), is_default=True),
    PartTemplate("colours", ("/series/*/colour",), (Aspect.COLOUR,)),
    PartTemplate("gridlines", ("/axes/*/gridlines",), (Aspect.GRIDLINES,)),
    ALT_TEXT,
)
EMPTY_PLACEHOLDERS = PartTemplate(
    "empty-placeholders",
    ("/shapes/[role*=][text!*=][image!*=][table!*=][chart!*=]",),
    (Aspect.BLANK, Aspect.LAYOUT),
    is_extra=True,
)
FOOTER_PATTERNS = tuple(f"/shapes/[role={role}]" for role in ("footer", "date", "number"))
SLIDE_PARTS = (
    PartTemplate("layout-decoration", ("/master_shapes",), (Aspect.LAYOUT,)),
    EMPTY_PLACEHOLDERS._replace(is_extra=False),
    PartTemplate("footers", FOOTER_PATTERNS, (Aspect.LAYOUT,), is_extra=True),
)
TRANSITION_PARTS = (
    # A fade's variant is through a colour.
    PartTemplate("variant", ("/transition_direction",), (Aspect.DIRECTION, Aspect.COLOUR)),
    PartTemplate("duration", ("/transition_seconds",), (Aspect.DURATION,)),
)
# A layout defines these for each list level, and programs differ in which of them they apply.
LIST_LEVEL_PARTS = (
    PartTemplate("bullet-symbol", ("/format/marker",), (Aspect.MARKER,)),
    PartTemplate("font-size", ("/look/size",), (Aspect.FONT_SIZE,)),
    PartTemplate("spacing", ("/format/space_before", "/format/space_after"), (Aspect.SPACING,)),
    PartTemplate("indents", ("/format/indent", "/format/first_line_indent"), (Aspect.SPACING,)),
)
ANIMATION_DURATION = PartTemplate("duration", ("/seconds",), (Aspect.DURATION,))

NEW_ITEMS = (
    NewItemTemplate("style", "slide", "/slides/*", SLIDE_PARTS, (Aspect.COPY,), name="layout"),
    NewItemTemplate("style", "text box", "/slides/*/shapes/[text*=]", TEXT_SHAPE_PARTS, WHOLE_STYLE),
    NewItemTemplate(
        "style", "shape", "/slides/*/shapes/[text!*=][role!*=][image!*=][table!*=][chart!*=]", SHAPE_PARTS, WHOLE_STYLE
    ),
    NewItemTemplate(
        "style", "paragraph", f"{SHAPE}/paragraphs/*", build_paragraph_parts(), WHOLE_STYLE, is_outermost=True
    ),
    NewItemTemplate("extras", "picture", "/slides/*/shapes/[image*=]", (ALT_TEXT,)),
    build_replacement_template("/slides/*/shapes/[image*=]"),
    NewItemTemplate("extras", "chart", "/slides/*/shapes/[chart*=]", CHART_PARTS, WHOLE_STYLE, Aspect.CHART),
    *build_table_templates("/slides/*/shapes/[table*=]", ALT_TEXT),
    NewItemTemplate("style", "animation", f"{SHAPE}/animations/*", (ANIMATION_DURATION,), name="duration"),
    NewItemTemplate(
        "style", "slide", "/slides/*", TRANSITION_PARTS, WHOLE_STYLE, name="transition", triggers=("/transition",)
    ),
    NewItemTemplate(
        "style", "list item", f"{SHAPE}/paragraphs/*", LIST_LEVEL_PARTS, name="formatting", triggers=("/format/level",)
    ),
    # Inserting a picture or a table may fill an empty placeholder, or leave it.
    NewItemTemplate(
        "extras", "slide", "/slides/*", (EMPTY_PLACEHOLDERS,), name="placeholders", triggers=("/shapes/*",)
    ),
)
BOXES = (BoxTemplate(SHAPE),)
