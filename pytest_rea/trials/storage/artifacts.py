"""Converting the home archive and the action log of a server to blobs that do not contain the API key."""

import copy
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pytest_rea.bundles.verifier_client import GRADED_DIGESTS, PACKED_HOME
from pytest_rea.desktop.server.packing import LISTING_FILE, HomeListing
from pytest_rea.trials.redaction import Redaction
from pytest_rea.trials.storage.actions import split_action_log
from pytest_rea.trials.storage.blob_store import MissingArtifact, compute_sha256, parse_artifact
from pytest_rea.views.archive import Archive, gunzip
from pytest_rea.views.formats import GZIP_MAGIC, ZIP_MAGIC
from pytest_rea.views.limits import WHOLE, Unreadable

KEY_IN_FILE = "it holds the API key"


class RawArtifacts(NamedTuple):
    """The server's output before redaction."""

    packed_home: bytes | None = None
    # The digest of each file at the time of grading. Empty if the run was not graded.
    graded_digests: Mapping[str, str] = {}
    action_log: bytes | None = None


class StoredArtifacts(NamedTuple):
    """Redacted artifacts, as plain data that a worker can send to the machine with the results directory."""

    # The digests of the home listing and the action log.
    home: str | None
    actions: str | None
    blobs: Mapping[str, bytes]


def read_raw_artifacts(homes_directory: Path, recordings_directory: Path) -> RawArtifacts:
    """Read the files that a run wrote to the directories in `REA_HOMES` and `REA_RECORDINGS`."""
    packed_home = action_log = None
    graded_digests = {}
    if (homes_directory / PACKED_HOME).is_file():
        packed_home = (homes_directory / PACKED_HOME).read_bytes()
    if (homes_directory / GRADED_DIGESTS).is_file():
        graded_digests = json.loads((homes_directory / GRADED_DIGESTS).read_bytes())
    if log_file := next(recordings_directory.glob("actions-*.json"), None):
        action_log = log_file.read_bytes()
    return RawArtifacts(packed_home, graded_digests, action_log)


def iterate_decompressed(data: bytes) -> Iterator[bytes]:
    """Yield `data`, its content if it is gzip data, and its entries if it is a ZIP archive."""
    yield data
    with suppress(Unreadable):
        if data.startswith(GZIP_MAGIC):
            data = gunzip(data, WHOLE)
            yield data
        if data.startswith(ZIP_MAGIC):
            archive = Archive(data, WHOLE)
            yield from map(archive.read, archive.zip.infolist())


def unpack_home(packed_home: bytes) -> tuple[HomeListing, dict[str, bytes]]:
    """Return the listing in a home archive, and its files by digest. Raises `MissingArtifact` if it is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed_home)) as archive:
            listing = parse_artifact(HomeListing, archive.read(LISTING_FILE), "the server's home listing")
            return listing, {digest: archive.read(digest) for digest in listing.files.values()}
    except (zipfile.BadZipFile, KeyError) as error:
        raise MissingArtifact(f"the server's home archive is damaged: {error}") from None


def filter_home(
    packed_home: bytes, graded_digests: Mapping[str, str], redaction: Redaction
) -> tuple[HomeListing, dict[str, bytes]]:
    """Unpack a home, and record as a gap each file that contains the API key or changed after grading.

    Raises:
        MissingArtifact: The archive is damaged, or a path contains the API key.
    """
    listing, blobs = unpack_home(packed_home)
    gaps = dict(listing.gaps)
    for path, digest in listing.files.items():
        if redaction.pieces and any(map(redaction.is_in, iterate_decompressed(blobs[digest]))):
            gaps[path] = KEY_IN_FILE
        elif graded_digests.get(path, digest) != digest:
            gaps[path] = "it changed after it was graded"
    listed_paths = {*listing.files, *listing.unreadable, *listing.irregular, *gaps}
    for path in graded_digests.keys() - listed_paths:
        gaps[path] = "it was removed after it was graded"
    files = {path: digest for path, digest in listing.files.items() if path not in gaps}
    listing = copy.replace(listing, files=files, gaps=gaps)
    if redaction.is_in(listing.serialize()):
        raise MissingArtifact("a path in the home contains the API key")
    return listing, {digest: blobs[digest] for digest in files.values()}


def prepare_artifacts(raw: RawArtifacts, redaction: Redaction) -> StoredArtifacts:
    """Return the blobs to store for a run. An artifact that cannot be stored is omitted, and the verdict stands."""
    blobs: dict[str, bytes] = {}

    def add_blob(data: bytes) -> str:
        digest = compute_sha256(data)
        blobs[digest] = data
        return digest

    home_digest = actions_digest = None
    # A key in a file was also on the screen, even if no single action contains it.
    are_screens_safe = raw.packed_home is None
    if raw.packed_home:
        with suppress(MissingArtifact):
            listing, files = filter_home(raw.packed_home, raw.graded_digests, redaction)
            blobs.update(files)
            home_digest = add_blob(listing.serialize())
            are_screens_safe = KEY_IN_FILE not in listing.gaps.values()
    if raw.action_log:
        with suppress(MissingArtifact):
            log, screens = split_action_log(raw.action_log, redaction, with_screens=are_screens_safe)
            blobs.update(screens)
            actions_digest = add_blob(log.serialize())
    return StoredArtifacts(home_digest, actions_digest, blobs)
