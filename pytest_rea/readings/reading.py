"""The definition of a reading, and the open file that a reading receives."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_rea.grading.reading_keys import format_reading_key
from pytest_rea.grading.traits import Traits
from pytest_rea.readings.format_detection import detect_kind
from pytest_rea.readings.result_cache import MIN_CACHED_FILE_BYTES, get_or_compute_plain
from pytest_rea.views.encodings import transcode_to_utf8
from pytest_rea.views.formats import Source, view_of
from pytest_rea.views.limits import Unreadable

if TYPE_CHECKING:
    from pydantic import BaseModel


class OpenFile:
    """A file to read. Its detected kind and its stored view are cached, so all readings share them.

    Attributes:
        name: The file's base name.
        data: The file's content, without any outer gzip compression.
        path: The file's path in the home directory, for error messages.
        options: The check's `reading_options`. If they name an `encoding`, `data` is already converted to UTF-8.
    """

    def __init__(self, source: Source, path: str = "", options: Mapping[str, Any] | None = None) -> None:
        self.source = source
        self.name = source.name
        self.data = source.data
        self.path = path or source.name
        self.options = options or {}
        # The content of each reading, or the error that prevented it, by reading key. All options share it.
        self.contents: dict[str, Any] = {}
        # Whether the file belongs to a capture, so that other processes will read it again.
        self.is_recorded = False

    def with_options(self, options: Mapping[str, Any]) -> OpenFile:
        """Return this file as a check with `options` reads it. Raises `Unreadable` if its encoding does not fit."""
        file = OpenFile(self.source, self.path, options)
        encoding = options.get("encoding")
        if encoding != self.options.get("encoding"):
            data = transcode_to_utf8(self.data, str(encoding))
            file = OpenFile(self.source._replace(data=data), self.path, options)
        file.contents, file.is_recorded = self.contents, self.is_recorded
        return file

    def read_content(self, name: str, options: Mapping[str, Any] | None = None) -> Any:
        """Return the file's content in the reading `name`, which is computed once for each `options`.

        This file's `encoding` applies too. Callers share the result, so they must not modify it.

        Raises:
            Unreadable: The file cannot be read that way.
        """
        options = dict(options or {})
        if "encoding" in self.options:
            options["encoding"] = self.options["encoding"]
        key = format_reading_key(name, options)
        if key not in self.contents:
            try:
                self.contents[key] = self.load_content(name, options)
            except Unreadable as error:
                # The original's traceback would keep the reader's data in memory.
                self.contents[key] = type(error)(str(error))
        if isinstance(self.contents[key], Unreadable):
            raise type(self.contents[key])(str(self.contents[key]))
        return self.contents[key]

    def load_content(self, name: str, options: Mapping[str, Any]) -> Any:
        """Call the reading `name`, or take its result for a large recorded file from the result cache."""
        from pytest_rea.readings import get_readings, read_file

        read = partial(read_file, name, self if options == self.options else self.with_options(options))
        if not (self.is_recorded and len(self.data) >= MIN_CACHED_FILE_BYTES and get_readings()[name].is_cacheable):
            return read()
        inputs = ascii([name, options, self.options.get("encoding"), self.name, self.source.limits])
        return get_or_compute_plain("readings", [inputs, hashlib.sha256(self.data).hexdigest()], read)

    @cached_property
    def kind(self) -> str | None:
        """The result of `detect_kind`, such as `xlsx`."""
        return detect_kind(self.name, self.data)

    @cached_property
    def stored(self) -> dict[str, Any]:
        """The `format` and `view` of the file as it is stored, with an `error` if it has no view."""
        return view_of(self.source)

    def get_view(self) -> Any:
        """Return the stored view, or raise `Unreadable` if the file has none."""
        if "error" in self.stored:
            raise Unreadable(self.stored["error"])
        return self.stored["view"]


class Extra(NamedTuple):
    """An optional dependency group of this package, as in `pytest-rea[pdf]`."""

    name: str
    # The import names of the libraries that it installs.
    libraries: tuple[str, ...]

    @property
    def missing_message(self) -> str:
        """The `error` of a reading that needs this extra when it is not installed."""
        return f"it needs an extra: pip install 'pytest-rea[{self.name}]'"


@dataclass(frozen=True)
class Reading:
    """Converts files to plain JSON that shows what a person sees, and is equal for two saves of the same content.

    Attributes:
        name: The value of `reading` in a check.
        suits: Returns whether drafts may choose this reading for a file.
        read: Returns a file's content. It raises `ValueError` if the file is damaged. Any other exception is
            reported as a fault in the reader.
        traits: Which values are derived, unordered or approximate.
        rank: Of the readings that suit a file, drafts use the one with the highest rank.
        format: "xml" if the result is a tree of elements, and otherwise "json".
        can_read: Returns whether a check may use this reading for a file. The default is `suits`.
        extra: The optional libraries that `read` imports. `suits` must not import them.
        is_derived: Whether `read` uses only `OpenFile.read_content`. Such a reading is never a file's best.
        hides_source: Whether the file is markup that a request may ask to respell, which this reading would not show.
            A draft falls back to the source for such an edit, and a check on a directory never uses the reading.
        options_model: Returns the pydantic model of its `reading_options`, apart from `encoding`. It is a function
            so that pydantic is imported late.
        applies_to_directories: Whether a check on a directory may use the reading. Such a check names no reading, so
            a new reading of files that had none sets this to False, and stored tasks keep their verdicts.
        is_cacheable: Whether the result depends only on the file's name, its content and the options, so that the
            result cache may store it.
    """

    name: str
    suits: Callable[[OpenFile], bool]
    read: Callable[[OpenFile], object]
    traits: Traits = field(default_factory=Traits)
    rank: int = 0
    format: str = "json"
    can_read: Callable[[OpenFile], bool] | None = None
    extra: Extra | None = None
    is_derived: bool = False
    hides_source: bool = False
    options_model: Callable[[], type[BaseModel]] | None = None
    applies_to_directories: bool = True
    is_cacheable: bool = False


def build_reading(
    name: str, readers: Mapping[str, str], traits: Traits, rank: int = 0, is_cacheable: bool = False
) -> Reading:
    """Return a reading that selects a reader module by the file's kind.

    `readers` maps each kind to a module of this package that defines `read(data)`. It is imported on first use.
    """

    def has_reader(file: OpenFile) -> bool:
        return file.kind in readers

    def read_by_kind(file: OpenFile) -> object:
        reader = import_module(f"{__package__}.{readers[str(file.kind)]}")
        return reader.read(file.data)

    return Reading(name, has_reader, read_by_kind, traits, rank, is_cacheable=is_cacheable)
