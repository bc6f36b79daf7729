"""The files that a bundle's home starts with, and what an author should know about them."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.roles import DCONF_DATABASE
from pytest_rea.captures.withheld_files import NAMING_ADVICE, WithheldFiles
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.seeding import dconf_database, dump_dconf_keys, rewrite_home_file
from pytest_rea.grading.evidence_paths import is_evidence_path
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.views.archive import Archive
from pytest_rea.views.formats import ZIP_MAGIC, unpacked
from pytest_rea.views.limits import WHOLE, Unreadable

DCONF_GROUP = re.compile(r"^\[(.+)\]\n(?:[^\[\n].*\n|\n)*", re.MULTILINE)
PRIVATE_DIRECTORIES = {".cache", "cache", "cache2", "code cache", "gpucache", "indexeddb", "local storage", "cookies"}


class Seed(NamedTuple):
    files: dict[str, bytes]
    scrubbed: list[str]
    # Each file that belongs in the seed and is not in it, with the cause.
    unseeded: dict[str, str]
    dconf_groups: int
    # Each sign-in file that is left out, and each that ships because the author named it, with why it is one.
    withheld: dict[str, str]
    exposed: dict[str, str]

    @property
    def warnings(self) -> list[str]:
        warnings = [f"{path} is not in the seed: {cause}" for path, cause in self.unseeded.items()]
        warnings += [f"{path} is withheld, since {reason}; {NAMING_ADVICE}" for path, reason in self.withheld.items()]
        for path, reason in self.exposed.items():
            warnings.append(f"{path} ships although {reason}, since the capture, a check or rea.toml names it")
        if private := [path for path in self.files if PRIVATE_DIRECTORIES & set(path.lower().split("/"))]:
            warnings.append(f"the seed holds caches or web storage, which may be private, such as {private[0]}")
        return warnings


def list_application_keys(capture: Capture) -> list[str]:
    """Return the application's groups in the settings database that the whole desktop shares."""
    database = capture.seed.read(DCONF_DATABASE)
    if database is None or capture.application is None:
        return []
    groups = DCONF_GROUP.finditer(dump_dconf_keys(database))
    return [group[0] for group in groups if capture.application.names & set(group[1].lower().split("/"))]


# It runs dconf three times, and the variants of a family usually have the same database.
@lru_cache(maxsize=8)
def scrub_dconf_database(database: bytes, host: Host) -> tuple[bytes, int]:
    """Return `database` without the names of `host`, and the number of its groups."""
    group_count = 0
    with suppress(DesktopError):
        group_count = len(DCONF_GROUP.findall(dump_dconf_keys(database)))
    return rewrite_home_file(DCONF_DATABASE, database, HostRewriter([host])), group_count


def gather_seed(capture: Capture, withheld_files: WithheldFiles) -> Seed:
    shipped, rewrite_hosts = capture.shipped_seed, capture.shipped_seed.rewrite_hosts
    files, scrubbed, dconf_groups = {}, [], 0
    unseeded = dict(capture.recording.list_unshippable(capture.seed_index))
    withheld: dict[str, str] = {}
    exposed: dict[str, str] = {}
    for path in shipped.paths():
        if reason := withheld_files.get_reason(path):
            (withheld if path in withheld_files else exposed)[path] = reason
    for path in capture.seed.paths():
        if path in withheld_files or is_evidence_path(path):
            continue
        try:
            data = shipped.read(path)
            if data is not None:
                if path == DCONF_DATABASE:
                    data, dconf_groups = scrub_dconf_database(data, capture.host)
                files[path] = data
                scrubbed += [path] * (data != capture.seed.read(path))
            elif path == DCONF_DATABASE and (groups := list_application_keys(capture)):
                keys, dconf_groups = "".join(groups), len(groups)
                files[path] = dconf_database(rewrite_hosts(keys))
                scrubbed += [path] * (rewrite_hosts(keys) != keys)
        except (Unreadable, DesktopError) as error:
            unseeded[path] = str(error)
    return Seed(files, scrubbed, unseeded, dconf_groups, withheld, exposed)


def contains_host_name(data: bytes, host: Host) -> bool:
    """Return whether `data`, or its unpacked content, contains the home path or the name of `host`."""
    patterns = []
    if host.home and host.home.rstrip("/") not in ("", SHIPPED_HOST.home):
        patterns.append(re.escape(host.home.rstrip("/")) + r"(?![\w.@+~-])")
    if host.hostname and host.hostname != SHIPPED_HOST.hostname:
        patterns.append(re.escape(host.hostname))
    if not patterns:
        return False
    contents = [data]
    with suppress(Unreadable):
        contents = [data := unpacked(data, WHOLE)]
        if data.startswith(ZIP_MAGIC):
            archive = Archive(data, WHOLE)
            contents += map(archive.read, archive.files)
    pattern = re.compile("|".join(patterns).encode(errors="replace"))
    # Without its zero bytes, UTF-16 reads as ASCII.
    return any(pattern.search(content) or pattern.search(content.replace(b"\0", b"")) for content in contents)
