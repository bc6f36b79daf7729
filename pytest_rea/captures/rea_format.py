"""REA's capture directory: checkpoints as deltas in capture.json, and bytes in content/ by their digest."""

import hashlib
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from posixpath import basename, dirname, splitext

from pytest_rea.captures.capture import Recording
from pytest_rea.captures.rea_application import Launch, build_application, find_package_problem, find_package_warning
from pytest_rea.captures.rea_models import Envelope, FileStatus
from pytest_rea.captures.rea_paths import HomeMapping, normalize_path
from pytest_rea.captures.roles import (
    DESKTOP_SERVICES,
    SHARED_DIRECTORIES,
    TRASH,
    Role,
    is_lock,
    is_under,
    outermost,
    owner_of,
)
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.temporary_files import LOCK_NAMES, is_sibling_lock, is_sidecar
from pytest_rea.views.files import Files, FolderFiles
from pytest_rea.views.formats import SIDECARS
from pytest_rea.views.limits import Unreadable

MIN_NAME_IN_TITLE_LENGTH = 3
# What an application may append to the name of its state directory, as in .treeline-3.1.
VERSION_SUFFIX = re.compile(r"[-_]\d+(?:\.\d+)*$")
# LibreOffice's record of a document that was open. With one in its settings, it starts in document recovery.
RECOVERY_ITEM = re.compile(
    rb'<item oor:path="/org\.openoffice\.Office\.Recovery/RecoveryList(?:/[^"]*)?"(?:/>|>.*?</item>)\n?', re.DOTALL
)

# The entry at each physical path.
Snapshot = dict[str, FileStatus]


class CheckpointFiles:
    """The files of one checkpoint, by their path under the home.

    `digests` has None for a file whose bytes were not retained. `read_errors` has the message for each unlisted path
    that must not count as absent.
    """

    def __init__(self, content: FolderFiles, digests: dict[str, str | None], read_errors: dict[str, str]) -> None:
        self.content = content
        self.digests = digests
        self.read_errors = read_errors

    def paths(self) -> list[str]:
        return sorted(self.digests)

    def read(self, path: str) -> bytes | None:
        if path in self.read_errors:
            raise Unreadable(self.read_errors[path])
        if path not in self.digests:
            return None
        digest = self.digests[path]
        if not digest:
            raise Unreadable("the capture did not keep its bytes")
        data = self.content.read(digest)
        if data is None or hashlib.sha256(data).hexdigest() != digest:
            raise Unreadable(f"the capture's content/{digest} is {'missing' if data is None else 'damaged'}")
        return data


def find_state_directory(path: str, directories: Iterable[str]) -> str | None:
    """Return the innermost of `directories` that contains `path`, as `path` spells it.

    The last segment of a directory matches in any letter case, and with a version after it.
    """
    matches = []
    for directory in directories:
        name = basename(directory)
        parent = directory.removesuffix(name)
        if not name or not path.startswith(parent):
            continue
        segment = path.removeprefix(parent).partition("/")[0]
        if name.lower() in (segment.lower(), VERSION_SUFFIX.sub("", segment.lower())):
            matches.append(parent + segment)
    return max(matches, key=len, default=None)


class EvidenceRecording(Recording):
    """The capture that `envelope` describes, with its content/ in `directory`.

    In this class, `path` is relative to the home and `physical_path` is absolute.
    """

    def __init__(self, directory: Path, envelope: Envelope) -> None:
        result = envelope.normalized_result
        self.state = result.state
        self.evidence_id = envelope.evidence_id
        self.mapping = HomeMapping(result)
        self.host = Host(self.mapping.home.rstrip("/"), result.host.user or None, result.host.hostname or None)
        self.titles = [title for window in result.session.windows if window.application for title in window.titles]
        typed_directories = [directory.path for directory in result.application.state_directories]
        self.state_directories = set(map(normalize_path, [*typed_directories, *(self.state.state_directories or [])]))
        self.content_roots = set(map(normalize_path, self.state.content_roots))
        self.selected_paths = {normalize_path(selected.physical) for selected in self.state.selected_paths or []}
        self.opened_paths = {normalize_path(file.path) for file in result.session.opened_files}
        self.state_files: set[str] = set()
        self.changed_paths: list[set[str]] = []
        for checkpoint in self.state.checkpoints:
            self.changed_paths.append({normalize_path(change.path) for change in checkpoint.changes})
            for change in checkpoint.changes:
                if change.in_state_directory:
                    self.state_files.add(normalize_path(change.path))
                if change.opened_by_application:
                    self.opened_paths.add(normalize_path(change.path))
        self.snapshots = self.replay_changes()
        self.known_files = {
            path for snapshot in self.snapshots for path, status in snapshot.items() if status.type == "file"
        }
        # An omitted file with no recorded change exists at every checkpoint.
        self.omitted_files = {
            normalize_path(file.path): f"the capture did not keep its bytes ({file.reason})"
            for file in self.state.omitted_content
            if normalize_path(file.path) not in self.known_files
        }
        self.physical_paths = self.assign_home_paths()
        self.checkpoints = self.open_checkpoints(FolderFiles(directory / "content"))
        launch = Launch(result, self.mapping, self.known_files)
        self.application = build_application(result, launch)
        self.export_problems = list(filter(None, [find_package_problem(result.application.package), *launch.problems]))
        self.export_warnings = list(filter(None, [find_package_warning(result.application.package)]))

    def replay_changes(self) -> list[Snapshot]:
        """Return the entries that exist at each checkpoint."""
        baseline, *later_checkpoints = self.state.checkpoints
        first_statuses: dict[str, FileStatus | None] = {}
        for checkpoint in self.state.checkpoints:
            for change in checkpoint.changes:
                first_statuses.setdefault(normalize_path(change.path), change.before)
        snapshot = {path: FileStatus(type=status.type) for path, status in first_statuses.items() if status}
        for entry in self.state.baseline_non_files:
            snapshot[normalize_path(entry.path)] = FileStatus(type=entry.type)
        for file in baseline.retained:
            snapshot[normalize_path(file.path)] = FileStatus(type="file", sha256=file.sha256)
        snapshots = [snapshot]
        for checkpoint in later_checkpoints:
            snapshot = dict(snapshot)
            for change in checkpoint.changes:
                if change.after:
                    snapshot[normalize_path(change.path)] = change.after
                else:
                    snapshot.pop(normalize_path(change.path), None)
            snapshots.append(snapshot)
        return snapshots

    def assign_home_paths(self) -> dict[str, str]:
        """Return the physical path for each path under the home. Of two, the one that existed at the start wins."""
        physical_paths: dict[str, str] = {}
        for physical_path in sorted(self.known_files, key=lambda known: (known not in self.snapshots[0], known)):
            if path := self.mapping.get_home_path(physical_path):
                physical_paths.setdefault(path, physical_path)
        return physical_paths

    def was_searched(self, physical_path: str) -> bool:
        """Whether the baseline would have recorded a file at `physical_path`."""
        baseline = self.state.checkpoints[0]
        if baseline.truncated or baseline.unreadable_directories or baseline.unchecked_paths != 0:
            return False
        if self.state.excluded is None or is_under(physical_path, map(normalize_path, self.state.excluded)):
            return False
        return is_under(physical_path, self.content_roots)

    def open_checkpoints(self, content: FolderFiles) -> list[tuple[str, Files]]:
        read_errors = {}
        for path, physical_path in self.physical_paths.items():
            for suffix in SIDECARS:
                if path + suffix not in self.physical_paths and not self.was_searched(physical_path + suffix):
                    read_errors[path + suffix] = "the capture does not show whether it existed"
        for physical_path, cause in self.omitted_files.items():
            omitted_path = self.mapping.get_home_path(physical_path)
            if omitted_path and omitted_path not in self.physical_paths:
                read_errors[omitted_path] = cause
        checkpoints: list[tuple[str, Files]] = []
        for checkpoint, snapshot in zip(self.state.checkpoints, self.snapshots, strict=True):
            digests = {}
            for path, physical_path in self.physical_paths.items():
                status = snapshot.get(physical_path)
                if status and status.type == "file":
                    digests[path] = status.sha256
            checkpoints.append((checkpoint.name, CheckpointFiles(content, digests, read_errors)))
        return checkpoints

    def is_named_in_title(self, path: str, physical_path: str) -> bool:
        if is_under(path, (".cache", ".config/dconf")):
            return False
        name = basename(path)
        spellings = [re.escape(f"~/{path}"), re.escape(physical_path)]
        if len(name) >= MIN_NAME_IN_TITLE_LENGTH:
            spellings.append(("" if splitext(name)[1] else "(?<!/)") + re.escape(name))
        pattern = rf"(?<![\w.~-])(?:{'|'.join(spellings)})(?![\w.~/-])"
        return any(re.search(pattern, title) for title in self.titles if name in title)

    @cached_property
    def selected_roots(self) -> set[str]:
        """The physical paths that the user asked the recorder to retain."""
        sidecars = {root + suffix for root in self.content_roots for suffix in SIDECARS}
        return self.selected_paths | (self.content_roots - self.state_directories - sidecars)

    @cached_property
    def home_state_directories(self) -> set[str]:
        """The state directories by their paths under the home."""
        physical_paths = map(self.mapping.resolve_links, self.state_directories)
        return set(filter(None, map(self.mapping.get_home_path, physical_paths)))

    def is_state_file(self, physical_path: str) -> bool:
        if physical_path in self.state_files or find_state_directory(physical_path, self.state_directories):
            return True
        path = self.mapping.get_home_path(physical_path)
        return bool(path and find_state_directory(path, self.home_state_directories))

    def get_role(self, path: str) -> Role:
        physical_path = self.physical_paths[path]
        is_service = is_under(path, DESKTOP_SERVICES)
        if is_under(path, [TRASH]):
            return "shared_desktop"
        if not is_service and self.is_state_file(physical_path):
            return "application_state"
        if is_sidecar(path, self.physical_paths) and physical_path not in self.selected_paths:
            return "supporting"
        if self.is_named_in_title(path, physical_path):
            return "document"
        if is_under(physical_path, self.selected_roots):
            return "application_state" if path[0] == "." or basename(path).lower() in LOCK_NAMES else "document"
        if is_service:
            return "shared_desktop"
        return "application_state" if physical_path in self.opened_paths else "unrelated"

    @cached_property
    def roles(self) -> dict[str, Role]:
        return {path: self.get_role(path) for path in sorted(self.physical_paths)}

    def is_lock(self, path: str) -> bool:
        if self.physical_paths.get(path) in self.selected_roots:
            return False
        if self.roles.get(path) == "document":
            return is_sibling_lock(path, self.physical_paths)
        parent = dirname(path)
        is_state_directory = find_state_directory(parent, self.home_state_directories) == parent
        return is_lock(path, self.physical_paths, [parent] if is_state_directory else [])

    @cached_property
    def owned_paths(self) -> list[str]:
        owners = []
        for path, role in self.roles.items():
            if role not in ("document", "application_state") or is_under(path, [".config/dconf"]):
                continue
            owner = owner_of(path)
            if role == "application_state":
                owner = find_state_directory(path, self.home_state_directories) or owner
            if owner != path and owner not in SHARED_DIRECTORIES:
                owners.append(owner)
            elif not self.is_lock(path):
                owners.append(path)
        return outermost(owners)

    @cached_property
    def named_files(self) -> list[str]:
        """The files that the user selected by their own path, and the documents that a window title names."""
        return [
            path
            for path, physical_path in self.physical_paths.items()
            if physical_path in self.selected_roots
            or (self.roles[path] == "document" and self.is_named_in_title(path, physical_path))
        ]

    def is_owned(self, path: str) -> bool:
        """Whether `path` is under the owned paths, or is the log or journal of a database that is."""
        return any(is_under(path.removesuffix(suffix), self.owned_paths) for suffix in SIDECARS)

    def ships(self, path: str, checkpoint: int) -> bool:
        status = self.snapshots[checkpoint].get(self.physical_paths.get(path, ""))
        return bool(status and status.sha256) and self.is_owned(path) and not self.is_lock(path)

    def remove_session_state(self, path: str, data: bytes) -> bytes:
        return RECOVERY_ITEM.sub(b"", data) if basename(path) == "registrymodifications.xcu" else data

    def belongs_in_seed(self, physical_path: str) -> bool:
        path = self.mapping.get_home_path(physical_path)
        if path and self.is_owned(path):
            return not self.is_lock(path)
        if path and (is_under(path, (*DESKTOP_SERVICES, TRASH)) or self.is_lock(path)):
            return False
        if physical_path in self.opened_paths or self.is_named_in_title(path or physical_path, physical_path):
            return True
        return self.is_state_file(physical_path) or is_under(physical_path, self.selected_roots)

    def list_unshippable(self, checkpoint: int) -> dict[str, str]:
        causes = {}
        for physical_path, cause in self.omitted_files.items():
            if self.belongs_in_seed(physical_path):
                causes[self.mapping.get_home_path(physical_path) or physical_path] = cause
        for physical_path, status in self.snapshots[checkpoint].items():
            if status.type not in ("file", "symlink") or not self.belongs_in_seed(physical_path):
                continue
            path = self.mapping.get_home_path(physical_path)
            if status.type == "symlink":
                # The target of a recorded alias ships in its place.
                if self.mapping.resolve_links(physical_path) == physical_path:
                    causes[path or physical_path] = "it is a symbolic link, whose target the capture does not record"
            elif not path:
                causes[physical_path] = "it is outside the home"
            elif self.physical_paths[path] != physical_path:
                causes[physical_path] = f"its path under the home, {path}, belongs to {self.physical_paths[path]}"
            elif not status.sha256:
                causes[path] = "the capture did not keep its bytes"
        return causes | self.list_duplicate_aliases(checkpoint)

    def list_duplicate_aliases(self, checkpoint: int) -> dict[str, str]:
        """Return each alias whose files ship under the name of another alias, with the cause."""
        causes = {}
        for alias in self.mapping.aliases:
            name = self.mapping.choose_name(alias)
            shipped_name = self.mapping.get_home_path(alias.physical)
            has_entries = any(is_under(entry, [alias.physical]) for entry in self.snapshots[checkpoint])
            if name and name != shipped_name and has_entries:
                causes[name] = f"it is another name for ~/{shipped_name}, and the seed has the files only there"
        return causes

    def list_changes(self, path: str, checkpoints: range) -> list[int]:
        """Return the indexes among `checkpoints` at which `path`, its log or its journal changed."""
        physical_paths = {self.physical_paths.get(path, "") + suffix for suffix in ("", *SIDECARS)}
        return [index for index in checkpoints if physical_paths & self.changed_paths[index]]

    def recorded_at(self, path: str, checkpoint: int) -> str:
        return self.checkpoints[max(self.list_changes(path, range(checkpoint + 1)), default=0)][0]

    def is_complete(self, checkpoint: int) -> bool:
        return self.state.checkpoints[checkpoint].is_complete

    def has_changed(self, path: str, seed: int, end: int) -> bool:
        return bool(self.list_changes(path, range(seed + 1, end + 1))) and super().has_changed(path, seed, end)
