"""Runs a capture's setup commands, and records what they changed in the home."""

import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_rea.captures.roles import outermost
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.seeding import follow_home
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY, is_evidence_path
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.grading.messages.previews import preview
from pytest_rea.views.files import Files, MemoryFiles, layout_in
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.views.limits import Unreadable
from pytest_rea.views.setup_changes import CHANGES_FILE, ORIGINALS_DIRECTORY, FileChange, SetupChanges, compute_digest

if TYPE_CHECKING:
    from pytest_rea.desktop.session import Session


def build_arguments(command: str | Sequence[str]) -> list[str]:
    """Return the arguments of an entry of `setup`. A string is a shell command."""
    return ["bash", "-c", command] if isinstance(command, str) else list(command)


def read_snapshot(home: Files) -> MemoryFiles:
    """Return a copy of the readable files of `home`, without its evidence."""
    contents = {}
    for path in home.paths():
        try:
            data = home.read(path)
        except Unreadable:
            continue
        if data is not None and not is_evidence_path(path):
            contents[path] = data
    layout = layout_in(home)
    return MemoryFiles(contents, DeclaredLayout(layout.empty_folders(), layout.modes))


def compare_homes(seed: Files, home: Files, ignored_paths: set[str]) -> SetupChanges:
    seed_layout, layout = layout_in(seed), layout_in(home)
    seed_modes, modes = seed_layout.get_file_modes(), layout.get_file_modes()
    files = {}
    for path in sorted({*seed.paths(), *home.paths()} - ignored_paths):
        change = FileChange(
            seed_digest=compute_digest(seed, path),
            seed_mode=seed_modes.get(path),
            digest=compute_digest(home, path),
            mode=modes.get(path),
        )
        if (change.seed_digest, change.seed_mode) != (change.digest, change.mode) and not is_evidence_path(path):
            files[path] = change
    seed_directories = {path for path in seed_layout.folders if not is_evidence_path(path)}
    directories = {path for path in layout.folders if not is_evidence_path(path)}
    return SetupChanges(
        files=files,
        created_directories=sorted(directories - seed_directories),
        removed_directories=sorted(seed_directories - directories),
    )


class SetupResult:
    """What the commands changed, as `compare_homes` found it. `seed` is the home before them."""

    def __init__(self, seed: Files, changes: SetupChanges) -> None:
        self.changes = changes
        self.created_files = [path for path, change in changes.files.items() if change.seed_digest is None]
        self.originals = {}
        for path, change in changes.files.items():
            if change.seed_digest not in (None, change.digest):
                self.originals[path] = seed.read(path) or b""

    def collect_evidence(self) -> dict[str, bytes]:
        """Return the files of `.rea/setup/`, by their paths relative to `.rea/`."""
        files = {f"{ORIGINALS_DIRECTORY}/{path}": data for path, data in self.originals.items()}
        files[CHANGES_FILE] = self.changes.model_dump_json(indent=2).encode()
        return {path.removeprefix(f"{EVIDENCE_DIRECTORY}/"): data for path, data in files.items()}

    def adopt_outputs(self) -> list[str]:
        """Stop hiding what the commands created, so that it becomes part of a new seed. Return its outermost paths."""
        changes = self.changes
        other_files = {path: change for path, change in changes.files.items() if change.seed_digest}
        self.changes = SetupChanges(files=other_files, removed_directories=changes.removed_directories)
        return outermost([*self.created_files, *changes.created_directories])


def run_command(session: Session, index: int, command: str | Sequence[str]) -> None:
    """Run entry `index` of `setup` in the home. Raises `DesktopError` if it fails or times out."""
    timeout_seconds = session.launch.settings.setup_timeout_seconds
    arguments = follow_home(build_arguments(command), [SHIPPED_HOST.home], session.inner_home)
    group = session.service_group
    process = group.start(arguments, session.environment | {"PWD": session.inner_home}, cwd=Path(session.inner_home))
    try:
        status = process.wait(timeout_seconds)
    except subprocess.TimeoutExpired:
        cause = f"did not finish in {timeout_seconds} s. Raise setup_timeout_seconds, or end a server's command with &"
    else:
        if status == 0:
            return
        stop_reason = session.sandbox.get_stop_reason()
        cause = f"was killed: {stop_reason}" if stop_reason else f"exited with status {status}"
    command_line = command if isinstance(command, str) else shlex.join(command)
    raise DesktopError(f"the command setup[{index}], {preview(command_line)}, {cause}{group.read_output_tail()}")


def run_setup(session: Session) -> SetupResult:
    """Run the setup commands of `session.launch`, and add their changes to the session's evidence."""
    settings = session.launch.settings
    home = session.open_home()
    seed = read_snapshot(home)
    unreadable_paths = set(home.paths()) - set(seed.paths())
    # The seed has a copy of these for grading. The commands expect to create them.
    for path in settings.setup_outputs:
        if (session.home / path).is_dir():
            shutil.rmtree(session.home / path)
        elif (session.home / path).exists():
            (session.home / path).unlink()
    for index, command in enumerate(settings.setup):
        run_command(session, index, command)
    result = SetupResult(seed, compare_homes(seed, session.open_home(), unreadable_paths))
    session.evidence.add_provider(result.collect_evidence)
    return result
