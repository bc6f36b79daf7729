"""Applies `defaults.toml`, which suppresses the first-run dialogs of applications."""

import re
import shlex
import shutil
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote

from pydantic import Field

from pytest_rea.models import StoredModel

DEFAULTS_FILE = Path(__file__).with_name("defaults.toml")


class DerivedVariable(StoredModel):
    """An environment variable whose value extends a setting of the program's installation."""

    file: str
    pattern: str
    value: str

    def derive_value(self, program: str, directory: str) -> str | None:
        """Return None if the installation of `program` has no such setting."""
        try:
            text = (Path(program).resolve().parent / self.file).read_text(encoding="utf-8")
        except OSError, UnicodeError:
            return None
        match = re.search(self.pattern, text, re.MULTILINE)
        return match.expand(self.value).replace("{directory}", quote(directory)) if match else None


class ProgramDefaults(StoredModel):
    """One table of `defaults.toml`, which describes the keys."""

    program: str
    variables: dict[str, DerivedVariable] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)
    arguments: list[str] = Field(default_factory=list)
    default_arguments: list[str] = Field(default_factory=list)


@cache
def load_defaults() -> list[ProgramDefaults]:
    tables = tomllib.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))
    return [ProgramDefaults.model_validate(table) for table in tables.values()]


def write_wrapper(file: Path, command: Sequence[str], default_arguments: Sequence[str] = ()) -> None:
    """Write an executable `file` that runs `command` with its own arguments, or else with `default_arguments`."""
    lines = ["#!/bin/sh", f"[ $# -gt 0 ] || set -- {shlex.join(default_arguments)}", f'exec {shlex.join(command)} "$@"']
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    file.chmod(0o755)


def write_defaults(outer_directory: Path, inner_directory: str) -> dict[str, str]:
    """Write the defaults of the installed programs, and return the environment variables that activate them.

    Args:
        outer_directory: Where to write. Its subdirectory `bin` must be first in the application's PATH.
        inner_directory: The same directory, by the path that the application sees.
    """
    variables = {}
    for defaults in load_defaults():
        program = shutil.which(defaults.program)
        if program is None:
            continue
        for path, text in defaults.files.items():
            (outer_directory / path).parent.mkdir(parents=True, exist_ok=True)
            (outer_directory / path).write_text(text, encoding="utf-8")
        for name, variable in defaults.variables.items():
            if value := variable.derive_value(program, inner_directory):
                variables[name] = value
        if defaults.arguments or defaults.default_arguments:
            wrapper = outer_directory / "bin" / defaults.program
            write_wrapper(wrapper, [program, *defaults.arguments], defaults.default_arguments)
    return variables
