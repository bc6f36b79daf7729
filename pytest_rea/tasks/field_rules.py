"""Rules that involve several fields of an object in a task file, and the base model that applies them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import ModelWrapValidatorHandler, ValidationError, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from pytest_rea.models import StoredModel

type Fields = Mapping[str, Any]


class Rule(NamedTuple):
    """A constraint on an object's fields as they are written, before their types are validated."""

    # Returns one message for each violation.
    list_errors: Callable[[Fields], list[str]]
    # The same constraint, for task.schema.json.
    json_schema: dict[str, Any]


class ModelWithRules(StoredModel):
    """A model that reports the violations of its `rules` together with the errors of its fields."""

    rules: ClassVar[Sequence[Rule]] = ()

    @model_validator(mode="wrap")
    @classmethod
    def apply_rules(cls, fields: Any, validate_fields: ModelWrapValidatorHandler[Self]) -> Self:
        messages = []
        if isinstance(fields, dict):
            messages = [message for rule in cls.rules for message in rule.list_errors(fields)]
        if not messages:
            return validate_fields(fields)
        errors: list[InitErrorDetails] = []
        try:
            validate_fields(fields)
        except ValidationError as error:
            for detail in error.errors():
                error_type = PydanticCustomError(detail["type"], detail["msg"], detail.get("ctx"))
                errors.append({"type": error_type, "loc": detail["loc"], "input": detail["input"]})
        for message in messages:
            errors.append({"type": "value_error", "input": fields, "ctx": {"error": message}})
        raise ValidationError.from_exception_data(cls.__name__, errors)


def make_rule(message: str, is_violated: Callable[[Fields], bool], json_schema: dict[str, Any]) -> Rule:
    """Return a rule that reports `message` when `is_violated` is true of an object's fields."""
    return Rule(lambda fields: [message] if is_violated(fields) else [], json_schema | {"errorMessage": message})


def require_exactly_one(*names: str) -> Rule:
    """Return the rule that an object has exactly one of the fields `names`."""
    return make_rule(
        f"needs exactly one of {', '.join(names[:-1])} and {names[-1]}",
        lambda fields: len(fields.keys() & names) != 1,
        {"oneOf": [{"required": [name]} for name in names]},
    )


def require_at_least_one(*names: str) -> Rule:
    """Return the rule that an object has one or more of the fields `names`."""
    return make_rule(
        f"needs {', '.join(names[:-1])} or {names[-1]}",
        lambda fields: fields.keys().isdisjoint(names),
        {"anyOf": [{"required": [name]} for name in names]},
    )


def forbid_together(first: str, second: str) -> Rule:
    """Return the rule that an object does not have both of the fields `first` and `second`."""
    return make_rule(
        f"takes {first} or {second}, not both",
        lambda fields: first in fields and second in fields,
        {"not": {"required": [first, second]}},
    )


def require_with(name: str, *, required: str) -> Rule:
    """Return the rule that an object with the field `name` also has the field `required`."""
    return make_rule(
        f'has "{name}", so it also needs "{required}"',
        lambda fields: name in fields and required not in fields,
        {"dependentRequired": {name: [required]}},
    )


def restrict_fields(name: str, *, allowed: Sequence[str], message: str) -> Rule:
    """Return the rule that an object with the field `name` has no other fields than those in `allowed`.

    `message` follows the name of each other field in the errors.
    """
    allowed_names = [name, *allowed]

    def list_errors(fields: Fields) -> list[str]:
        if name not in fields:
            return []
        return [f"{key} {message}" for key in fields if key not in allowed_names]

    return Rule(
        list_errors, {"dependentSchemas": {name: {"propertyNames": {"enum": allowed_names, "errorMessage": message}}}}
    )
