"""Generates task.schema.json for editors. `python -m pytest_rea.tasks.json_schema` prints it."""

import json
from typing import Any, override

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from pytest_rea.readings import get_readings
from pytest_rea.tasks.field_rules import ModelWithRules
from pytest_rea.tasks.schema import KINDS, TaskFile

CHECK_REFERENCE = {"$ref": "#/$defs/Check"}


class TaskSchemaGenerator(GenerateJsonSchema):
    """Adds each model's rules, and omits the titles and null defaults that pydantic would add."""

    @override
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        json_schema = super().model_schema(schema)
        del json_schema["title"]
        model = schema["cls"]
        if issubclass(model, ModelWithRules) and model.rules:
            json_schema["allOf"] = [rule.json_schema for rule in model.rules]
        return json_schema

    @override
    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    @override
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def build_json_schema() -> JsonSchemaValue:
    """Return the JSON Schema of a task file, with the names of the installed readings."""
    models: list[type[BaseModel]] = [TaskFile, *KINDS.values()]
    _, generated = models_json_schema([(model, "validation") for model in models], schema_generator=TaskSchemaGenerator)
    definitions = generated["$defs"]
    definitions["ReadingName"]["enum"] = sorted(get_readings())

    # The models leave each check to `parse_task`. Here a condition on `kind` selects its definition.
    conditions = []
    for kind, model in KINDS.items():
        has_kind = {"required": ["kind"], "properties": {"kind": {"const": kind}}}
        conditions.append({"if": has_kind, "then": {"$ref": f"#/$defs/{model.__name__}"}})
    definitions["Check"] = {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(KINDS)}},
        "allOf": conditions,
    }
    definitions["Alternative"] = {
        "if": {"type": "array"},
        "then": {"minItems": 1, "items": CHECK_REFERENCE},
        "else": CHECK_REFERENCE,
    }
    task = definitions.pop(TaskFile.__name__)
    task["properties"]["checks"]["items"] = CHECK_REFERENCE
    dialect = TaskSchemaGenerator.schema_dialect
    return {"$schema": dialect, "title": "pytest-rea task", **task, "$defs": definitions}


if __name__ == "__main__":
    print(json.dumps(build_json_schema(), indent=1))
