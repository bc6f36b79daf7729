"""The files that an episode adds under `.rea/` in the home that is graded.

They exist only in this process, so no application can read or write them.
"""

from collections.abc import Callable, Mapping

from pytest_rea.captures.roles import is_home_path
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY, is_evidence_path
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.views.limits import Unreadable
from pytest_rea.views.setup_changes import hide_setup_changes

# Returns the current content of its files, by their paths relative to `.rea/`.
type EvidenceProvider = Callable[[], Mapping[str, bytes]]


class Evidence:
    """The providers of one session. Each is called whenever the home is graded, saved, served or recorded."""

    def __init__(self) -> None:
        self.providers: list[EvidenceProvider] = []
        # The snapshots of finished turns, by path relative to the home.
        self.snapshots: list[MemoryFiles] = []

    def add_provider(self, provider: EvidenceProvider) -> None:
        """Register `provider`. It may be called from any thread, and after the application has exited."""
        self.providers.append(provider)

    def collect_files(self) -> MemoryFiles:
        """Call every provider, and return their files and the snapshots, by their paths relative to the home."""
        files: dict[str, bytes | Unreadable] = {}
        directories: list[str] = []
        modes: dict[str, int] = {}
        for snapshot in self.snapshots:
            files.update(snapshot.contents)
            directories += snapshot.stated.empty_folders
            modes.update(snapshot.stated.modes)
        for provider in self.providers:
            for path, data in provider().items():
                if not is_home_path(path):
                    raise ValueError(f"the evidence path {path!r} must be relative to {EVIDENCE_DIRECTORY}/")
                files[f"{EVIDENCE_DIRECTORY}/{path}"] = data
        return MemoryFiles(files, DeclaredLayout(directories, modes))

    def overlay_files(self, home_files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return `home_files` with the providers' files instead of whatever it has under `.rea/`.

        The changes of setup commands are reverted, as they are for grading.
        """
        own_files = {path: data for path, data in home_files.items() if not is_evidence_path(path)}
        contents = self.collect_files().contents
        evidence_files = {path: data for path, data in contents.items() if isinstance(data, bytes)}
        home = hide_setup_changes(MemoryFiles(own_files | evidence_files))
        return {path: home.read(path) or b"" for path in home.paths()}
