"""What a file is to a task, judged by its path."""

from collections.abc import Collection, Container, Iterable
from posixpath import dirname, split
from typing import Literal

from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME, is_hidden_path
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY, is_evidence_path
from pytest_rea.grading.temporary_files import LOCK_NAMES, is_sibling_lock

Role = Literal["document", "application_state", "supporting", "shared_desktop", "unrelated"]

DCONF_DATABASE = ".config/dconf/user"
TRASH = ".local/share/Trash"
DESKTOP_SERVICES = (
    ".cache",
    *(f".config/{name}" for name in ("dconf", "xfce4", "gtk-3.0", "gtk-4.0", "pulse")),
    ".local/share/recently-used.xbel",
    ".local/share/gvfs-metadata",
    ".Xauthority",
    ".ICEauthority",
)
# Several programs write in each of these, so no task owns one whole.
SHARED_DIRECTORIES = ("", ".config", ".local", ".local/share", ".local/state", ".cache", EVIDENCE_DIRECTORY)


def is_under(path: str, roots: Iterable[str]) -> bool:
    return any(path == root or path.startswith(root.rstrip("/") + "/") for root in roots)


def is_served(path: str, served_paths: Collection[str]) -> bool:
    """Whether `path` is under one of `served_paths`, where `VISIBLE_HOME` stands for every visible path.

    An episode's evidence is always served.
    """
    if is_evidence_path(path):
        return True
    return (VISIBLE_HOME in served_paths and not is_hidden_path(path)) or is_under(path, served_paths)


def is_home_path(path: str) -> bool:
    return "\0" not in path and all(segment not in ("", ".", "..") for segment in path.split("/"))


def outermost(paths: Iterable[str]) -> list[str]:
    held = set(paths)
    return sorted(path for path in held if not any(path[:at] in held for at, char in enumerate(path) if char == "/"))


def owner_of(path: str) -> str:
    return path if dirname(path) in SHARED_DIRECTORIES else dirname(path)


def is_lock(path: str, known: Container[str], state_directories: Container[str]) -> bool:
    directory, name = split(path)
    stands_alone = name.lower().endswith((".lock", ".lck")) and (not directory or directory in state_directories)
    return name.lower() in LOCK_NAMES or stands_alone or is_sibling_lock(path, known)
