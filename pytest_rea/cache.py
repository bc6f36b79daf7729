"""A disk cache of computed results, keyed by their inputs and by the code that computed them.

Each entry is one file that is replaced atomically and starts with a checksum. So processes can share the cache, a
damaged entry is a miss, and the directory can be deleted at any time.
"""

import hashlib
import os
import secrets
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import TypeAdapter

from pytest_rea.grading.machine_faults import get_machine_fault_count
from pytest_rea.hooks import plugin_manager

DIRECTORY_VARIABLE = "REA_CACHE_DIR"
DISABLE_VARIABLE = "REA_DISABLE_CACHE"
# Eviction deletes only files with this suffix, whatever else the directory contains.
ENTRY_SUFFIX = ".rea-cache"
CHECKSUM_BYTES = 32
MAX_CACHE_BYTES = 1 << 30
# The disk space of the smallest file.
BLOCK_BYTES = 4096
# Eviction runs about this many times while MAX_CACHE_BYTES are written.
EVICTION_FREQUENCY = 16


def get_cache_directory() -> str:
    """Return `$REA_CACHE_DIR`, or pytest-rea in the user's cache directory."""
    if directory := os.environ.get(DIRECTORY_VARIABLE):
        return directory
    return f"{os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache'}/pytest-rea"


def compute_source_digest(roots: Iterable[str]) -> str:
    """Return a digest of the names and content of the files at or under `roots`."""
    digest = hashlib.sha256()
    for root in map(Path, roots):
        files = [root] if root.is_file() else []
        for directory, subdirectories, file_names in root.walk():
            subdirectories[:] = sorted(set(subdirectories) - {"__pycache__"})
            files += [directory / name for name in sorted(file_names)]
        for file in files:
            digest.update(os.fsencode(file) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


@cache
def compute_installation_digest() -> str:
    """Return a digest of Python's version, every installed distribution's version, and this package's files."""
    # The name of a distribution's metadata directory contains its version, and is much faster to get.
    names = sorted({Path(str(getattr(each, "_path", ""))).name for each in distributions()})
    source_digest = compute_source_digest([str(Path(__file__).parent)])
    return hashlib.sha256(repr([sys.version, names, source_digest]).encode()).hexdigest()


@cache
def compute_plugin_digest(plugin: ModuleType) -> str:
    """Return a digest of the top-level package or module that contains `plugin`."""
    package = sys.modules.get(plugin.__name__.partition(".")[0], plugin)
    return compute_source_digest([*getattr(package, "__path__", ()), str(plugin.__file__)])


def list_plugin_digests() -> list[str] | None:
    """Return a digest of each plugin that is not built in, or None if one is an object, which no file identifies."""
    digests = []
    for name, plugin in plugin_manager().list_name_plugin():
        if name.startswith("pytest_rea."):
            continue
        if not (isinstance(plugin, ModuleType) and getattr(plugin, "__file__", None)):
            return None
        digests.append(compute_plugin_digest(plugin))
    return digests


@cache
def get_type_adapter(result_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(result_type)


def evict_entries(directory: str) -> None:
    """Delete the least recently used entries of the cache `directory` until the rest fit in `MAX_CACHE_BYTES`."""
    entries = []
    for file in Path(directory).glob(f"*/*{ENTRY_SUFFIX}"):
        with suppress(OSError):
            status = file.stat()
            entries.append((max(status.st_atime, status.st_mtime), max(status.st_size, BLOCK_BYTES), str(file)))
    byte_count = 0
    for _, size, path in sorted(entries, reverse=True):
        byte_count += size
        if byte_count > MAX_CACHE_BYTES:
            Path(path).unlink(missing_ok=True)


class CacheEntry:
    """The file that stores the result for one key."""

    def __init__(self, namespace: str, key: str) -> None:
        self.directory = get_cache_directory()
        self.key = hashlib.sha256(f"{namespace}\0{key}".encode()).digest()
        self.path = f"{self.directory}/{namespace}/{self.key.hex()}{ENTRY_SUFFIX}"

    def compute_checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self.key + payload).digest()

    def read_payload(self) -> bytes:
        """Return the stored bytes. Raises `OSError` if there are none, and `ValueError` if they are damaged."""
        with open(self.path, "rb", buffering=0) as stream:  # noqa: PTH123
            data = stream.readall()
        payload = data[CHECKSUM_BYTES:]
        if data[:CHECKSUM_BYTES] != self.compute_checksum(payload):
            raise ValueError(f"{self.path}: the checksum does not match")
        return payload

    def write_payload(self, payload: bytes) -> None:
        """Store `payload`. It is not synced to disk, since the checksum detects a partial write."""
        Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
        unfinished = Path(self.path).with_name(f"unfinished-{secrets.token_hex(8)}{ENTRY_SUFFIX}")
        unfinished.parent.mkdir(exist_ok=True)
        try:
            unfinished.write_bytes(self.compute_checksum(payload) + payload)
            unfinished.replace(self.path)
        finally:
            unfinished.unlink(missing_ok=True)
        # The key is a uniform random number, so processes need no shared count of the bytes that they have written.
        if int.from_bytes(self.key) % (MAX_CACHE_BYTES // EVICTION_FREQUENCY) < max(len(payload), BLOCK_BYTES):
            evict_entries(self.directory)


def find_entry(namespace: str, key_parts: Sequence[str]) -> CacheEntry | None:
    """Return the entry for `key_parts`, or None if results must not be cached in this process."""
    if os.environ.get(DISABLE_VARIABLE):
        return None
    try:
        plugin_digests = list_plugin_digests()
        if plugin_digests is None:
            return None
        return CacheEntry(namespace, ascii([compute_installation_digest(), plugin_digests, *key_parts]))
    except OSError, RuntimeError:
        # A source file is unreadable, or the user has no home directory.
        return None


def get_or_compute[Result](
    namespace: str,
    key_parts: Sequence[str],
    result_type: type[Result],
    compute: Callable[[], Result],
    is_key_current: Callable[[], bool] = lambda: True,
) -> Result:
    """Return the stored result for `key_parts`, or call `compute` and store what it returns.

    `key_parts` must identify every input of `compute`. Nothing is stored if `compute` raises or meets a fault of the
    machine, if its result does not survive serialization, or if `is_key_current` reports that an input has changed.
    """
    entry = find_entry(namespace, key_parts)
    if entry is None:
        return compute()
    adapter: TypeAdapter[Result] = get_type_adapter(result_type)  # type: ignore[arg-type]
    with suppress(OSError, ValueError):
        return adapter.validate_json(entry.read_payload())
    fault_count = get_machine_fault_count()
    result = compute()
    if get_machine_fault_count() != fault_count:
        return result
    with suppress(OSError, ValueError):
        payload = adapter.dump_json(result)
        if adapter.validate_json(payload) == result and is_key_current():
            entry.write_payload(payload)
    return result
