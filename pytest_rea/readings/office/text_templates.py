"""The parts of text, tables and pictures that the templates of documents and slides share."""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import NewItemTemplate, PartTemplate

# A prompt that mentions one of these asks for an item's whole appearance.
WHOLE_STYLE = (Aspect.LOOK, Aspect.COPY)
COLUMN_WIDTHS = "column-widths"
ALT_TEXT = PartTemplate("alt-text", ("/description",), (Aspect.DESCRIPTION,))


def build_font_parts(prefix: str = "") -> tuple[PartTemplate, ...]:
    """Return the parts of the character formatting of the paragraphs at the pattern `prefix`."""
    look = f"{prefix}/look"
    return (
        PartTemplate("font", (f"{look}/font",), (Aspect.FONT,)),
        PartTemplate("font-size", (f"{look}/size",), (Aspect.FONT_SIZE, Aspect.PROMINENCE)),
        PartTemplate("bold", (f"{look}/bold",), (Aspect.BOLD, Aspect.PROMINENCE), is_extra=True),
        PartTemplate("italic", (f"{look}/italic",), (Aspect.ITALIC, Aspect.PROMINENCE), is_extra=True),
        PartTemplate("text-colour", (f"{look}/colour",), (Aspect.COLOUR, Aspect.PROMINENCE)),
    )


def build_paragraph_parts(prefix: str = "") -> tuple[PartTemplate, ...]:
    """Return the parts of the character and paragraph formatting of the paragraphs at the pattern `prefix`."""
    spacing_keys = ("space_*", "*line_height", "line_spacing", "*indent", "keep_*")
    return (
        *build_font_parts(prefix),
        PartTemplate("alignment", (f"{prefix}/format/alignment",), (Aspect.ALIGNMENT,)),
        PartTemplate("spacing", tuple(f"{prefix}/format/{key}" for key in spacing_keys), (Aspect.SPACING,)),
    )


def build_cell_parts(prefix: str = "") -> tuple[PartTemplate, ...]:
    """Return the parts of the table cells at the pattern `prefix`."""
    return (*build_paragraph_parts(prefix), PartTemplate("borders", (f"{prefix}/borders",), (Aspect.BORDER,)))


def build_replacement_template(picture: str) -> NewItemTemplate:
    """Return the template for the existing pictures at the pattern `picture` that got another image."""
    return NewItemTemplate("extras", "picture", picture, (ALT_TEXT,), triggers=("/image",))


def build_table_templates(table: str, *size_parts: PartTemplate) -> tuple[NewItemTemplate, ...]:
    """Return the templates for the tables at the pattern `table`, and for their rows and columns."""
    cells = "/rows/*/cells/*"
    fill_aspects, size_aspects = (Aspect.FILL, Aspect.PROMINENCE), (Aspect.WIDTH, Aspect.FACTOR)
    table_parts = (
        # A program makes the first row bold by itself.
        *(part._replace(is_extra=False) for part in build_font_parts(f"{cells}/**")),
        PartTemplate("cell-alignment", (f"{cells}/**/format/alignment", f"{cells}/vertical"), (Aspect.ALIGNMENT,)),
        PartTemplate(
            "spacing",
            ("/padding", f"{cells}/padding", f"{cells}/**/format/space_*", f"{cells}/**/format/line_*"),
            (Aspect.SPACING,),
        ),
        PartTemplate("shading", (f"{cells}/fill", "/table_style"), fill_aspects),
        PartTemplate("borders", ("/border", f"{cells}/borders"), (Aspect.BORDER,)),
        PartTemplate(COLUMN_WIDTHS, ("/widths",), size_aspects),
        PartTemplate("row-heights", ("/rows/*/height",), (Aspect.HEIGHT,)),
        *size_parts,
    )
    row_parts = (*build_cell_parts("/cells/*"), PartTemplate("height", ("/height",), (Aspect.HEIGHT,)))
    layout_parts = (
        PartTemplate(COLUMN_WIDTHS, ("/widths", "/width"), size_aspects),
        # Deleting a row shifts the bands of a table style, and overtyping the rows below it does not.
        PartTemplate("shading", (f"{cells}/fill",), fill_aspects, is_extra=True, is_default=True),
    )
    return (
        NewItemTemplate("style", "table", table, table_parts, (*WHOLE_STYLE, Aspect.STYLE_NAME), Aspect.TABLE),
        NewItemTemplate("style", "table row", f"{table}/rows/*", row_parts, WHOLE_STYLE, is_outermost=True),
        NewItemTemplate("style", "table cell", table + cells, build_cell_parts(), WHOLE_STYLE, is_outermost=True),
        NewItemTemplate("size", "table", table, layout_parts, name="layout", triggers=("/rows/*", cells)),
    )
