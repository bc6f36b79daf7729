"""The fields that several check kinds share, and the records nested in them. `schema.py` defines the kinds."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from pytest_rea.models import OMITTED, ErrorMessage, NonEmptyText, StoredModel
from pytest_rea.tasks.field_rules import (
    ModelWithRules,
    Rule,
    require_exactly_one,
    require_with,
    restrict_fields,
)
from pytest_rea.tasks.field_types import (
    MAX_ITEMS,
    CheckId,
    Count,
    FilePath,
    Location,
    LooseOptions,
    NonEmptyPointer,
    Patterns,
    Pointer,
    ReadingName,
    ReadingOptions,
    Scope,
    Tolerance,
    Weight,
)

COUNT_FIELDS = ("equals", "at_least", "at_most")
DIRECTORY_COMPARISON_FIELDS = ("ignore_leftovers", "new_files", "ignore", "except", "scope", "about", "any_name")


class Lookup(ModelWithRules):
    """The value at a pointer, or the sum or an array of the values in a scope, in this file or in another."""

    pointer: Location = OMITTED
    sum: Scope = OMITTED
    all: Scope = OMITTED
    file: FilePath = OMITTED
    reading: ReadingName = OMITTED
    reading_options: ReadingOptions = OMITTED
    rules = (require_exactly_one("pointer", "sum", "all"), require_with("reading", required="file"))


def validate_variable(value: Any, validate_location: ValidatorFunctionWrapHandler) -> Any:
    """Validate an entry of `let` as a lookup or as a location. A union would report the errors of both."""
    if isinstance(value, dict):
        return Lookup.model_validate(value)
    return validate_location(value)


type Variable = Annotated[Location, WrapValidator(validate_variable, json_schema_input_type=Location | Lookup)]
type Alternative = Annotated[
    dict[str, Any] | Annotated[list[Any], Field(min_length=1)],
    ErrorMessage("must be a check, or a list of one or more checks"),
]


class SortKey(StoredModel):
    """The pointer from a member to the value that it is sorted by."""

    key: Pointer
    descending: bool = OMITTED


class IdGroup(StoredModel):
    """Members whose ids the application chooses, and the patterns of the values that refer to those ids."""

    members: Pointer
    id: NonEmptyPointer
    references: Patterns


class BaseCheck(ModelWithRules):
    """The fields of every kind."""

    id: CheckId = OMITTED
    kind: str
    weight: Weight = OMITTED
    turn: Annotated[int, Field(ge=1)] = OMITTED


class FileCheck(BaseCheck):
    """The base of the kinds that check one file."""

    file: FilePath


class LineCheck(FileCheck):
    """The base of the kinds that check lines. With the `text` reading, the file may be in any text format."""

    reading: Literal["text", "lines"] = OMITTED
    reading_options: ReadingOptions = OMITTED
    loose: LooseOptions = OMITTED


class ViewCheck(FileCheck):
    """The base of the kinds that address values in a file's view or reading."""

    reading: ReadingName = OMITTED
    reading_options: ReadingOptions = OMITTED
    let: Annotated[dict[str, Variable], Field(max_length=MAX_ITEMS)] = OMITTED


class TextCheck(ViewCheck):
    """The base of the kinds that compare an element's whole text."""

    pointer: Location
    normalize_whitespace: bool = OMITTED
    text_attribute: NonEmptyText = OMITTED
    loose: LooseOptions = OMITTED
    any_file: bool = OMITTED


class CountFields(StoredModel):
    """The expected count, for the kinds that count."""

    equals: Count = OMITTED
    at_least: Count = OMITTED
    at_most: Count = OMITTED


class Comparison(BaseCheck):
    """The base of the kinds that compare a file or a directory with a recorded one."""

    file: FilePath = OMITTED
    seed_file: FilePath = OMITTED
    ignore: Patterns = OMITTED
    unordered: Patterns = OMITTED
    near: dict[Location, Tolerance] = OMITTED
    loose: dict[Location, LooseOptions] = OMITTED
    exact_numerals: bool = OMITTED
    ignore_blank_lines: bool = OMITTED
    extra_blank_lines: bool = OMITTED
    ids: Annotated[list[IdGroup], Field(max_length=MAX_ITEMS)] = OMITTED
    runs: Annotated[list[NonEmptyText], Field(max_length=MAX_ITEMS)] = OMITTED
    reading: ReadingName = OMITTED
    reading_options: ReadingOptions = OMITTED
    let: Annotated[dict[str, Location], Field(max_length=MAX_ITEMS)] = OMITTED
    folder: FilePath = OMITTED
    ignore_leftovers: bool = OMITTED
    new_files: Patterns = OMITTED
    rules: ClassVar[Sequence[Rule]] = (
        require_exactly_one("file", "folder"),
        require_with("ignore_leftovers", required="folder"),
        require_with("new_files", required="folder"),
        restrict_fields(
            "folder",
            # The first rule already reports `file`.
            allowed=("file", *BaseCheck.model_fields, *DIRECTORY_COMPARISON_FIELDS),
            message="is for a check on a file, not on a directory",
        ),
    )
