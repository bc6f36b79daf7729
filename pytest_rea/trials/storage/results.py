"""Reading and writing a results directory.

`RESULTS/SETUP/TASK/` is a series directory. It contains `series.json`, and a record and a screen recording of each run.
"""

import copy
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_rea.errors import ReaError
from pytest_rea.migrations.results import RUN_FILE, SERIES_FILE, load_run_fields, load_series_fields, serialize_record
from pytest_rea.models import parse_model
from pytest_rea.trials.setups import Setup
from pytest_rea.trials.storage.artifacts import StoredArtifacts
from pytest_rea.trials.storage.blob_store import BlobStore
from pytest_rea.trials.storage.digests import compute_json_digest
from pytest_rea.trials.storage.formats import RUN_FORMAT, SERIES_FORMAT, Run, SeriesRecord
from pytest_rea.writing import write_whole

SKIPPED_PREFIX = "skipped: "
SETUP_DIGEST_LENGTH = 6


def load_run(file: Path) -> Run:
    """Read a run file of any version. Raises `ReaError`, naming `file`, if it is damaged."""
    fields, _ = load_run_fields(file)
    return parse_model(Run, fields, file)


def write_run(file: Path, run: Run) -> None:
    """Write `run` to `file` atomically."""
    write_whole(file, serialize_record(RUN_FORMAT, run.model_dump()))


def parse_run_number(file: Path) -> int:
    """Return N for the file `run-N.json`."""
    return int(file.stem.removeprefix("run-"))


@dataclass
class Series:
    """The trials of one version of one task, by one setup."""

    directory: Path
    capture: Path
    # The task's name and digest.
    task: str
    digest: str
    setup: Setup
    # The number of trials that were requested.
    trials: int
    # Why the trials without a run were not started, if that is known.
    not_run: str | None
    # The agent's prompt and the digest of its start state. Runs can be regraded while both are unchanged.
    prompt: str | None
    start: str | None

    @property
    def store(self) -> BlobStore:
        """The blob store of the results directory that contains this series."""
        return BlobStore(self.directory.parent.parent)

    @property
    def is_skipped(self) -> bool:
        """Whether the task's settings skip it."""
        return self.not_run is not None and self.not_run.startswith(SKIPPED_PREFIX)

    def save(self) -> None:
        """Write `series.json`, creating the series directory if necessary."""
        self.directory.mkdir(parents=True, exist_ok=True)
        record = SeriesRecord(
            capture=os.path.relpath(self.capture.resolve(), self.directory.resolve()),
            task=self.task,
            digest=self.digest,
            setup=self.setup,
            prompt=self.prompt,
            start=self.start,
            trials=self.trials,
            not_run=self.not_run,
        )
        write_whole(self.directory / SERIES_FILE, serialize_record(SERIES_FORMAT, record.model_dump()))

    def list_run_files(self) -> list[Path]:
        """Return the run files in the order in which they were added."""
        files = [file for file in self.directory.glob("run-*") if RUN_FILE.fullmatch(file.name)]
        return sorted(files, key=parse_run_number)

    def load_runs(self) -> list[Run]:
        """Return the runs in the order in which they were added."""
        return [load_run(file) for file in self.list_run_files()]

    def get_run_directory(self, run: Run) -> Path:
        """Return the directory that contains the record and the screen recording of `run`."""
        return self.directory

    def add_run(self, run: Run, recording: bytes | None = None, artifacts: StoredArtifacts | None = None) -> None:
        """Save `run` under the next run number, with its screen recording and artifacts.

        The record is written last, so that it never refers to a missing file.
        """
        if artifacts:
            self.store.add_blobs(artifacts.blobs)
            run = copy.replace(run, home=artifacts.home, actions=artifacts.actions)
        last_number = max(map(parse_run_number, self.list_run_files()), default=0)
        stem = f"run-{last_number + 1}"
        if recording:
            write_whole(self.directory / f"{stem}.webp", recording)
            run = copy.replace(run, screen=f"{stem}.webp")
        write_run(self.directory / f"{stem}.json", run)


def load_series_files(files: Iterable[Path]) -> list[Series]:
    """Read series files of any version. Raises `ReaError`, naming the file, if one is damaged."""
    all_series = []
    for file, (fields, _) in load_series_fields(files).items():
        record = parse_model(SeriesRecord, fields, file)
        series = Series(directory=file.parent, **dict(record))
        series.capture = (file.parent / record.capture).resolve()
        all_series.append(series)
    return all_series


def load_series(directory: Path) -> Series:
    """Read the series in `directory`."""
    return load_series_files([directory / SERIES_FILE])[0]


def load_results(results_directory: Path) -> list[Series]:
    """Read every series in `results_directory`. The list is empty if it is not a results directory."""
    return load_series_files(sorted(results_directory.glob(f"*/*/{SERIES_FILE}")))


def format_setup_prefix(setup: Setup) -> str:
    """Return the part of a setup directory's name that precedes the digest, such as `pi-some-model-`."""
    words = re.findall(r"[a-z0-9]+", f"{setup.agent} {setup.model or ''}".lower())
    return "-".join(words)[:60] + "-"


def get_default_setup_directory(results_directory: Path, setup: Setup) -> Path:
    """Return the directory that is created for `setup` if it has none."""
    digest = compute_json_digest(list(setup.model_dump().values()))
    return results_directory / (format_setup_prefix(setup) + digest[:SETUP_DIGEST_LENGTH])


def load_other_setups(results_directory: Path, setup: Setup) -> dict[Path, set[Setup]]:
    """Return the setups that are stored in each directory of the same agent and model, except the default one."""
    default_directory = get_default_setup_directory(results_directory, setup)
    pattern = format_setup_prefix(setup) + "[0-9a-f]" * SETUP_DIGEST_LENGTH
    setups = {}
    for directory in sorted(results_directory.glob(pattern)):
        if directory != default_directory:
            all_series = load_series_files(directory.glob(f"*/{SERIES_FILE}"))
            setups[directory] = {series.setup for series in all_series}
    return setups


def find_setup_directory(results_directory: Path, setup: Setup) -> Path:
    """Return the directory in which the trials of `setup` are resumed and saved.

    That is a directory whose series all have this setup, whatever the digest in its name, or else the default one.
    """
    for directory, setups in load_other_setups(results_directory, setup).items():
        if setups == {setup}:
            return directory
    return get_default_setup_directory(results_directory, setup)


def find_superseded_directories(results_directory: Path, setup: Setup) -> list[Path]:
    """Return the directories with a setup that differs from `setup` only by an earlier version of the rules."""
    superseded = {copy.replace(setup, rules=rules) for rules in range(1, setup.rules)}
    stored_setups = load_other_setups(results_directory, setup)
    return [directory for directory, setups in stored_setups.items() if setups & superseded]


@contextmanager
def lock_setup_directory(directory: Path) -> Iterator[None]:
    """Lock a setup directory against other processes, creating it if necessary.

    Raises:
        ReaError: Another process has the lock.
    """
    directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(directory / ".lock").acquire(timeout=0)
    except Timeout:
        raise ReaError(f"{directory} is in use by another `rea trials`; wait for it, or give other --results") from None
    with lock:
        yield
