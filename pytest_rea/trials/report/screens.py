"""The screenshots and screen recordings that a page embeds, in order of priority, until a size limit."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.trials.storage.actions import StoredActionLog, load_action_log
from pytest_rea.trials.storage.blob_store import BlobStore, MissingArtifact

# A page much larger than this does not open.
SCREEN_BYTES = 100 << 20
MAX_STEPS = 500
SCREEN_ID_LENGTH = 16


class RunScreens(NamedTuple):
    """The screens of one run."""

    # 0 for the first run of a doubtful result, 1 for another miss or a failure, and 2 for a pass.
    priority: int
    series_directory: str
    screenshot_digests: list[str]
    recording_name: str | None


class Screen(NamedTuple):
    id: str
    data: bytes


def get_store(series_directory: str) -> BlobStore:
    return BlobStore(Path(series_directory).parent.parent)


def compute_recording_id(series_directory: str, name: str) -> str:
    return hashlib.sha256(os.fsencode(f"{series_directory}/{name}")).hexdigest()[:SCREEN_ID_LENGTH]


def load_steps(run: dict[str, Any]) -> StoredActionLog | None:
    """Return the action log of `run`, or None if it was not stored or is damaged."""
    with suppress(MissingArtifact):
        return load_action_log(get_store(run["folder"]), run["actions"]) if run["actions"] else None
    return None


def list_run_screens(run: dict[str, Any], log: StoredActionLog | None, is_doubtful: bool) -> RunScreens:
    digests = [log.first_screen, *(action.screen for action in log.actions[:MAX_STEPS])] if log else []
    priority = 0 if is_doubtful else 1 + (run["status"] == "passed")
    return RunScreens(priority, run["folder"], list(dict.fromkeys(filter(None, digests))), run["screen"])


class ScreenReader:
    """Reads each screen once, until the next does not fit in `budget` bytes.

    Attributes:
        omitted_count: The number of screens that did not fit, or are missing.
    """

    def __init__(self, budget: int = SCREEN_BYTES) -> None:
        self.budget = budget
        self.seen_ids: set[str] = set()
        self.omitted_count = 0

    def read_file(self, screen_id: str, file: Path) -> Iterator[Screen]:
        if screen_id in self.seen_ids:
            return
        self.seen_ids.add(screen_id)
        if self.budget > 0 and file.is_file() and not file.is_symlink():
            self.budget -= file.stat().st_size
            if self.budget >= 0:
                yield Screen(screen_id, file.read_bytes())
                return
        self.omitted_count += 1

    def read_recording(self, run: RunScreens) -> Iterator[Screen]:
        if run.recording_name:
            screen_id = compute_recording_id(run.series_directory, run.recording_name)
            yield from self.read_file(screen_id, Path(run.series_directory, run.recording_name))

    def read_screens(self, runs: Iterable[RunScreens]) -> Iterator[Screen]:
        """Yield each run's screenshots, or its recording if it has none, and then the other recordings."""
        ordered = sorted(runs, key=lambda run: run.priority)
        for run in ordered:
            directory = get_store(run.series_directory).directory
            for digest in run.screenshot_digests:
                yield from self.read_file(digest[:SCREEN_ID_LENGTH], directory / digest)
            if not run.screenshot_digests:
                yield from self.read_recording(run)
        for run in ordered:
            yield from self.read_recording(run)
