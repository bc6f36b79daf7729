"""Which stored files of a run are missing or damaged. That is part of the key of a cached comparison."""

from pathlib import Path

from pytest_rea.trials.storage.blob_store import BlobStore, MissingArtifact
from pytest_rea.trials.storage.homes import StoredHome


class BlobChecker:
    """Reads each blob once, however many runs refer to it."""

    def __init__(self) -> None:
        self.intact_blobs: set[tuple[Path, str]] = set()

    def is_intact(self, store: BlobStore, digest: str) -> bool:
        if (store.directory, digest) not in self.intact_blobs:
            try:
                store.read_blob(digest)
            except MissingArtifact:
                return False
            self.intact_blobs.add((store.directory, digest))
        return True

    def list_damaged(self, store: BlobStore, home: str | None, actions: str | None) -> list[str]:
        """Return the digests that `store` lacks, among the listing `home`, its files and the action log `actions`."""
        digests = [actions] if actions else []
        if home:
            try:
                digests += StoredHome(store, home).listing.files.values()
            except MissingArtifact:
                digests.append(home)
        return [digest for digest in digests if not self.is_intact(store, digest)]
