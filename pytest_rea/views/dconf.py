"""The keys of a dconf database, as the `dconf` program spells them. Checks use the `settings` reading instead."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Set as AbstractSet
from pathlib import Path

from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.views.formats import DCONF_MAGIC
from pytest_rea.views.limits import Unreadable
from pytest_rea.views.text import keyfile_view, split_lines

COMMAND_VARIABLE = "REA_DCONF_COMMAND"
TIMEOUT_SECONDS = 30


def dump(database: bytes) -> str:
    """What `dconf dump /` prints for a private copy. It needs no session bus."""
    if not database.startswith(DCONF_MAGIC):
        raise Unreadable("it is no dconf database")
    command = os.environ.get(COMMAND_VARIABLE) or "dconf"
    with tempfile.TemporaryDirectory(prefix="rea-") as directory:
        Path(directory, "user").write_bytes(database)
        Path(directory, "profile").write_text(f"file-db:{directory}/user\n")
        private = {"HOME": directory, "XDG_RUNTIME_DIR": directory, "DCONF_PROFILE": f"{directory}/profile"}
        try:
            done = subprocess.run(
                [*([command] if Path(command).is_file() else shlex.split(command)), "dump", "/"],
                env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"} | private,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                text=True,
                encoding="utf-8",
            )
        except subprocess.TimeoutExpired:
            raise Unreadable(
                record_machine_fault(f"{command} did not answer within {TIMEOUT_SECONDS} seconds")
            ) from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise Unreadable(
                record_machine_fault(f"{command} cannot be run ({cause}); install dconf-cli or set {COMMAND_VARIABLE}")
            ) from None
    # Given a damaged database, dconf warns, prints no keys and still succeeds.
    if done.returncode or "dconf-WARNING" in done.stderr:
        cause = done.stderr.strip().rpartition(": ")[2].replace(directory, "") or f"exit status {done.returncode}"
        raise Unreadable(record_machine_fault(f"{command} could not read it: {cause}"))
    return done.stdout


def application_groups(database: bytes, names: AbstractSet[str]) -> dict[str, dict[str, str]]:
    """The groups with one of an application's lowercase names as a segment of their path."""
    groups = (keyfile_view(split_lines(dump(database))) or {}).get("groups", {})
    return {path: keys for path, keys in groups.items() if not names.isdisjoint(path.lower().split("/"))}
