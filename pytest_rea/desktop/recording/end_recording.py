"""Records the end of a capture that has only a seed, such as an imported task without a gold file."""

import secrets
import shutil
from pathlib import Path
from typing import Any

from pytest_rea.captures.discovery import CAPTURE_FILE, DEFAULT_CHECKPOINTS
from pytest_rea.captures.json_files import read_json
from pytest_rea.desktop.recording.open_recordings import RecordedCapture
from pytest_rea.desktop.recording.recorder import Recorder
from pytest_rea.desktop.recording.writers import require_free
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import ReaError

SEED, END = DEFAULT_CHECKPOINTS


def read_manifest(directory: Path) -> dict[str, Any]:
    fields = read_json(directory / CAPTURE_FILE) if (directory / CAPTURE_FILE).exists() else {}
    return fields if isinstance(fields, dict) else {}


def require_no_end(directory: Path) -> None:
    """Raise `ReaError` unless `directory` lacks all that a recording writes beside its seed."""
    require_free(directory / END, "Remove it first, or record an attempt with --as right/NAME")
    require_free(directory / FILE_NAME, "Move it first, since the recording writes its own")
    if read_manifest(directory).get("checkpoints", [SEED]) not in ([SEED], [SEED, END]):
        raise ReaError(f"{directory / CAPTURE_FILE}: --as end needs a capture whose only checkpoint is {SEED}")


def record_end(recorder: Recorder, directory: Path) -> RecordedCapture:
    """Record from the seed of `directory`, and merge the recording into it.

    The seed gains what the setup commands create and the settings that the task needs, as in any recording. One that
    is interrupted stays in a hidden subdirectory, and changes nothing else.
    """
    staged_directory = directory / f".recording-{secrets.token_hex(4)}"
    manifest = read_manifest(directory)
    documents, state_paths = (manifest.get(key, ()) for key in ("documents", "state_paths"))
    recorded = recorder.record_capture(staged_directory, None, documents, state_paths)
    shutil.copytree(staged_directory, directory, dirs_exist_ok=True)
    shutil.rmtree(staged_directory)
    return recorded
