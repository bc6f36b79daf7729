"""The `elements` reading: XML by its namespaces rather than its prefixes, with its `comments` and `instructions`.

The tree has the shape of the XML view. The root's namespace has no prefix, and any other takes a standard prefix or the
last word of its address. `style` becomes one attribute for each property, such as `style.fill`.

Some applications renumber their objects with each save. The option `renumbered`, as in `{"container": "Hierarchy",
"id": "id", "references": ["Parent@id"]}`, replaces each such id with a digest of its object.

Not visible: prefixes, the encoding, the order of attributes, CDATA marks, and line breaks between elements. A prefix
inside a value is compared as written.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pytest_rea.grading.traits import Traits
from pytest_rea.grading.values import to_plain
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data.elements.renumbering import Renumbering
from pytest_rea.readings.data.positions import COMMENT_POSITIONS
from pytest_rea.readings.reading import OpenFile, Reading

if TYPE_CHECKING:
    from pydantic import BaseModel

TRAITS = Traits(
    places={"/comments/*": "the comment {1.text}"},
    side_effects=(COMMENT_POSITIONS,),
    is_all_content=False,
)


def read(file: OpenFile) -> object:
    tree = import_module(f"{__name__}.tree").read(file)
    if options := file.options.get("renumbered"):
        tree["root"] = to_plain(tree["root"])
        Renumbering(tree["root"], options).apply()
    return tree


def get_options_model() -> type[BaseModel]:
    from pytest_rea.readings.data.elements.options_model import ElementsOptionsModel

    return ElementsOptionsModel


def is_xml(file: OpenFile) -> bool:
    return bool(file.stored["format"] == "xml")


def is_suitable(file: OpenFile) -> bool:
    return not file.kind and is_xml(file)


@hookimpl
def rea_readings() -> list[Reading]:
    return [
        Reading(
            "elements",
            is_suitable,
            read,
            TRAITS,
            rank=-1,
            format="xml",
            can_read=is_xml,
            options_model=get_options_model,
        )
    ]
