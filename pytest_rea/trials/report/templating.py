"""The Jinja environment of the page, with the functions that format its values. It escapes every value."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from pytest_rea.drafting.review.decision_text import SOURCE_DESCRIPTIONS
from pytest_rea.trials.report import doubts, screens
from pytest_rea.trials.report.commands import format_command, format_regrade_command


def compute_anchor(capture: str | Path) -> str:
    """Return the id of a task's section. Each id inside the section starts with it and a hyphen."""
    return "t" + hashlib.sha256(os.fsencode(Path(capture).resolve())).hexdigest()[:12]


def format_number(value: float | None, unit: str = "") -> str:
    return "unknown" if value is None else f"{value:,.1f}".removesuffix(".0") + unit


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def format_percent(share: float | None) -> str:
    """Return `share` in whole percent. Only 0 and 1 are rounded to 0% and 100%."""
    if share is None:
        return "unknown"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def format_dollars(value: float | None) -> str:
    if value is None:
        return "unknown"
    return f"${value:,.2f}" if value >= 1 else f"${value:.4f}"


def format_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)


def format_arguments(arguments: Any) -> str:
    """Return the arguments of a tool call. A single one has no name, and keys are joined as in a menu."""
    if not isinstance(arguments, dict):
        return format_json(arguments)
    keys = arguments.get("keys")
    if len(arguments) == 1 and isinstance(keys, list) and all(isinstance(key, str) for key in keys):
        return "+".join(keys)
    if len(arguments) == 1:
        return format_json(*arguments.values())
    return " ".join(f"{name}={format_json(value)}" for name, value in arguments.items())


@cache
def get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": format_number,
        "counted": format_count,
        "percent": format_percent,
        "dollars": format_dollars,
        "json": format_json,
        "arguments": format_arguments,
        "anchor": compute_anchor,
    }
    environment.globals |= {
        "Path": Path,
        "format_command": format_command,
        "format_regrade_command": format_regrade_command,
        "compute_recording_id": screens.compute_recording_id,
        "SCREEN_ID_LENGTH": screens.SCREEN_ID_LENGTH,
        "MAX_STEPS": screens.MAX_STEPS,
        "ADVICE": doubts.ADVICE,
        "AGAINST_ITS_LABEL": doubts.AGAINST_ITS_LABEL,
        "SOURCE_DESCRIPTIONS": SOURCE_DESCRIPTIONS,
    }
    return environment
