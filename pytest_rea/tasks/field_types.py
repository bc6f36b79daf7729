"""The types of the values in a task file.

Each `type` statement becomes one definition in task.schema.json, so its patterns must also be valid ECMAScript.
"""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt

from pytest_rea.captures.names import MAX_NAME_LENGTH, PORTABLE_NAME, RESERVED_NAME
from pytest_rea.grading.checks.layout_checks import MODE_CLAUSE
from pytest_rea.grading.texts import LOOSE_WAYS
from pytest_rea.models import (
    ErrorMessage,
    ForbiddenPattern,
    HomePath,
    NonEmptyText,
    convert_integral_float,
    require,
    restrict_to,
)
from pytest_rea.task_limits import MAX_EXEMPTIONS, MAX_ID_LENGTH

MAX_ITEMS = 100
MAX_WEIGHT = 1_000_000

# ECMAScript's `.` and `\S`, which match other characters in Python and in pydantic.
NON_LINE_BREAK = r"[^\n\r\u2028\u2029]"
NON_WHITESPACE = r"[^\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]"
ADDRESS_PREFIX = rf"{NON_LINE_BREAK}+![A-Z1-9\[]|[A-Z]{{1,3}}[1-9:]|[1-9][0-9]*:"

NO_INVALID_ESCAPE = ForbiddenPattern("~([^01=]|$)")
NO_LINE_BREAK = ForbiddenPattern(r"\n")
NO_DUPLICATES = require(lambda items: len(set(items)) == len(items), "must not list an item twice")
POINTER_MESSAGE = ErrorMessage(
    'must be a pointer: it starts with "/", and escapes "~" as "~0" and "/" inside a segment as "~1"'
)
LOCATION_MESSAGE = ErrorMessage(f"{POINTER_MESSAGE.message}; or an address, such as Orders!F2:F241")


type TaskName = Annotated[
    str,
    Field(pattern=PORTABLE_NAME, max_length=MAX_NAME_LENGTH),
    ForbiddenPattern(f"{RESERVED_NAME}|^smoke$"),
    ErrorMessage(
        f"must be up to {MAX_NAME_LENGTH} lowercase letters, digits and single hyphens, "
        "and not smoke, a number or a device name such as con"
    ),
]
type Prompt = Annotated[str, Field(pattern=NON_WHITESPACE), ErrorMessage("must be the user's request, and not empty")]
type CheckId = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)]
type Weight = Annotated[float, Field(gt=0, le=MAX_WEIGHT)]
type Count = Annotated[NonNegativeInt, BeforeValidator(convert_integral_float)]
# An integer may be too large for a float.
type Tolerance = Annotated[
    NonNegativeInt | Annotated[float, Field(ge=0, allow_inf_nan=False)], ErrorMessage("must be a number, 0 or more")
]

type FilePath = HomePath
type ReadingOptions = Annotated[dict[str, Any], Field(description="Options of the reading, such as a text's encoding.")]
type ReadingName = Annotated[
    NonEmptyText, Field(description="The name of a reading. `rea inspect FILE` lists those that suit a file.")
]
type Mode = Annotated[
    str,
    Field(pattern=f"^([0-7]{{3}}|{MODE_CLAUSE}(,{MODE_CLAUSE})*)$"),
    ErrorMessage('must be a mode in chmod syntax, such as "600" or "u+x,go-w"'),
]

type Line = Annotated[str, NO_LINE_BREAK, ErrorMessage("must be one line of text, with no line break")]
type LineSubstring = Annotated[NonEmptyText, NO_LINE_BREAK, ErrorMessage("must be some text on one line")]
type UniqueLines = Annotated[
    list[Line], Field(min_length=1, max_length=MAX_ITEMS, json_schema_extra={"uniqueItems": True}), NO_DUPLICATES
]
type Substring = Annotated[NonEmptyText, ErrorMessage("must be text, and not empty: every text contains that")]
type LooseOptions = Annotated[
    list[Annotated[str, restrict_to(LOOSE_WAYS)]], Field(json_schema_extra={"uniqueItems": True}), NO_DUPLICATES
]
type RowFilter = Annotated[
    dict[str, Any], Field(min_length=1), ErrorMessage("must be an object that names at least one column")
]

type Selector = Annotated[str, Field(pattern=r"^\[[\s\S]+\]$"), ErrorMessage("must be a selector, such as [name=p]")]
type Pointer = Annotated[str, Field(pattern="^(/|$)"), NO_INVALID_ESCAPE, POINTER_MESSAGE]
type NonEmptyPointer = Annotated[str, Field(pattern="^/"), NO_INVALID_ESCAPE, POINTER_MESSAGE]
# A pointer from the root of a view, which may start with an address such as Orders!F2.
type Location = Annotated[str, Field(pattern=f"^(/|$|{ADDRESS_PREFIX})"), NO_INVALID_ESCAPE, LOCATION_MESSAGE]
type Pattern = Annotated[str, Field(pattern=f"^(/|{ADDRESS_PREFIX})"), NO_INVALID_ESCAPE, LOCATION_MESSAGE]
type Patterns = Annotated[list[Pattern], Field(max_length=MAX_EXEMPTIONS)]
type Scope = Annotated[list[Pattern], Field(min_length=1, max_length=MAX_EXEMPTIONS)]
