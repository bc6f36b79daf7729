"""What another package can add, with a module of `@hookimpl` functions under the `pytest_rea` entry point."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from pytest_rea.bundles.bundle import Target
    from pytest_rea.captures.capture import Recording
    from pytest_rea.changes.change import Change
    from pytest_rea.readings.reading import Reading
    from pytest_rea.views.formats import Source

hookspec = pluggy.HookspecMarker("pytest_rea")


@hookspec(firstresult=True)
def rea_read_capture(folder: Path) -> Recording | None:
    """Read a capture in your format. Return None for any other directory."""


@hookspec(firstresult=True)
def rea_file_view(source: Source) -> dict[str, Any] | None:
    """Return `{"format": "json", "view": PLAIN_DATA}` for a file in your format, and None for any other."""


@hookspec
def rea_readings() -> list[Reading]:
    """Return your readings."""
    raise NotImplementedError


@hookspec(firstresult=True)
def rea_noise(change: Change) -> str | None:
    """Return the kind of noise that a changed value is, or None where your rule has nothing to say."""


@hookspec
def rea_export_targets() -> dict[str, Target]:
    """Return your `--target` names, each with the function that makes its bundle."""
    raise NotImplementedError


@hookspec(firstresult=True)
def rea_variant_rows(family: Path) -> Iterable[Mapping[str, object]] | None:
    """Return the rows of the capture `family` as parameters.csv would give them, or None to leave it to that file.

    The first row has the recording's values. A `seed/PATH` column may hold bytes. Only `rea generate` calls this.
    """
