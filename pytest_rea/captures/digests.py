"""Digests of a capture's content, which do not depend on its location or on modification times.

A cached verdict costs little more than these, so paths are strings here, which are much faster than `Path` objects.
"""
# ruff: noqa: PTH110, PTH112, PTH113, PTH115, PTH116, PTH123, PTH208

import hashlib
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_rea.captures.discovery import SNAPSHOTS, VARIANT_FILE, VARIANTS, get_family_directory, is_variant

# None of these affects a verdict on the capture's own task.
UNHASHED_NAMES = (SNAPSHOTS, "__pycache__", ".git", ".pytest_cache", ".venv")
# Either entry of `variants/` shows that the directory was generated.
GENERATED_NAMES = ("index.json", "_objects")
# A checkpoint or an attempt, such as right/NAME, may be a link to a directory. Links inside them are never followed.
MAX_LINKED_DIRECTORY_DEPTH = 2
CHUNK_BYTES = 1 << 16
OBJECT_NAME = re.compile(rb'"([0-9a-f]{64})"')


def hash_file(path: str | Path) -> str:
    """Return the hexadecimal SHA-256 of the content of the file `path`."""
    digest = hashlib.sha256()
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        while chunk := os.read(descriptor, CHUNK_BYTES):
            digest.update(chunk)
    finally:
        os.close(descriptor)
    return digest.hexdigest()


def hash_json(value: object) -> str:
    """Return the hexadecimal SHA-256 of `value` as JSON with sorted keys. Stored files contain these digests."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def describe_entries(path: str, name: str, is_exact: bool) -> Iterator[str]:
    """Yield a line for each file at or under `path`.

    Unless `is_exact`, the lines have only what git stores: no directories, and only the executable bit of a mode.
    """
    try:
        mode = os.lstat(path).st_mode
    except FileNotFoundError, NotADirectoryError:
        return
    if stat.S_ISLNK(mode):
        yield f"{name}\0link\0{os.readlink(path)}"
        if not (os.path.isfile(path) or (os.path.isdir(path) and name.count("/") < MAX_LINKED_DIRECTORY_DEPTH)):
            return
        mode = os.stat(path).st_mode
    if stat.S_ISREG(mode):
        yield f"{name}\0{mode if is_exact else bool(mode & stat.S_IXUSR)}\0{hash_file(path)}"
    elif stat.S_ISDIR(mode):
        if is_exact:
            yield f"{name}\0{mode}"
        for child in sorted(os.listdir(path)):
            yield from describe_entries(f"{path}/{child}", f"{name}/{child}", is_exact)
    else:
        yield f"{name}\0special"


def compute_entries_digest(directory: str | Path, names: Iterable[str], is_exact: bool = False) -> str:
    """Return a digest of the files at or under `names`, which are relative to `directory` and may be absent."""
    lines = [line for name in sorted(set(names)) for line in describe_entries(f"{directory}/{name}", name, is_exact)]
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()


def compute_directory_digest(directory: str | Path) -> str:
    """Return a digest of the files, directories and modes in `directory`, without its generated variants."""
    names = set(os.listdir(directory)).difference(UNHASHED_NAMES)
    # During the first generation there are objects and no index yet.
    if VARIANTS in names and any(os.path.exists(f"{directory}/{VARIANTS}/{name}") for name in GENERATED_NAMES):
        names.remove(VARIANTS)
    return compute_entries_digest(directory, names, is_exact=True)


def compute_variant_digest(directory: str | Path) -> str:
    """Return a digest of the variant `directory` and of the stored objects that it refers to, without its family."""
    with open(f"{directory}/{VARIANT_FILE}", "rb", buffering=0) as stream:
        object_names = OBJECT_NAME.findall(stream.readall())
    digests = [compute_directory_digest(directory)]
    for name in object_names:
        try:
            digests.append(hash_file(f"{directory}/../_objects/{name.decode()}"))
        except FileNotFoundError:
            digests.append("absent")
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def compute_capture_digest(directory: Path) -> str:
    """Return a digest of every file on which a verdict on the capture or variant `directory` depends."""
    family_digest = compute_directory_digest(get_family_directory(directory))
    return family_digest + compute_variant_digest(directory) if is_variant(directory) else family_digest
