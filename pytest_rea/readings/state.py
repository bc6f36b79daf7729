"""The evaluator's state for a home directory: one entry per file, parsed when a check first accesses it."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import Layout
from pytest_rea.grading.documents import is_cut
from pytest_rea.grading.evidence_paths import TURN_PREFIX_PATTERN
from pytest_rea.grading.reading_keys import get_reading_name, get_reading_options
from pytest_rea.grading.traits import TRAITS_THAT_GRADE
from pytest_rea.grading.values import to_plain
from pytest_rea.grading.verdicts import Undecided
from pytest_rea.readings import get_readings, list_suitable_readings
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.files import Files, NotAFile, SubdirectoryFiles, layout_in
from pytest_rea.views.formats import SQLITE_MAGIC, Source, told_from_xml, unpacked, viewed
from pytest_rea.views.limits import FILE_BYTES, WHOLE, Limits, Unreadable, refuse_past
from pytest_rea.views.setup_changes import hide_setup_changes


def remove_derived_readings(values_by_key: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values_by_key.items() if not get_readings()[get_reading_name(key)].is_derived}


class Readings(Mapping[str, dict[str, Any]]):
    """One file's readings by reading key, each computed on first access.

    A value has `format`, `view` and `traits`, and an `error` if the file cannot be read that way.
    """

    def __init__(self, file: FileEntry) -> None:
        self.file = file

    def __iter__(self) -> Iterator[str]:
        return iter(get_readings())

    def __len__(self) -> int:
        return len(get_readings())

    def __getitem__(self, key: str) -> dict[str, Any]:
        cache = self.file.reading_cache
        if key not in cache:
            cache[key] = self.build_entry(get_readings()[get_reading_name(key)], get_reading_options(key))
        return cache[key]

    def build_entry(self, reading: Reading, options: Mapping[str, Any]) -> dict[str, Any]:
        opened = self.file.opened
        if isinstance(opened, Unreadable):
            return {"format": reading.format, "view": None, "error": str(opened), "traits": reading.traits._asdict()}
        entry = viewed(reading.format, lambda: opened.read_content(reading.name, options))
        entry["traits"] = reading.traits._asdict()
        return told_from_xml(entry, opened.data)

    def list_suitable(self) -> list[str]:
        """Return the names of the readings that suit this file, highest rank first."""
        if isinstance(self.file.opened, Unreadable):
            return []
        return list_suitable_readings(self.file.opened)


class FileEntry(Mapping[str, Any]):
    """One file's entry, with the keys that `data/get` serves.

    Each value is computed on first access, so a check on a reading or a digest does not parse the stored view.
    """

    def __init__(
        self, files: Files, path: str, data: bytes | Unreadable, limits: Limits, is_recorded: bool = False
    ) -> None:
        self.files = files
        self.path = path
        self.data = data
        self.limits = limits
        self.is_recorded = is_recorded
        self.reading_cache: dict[str, dict[str, Any]] = {}

    @cached_property
    def opened(self) -> OpenFile | Unreadable:
        """The file without any gzip compression, or the error that prevents reading it."""
        if isinstance(self.data, Unreadable):
            return self.data
        try:
            refuse_past(FILE_BYTES, len(self.data), "its size")
            data = unpacked(self.data, self.limits)
        except Unreadable as error:
            return error
        # The callback does not refer to `self`, since a reference cycle would keep large views in memory.
        files, path = self.files, self.path
        compression = None if data is self.data else "gzip"
        name = path.rpartition("/")[2]
        source = Source(name, data, self.limits, compression, lambda suffix: files.read(path + suffix))
        opened = OpenFile(source, path)
        opened.is_recorded = self.is_recorded
        return opened

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The stored `format` and `view`, with `error` and `compression` where they apply."""
        if isinstance(self.opened, Unreadable):
            return {"format": None, "view": None, "error": str(self.opened)}
        if self.opened.source.inside:
            return self.opened.stored | {"compression": "gzip"}
        return self.opened.stored

    @cached_property
    def sha256(self) -> str | None:
        return hashlib.sha256(self.data).hexdigest() if isinstance(self.data, bytes) else None

    @cached_property
    def best_reading(self) -> str | None:
        return next(iter(self.readings.list_suitable()), None)

    @cached_property
    def strict_reading(self) -> str | None:
        """The best reading that checks on a directory may use. They get it as the entry's key `best_reading`."""
        for name in self.readings.list_suitable():
            reading = get_readings()[name]
            if reading.applies_to_directories and not reading.hides_source:
                return name
        return None

    @property
    def readings(self) -> Readings:
        return Readings(self)

    def with_contents(self, contents: Mapping[str, Any]) -> FileEntry:
        """Return a copy in which `contents`, by reading key, replace what was read. Derived readings follow them."""
        copy = FileEntry(self.files, self.path, self.data, self.limits)
        if isinstance(self.opened, OpenFile):
            copy.opened = OpenFile(self.opened.source, self.path)
            copy.opened.contents = remove_derived_readings(self.opened.contents) | dict(contents)
        copy.reading_cache = remove_derived_readings(self.reading_cache)
        for key, content in contents.items():
            copy.reading_cache[key] = self.readings[key] | {"view": content}
        return copy

    def require_extra(self) -> None:
        """Raise `ReaError` with the install command if the file's best reading needs an extra that is missing."""
        name = self.best_reading
        if name is None:
            return
        extra = get_readings()[name].extra
        if extra and self.readings[name].get("error") == extra.missing_message:
            raise ReaError(f"{self.path}: the {name} reading is not available, since {extra.missing_message}")

    def __getitem__(self, key: str) -> Any:
        if key == "best_reading":
            return self.strict_reading
        if key in ("readings", "sha256"):
            return getattr(self, key)
        if key == "may_be_database":
            return isinstance(self.opened, Unreadable) or self.opened.data.startswith(SQLITE_MAGIC)
        if key == "needs_extra":
            return self.best_reading is not None and get_readings()[self.best_reading].extra is not None
        if key == "irregular":
            return isinstance(self.data, NotAFile)
        return self.fields[key]

    def __iter__(self) -> Iterator[str]:
        keys = [*self.fields, "sha256"]
        if self["irregular"]:
            keys.append("irregular")
        return iter(keys)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        # The default would call `__len__`, which parses the file.
        return True


class FileViews(Mapping[str, FileEntry]):
    """The entries of `files` by path. Each file is read from disk once.

    If `is_recorded`, the files belong to a capture, and the result cache stores the readings of large ones.
    """

    def __init__(self, files: Files, limits: Limits = WHOLE, is_recorded: bool = False) -> None:
        self.is_recorded = is_recorded
        self.files = hide_setup_changes(files)
        self.limits = limits
        self.entries: dict[str, FileEntry | None] = {}

    @cached_property
    def layout(self) -> Layout:
        return layout_in(self.files)

    def __getitem__(self, path: str) -> FileEntry:
        if path not in self.entries:
            try:
                data: bytes | Unreadable | None = self.files.read(path)
            except Unreadable as error:
                data = error
            files, own_path = self.files, path
            # A reading may depend on the path and on other files, so a turn's snapshot is read as a home.
            if prefix := TURN_PREFIX_PATTERN.match(path):
                files, own_path = SubdirectoryFiles(files, prefix[0]), path[prefix.end() :]
            self.entries[path] = (
                None if data is None else FileEntry(files, own_path, data, self.limits, self.is_recorded)
            )
        if (entry := self.entries[path]) is None:
            raise KeyError(path)
        return entry

    def reuse_entries(self, previous: FileViews) -> None:
        """Take the entries of `previous` whose content is unchanged, so that they are not parsed again."""
        for path, entry in previous.entries.items():
            # A database's view also depends on its sidecar files.
            if not entry or not isinstance(entry.data, bytes) or entry.data.startswith(SQLITE_MAGIC):
                continue
            current = self.get(path)
            if current and current.data == entry.data and current.limits == entry.limits:
                self.entries[path] = entry

    def __iter__(self) -> Iterator[str]:
        return iter(self.files.paths())

    def __len__(self) -> int:
        return sum(1 for _ in self)


def serialize_reading(reading: Mapping[str, Any]) -> Any:
    """Return a value of `Readings` as plain JSON, with only the traits that grading uses."""
    if "traits" in reading:
        traits = {name: reading["traits"][name] for name in TRAITS_THAT_GRADE}
        reading = {**reading, "traits": traits}
    try:
        return to_plain(reading)
    except Undecided as error:
        # A deferred value could not be computed.
        return to_plain({**reading, "view": None, "error": str(error)})


def serialize_entry(entry: Mapping[str, Any], readings: Iterable[str] = (), with_view: bool = True) -> dict[str, Any]:
    """Return a file's entry as the JSON that `data/get` serves.

    Args:
        entry: The file's entry.
        readings: The keys of the readings to include.
        with_view: Whether to include the stored view. If false, `view` is null.
    """
    fields = dict(entry)
    if not with_view:
        fields["view"] = None
    serialized: dict[str, Any] = to_plain(fields)
    if with_view and "error" not in serialized:
        serialized["truncated"] = is_cut(serialized["format"], serialized["view"])
    if names := sorted(readings):
        serialized["readings"] = {name: serialize_reading(entry["readings"][name]) for name in names}
        if entry["best_reading"] in names:
            serialized["best_reading"] = entry["best_reading"]
    return serialized
