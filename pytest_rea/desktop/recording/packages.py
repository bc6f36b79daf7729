"""Which Debian package provides an application's window, and what the desktop's menu calls it."""

import contextlib
import shutil
from collections.abc import Sequence
from posixpath import basename

import psutil

from pytest_rea.desktop.applications.dpkg import find_owners, list_dependencies, read_installed_packages
from pytest_rea.desktop.applications.entries import DesktopEntry, get_installed_entries
from pytest_rea.desktop.x11.windows import Window


def get_program(command: Sequence[str]) -> str:
    """Return the program of `command`, skipping a prefix `env NAME=value`."""
    words = command[1:] if basename(command[0]) == "env" else command
    return next((word for word in words if "=" not in word and not word.startswith("-")), command[0])


def find_menu_entry(program: str, window: Window | None) -> DesktopEntry | None:
    """Return the desktop entry of `window` by its class, or else by `program`, which a suite's parts share."""
    entries = [entry for entries in get_installed_entries().values() for entry in entries]
    by_class = [entry for entry in entries if window and entry.window_class.lower() == window.window_class.lower()]
    by_program = [entry for entry in entries if entry.program == basename(program)]
    return min(by_class or by_program, key=lambda entry: len(entry.name), default=None)


def find_file_package(file: str) -> str | None:
    return find_owners([file]).get(file)


def find_window_package(window: Window | None) -> str | None:
    with contextlib.suppress(psutil.Error):
        if window and window.pid:
            return find_file_package(psutil.Process(window.pid).exe())
    return None


def find_package(program: str, window: Window | None) -> str | None:
    """Return the application's package. The launcher's own may contain only shared files, and open no window."""
    launcher = find_file_package(shutil.which(program) or program)
    running = find_window_package(window)
    if running is None:
        return launcher
    entry = find_menu_entry(program, window)
    for package in (find_file_package(str(entry.file)) if entry else None, launcher):
        if package and running in {package, *list_dependencies(package, includes_alternatives=True)}:
            return package
    # The interpreter of a script that no package owns is not the application.
    return running if launcher else None


def read_package_version(package: str) -> str | None:
    installed_package = read_installed_packages().get(package)
    return installed_package.version if installed_package else None
