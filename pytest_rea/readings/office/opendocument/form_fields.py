"""Reads the form fields and content controls in OpenDocument text."""

from pytest_rea.readings.markup import Node, attributes, find_all
from pytest_rea.readings.normalization import Json, present

FORM_FIELD_TAGS = ("fieldmark", "fieldmark-start", "drop-down", "content-control")


def read_form_field(node: Node) -> Json:
    """Return the kind and state of the field `node`, whose tag is in FORM_FIELD_TAGS, or {} for a text field."""
    field = attributes(node)
    parameters = [(item.get("name"), item.get("value", "")) for item in map(attributes, find_all(node, "param"))]
    if "CHECKBOX" in field.get("type", "") or field.get("checkbox") == "true":
        is_checked = field.get("checked") == "true" or ("Checkbox_Checked", "true") in parameters
        return {"field": "checkbox", "checked": is_checked}
    items = map(attributes, find_all(node, "label") + find_all(node, "list-item"))
    choices = [item.get("display-text") or item.get("value", "") for item in items]
    choices += [value for name, value in parameters if name == "Dropdown_ListEntry"]
    if not choices:
        return {}
    selection = ""
    for name, value in parameters:
        if name == "Dropdown_Selected" and 0 <= int(value) < len(choices):
            selection += choices[int(value)]
    return {"field": "list", "choices": choices} | present(chosen=selection)
