"""A capture's stored draft, in syrupy's amber format."""

import os
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.amber.serializer import AmberDataSerializer, MalformedAmberFile

from pytest_rea.errors import ReaError
from pytest_rea.plugin import ALTERNATE_EXTENSION
from pytest_rea.writing import UNFINISHED_PREFIX, write_whole

NAME = "draft"
DEFAULT_FILE = f"{NAME}.ambr"
# Beside a test module, syrupy would take the usual file for that module's and delete it. It is told to ignore this one.
ALTERNATE_FILE = f"{NAME}.{ALTERNATE_EXTENSION}"


def amber_bytes(snapshots: dict[str, str]) -> bytes:
    """Syrupy writes only to a file."""
    with TemporaryDirectory(prefix="rea-") as scratch:
        collection = SnapshotCollection(location=f"{scratch}/{DEFAULT_FILE}")
        for name, data in snapshots.items():
            collection.add(Snapshot(name=name, data=data))
        AmberDataSerializer.write_file(collection)
        return Path(collection.location).read_bytes()


class SnapshotFile:
    def __init__(self, capture: Path, directory_name: str) -> None:
        self.capture = capture
        self.directory_name = directory_name

    @cached_property
    def directory(self) -> Path:
        return self.capture / self.directory_name

    @cached_property
    def held(self) -> list[str]:
        try:
            return sorted(os.listdir(f"{self.capture}/{self.directory_name}"))  # noqa: PTH208 (10,000 Paths are slow)
        except FileNotFoundError, NotADirectoryError:
            return []

    @property
    def exists(self) -> bool:
        return DEFAULT_FILE in self.held or ALTERNATE_FILE in self.held

    @property
    def path(self) -> Path:
        return self.directory / (ALTERNATE_FILE if ALTERNATE_FILE in self.held else DEFAULT_FILE)

    @cached_property
    def snapshots(self) -> dict[str, str]:
        try:
            return {snapshot.name: str(snapshot.data) for snapshot in AmberDataSerializer.read_file(str(self.path))}
        except (MalformedAmberFile, UnicodeError) as error:
            raise ReaError(
                f"{self.path}: not a snapshot file ({error}); pytest --snapshot-update rewrites it"
            ) from None

    def other_files(self) -> list[str]:
        """Amber files that neither the draft nor a test module in the capture's directory accounts for."""
        others = (name for name in self.held if name.endswith(".ambr") and name[0] != "." and name != self.path.name)
        return [name for name in others if not (self.capture / name).with_suffix(".py").exists()]

    def unused(self) -> list[str]:
        return [f"{name} in {self.path.name}" for name in self.snapshots if name != NAME] + self.other_files()

    def difference(self, text: str) -> str:
        stored, drafted = self.snapshots.get(NAME, ""), AmberDataSerializer.serialize(text)
        return "\n".join(unified_diff(stored.splitlines(), drafted.splitlines(), "snapshot", "draft", lineterm=""))

    def write(self, text: str, keep_unused: bool) -> None:
        """The new file takes the old one's place in one step, and nothing is deleted before that."""
        try:
            stored = self.snapshots
        except ReaError:
            stored = {}
        expected = (stored if keep_unused else {}) | {NAME: AmberDataSerializer.serialize(text)}
        path = self.directory / (ALTERNATE_FILE if any(self.capture.glob("*.py")) else DEFAULT_FILE)
        if expected != stored or path != self.path:
            self.directory.mkdir(parents=True, exist_ok=True)
            write_whole(path, amber_bytes(expected))
        stale = {self.path.name, *(left.name for left in self.directory.glob(f"{UNFINISHED_PREFIX}*"))}
        for name in stale.union(() if keep_unused else self.other_files()) - {path.name}:
            (self.directory / name).unlink(missing_ok=True)
