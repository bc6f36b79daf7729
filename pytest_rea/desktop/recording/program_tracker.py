"""Finds the programs that run during a recording, and the Debian packages that provide them."""

import contextlib
import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from pytest_rea.desktop.applications.dpkg import find_owners, list_dependencies, read_installed_packages
from pytest_rea.desktop.applications.entries import get_installed_entries
from pytest_rea.desktop.processes.programs import DESKTOP_PACKAGES
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.x11.windows import open_windows
from pytest_rea.sandbox.mounts import SYSTEM_PATHS, is_within, list_directory
from pytest_rea.sandbox.unconfined import Unconfined

# Every program name in PATH is a link to this script, so that even the shortest run is seen. It logs the program that
# the name stands for, and replaces itself with that.
SHIM_SCRIPT = """\
#!/bin/bash -p
name=${{0##*/}}
IFS=:
set -f
for directory in $PATH; do
    if [[ $directory != {shim_directory} && -f $directory/$name && -x $directory/$name ]]; then
        printf '%s\\0' "$directory/$name" >>{log_file}
        exec -a "$name" "$directory/$name" "$@"
    fi
done
echo "$name: command not found" >&2
exit 127
"""


class UsedSoftware(NamedTuple):
    # Without those that an image has anyway.
    packages: list[str]
    unpackaged_programs: list[str]


class ProgramTracker:
    """A `Service` that logs what is started through PATH. `sample` adds what is started by a path, if it still runs."""

    commands: Sequence[Sequence[str]] = ()

    def __init__(self) -> None:
        self.programs: set[str] = set()
        self.window_classes: set[str] = set()
        self._titles: list[str] = []

    @contextlib.contextmanager
    def run(self, session: Session) -> Iterator[None]:
        self._session = session
        directory = f"{session.sandbox.scratch_directory}/tracker"
        outer_directory = session.sandbox.get_outer_path(directory)
        (outer_directory / "bin").mkdir(parents=True)
        script = SHIM_SCRIPT.format(
            shim_directory=shlex.quote(f"{directory}/bin"), log_file=shlex.quote(f"{directory}/log")
        )
        (outer_directory / "shim").write_text(script, encoding="utf-8")
        (outer_directory / "shim").chmod(0o755)
        for name in list_program_names(session):
            (outer_directory / "bin" / name).symlink_to("../shim")
        with (outer_directory / "log").open("x+b") as self._log:
            session.sandbox.transfer_ownership(directory)
            session.environment["PATH"] = f"{directory}/bin:{session.environment['PATH']}"
            yield

    def sample(self) -> None:
        """Note the programs and the windows that the session has now."""
        self._log.seek(0)
        self.programs.update(map(os.fsdecode, self._log.read().split(b"\0")[:-1]))
        for process in self._session.list_application_processes():
            with contextlib.suppress(psutil.Error):
                self.programs.add(process.exe())
                # An interpreter has its script among its first arguments.
                self.programs.update(filter(is_installed_script, process.cmdline()[1:3]))
        if (titles := self._session.titles()) != self._titles:
            self._titles = titles
            self.window_classes.update(window.window_class.lower() for window in open_windows(self._session))

    def find_used_software(self, known_packages: Collection[str]) -> UsedSoftware:
        """Return what was used beyond `known_packages` and their dependencies."""
        private_directories = [Path(self._session.inner_home), Path(self._session.sandbox.scratch_directory)]
        programs = {path for path in self.programs if path.startswith("/") and os.path.isfile(path)}  # noqa: PTH113
        programs = {path for path in programs if not is_within(Path(path), private_directories)}
        owners = find_owners(programs)
        installed_packages = read_installed_packages()
        used = set(owners.values())
        # The parts of a suite share one program, and differ in the class of their windows.
        for package, entries in get_installed_entries().items():
            if any(entry.window_class.lower() in self.window_classes for entry in entries):
                used.add(package)
        used = {name for name in used if name in installed_packages and not installed_packages[name].is_required}
        present = {*known_packages, *DESKTOP_PACKAGES}
        dependencies = {name: list_dependencies(name) for name in (*used, *present)}
        packages = []
        for name in sorted(used - present):
            # Of packages that depend on each other, each is kept.
            dependents = {other for other in dependencies if name in dependencies[other]}
            if dependents <= dependencies[name]:
                packages.append(name)
        return UsedSoftware(packages, sorted(programs - set(owners)) if installed_packages else [])


def list_program_names(session: Session) -> set[str]:
    """Return the names of the programs in the directories of PATH that the session can see."""
    directories = [Path(directory) for directory in session.environment["PATH"].split(":") if directory.startswith("/")]
    if not isinstance(session.sandbox, Unconfined):
        directories = [directory for directory in directories if is_within(directory, map(Path, SYSTEM_PATHS))]
    return {file.name for directory in directories for file in list_directory(directory)}


def is_installed_script(argument: str) -> bool:
    return argument.startswith(("/usr/", "/opt/")) and os.path.isfile(argument) and os.access(argument, os.X_OK)  # noqa: PTH113
