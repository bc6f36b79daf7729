"""Looking at one file as a check would."""

import os
from pathlib import Path
from typing import Any, cast

from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.query.pointers import resolve_value
from pytest_rea.grading.values import to_plain
from pytest_rea.grading.verdicts import Failure
from pytest_rea.hooks import plugin_manager
from pytest_rea.readings import get_readings
from pytest_rea.readings.reading import Reading
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.views.files import FolderFiles
from pytest_rea.views.limits import LIMITS
from pytest_rea.views.name_encoding import from_disk


def find_reading_name(name: str) -> str:
    """Return the full name of the reading `name`, whose version may be omitted or an earlier one."""
    readings = get_readings()
    if name in readings:
        return name
    for full_name in readings:
        if full_name.partition("/")[0] == name.partition("/")[0]:
            return full_name
    raise ReaError(f"there is no reading named {name!r}; use one of {', '.join(sorted(readings))}")


def explain_reading(name: str) -> str:
    """Return the reference of the reading `name`, which is the docstring of the module that registers it."""
    full_name = find_reading_name(name)
    for implementation in plugin_manager().hook.rea_readings.get_hookimpls():
        readings = cast("list[Reading]", implementation.function())
        if any(reading.name == full_name for reading in readings) and implementation.plugin.__doc__:
            return implementation.plugin.__doc__.strip()
    raise ReaError(f"the plugin that provides the reading {full_name} has no docstring")


def inspect(
    file: str | Path, pointer: str | None = None, *, reading: str | None = None, view_limits: str = "whole"
) -> Any:
    """Return a file's `format` and `view` as plain JSON, or the value that `pointer` names.

    Args:
        file: The file to read.
        pointer: A pointer into the view or the reading.
        reading: The name of a reading to use in place of the view.
        view_limits: `whole`, or `rea` to cut the view as REA does.
    """
    if view_limits not in LIMITS:
        raise ReaError(f"the view limits must be {' or '.join(LIMITS)}, not {view_limits!r}")
    if reading is not None:
        reading = find_reading_name(reading)
    path = Path(os.path.realpath(file))
    state = FileViews(FolderFiles(path.parent), LIMITS[view_limits])
    name = from_disk(path.name)
    if (entry := state.get(name)) is None:
        raise ReaError(f"{file}: no such file")
    if pointer is None and reading is None and "error" not in entry:
        return serialize_entry(entry) | {"readings": entry.readings.list_suitable()}
    try:
        document = open_document(state, name, reading)
    except Failure as failure:
        raise ReaError(f"{file}: {failure}") from None
    try:
        place = resolve_value(document, pointer or "")
    except Failure as failure:
        raise Refused(f"{file}: the pointer names no value: found {failure}") from None
    return to_plain(place.value if pointer is not None else {"format": reading, "view": place.value})
