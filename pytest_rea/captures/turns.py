"""One turn of a capture as a capture of its own, and a checkpoint together with the turns before it."""

from collections.abc import Sequence

from pytest_rea.captures.capture import Attempt, Capture
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.evidence_paths import TURNS_DIRECTORY, get_turn_prefix
from pytest_rea.views.files import Files, MemoryFiles, layout_in
from pytest_rea.views.filesystem_layout import directories_above


class TurnCapture(Capture):
    """The part of `capture` from the checkpoint `start` to the checkpoint `end`, which is turn number `turn`."""

    def __init__(self, capture: Capture, turn: int, start: str, end: str) -> None:
        super().__init__(capture.directory, capture.recording, start, end)
        self.turn = turn
        # A re-save of the seed says nothing about a file that an earlier turn changed.
        resaved = {}
        for path in capture.resaved.paths():
            if not capture.recording.has_changed(path, capture.seed_index, self.seed_index):
                resaved[path] = capture.resaved.read(path) or b""
        self.resaved = MemoryFiles(resaved)
        # A wrong attempt may be right in this turn, and only the first turn of an attempt starts as recorded.
        self.attempts = []
        for attempt in capture.attempts:
            snapshot = attempt.home / get_turn_prefix(1)
            if turn == 1 and attempt.is_right and snapshot.is_dir():
                self.attempts.append(attempt._replace(home=snapshot))

    def find_near_miss(self, task_name: str) -> Attempt | None:
        return None


class FilesWithSnapshots:
    """Implements `Files` for `files`, with `snapshots` as the finished turns under `.rea/turns/`."""

    def __init__(self, files: Files, snapshots: Sequence[Files]) -> None:
        self.files = files
        self.snapshots = {get_turn_prefix(turn): snapshot for turn, snapshot in enumerate(snapshots, 1)}

    def paths(self) -> list[str]:
        paths = [path for path in self.files.paths() if not path.startswith(f"{TURNS_DIRECTORY}/")]
        for prefix, snapshot in self.snapshots.items():
            paths += [prefix + path for path in snapshot.paths()]
        return sorted(paths)

    def read(self, path: str) -> bytes | None:
        for prefix, snapshot in self.snapshots.items():
            if path.startswith(prefix):
                return snapshot.read(path.removeprefix(prefix))
        return self.files.read(path)

    @property
    def layout(self) -> Layout:
        own_layout = layout_in(self.files)
        directories = {*own_layout.folders, *directories_above(self.snapshots)}
        modes = dict(own_layout.modes)
        for prefix, snapshot in self.snapshots.items():
            snapshot_layout = layout_in(snapshot)
            directories.update(prefix + path for path in snapshot_layout.folders)
            modes |= {prefix + path: mode for path, mode in snapshot_layout.modes.items()}
        return Layout(directories, modes)
