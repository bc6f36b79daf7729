"""The draft item: a capture's draft against the syrupy snapshot in its own `__snapshots__/`.

The item reads and writes that file itself, with syrupy's serializer and flags, and is not entered in syrupy's
session. So only an item that ran can change a snapshot, whatever was selected and however many workers there are.

Syrupy has no public way to leave one `.ambr` file alone, so two of its methods are wrapped here. That is why
pyproject.toml bounds its version.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from syrupy.data import SnapshotCollections
from syrupy.extensions.base import SnapshotCollectionStorage

from pytest_rea.captures.discovery import SNAPSHOTS, is_capture, is_case, is_data_directory
from pytest_rea.errors import Refused
from pytest_rea.plugin.items import TaskItem
from pytest_rea.plugin.snapshot_files import DEFAULT_FILE, SnapshotFile

if TYPE_CHECKING:
    from pytest_rea.plugin.collector import TaskFile

NO_SNAPSHOT = "the draft has no snapshot yet; run pytest --snapshot-update, read it and commit it"
SKIP = pytest.mark.skip(reason=NO_SNAPSHOT)
RUN_WITHOUT_A_SNAPSHOT = ("rea_strict", "update_snapshots", "update_new_snapshots_only")


def snapshot_file(config: pytest.Config, capture: Path) -> SnapshotFile:
    """In the directory that `--snapshot-dirname` names. Until it exists there, the default directory is read."""
    default, name = SnapshotFile(capture, SNAPSHOTS), config.getoption("snapshot_dirname", SNAPSHOTS)
    if name == SNAPSHOTS or not is_own_directory(capture, Path(name)):
        return default
    named = SnapshotFile(capture, name)
    return named if named.exists or not default.exists or config.getoption("update_snapshots") else default


def is_own_directory(capture: Path, name: Path) -> bool:
    """Outside the capture, drafts would overwrite each other. Among its recorded files, they would change it."""
    if name.is_absolute() or not name.parts or ".." in name.parts:
        return False
    return not (is_capture(capture) and is_data_directory(capture, name.parts[0]))


def hide_drafts_from_test_modules(config: pytest.Config) -> None:
    """A test module may join a capture whose draft was stored before it, and syrupy looks beside that module too."""
    discover = SnapshotCollectionStorage.discover_snapshots
    depth = len(Path(config.getoption("snapshot_dirname", SNAPSHOTS)).parts)

    def discover_others(*arguments: Any, **options: Any) -> SnapshotCollections:
        others = SnapshotCollections()
        for collection in discover(*arguments, **options):
            file = Path(collection.location)
            if file.name != DEFAULT_FILE or not any(map(is_case, file.parents[: depth + 1])):
                others.add(collection)
        return others

    patch = pytest.MonkeyPatch()
    patch.setattr(SnapshotCollectionStorage, "discover_snapshots", discover_others)
    config.add_cleanup(patch.undo)


def keep_out_of_syrupys_session(config: pytest.Config) -> None:
    """Syrupy looks in the `__snapshots__/` beside every item, and would delete each draft as one that it never saw."""
    session = getattr(config, "_syrupy", None)
    if session and "filter_valid_items" not in vars(session):
        valid = session.filter_valid_items
        session.filter_valid_items = lambda items: valid([item for item in items if not isinstance(item, TaskItem)])
        hide_drafts_from_test_modules(config)


def compare(collector: TaskFile, stored: SnapshotFile) -> None:
    from pytest_rea.describe.snapshot import snapshot_text

    config = collector.config
    updates = config.getoption("update_snapshots")
    if not (stored.exists or updates or config.getoption("update_new_snapshots_only")):
        raise Refused(f"{stored.path}: {NO_SNAPSHOT}")
    text = snapshot_text(collector.case)
    ignores_unused = config.getoption("disable_unused_snapshots")
    if updates or not stored.exists:
        stored.write(text, keep_unused=not updates or ignores_unused or config.getoption("no_cleanup"))
        return
    if difference := stored.difference(text):
        advice = "the draft differs from its snapshot; if the new one is right, run pytest --snapshot-update"
        raise Refused(f"{stored.path}: {advice}\n{difference}")
    if not ignores_unused and (unused := stored.unused()):
        message = f"{stored.path.parent}: unused snapshots: {', '.join(unused)}; pytest --snapshot-update deletes them"
        if not config.getoption("warn_unused_snapshots"):
            raise Refused(message)
        collector.warn(pytest.PytestWarning(message))


def draft_item(collector: TaskFile) -> pytest.Item:
    config, stored = collector.config, snapshot_file(collector.config, collector.directory)

    def test() -> None:
        compare(collector, snapshot_file(config, collector.directory))

    item = collector.item("draft", test)
    if not (stored.exists or any(config.getoption(name) for name in RUN_WITHOUT_A_SNAPSHOT)):
        item.add_marker(SKIP)
    return item
