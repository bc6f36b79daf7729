"""The pydantic base of every stored format, and the conversion of its validation errors to messages for users."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    ValidationError,
)
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from pytest_rea.errors import ReaError
from pytest_rea.grading.messages.previews import preview

# Matches an empty, `.` or `..` segment, or a NUL character.
INVALID_HOME_PATH = re.compile(r"(^|/)\.{0,2}(?![^/])|\x00")
MAX_KEY_LENGTH = 160
SHA256_PATTERN = "^[0-9a-f]{64}$"
Sha256 = Annotated[str, Field(pattern=SHA256_PATTERN)]
# The default of a field that may be omitted, but may not be null.
OMITTED: Any = None
# The messages of the error types that pydantic describes in terms of Python.
MESSAGES_BY_ERROR_TYPE = {
    "dict_type": "must be an object",
    "model_type": "must be an object",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "bool_type": "must be true or false",
    "string_unicode": "is not Unicode text; encode it in UTF-8",
}


class StoredModel(BaseModel):
    """A record in a stored file. Values are never coerced, and an unknown key is an error.

    Each validator is built on first use, so importing a model costs little.
    """

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


def convert_integral_float(value: Any) -> Any:
    """Return `2.0` as `2`, because JSON does not distinguish them. Any other value is returned unchanged."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


class FieldError(NamedTuple):
    """One invalid field. `path` holds the keys and indexes that lead to it, and `message` starts with its name."""

    path: tuple[str | int, ...]
    message: str


def require(predicate: Callable[[Any], object], message: str) -> AfterValidator:
    """Return a validator that rejects a value for which `predicate` is false.

    `message` follows the field's name in the error, as in "must be one line of text".
    """

    def validate_value(value: Any) -> Any:
        if not predicate(value):
            raise ValueError(message)
        return value

    return AfterValidator(validate_value)


def restrict_to(choices: Iterable[str]) -> GetPydanticSchema:
    """Return an annotation that acts as `Literal` does, for `choices` that are defined in a constant."""
    return GetPydanticSchema(lambda source, handler: core_schema.literal_schema(list(choices)))


@dataclass(frozen=True)
class ForbiddenPattern:
    """An annotation that rejects a string in which `pattern` matches.

    `pattern` is copied into the JSON Schema, so it must mean the same in Python and in ECMAScript.
    """

    pattern: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        regex = re.compile(self.pattern)
        validator = require(lambda text: not regex.search(text), f"must not match {self.pattern}")
        return validator.__get_pydantic_core_schema__(source, handler)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | {"not": {"pattern": self.pattern}}


@dataclass(frozen=True)
class ErrorMessage:
    """An annotation that replaces every error of the annotations before it with `message`.

    The JSON Schema has `message` as `errorMessage`, which editors display.
    """

    message: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.custom_error_schema(handler(source), "invalid_value", custom_error_message=self.message)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | {"errorMessage": self.message}


NonEmptyText = Annotated[str, Field(min_length=1)]
HomePath = Annotated[
    str,
    ForbiddenPattern(INVALID_HOME_PATH.pattern),
    ErrorMessage("must be a path under the home, such as Documents/todo.txt, with no . or .. or slash at an end"),
]


def format_field_path(path: tuple[str | int, ...]) -> str:
    """Return `path` in the form `application.command[0]`. An empty, long or unprintable key is quoted."""
    segments = []
    for key in path:
        if isinstance(key, int):
            segments.append(f"[{key}]")
        elif 0 < len(key) <= MAX_KEY_LENGTH and key.isprintable():
            segments.append(f".{key}")
        else:
            segments.append(f".{preview(key, MAX_KEY_LENGTH)}")
    return "".join(segments).removeprefix(".")


def format_cause(detail: ErrorDetails) -> str:
    """Return the part of an error message that follows the field's name.

    It ends with the rejected value if that is a scalar, except where a validator wrote the message.
    """
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] == "missing":
        return "is required"
    if detail["type"] == "extra_forbidden":
        return "is an unknown key"
    cause = MESSAGES_BY_ERROR_TYPE.get(detail["type"], detail["msg"])
    cause = re.sub(r"^\w+ should ", "must ", cause).replace(" after validation", "").removesuffix(", not more")
    if isinstance(detail["input"], str | int | float | None):
        return f"{cause}; found {preview(detail['input'])}"
    return cause


def list_field_errors(error: ValidationError) -> list[FieldError]:
    """Return one message for each invalid field that `error` reports."""
    field_errors = []
    for detail in error.errors(include_url=False):
        path = detail["loc"]
        # pydantic appends this marker to the path of an invalid dictionary key.
        if len(path) > 2 and path[-1] == "[key]":
            subject = f"{format_field_path(path[:-2])} has a key that"
        else:
            subject = format_field_path(path)
        field_errors.append(FieldError(path, f"{subject} {format_cause(detail)}".strip()))
    return field_errors


def parse_model[Model: BaseModel](model: type[Model], value: Any, source: Path | str) -> Model:
    """Validate parsed JSON or TOML as `model`.

    Raises:
        ReaError: `value` is invalid. Each line of the message names `source` and one field.
    """
    try:
        return model.model_validate(value)
    except ValidationError as error:
        lines = [f"{source}: {field_error.message}" for field_error in list_field_errors(error)]
        raise ReaError("\n".join(lines)) from None
