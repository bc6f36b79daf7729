"""A zip archive as a list of entries, each unpacked and parsed only when it is pointed at."""

import hashlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any
from zipfile import ZipInfo

from pytest_rea.grading.values import LazyObject
from pytest_rea.views.archive import Archive
from pytest_rea.views.limits import Limits, Unreadable

EntryReader = Callable[[str, bytes], dict[str, Any]]


class Entry(LazyObject):
    KEYS = ("name", "size", "sha256", "format", "view", "view_error")

    def __init__(self, archive: Archive, info: ZipInfo, read_entry: EntryReader) -> None:
        self.archive = archive
        self.info = info
        self.read_entry = read_entry
        self.name = info.filename
        self.size = info.file_size

    @cached_property
    def data(self) -> bytes | Unreadable:
        try:
            return self.archive.read(self.info)
        except Unreadable as error:
            return error

    @cached_property
    def sha256(self) -> str | None:
        return hashlib.sha256(self.data).hexdigest() if isinstance(self.data, bytes) else None

    @cached_property
    def parsed(self) -> dict[str, Any]:
        return self.read_entry(self.name, self.data) if isinstance(self.data, bytes) else {"error": str(self.data)}

    @property
    def format(self) -> str | None:
        return self.parsed.get("format")

    @property
    def view(self) -> Any:
        return self.parsed.get("view")

    @property
    def view_error(self) -> str | None:
        return self.parsed.get("error")

    def fingerprint(self) -> Hashable:
        return self.name, self.size, self.sha256 or self.view_error


def zip_view(data: bytes, limits: Limits, read_entry: EntryReader) -> dict[str, Any]:
    archive = Archive(data, limits)
    entries = [Entry(archive, info, read_entry) for info in archive.files[: limits.entries]]
    return {"entries": entries, "entry_count": len(archive.files), "truncated": len(archive.files) > len(entries)}
