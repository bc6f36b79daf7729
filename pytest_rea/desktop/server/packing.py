"""Packing a home as a ZIP archive that contains a listing, and each file's content under its SHA-256."""

import hashlib
import io
import json
import zipfile
from collections.abc import Sequence
from typing import Annotated, Final, Literal

from pydantic import Field

from pytest_rea.captures.roles import is_under
from pytest_rea.desktop.live_home import LiveHome
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY
from pytest_rea.grading.host_names import Host
from pytest_rea.models import HomePath, Sha256, StoredModel
from pytest_rea.views.files import NotAFile, layout_in
from pytest_rea.views.formats import SIDECARS
from pytest_rea.views.limits import MIB, Unreadable
from pytest_rea.views.setup_changes import hide_setup_changes

FORMAT: Final = "pytest-rea.home/1"
# verify.py uses the same name.
PACKED_HOME = "home.zip"
LISTING_FILE = "home.json"
MAX_HOME_BYTES = 256 * MIB


class HostRecord(StoredModel):
    """The stored form of a `Host`."""

    home: str | None
    user: str | None
    hostname: str | None


class HomeListing(StoredModel):
    """Everything that a check can read from a home, except the content of its files."""

    format: Literal["pytest-rea.home/1"]
    host: HostRecord
    # The owned paths. A hidden path is listed only if it is under one of them.
    roots: list[HomePath]
    files: dict[HomePath, Sha256]
    folders: list[HomePath]
    modes: dict[HomePath, Annotated[int, Field(ge=0, le=0o777)]]
    # The error for each file that could not be read, such as one over the size limit.
    unreadable: dict[HomePath, str]
    # The error for each path that is not a regular file, such as a pipe or a link out of the home.
    irregular: dict[HomePath, str]
    # The reason for each file or directory that was omitted. A check that reads one cannot be evaluated again.
    gaps: dict[HomePath, str]

    def serialize(self) -> bytes:
        """Return the listing as canonical JSON, so that equal homes have equal digests."""
        return json.dumps(self.model_dump(), indent=1, sort_keys=True).encode()


def is_in_scope(path: str, roots: Sequence[str]) -> bool:
    """Return whether `path` is packed: it is under `roots`, or is visible and so may be the agent's misplaced work."""
    return not is_hidden_path(path) or is_under(path, roots)


def pack_home(home: LiveHome, owned_paths: Sequence[str], host: Host, max_bytes: int = MAX_HOME_BYTES) -> bytes:
    """Return the archive of the visible files, the evidence and the `owned_paths` of `home`.

    Args:
        home: The files to pack.
        owned_paths: The paths that checks can read. They are packed first, with their database sidecars.
        host: The home path, user and host name that the files may mention.
        max_bytes: The limit on the total content. A file that would exceed it is listed as a gap.
    """
    roots = [path + suffix for path in owned_paths for suffix in ("", *SIDECARS)]
    roots.append(EVIDENCE_DIRECTORY)
    graded_home = hide_setup_changes(home)
    paths = [path for path in graded_home.paths() if is_in_scope(path, roots)]
    paths.sort(key=lambda path: not is_under(path, roots))
    files, unreadable, irregular, gaps = {}, {}, {}, {}
    blobs: dict[str, bytes] = {}
    remaining_bytes = max_bytes
    for path in paths:
        try:
            data = graded_home.read(path)
        except NotAFile as error:
            irregular[path] = str(error)
            continue
        except Unreadable as error:
            unreadable[path] = str(error)
            continue
        if data is None:
            continue
        if len(data) > remaining_bytes:
            gaps[path] = f"the home is over the limit of {max_bytes // MIB} MiB"
            continue
        remaining_bytes -= len(data)
        digest = hashlib.sha256(data).hexdigest()
        files[path] = digest
        blobs[digest] = data
    for link in home.list_directory_links():
        if is_in_scope(link, roots) or any(is_under(root, [link]) for root in roots):
            gaps[link] = "it is a link to a directory"
    layout = layout_in(graded_home)
    listing = HomeListing(
        format=FORMAT,
        host=HostRecord(**host._asdict()),
        roots=roots,
        files=files,
        folders=sorted(path for path in layout.folders if is_in_scope(path, roots)),
        modes={path: mode for path, mode in layout.modes.items() if is_in_scope(path, roots)},
        unreadable=unreadable,
        irregular=irregular,
        gaps=gaps,
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {LISTING_FILE: listing.serialize(), **blobs}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()
