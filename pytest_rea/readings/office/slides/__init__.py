"""The `slides/3` reading: the slides of a pptx, odp, odg, fodp or fodg file, and their shapes from back to front.

Text and tables have the keys of `document/3`, and charts have those of `spreadsheet/3`. A placeholder inherits its
position and style from the layout and the master. A shape that grows with its text has no `height`.

Keys:
    deck: file_format, slides, width, height, loops, shown_slides, properties
    slide: title, notes, comments, hidden, shapes, master_shapes, background, transition, transition_direction,
        transition_seconds, advances_after
    shape: shape (its kind), role, text, x, y, width, height, rotation, flip, fill, line, line_width, dash, effects,
        link, description, animations, shapes, over_title, off_slide
    picture: image (a digest), crop, filters
    SmartArt: diagram, diagram_style, diagram_colours, items
    animation: animation, effect, starts, delay, seconds, step

The derived reading `arrows` has the direction of each arrow.

LibreOffice changes connectors, 3D effects and old drawings in PowerPoint's files, so give such a capture a re-save.

Not visible: unused masters and layouts, the names of shapes, the formatting of notes, the text of an unfilled
placeholder, autofit scaling above 6 pt, and the details of an animation beyond its effect and timing.
"""

from pytest_rea.grading.traits import HarmlessChange, Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.office.slides.arrows import ARROWS, is_deck, read_arrows
from pytest_rea.readings.office.slides.templates import BOXES, NEW_ITEMS, SHAPES_WITH_PARAGRAPHS
from pytest_rea.readings.office.tolerances import CONVERSION_TOLERANCES, TOLERANCES
from pytest_rea.readings.reading import Reading, build_reading

READERS = {"pptx": "office.slides.pptx", "odp": "office.slides.odp"}
TRAITS = Traits(
    name_keys=("title", "table", "label", "role"),
    places={
        "/slides/*": "slide {1}",
        "/slides/*/shapes/*": "slide {1}, shape {2}",
        "/slides/*/shapes/*/rows/*/cells/*": "slide {1}, shape {2}, row {3}, column {4}",
    },
    derived=("/slides/*/title", "/slides/*/shapes/*/table", "/slides/*/shapes/*/rows/*/label"),
    joined_texts=(f"{SHAPES_WITH_PARAGRAPHS}/text",),
    new_items=NEW_ITEMS,
    boxes=BOXES,
    harmless=(HarmlessChange(("/slides/*/shapes/*",), is_order=True),),
    bookkeeping=("/slides/*/comments/*/author",),
    near=TOLERANCES | {"/**/middle": 1},
    near_without_resave=CONVERSION_TOLERANCES,
    has_formatted_text=True,
)


@hookimpl
def rea_readings() -> list[Reading]:
    arrow_traits = Traits(name_keys=TRAITS.name_keys, places=TRAITS.places)
    return [
        Reading(ARROWS, is_deck, read_arrows, arrow_traits, is_derived=True),
        build_reading("slides/3", READERS, TRAITS, rank=1),
    ]
