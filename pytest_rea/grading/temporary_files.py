"""What applications leave beside a document: backups, locks, a database's log, scratch files."""

import re
from collections.abc import Container
from posixpath import join, split, splitext

LOCK_NAMES = ("lock", ".lock", "lockfile", ".parentlock", "parent.lock", "singletonlock", "write.lock")
OFFICE_LOCK = re.compile(r"\.~lock\..+#")
SIDECAR_SUFFIXES = ("-wal", "-journal", "-shm")
BACKUP_PREFIXES = ("", ".", "#", "~", ".#")
BACKUP_SUFFIX = re.compile(
    r"(?:~+|[,#]|[0-9]{1,2}|\.~?[0-9]{1,3}~?|[.-](?:bak|backup|old|orig|tmp|swp|autosave)[0-9]*)$", re.I
)
SCRATCH_NAME = re.compile(r"~\$.+|#.+|.+\.(?:tmp|bak)", re.I | re.DOTALL)


def is_sidecar(path: str, known: Container[str]) -> bool:
    return any(path.endswith(suffix) and path.removesuffix(suffix) in known for suffix in SIDECAR_SUFFIXES)


def is_backup(path: str, known: Container[str]) -> bool:
    directory, name = split(path)
    if not (suffix := BACKUP_SUFFIX.search(name)):
        return False
    original = name[: suffix.start()]
    # "chapter2" is no backup of "chapter", but "plate.FCStd1" is one of "plate.FCStd".
    if suffix[0].isdigit() and not splitext(original)[1][1:].isalpha():
        return False
    return any(join(directory, original.removeprefix(prefix)) in known for prefix in BACKUP_PREFIXES)


def is_sibling_lock(path: str, known: Container[str]) -> bool:
    directory, name = split(path)
    locked, suffix = splitext(name)
    if OFFICE_LOCK.fullmatch(name):
        return True
    if suffix.lower() not in (".lock", ".lck"):
        return False
    if locked.startswith(".") and join(directory, locked[1:]) in known:
        return True
    # "Cargo.lock" beside "Cargo" would be a document.
    return join(directory, locked) in known and (suffix.lower() == ".lck" or bool(splitext(locked)[1]))


def is_leftover(path: str, known: Container[str]) -> bool:
    """`path` starts in the directory of documents, so anything hidden in it is something that no person sees there."""
    name = split(path)[1]
    if path.startswith(".") or "/." in path or name.lower() in LOCK_NAMES or SCRATCH_NAME.fullmatch(name):
        return True
    if "__pycache__" in path.split("/"):
        return True
    return is_sidecar(path, known) or is_backup(path, known) or is_sibling_lock(path, known)
