"""The `html` and `svg` readings: element trees in the shape of the XML view, without the spelling of markup and CSS.

`html` is the tree that an HTML5 parser builds, with whitespace collapsed as a browser does. An inline style becomes
attributes such as `style.color`, and a `style` element has `#rule` children. `cut_short` marks a truncated page.

In `svg`, each element has its effective style as attributes. Colours are `#rrggbb`, path data is absolute, and a
`transform` is one `translate` or `matrix`.

Not visible: quotes, the order of attributes and classes, entity spellings, optional tags, and where an SVG property is
set. External stylesheets are not read, and no script runs. A draft checks the source if the edit is about its spelling.

Limits: 128 levels of elements.
"""

import re

from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.data import elements
from pytest_rea.readings.data.text import may_be_text
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.encodings import decode_utf8, is_utf8_text

HTML_SUFFIXES = (".htm", ".html")
# An HTML parser moves or drops the tags of a template language, so a template is drafted as text.
TEMPLATE_TAG = re.compile(rb"\{[{%]|<%|<\?(?:php|=)")
HTML_TRAITS = Traits(name_keys=("id", "selector", "name", "href", "src", "text"), places={"/comments/*": "comment {1}"})


def is_suitable_html(file: OpenFile) -> bool:
    return file.name.lower().endswith(HTML_SUFFIXES) and is_utf8_text(file.data) and not TEMPLATE_TAG.search(file.data)


def read_html(file: OpenFile) -> object:
    from pytest_rea.readings.data.web.html_tree import parse_page

    return parse_page(decode_utf8(file.data))


def is_svg(file: OpenFile) -> bool:
    return elements.is_suitable(file) and file.stored["view"] is not None and get_root_tag(file) == "svg"


def get_root_tag(file: OpenFile) -> str:
    return str(file.stored["view"]["root"]["name"]).rpartition(":")[2]


def read_svg(file: OpenFile) -> object:
    from pytest_rea.readings.data.web.svg_tree import parse_drawing

    return parse_drawing(file)


@hookimpl
def rea_readings() -> list[Reading]:
    return [
        Reading(
            "html", is_suitable_html, read_html, HTML_TRAITS, format="xml", can_read=may_be_text, hides_source=True
        ),
        Reading("svg", is_svg, read_svg, elements.TRAITS, format="xml", hides_source=True),
    ]
