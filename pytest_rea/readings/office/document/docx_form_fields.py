"""Reads Word's form fields and content controls."""

from pytest_rea.readings.markup import Node, attributes, find, find_all, local
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.ooxml import is_set

CONTROL_KINDS = {"checkbox": "checkbox", "dropDownList": "list", "comboBox": "list", "date": "date"}


def read_form_field(settings: Node) -> Json:
    """Return the kind and state of the field that an `ffData` or `sdtPr` element defines, or {} for a text field."""
    checkbox = find(settings, "checkBox")
    if checkbox is not None:
        state = find(checkbox, "checked")
        if state is None:
            state = find(checkbox, "default")
        return {"field": "checkbox", "checked": is_set(state)}
    drop_down = find(settings, "ddList")
    if drop_down is not None:
        choices = [attributes(node).get("val", "") for node in find_all(drop_down, "listEntry")]
        selection = attributes(drop_down, "result") or attributes(drop_down, "default")
        index = int(selection.get("val", 0))
        return {"field": "list", "choices": choices} | present(chosen="".join(choices[index : index + 1]))
    for node in settings:
        if local(node.tag) in CONTROL_KINDS:
            return read_content_control(node)
    return {}


def read_content_control(node: Node) -> Json:
    """Return the kind and state of a content control. The tag of `node` is a key of CONTROL_KINDS."""
    kind = CONTROL_KINDS[local(node.tag)]
    choices = [item.get("displayText") or item.get("value") for item in map(attributes, find_all(node, "listItem"))]
    field = {"field": kind} | present(choices=choices)
    if kind == "checkbox":
        field["checked"] = is_set(find(node, "checked"))
    return field
