"""`follow-ups.json`: the prompts of a task's later turns. Only root can read it in an image."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import RootModel

from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.captures.json_files import read_json
from pytest_rea.models import parse_model

FOLLOW_UPS_FILE = "follow-ups.json"


def build_follow_up_files(follow_ups: Sequence[FollowUp]) -> dict[str, str]:
    """Return the content of `follow-ups.json` by its name, or nothing if there are no `follow_ups`."""
    return {FOLLOW_UPS_FILE: json.dumps([each._asdict() for each in follow_ups], indent=2) + "\n"} if follow_ups else {}


def read_follow_ups(directory: Path) -> list[FollowUp]:
    """Return the follow-ups of the environment `directory`. Raises `ReaError` if the file is invalid."""
    file = directory / FOLLOW_UPS_FILE
    return parse_model(RootModel[list[FollowUp]], read_json(file), file).root if file.exists() else []
