"""The methods in a document that have the same effect as others."""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.traits import EffectTemplate

LIST_ITEM = "/paragraphs/[>format~1list*=]"
LIST_SPACING_KEYS = ("indent", "first_line_indent", "tabs", "no_space_within_style", "space_before", "space_after")
EFFECTS = (
    EffectTemplate(
        "paragraph style",
        ("/paragraphs/*/format", "/paragraphs/*/look"),
        ("/paragraphs/*/style",),
        "Any style or direct formatting passes if the paragraphs look the same.",
        (Aspect.STYLE_NAME,),
    ),
    EffectTemplate(
        "list spacing",
        ("/paragraphs/*/format/list",),
        tuple(f"{LIST_ITEM}/format/{key}" for key in LIST_SPACING_KEYS),
        "A list of the same kind and levels passes with any indents and any space between its items.",
        (Aspect.SPACING,),
    ),
    EffectTemplate(
        "list markers",
        ("/paragraphs/*/format/list",),
        (f"{LIST_ITEM}/format/marker",),
        "A list of the same kind passes with any bullet or number symbol.",
        (Aspect.MARKER,),
    ),
)
