"""The commands that the report suggests. Their paths are absolute, so they work from any directory."""

import shlex
from pathlib import Path

from pytest_rea.trials.storage.saved_runs import SavedRun


def format_command(*arguments: str | Path) -> str:
    words = [str(argument.resolve()) if isinstance(argument, Path) else argument for argument in arguments]
    return shlex.join(["rea", *words])


def format_label_command(saved: SavedRun, label: str, capture: Path) -> str:
    options: list[str | Path] = [] if capture.resolve() == saved.series.capture else ["--capture", capture]
    return format_command("label", saved.file, label, *options)


def format_regrade_command(series_directory: str | Path, capture: str | Path) -> str:
    return format_command("regrade", Path(series_directory).parent.parent, Path(capture))
