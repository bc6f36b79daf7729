"""A plain capture: one directory of files for each checkpoint, and an optional capture.json."""

from functools import cached_property
from pathlib import Path
from posixpath import basename

from pytest_rea.captures.browser_profiles import TABS_FILE
from pytest_rea.captures.capture import Application, Recording
from pytest_rea.captures.discovery import ATTEMPT_LABELS, CAPTURE_FILE, is_directory
from pytest_rea.captures.manifest import ApplicationFields, Manifest
from pytest_rea.captures.names import environment_name
from pytest_rea.captures.roles import DESKTOP_SERVICES, TRASH, Role, is_lock, is_under, outermost, owner_of
from pytest_rea.captures.services import ServiceDefinition, load_services
from pytest_rea.captures.session_settings import LAUNCHER_PROGRAM
from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import Layout, is_hidden_path
from pytest_rea.grading.evidence_paths import TURNS_DIRECTORY, is_conversation_path, is_evidence_path
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.temporary_files import LOCK_NAMES, is_backup, is_sibling_lock, is_sidecar
from pytest_rea.views.files import Files, FolderFiles, layout_in
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout, as_git_keeps, disk_layout
from pytest_rea.views.setup_changes import hide_setup_changes

# These belong to the desktop even if no capture.json names the application.
NEVER_STATE = (".cache", ".config/dconf", ".local/share/recently-used.xbel", TRASH)
DESKTOP_APPLICATION = Application("Desktop", "desktop", (LAUNCHER_PROGRAM,), LAUNCHER_PROGRAM, window_class="Tint2")


def build_application(fields: ApplicationFields) -> Application:
    """Return the application that `fields` describes, with an environment name derived from its program."""
    program = fields.command[0] if fields.command else fields.package or fields.title or ""
    environment = environment_name(program)
    return Application(
        title=fields.title or environment,
        environment=environment,
        command=tuple(fields.command),
        package=fields.package,
        version=fields.version,
        window_class=fields.window_class,
        window_title=fields.window_title,
    )


class CheckpointFiles(FolderFiles):
    """The directory of one checkpoint. Its file modes are those that a git checkout preserves."""

    @cached_property
    def layout(self) -> Layout:
        return self.stated.over(as_git_keeps(disk_layout(self.root)))

    def paths(self) -> list[str]:
        """Return every file. Raises `ReaError` if a subdirectory cannot be listed."""
        listing = self.list_entries()
        if listing.unreadable_directories:
            directory, cause = min(listing.unreadable_directories.items())
            raise ReaError(f"{Path(self.root, directory)}: the capture cannot be read: {cause}")
        # The capture's own checkpoints are its turns, even if this directory is a saved home.
        return [path for path in listing.files if not path.startswith(f"{TURNS_DIRECTORY}/")]


class PlainRecording(Recording):
    """The checkpoints in `directory`, with the roles that `manifest` assigns or that the paths imply."""

    records_whole_home = True

    def __init__(self, directory: Path, manifest: Manifest) -> None:
        self.directory = directory
        self.manifest = manifest
        self.write_delays = manifest.write_delays
        if manifest.application and manifest.application.model_fields_set:
            self.application = build_application(manifest.application)
        if manifest.desktop and not (self.application and self.application.command):
            self.application = DESKTOP_APPLICATION
        self.session_settings = manifest.get_session_settings()
        if programs := manifest.unpackaged_programs:
            self.export_problems = [
                f"used {', '.join(programs)}, which no Debian package provides, so an image would lack it. Use a "
                f"packaged program, or put it in the seed, and then remove unpackaged_programs from {CAPTURE_FILE}"
            ]
        if manifest.host:
            self.host = Host(manifest.host.home, manifest.host.user, manifest.host.hostname)
        self.host = self.host._replace(home=self.host.home or manifest.home)
        self.stated = {name: DeclaredLayout.from_json(layout.model_dump()) for name, layout in manifest.layouts.items()}
        self.checkpoints = [(name, hide_setup_changes(self.open_checkpoint(name))) for name in manifest.checkpoints]
        self.validate_layouts()

    def open_checkpoint(self, name: str) -> Files:
        if not is_directory(self.directory / name) and name not in self.manifest.empty_checkpoints:
            raise ReaError(
                f"{self.directory}: the checkpoint directory {name}/ is missing. Git stores no empty directory: if it "
                f'has no files, declare that in {CAPTURE_FILE} with "empty_checkpoints": ["{name}"]'
            )
        return CheckpointFiles(self.directory / name, stated=self.stated.get(name, EMPTY_DECLARED_LAYOUT))

    def load_services(self) -> list[ServiceDefinition]:
        return load_services(self.manifest.services, self.directory / CAPTURE_FILE, self.manifest.checkpoints)

    def validate_layouts(self) -> None:
        manifest_file = self.directory / CAPTURE_FILE
        for name, layout in self.stated.items():
            if name not in self.manifest.checkpoints and name.partition("/")[0] not in ATTEMPT_LABELS:
                raise ReaError(f"{manifest_file}: layouts names {name!r}, which is no checkpoint or attempt")
            for path in map(Path, layout.empty_folders):
                if any((self.directory / name / prefix).is_file() for prefix in (path, *path.parents)):
                    raise ReaError(f"{manifest_file}: {name}/{path} cannot be a directory: it is or is under a file")

    @cached_property
    def known_paths(self) -> set[str]:
        """The files of all checkpoints, except the response, which has a check of its own."""
        return {path for _, files in self.checkpoints for path in files.paths() if not is_conversation_path(path)}

    def is_lock(self, path: str) -> bool:
        if path in self.manifest.documents or path in self.manifest.state_paths:
            return False
        if "lock" not in path.lower() and "lck" not in path.lower():
            return False
        is_implied_document = not self.manifest.lists_files and not is_hidden_path(path)
        if is_implied_document and basename(path).lower() not in LOCK_NAMES:
            return is_sibling_lock(path, self.known_paths)
        return is_lock(path, self.known_paths, self.manifest.state_paths)

    def is_temporary(self, path: str) -> bool:
        return self.is_lock(path) or is_sidecar(path, self.known_paths) or is_backup(path, self.known_paths)

    def infer_role(self, path: str) -> Role:
        """Return the role of a file in a capture whose manifest lists no files."""
        if is_under(path, NEVER_STATE):
            return "shared_desktop"
        if self.is_temporary(path):
            return "supporting"
        return "application_state" if is_hidden_path(path) else "document"

    def get_role(self, path: str) -> Role:
        if is_evidence_path(path):
            return "application_state" if path == TABS_FILE else "document"
        if not self.manifest.lists_files:
            return self.infer_role(path)
        if path in self.manifest.documents:
            return "document"
        if path in self.manifest.state_paths:
            return "application_state"
        if is_sidecar(path, self.known_paths) and is_under(path.rpartition("-")[0], self.owned_paths):
            return "supporting"
        if not is_under(path, self.owned_paths):
            return "shared_desktop" if is_under(path, (*DESKTOP_SERVICES, TRASH)) else "unrelated"
        if self.is_temporary(path):
            return "supporting"
        if is_under(path, self.manifest.documents):
            return "document"
        return "application_state" if is_under(path, self.manifest.state_paths) else "supporting"

    @cached_property
    def roles(self) -> dict[str, Role]:
        return {path: self.get_role(path) for path in sorted(self.known_paths)}

    @cached_property
    def owned_paths(self) -> list[str]:
        if self.manifest.lists_files:
            documents = [*self.manifest.documents, *filter(is_evidence_path, self.known_paths)]
            documents = [path for path in documents if not is_conversation_path(path)]
            return outermost([*map(owner_of, documents), *self.manifest.state_paths])
        files = [path for path, role in self.roles.items() if role in ("document", "application_state")]
        return outermost(map(owner_of, [*files, *self.list_changed_directories()]))

    @property
    def named_files(self) -> list[str]:
        return self.manifest.documents

    def list_changed_directories(self) -> list[str]:
        """Return the visible directories that are empty at one checkpoint and absent at another."""
        layouts = [layout_in(files) for _, files in self.checkpoints]
        always_present = set.intersection(*(set(layout.folders) for layout in layouts))
        empty = {path for layout in layouts for path in layout.empty_folders()}
        return [path for path in empty - always_present if not is_hidden_path(path)]

    def ships(self, path: str, checkpoint: int) -> bool:
        return not self.is_lock(path) and not is_conversation_path(path)

    def list_unshippable(self, checkpoint: int) -> dict[str, str]:
        links = FolderFiles(self.directory / self.manifest.checkpoints[checkpoint]).list_entries().other_links
        cause = "it is a symbolic link to a directory or to nothing; replace it with the files that it refers to"
        return {path: cause for path in links if not self.is_lock(path)}
