"""The paths under `.rea/`, where an episode stores what is graded but is not in the agent's files."""

import re

EVIDENCE_DIRECTORY = ".rea"
# The agent's final response: `{"status": "done" | "infeasible", "answer": TEXT}`.
RESPONSE_FILE = ".rea/response.json"
# Its subdirectory `N` is a snapshot of the home at the end of turn N, for each turn that another followed.
TURNS_DIRECTORY = ".rea/turns"
TURN_PREFIX_PATTERN = re.compile(r"\.rea/turns/[0-9]+/")


def is_evidence_path(path: str) -> bool:
    """Return whether `path`, which is relative to a home, is `.rea` or is under it."""
    return path.partition("/")[0] == EVIDENCE_DIRECTORY


def is_conversation_path(path: str) -> bool:
    """Return whether `path` is the response, or is in the snapshot of a turn."""
    return path == RESPONSE_FILE or path.startswith(f"{TURNS_DIRECTORY}/")


def get_turn_prefix(turn: int) -> str:
    """Return the prefix of the paths in the snapshot of `turn`, which counts from 1."""
    return f"{TURNS_DIRECTORY}/{turn}/"
