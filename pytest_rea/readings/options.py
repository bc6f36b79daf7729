"""Validates a check's `reading_options`."""

import codecs
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from pytest_rea.grading.reading_keys import get_reading_name, get_reading_options
from pytest_rea.models import list_field_errors
from pytest_rea.readings import get_readings
from pytest_rea.readings.reading import Reading


def is_text_encoding(name: object) -> bool:
    """Return whether `name` is a codec from bytes to text. `zlib` and `rot13` are codecs, but not of that type."""
    try:
        "".encode(codecs.lookup(name).name if isinstance(name, str) else "")
    except LookupError, ValueError:
        return False
    return True


def list_option_errors(reading: Reading, options: Mapping[str, Any]) -> list[str]:
    """Return a message for each of `options` that `reading` does not accept."""
    errors = []
    if "encoding" in options and not is_text_encoding(options["encoding"]):
        errors.append(f"reading_options.encoding: {options['encoding']!r} is not a text encoding, such as windows-1252")
    own_options = {name: value for name, value in options.items() if name != "encoding"}
    if reading.options_model is None:
        errors += [f"reading_options: the {reading.name} reading has no option {name!r}" for name in own_options]
        return errors
    try:
        reading.options_model().model_validate(own_options)
    except ValidationError as error:
        errors += [f"reading_options: {field_error.message}" for field_error in list_field_errors(error)]
    return errors


def is_valid_reading_key(key: object) -> bool:
    """Return whether `key` names a reading, with options that it accepts."""
    if not isinstance(key, str) or get_reading_name(key) not in get_readings():
        return False
    try:
        options = get_reading_options(key)
    except ValueError:
        return False
    return not options or not list_option_errors(get_readings()[get_reading_name(key)], options)
