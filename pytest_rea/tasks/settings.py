"""A task's settings: its `rea.toml`, which overrides the defaults and is overridden by the options."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, Strict

from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.errors import ReaError
from pytest_rea.models import (
    ErrorMessage,
    ForbiddenPattern,
    HomePath,
    NonEmptyText,
    StoredModel,
    parse_model,
    restrict_to,
)
from pytest_rea.views.limits import LIMITS

SETTINGS_FILE = "rea.toml"
SEED_RULES = ("every", "any")

Reason = Annotated[NonEmptyText, ErrorMessage("must be the reason, as text")]
MarkName = Annotated[
    str,
    Field(pattern="^[A-Za-z][A-Za-z0-9_]*$"),
    ForbiddenPattern("^(skip|skipif|xfail|parametrize|usefixtures|filterwarnings)$"),
    ErrorMessage("must be a plain mark name; skip and xfail are keys of their own"),
]
# Each is also the name of a pytest mark, so it has only characters that `pytest -m` accepts.
Label = Annotated[
    str,
    Field(pattern=r"^[^\W_][\w.+-]*$"),
    ErrorMessage("must be one word of letters, digits and _.+-, such as multi-app"),
]
Difficulty = Annotated[Label | int, ErrorMessage('must be one word, such as "hard", or an integer')]


class Settings(StoredModel):
    """The keys of `rea.toml`, with their defaults."""

    seed_checkpoint: NonEmptyText | None = None
    end_checkpoint: NonEmptyText | None = None
    seed_rule: Annotated[str, restrict_to(SEED_RULES)] = "every"
    view_limits: Annotated[str, restrict_to(LIMITS)] = "whole"
    # TOML gives a list.
    marks: Annotated[tuple[MarkName, ...], Strict(False)] = ()
    ship_paths: Annotated[tuple[HomePath, ...], Strict(False)] = ()
    withhold_paths: Annotated[tuple[HomePath, ...], Strict(False)] = ()
    skip: Reason | None = None
    xfail: Reason | None = None
    tags: Annotated[tuple[Label, ...], Strict(False)] = ()
    difficulty: Difficulty | None = None
    split: Label | None = None
    # The files and directories of the seed that may also occur in another split.
    shared_paths: Annotated[tuple[HomePath, ...], Strict(False)] = ()


def read_settings_file(file: Path) -> dict[str, Any]:
    """Return the keys that `file` sets. Raises `ReaError` if it is unreadable or invalid."""
    try:
        fields = tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise ReaError(f"{file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ReaError(f"{file}: not valid TOML settings in UTF-8: {error}") from None
    parse_model(Settings, fields, file)
    return fields


def drop_unset_options(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return `options` without those that are None or empty, as an unset flag or ini option is."""
    return {key: value for key, value in (options or {}).items() if value}


def load_settings(
    directory: Path | None, overrides: Mapping[str, Any] | None = None, defaults: Mapping[str, Any] | None = None
) -> Settings:
    """Merge `defaults`, the `rea.toml` in `directory` if there is one, and `overrides`, in rising precedence.

    Raises:
        ReaError: The file or an option is invalid.
    """
    fields = drop_unset_options(defaults)
    file = get_family_directory(directory) / SETTINGS_FILE if directory else None
    if file and file.is_file():
        fields |= read_settings_file(file)
    fields |= drop_unset_options(overrides)
    return parse_model(Settings, fields, "the options")
