"""The parts of REA's capture.json that this package reads. Their paths are absolute."""

from typing import Annotated

from pydantic import ConfigDict, Field

from pytest_rea.models import StoredModel


class ReaModel(StoredModel):
    """An object that REA wrote. Unknown keys are ignored, since each revision of REA adds some."""

    model_config = ConfigDict(extra="ignore")


class PathEntry(ReaModel):
    path: str


class HostFacts(ReaModel):
    home: str
    user: str | None = None
    hostname: str | None = None


class DesktopEntry(ReaModel):
    id: str | None = None
    name: str | None = None
    startup_wm_class: str | None = None


class Package(ReaModel):
    kind: str
    name: str | None
    version: str | None
    # The lines of `apt-cache policy` that offer the installed version.
    sources: list[str] = Field(default_factory=list)
    # The Origin field of each source's release file. The oldest captures lack it.
    source_origins: list[str | None] | None = None
    package_lists_present: bool | None = None


class ApplicationFacts(ReaModel):
    desktop_entry: DesktopEntry | None
    argv: list[str]
    working_directory: str
    # The directory to which an `env -C` at the start of `argv` changed.
    application_working_directory: str | None = None
    executable: PathEntry
    package: Package
    state_directories: list[PathEntry]


class WindowMatch(ReaModel):
    window_class: str | None = Field(default=None, alias="class")
    instance: str | None = None


class Window(ReaModel):
    titles: list[str]
    # False for the window of another program.
    application: bool


class SessionFacts(ReaModel):
    window_match: WindowMatch | None
    windows: list[Window]
    opened_files: list[PathEntry]


class FileStatus(ReaModel):
    # "file", "directory", "symlink" or "other".
    type: str
    # None if the capture did not retain the bytes.
    sha256: str | None = None


class PathChange(PathEntry):
    before: FileStatus | None
    after: FileStatus | None
    in_state_directory: bool
    opened_by_application: bool


class RetainedFile(PathEntry):
    sha256: str


class Checkpoint(ReaModel):
    name: str
    changes: list[PathChange]
    retained: list[RetainedFile] = Field(default_factory=list)
    truncated: bool = False
    unreadable_directories: int = 0
    # None if the capture is older than this counter.
    unchecked_paths: int | None = None
    unconfirmed_changes: int = 0

    @property
    def is_complete(self) -> bool:
        """Whether the recorder examined every path of the home."""
        return not (self.truncated or self.unreadable_directories or self.unchecked_paths or self.unconfirmed_changes)


class SelectedPath(PathEntry):
    # `path` with its symbolic links resolved.
    physical: str


class OmittedFile(PathEntry):
    reason: str = "no reason recorded"


class NonFile(PathEntry):
    type: str


class StateFacts(ReaModel):
    # The directories that the recorder walked, starting with the home.
    roots: list[str] = Field(default_factory=list)
    content_roots: list[str]
    # The application's state directories with their symbolic links resolved, in the same order.
    state_directories: list[str] | None = None
    selected_paths: list[SelectedPath] | None = None
    excluded: list[str] | None = None
    omitted_content: list[OmittedFile]
    baseline_non_files: list[NonFile] = Field(default_factory=list)
    checkpoints: Annotated[list[Checkpoint], Field(min_length=1)]


class CaptureFacts(ReaModel):
    host: HostFacts
    application: ApplicationFacts
    session: SessionFacts
    state: StateFacts


class Envelope(ReaModel):
    evidence_id: str | None = None
    normalized_result: CaptureFacts
