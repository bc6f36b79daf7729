"""Queries of the Debian package database. On a machine without dpkg, no package is installed."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from functools import cache
from posixpath import basename, dirname
from typing import NamedTuple

from pytest_rea.desktop.processes.programs import MissingProgram, build_base_environment

PACKAGE_FORMAT = "${db:Status-Status}\t${Package}\t${Version}\t${source:Package}\t${Priority} ${Essential}\t"
PACKAGE_FORMAT += "${Pre-Depends},${Depends}\n"


class Package(NamedTuple):
    version: str
    source: str
    # Whether every Debian system has it.
    is_required: bool
    # Without those that have alternatives, since another machine may have chosen a different one.
    dependencies: list[str]
    # With them.
    possible_dependencies: list[str]


def query_dpkg(*arguments: str) -> list[str]:
    """Return the output lines of dpkg-query, which exits with status 1 if any one argument has no match."""
    if shutil.which("dpkg-query") is None:
        return []
    command = ["dpkg-query", *arguments]
    result = subprocess.run(
        command, env=build_base_environment(), capture_output=True, encoding="utf-8", errors="replace"
    )
    return result.stdout.splitlines()


@cache
def read_installed_packages() -> dict[str, Package]:
    packages = {}
    for line in query_dpkg("--show", f"--showformat={PACKAGE_FORMAT}"):
        status, name, version, source, priority, depends = line.split("\t")
        if status == "installed":
            clauses = [clause.strip() for clause in depends.split(",") if clause.strip() and "|" not in clause]
            dependencies = [re.split("[ :]", clause)[0] for clause in clauses]
            is_required = not {"required", "yes"}.isdisjoint(priority.split())
            possible_dependencies = re.findall(r"(?:^|[,|]) *([a-z0-9][a-z0-9+.-]*)", depends)
            packages[name] = Package(version, source, is_required, dependencies, possible_dependencies)
    return packages


def require_packages(names: Collection[str]) -> None:
    """Raise `MissingProgram` unless all packages in `names` are installed. Without dpkg, nothing is checked."""
    if not names or not read_installed_packages() or set(names) <= set(read_installed_packages()):
        return
    # They may have been installed since the last query.
    read_installed_packages.cache_clear()
    if missing := [name for name in names if name not in read_installed_packages()]:
        raise MissingProgram(
            f"{', '.join(missing)}: not installed. On Debian or Ubuntu: sudo apt-get install {' '.join(missing)}"
        )


def list_dependencies(name: str, includes_alternatives: bool = False) -> set[str]:
    """Return every package that the package `name` depends on, directly or not."""
    packages = read_installed_packages()
    found: set[str] = set()
    pending = [name]
    while pending:
        if package := packages.get(pending.pop()):
            dependencies = package.possible_dependencies if includes_alternatives else package.dependencies
            pending += set(dependencies) - found
            found.update(dependencies)
    return found - {name}


def search_files(patterns: Iterable[str]) -> dict[str, str]:
    """Return the package of each installed file that matches one of the glob `patterns`, by path."""
    owners = {}
    for line in query_dpkg("--search", "--", *patterns):
        names, _, path = line.partition(": ")
        if not names.startswith(("diversion ", "local diversion")):
            owners[path] = re.split("[:,]", names)[0]
    return owners


def find_owners(files: Collection[str]) -> dict[str, str]:
    """Return the package of each of `files` that has one, by path."""
    if not files:
        return {}
    aliases_by_file = {}
    for file in files:
        # dpkg knows a file by one path, which need not be the one on the PATH.
        unlinked_paths = [f"{os.path.realpath(dirname(file))}/{basename(file)}", os.path.realpath(file)]
        aliases_by_file[file] = [*unlinked_paths, *(path.removeprefix("/usr") for path in unlinked_paths)]
    owners = search_files(
        {re.sub(r"[][*?\\]", r"\\\g<0>", path) for paths in aliases_by_file.values() for path in paths}
    )
    found = {}
    for file, paths in aliases_by_file.items():
        if owner := next((owners[path] for path in paths if path in owners), None):
            found[file] = owner
    return found
