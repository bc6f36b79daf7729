"""The `text` and `lines` readings: a file in any text format as its `lines`.

`text` also has `line_ends` (LF, CRLF, CR, mixed or none), `final_line_end` and `byte_order_mark`. Use `lines` for a
file that needs an `encoding`, or that would otherwise be parsed as XML.
"""

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import SideEffectTemplate
from pytest_rea.grading.traits import STORED, Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.encodings import decode_utf8
from pytest_rea.views.limits import WHOLE
from pytest_rea.views.text import split_lines, text_view


def detect_line_ends(text: str) -> str:
    crlf = text.count("\r\n")
    counts = {"LF": text.count("\n") - crlf, "CRLF": crlf, "CR": text.count("\r") - crlf}
    used = [name for name, count in counts.items() if count]
    return "mixed" if len(used) > 1 else next(iter(used), "none")


def read(file: OpenFile) -> object:
    text = decode_utf8(file.data)
    return {
        "lines": split_lines(text),
        "line_ends": detect_line_ends(text),
        "final_line_end": text.endswith(("\n", "\r")),
        "byte_order_mark": file.data.startswith(b"\xef\xbb\xbf"),
    }


def read_lines(file: OpenFile) -> object:
    return text_view(split_lines(decode_utf8(file.data)), WHOLE)


def may_be_text(file: OpenFile) -> bool:
    """Return False for a binary file. Text in another encoding is left to the reader, whose error names that cause."""
    return b"\0" not in file.data


TRAITS = Traits(
    places={"/lines/*": "line {1}"},
    side_effects=(
        SideEffectTemplate("line-ends", ("/line_ends", "/final_line_end"), "LF or CRLF", (Aspect.LINE_ENDS,)),
        SideEffectTemplate("byte-order-mark", ("/byte_order_mark",), "whether there is one", (Aspect.ENCODING,)),
    ),
)
# It is never a file's best reading. A draft takes it where nothing else serves, and to check line ends.
TEXT = Reading("text", lambda file: False, read, TRAITS, can_read=may_be_text)
# The stored view of a text file, for a check that must name a reading, as one with an `encoding` must.
LINES = Reading("lines", lambda file: False, read_lines, STORED, format="text", can_read=may_be_text)


@hookimpl
def rea_readings() -> list[Reading]:
    return [LINES, TEXT]
