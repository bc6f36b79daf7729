"""The home that a run produced, read from the blob store through the same interface as a directory."""

from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.server.packing import HomeListing, is_in_scope
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.host_names import Host
from pytest_rea.trials.storage.blob_store import BlobStore, MissingArtifact, parse_artifact
from pytest_rea.views.files import NotAFile
from pytest_rea.views.limits import Unreadable


class StoredHome:
    """Implements `Files` for the listing with the given digest.

    Reading a path that was not stored raises `MissingArtifact`, so that no check treats it as absent.
    """

    def __init__(self, store: BlobStore, digest: str) -> None:
        self.store = store
        self.listing = parse_artifact(HomeListing, store.read_blob(digest), f"the home listing {digest}")
        self.host = Host(**self.listing.host.model_dump())
        self.layout = Layout(set(self.listing.folders), self.listing.modes)

    def paths(self) -> list[str]:
        """Return the path of every file that the home had, whether or not its content was stored."""
        listing = self.listing
        omitted_files = listing.gaps.keys() & self.layout.get_file_modes().keys()
        return sorted({*listing.files, *listing.unreadable, *listing.irregular, *omitted_files})

    def require_in_scope(self, path: str) -> None:
        """Raise `MissingArtifact` if `path` is hidden and the task did not own it at the time of the run."""
        if not is_in_scope(path, self.listing.roots):
            raise MissingArtifact(f"{path} was not kept: the task did not own it when the trial ran")

    def read(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if the home had no such file.

        Raises:
            MissingArtifact: `path` was not stored.
            Unreadable: Reading `path` from the original home raised the same error.
        """
        self.require_in_scope(path)
        listing = self.listing
        for omitted_path, reason in listing.gaps.items():
            if is_under(path, [omitted_path]):
                raise MissingArtifact(f"{omitted_path} was not kept: {reason}")
        if path in listing.files:
            return self.store.read_blob(listing.files[path])
        if path in listing.unreadable:
            raise Unreadable(listing.unreadable[path])
        if path in self.layout.folders:
            raise NotAFile("the path is a folder, not a file")
        for irregular_path, reason in listing.irregular.items():
            if is_under(path, [irregular_path]):
                raise NotAFile(reason)
        return None
