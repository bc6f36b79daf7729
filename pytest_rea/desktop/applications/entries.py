"""The desktop entries of installed packages, and the file handlers that a session derives from them."""

import configparser
import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pytest_rea.desktop.applications.defaults import write_wrapper
from pytest_rea.desktop.applications.dpkg import read_installed_packages, search_files

DATA_DIRECTORY = Path("/usr/share")
ENTRY_DIRECTORY = DATA_DIRECTORY / "applications"
# A program is started through PATH, where the session's wrappers come first.
PROGRAM_DIRECTORY = re.compile(r"^(Exec=)?/usr/bin/", re.MULTILINE)


class DesktopEntry(NamedTuple):
    file: Path
    name: str
    # A command line with field codes, such as `mousepad %U`.
    command_line: str
    window_class: str
    mime_types: list[str]
    # Whether a menu would list it as an application.
    is_listed: bool

    @property
    def program(self) -> str:
        return Path(self.command_line.split()[0]).name


def parse_entry(file: Path) -> DesktopEntry | None:
    """Return None if `file` is invalid, or its program needs a terminal."""
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
    try:
        parser.read(file, encoding="utf-8")
        fields = parser["Desktop Entry"]
        name, command_line = fields["Name"], PROGRAM_DIRECTORY.sub("", fields["Exec"])
    except configparser.Error, LookupError, UnicodeError:
        return None
    if not command_line or "true" in (fields.get("Terminal"), fields.get("Hidden")):
        return None
    mime_types = list(filter(None, fields.get("MimeType", "").split(";")))
    is_settings = "Settings" in fields.get("Categories", "").split(";")
    is_listed = fields.get("NoDisplay") != "true" and not is_settings
    return DesktopEntry(file, name, command_line, fields.get("StartupWMClass", file.stem), mime_types, is_listed)


@cache
def read_entries(files: frozenset[Path]) -> dict[str, list[DesktopEntry]]:
    entries: dict[str, list[DesktopEntry]] = {}
    for path, package in sorted(search_files([f"{ENTRY_DIRECTORY}/*.desktop"]).items()):
        if Path(path) in files and (entry := parse_entry(Path(path))):
            entries.setdefault(package, []).append(entry)
    return entries


def get_installed_entries() -> dict[str, list[DesktopEntry]]:
    """Return the entries of all installed packages, by package."""
    return read_entries(frozenset(ENTRY_DIRECTORY.glob("*.desktop")))


def list_entries(packages: Sequence[str]) -> list[DesktopEntry]:
    """Return the entries of `packages`, in order. They do not depend on what else is installed.

    A package without an entry, such as a metapackage, has those of its dependencies from the same source package.
    """
    installed_entries, installed_packages = get_installed_entries(), read_installed_packages()
    entries = {}
    for name in packages:
        owners = [name]
        if name in installed_packages and name not in installed_entries:
            package = installed_packages[name]
            dependencies = [other for other in package.dependencies if other in installed_packages]
            owners = [other for other in dependencies if installed_packages[other].source == package.source]
        for owner in owners:
            entries.update({entry.file: entry for entry in installed_entries.get(owner, ())})
    return list(entries.values())


def sort_handlers(entries: Sequence[DesktopEntry]) -> list[DesktopEntry]:
    """Return `entries` with the most specialized first, so that a text editor precedes a word processor."""
    return sorted(entries, key=lambda entry: (len(entry.mime_types), entry.file.name))


def list_handlers(packages: Sequence[str], includes_installed: bool) -> list[DesktopEntry]:
    """Return the entries of `packages` by preference. With `includes_installed`, all other entries follow them."""
    handlers = sort_handlers(list_entries(packages))
    if includes_installed:
        installed_entries = sort_handlers(list_entries(list(get_installed_entries())))
        handlers += [entry for entry in installed_entries if entry not in handlers]
    return handlers


def write_handlers(outer_directory: Path, inner_directory: str, entries: Sequence[DesktopEntry]) -> dict[str, str]:
    """Make `entries` the only applications that a session finds, and return the variables that select them.

    Args:
        outer_directory: Where to write. Its subdirectory `bin` must be first in the application's PATH.
        inner_directory: The same directory, by the path that the application sees.
        entries: The first one that supports a MIME type is its default handler.
    """
    entry_directory = outer_directory / "share" / ENTRY_DIRECTORY.name
    entry_directory.mkdir(parents=True)
    for child in DATA_DIRECTORY.iterdir():
        if child != ENTRY_DIRECTORY:
            (entry_directory.parent / child.name).symlink_to(child)
    handlers: dict[str, list[str]] = {}
    for entry in entries:
        text = PROGRAM_DIRECTORY.sub(r"\1", entry.file.read_text(encoding="utf-8"))
        # The session bus would start the program as a service, and not as one of the applications.
        text = text.replace("\nDBusActivatable=true", "")
        (entry_directory / entry.file.name).write_text(text, encoding="utf-8")
        for mime_type in entry.mime_types:
            handlers.setdefault(mime_type, []).append(entry.file.name)
    associations = "".join(f"{mime_type}={';'.join(names)};\n" for mime_type, names in handlers.items())
    (entry_directory / "mimeinfo.cache").write_text(f"[MIME Cache]\n{associations}", encoding="utf-8")
    (entry_directory / "mimeapps.list").write_text(f"[Default Applications]\n{associations}", encoding="utf-8")
    # The script of xdg-utils falls back to whatever the machine has, whereas gio chooses as the file manager does.
    if shutil.which("gio"):
        write_wrapper(outer_directory / "bin/xdg-open", ["gio", "open"])
    return {"XDG_DATA_DIRS": f"{inner_directory}/share"}
