"""`.rea-host.json`: the host on which a home was used.

Applications write the home's path and the host's name into files, and grading must not count that as a change.
An agent can write the file too, so it is believed only as far as it could have come from an unconfined episode and
could not hide an edit. A sandboxed episode has the recording's own host, and does not depend on the file.
"""

import json
import re
import socket
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.scrub import rewrite_file
from pytest_rea.errors import ReaError
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.models import StoredModel, parse_model, restrict_to
from pytest_rea.views.files import Files, FolderFiles
from pytest_rea.views.limits import Unreadable
from pytest_rea.writing import write_whole

FORMAT = "pytest-rea.host/1"
HOST_FILE = ".rea-host.json"
MAX_BYTES = 10_000
HOST_PATTERN = re.compile(r"([^\s@:/]+)@([^\s@:/]+)(?::(/.+))?")
# The home of an unconfined episode, in a directory from `tempfile.mkdtemp`.
SCRATCH_HOME = re.compile(r"(/[^/\n]+)*/rea-[a-z0-9_]{8}/home")
# The application's account in a bundle's image.
IMAGE_USER = "rea"
# Stands in for a name in order to find where the name occurs.
PROBE_NAME = "rea-probe"

# A numeric user id may be written as a number.
HostPart = Annotated[str, BeforeValidator(str)]


class HostFile(StoredModel):
    """The contents of `.rea-host.json`. Other keys are ignored."""

    model_config = ConfigDict(extra="ignore")

    format: Annotated[str, restrict_to([FORMAT])]
    home: HostPart
    user: HostPart
    hostname: HostPart


def parse_host(text: str) -> Host:
    """Parse `USER@HOST` or `USER@HOST:/HOME`. The home defaults to `/home/USER`."""
    match = HOST_PATTERN.fullmatch(text)
    if match is None:
        raise ReaError(f"{text[:60]!r} is not a host: give USER@HOST or USER@HOST:/HOME, such as ada@studio-7")
    user, hostname, home = match.groups()
    return Host(home or f"/home/{user}", user, hostname)


def write_host_file(home: Path, host: Host) -> None:
    """Record in the directory `home` that it was used on `host`."""
    host_file = HostFile(format=FORMAT, **host._asdict())
    write_whole(home / HOST_FILE, json.dumps(host_file.model_dump(), indent=2) + "\n")


def read_host_file(home: FolderFiles, image_home: str | None = None) -> Host | None:
    """Return the host in the `.rea-host.json` of `home`, or None unless an unconfined episode could have it.

    Such an episode has a scratch home, or else runs in a bundle's image, whose home is `image_home`.
    """
    try:
        data = FolderFiles(home.root, MAX_BYTES).read(HOST_FILE)
        if data is None:
            return None
        stored = parse_model(HostFile, json.loads(data), HOST_FILE)
        host = parse_host(f"{stored.user}@{stored.hostname}:{stored.home}")
    except Unreadable, ReaError, ValueError, RecursionError:
        return None
    is_in_image = (stored.home, stored.user) == (image_home, IMAGE_USER)
    return host if is_in_image or SCRATCH_HOME.fullmatch(stored.home) else None


def read_if_possible(files: Files, path: str) -> bytes | None:
    try:
        return files.read(path)
    except Unreadable:
        return None


def mentions_hostname(path: str, data: bytes, hostname: str, except_user: str | None = None) -> bool:
    """Return whether the file `data` contains `hostname`, other than in `except_user@hostname`."""
    rewriter = HostRewriter([Host(None, except_user, hostname)], Host(None, except_user, PROBE_NAME))
    # The longest spelling wins, so a login that is replaced by itself hides its host name.
    rewriter.replacements = {spelling: spelling for spelling in rewriter.spellings} | {hostname: PROBE_NAME}
    if rewrite_file(path, data, rewriter) != data:
        return True
    # `rewrite_file` skips binary files, such as databases, whose text grading does compare.
    text = data.decode("latin-1")
    return rewriter(text) != text


def could_hide_edit(hostname: str, home: FolderFiles, capture: Capture) -> bool:
    """Return whether taking `hostname` for the host's name could equate it with other content of the recording.

    Grading maps every host's name to `localhost`. That is harmless where the recording has a name only in a login
    (`user@host`). The recording's name alone may be content or a stamp, so only this machine's name may replace it.
    """
    ambiguous_hosts = [SHIPPED_HOST._replace(user=None)]
    if capture.host.hostname == SHIPPED_HOST.hostname:
        ambiguous_hosts = [capture.host]
    elif capture.host.hostname and hostname != socket.gethostname():
        ambiguous_hosts.append(capture.host)
    for files in (capture.seed, capture.end):
        for path in files.paths():
            current = read_if_possible(home, path)
            # A file that is missing here may have been renamed.
            if current is not None and not mentions_hostname(path, current, hostname):
                continue
            recorded = read_if_possible(files, path) or b""
            if any(mentions_hostname(path, recorded, str(host.hostname), host.user) for host in ambiguous_hosts):
                return True
    return False


def read_hosts(home: FolderFiles, capture: Capture) -> list[Host]:
    """Return the current path of `home` as a host, followed by what is credible of its `.rea-host.json`."""
    declared_home = capture.recording.session_settings.home
    hosts = [Host(home.root), Host(declared_home)] if declared_home else [Host(home.root)]
    host = read_host_file(home, declared_home or str(SHIPPED_HOST.home))
    if host is None:
        return hosts
    if could_hide_edit(str(host.hostname), home, capture):
        host = Host(host.home)
    return [*hosts, host]
