"""The key under which a file's entry holds a reading: its name, followed by the check's `reading_options` if any."""

import json
from collections.abc import Mapping
from typing import Any


def format_reading_key(name: str, options: Mapping[str, Any]) -> str:
    return f"{name} {json.dumps(options, sort_keys=True)}" if options else name


def get_reading_key(check: Mapping[str, Any]) -> str | None:
    """Return the key of the reading that `check` names, or None if it reads the stored view."""
    if check.get("reading") is None:
        return None
    return format_reading_key(check["reading"], check.get("reading_options", {}))


def get_reading_name(key: str) -> str:
    return key.partition(" {")[0]


def get_reading_options(key: str) -> dict[str, Any]:
    return dict(json.loads(key.removeprefix(get_reading_name(key)) or "{}"))


def get_reading_fields(key: str | None) -> dict[str, Any]:
    """Return the fields by which a check selects the reading `key`. The stored view needs none."""
    if key is None:
        return {}
    fields: dict[str, Any] = {"reading": get_reading_name(key)}
    if options := get_reading_options(key):
        fields["reading_options"] = options
    return fields
