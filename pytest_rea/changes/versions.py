"""One file in each recorded state, all read the same way."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_rea.changes.encoding_detection import detect_encoding
from pytest_rea.changes.renumbered_ids import choose_renumbered_key
from pytest_rea.changes.source_edits import has_hidden_markup_edit
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.documents import Document
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.reading_keys import format_reading_key, get_reading_name
from pytest_rea.grading.values import to_plain
from pytest_rea.grading.verdicts import State
from pytest_rea.readings import get_readings, list_suitable_readings
from pytest_rea.readings.data.text import LINES, TEXT
from pytest_rea.readings.reading import OpenFile
from pytest_rea.tasks.case import Case
from pytest_rea.views.encodings import is_utf8_text
from pytest_rea.views.limits import Unreadable

MAX_SOURCES = 12
# The stored formats of a file that may need an encoding. XML and JSON declare or imply their own.
ENCODED_FORMATS = ("binary", "keyfile", "text")
# The results of `detect_kind` for a file that may be text.
TEXT_KINDS = (None, "csv", "dxf", "vobject")


class Versions(NamedTuple):
    file: str
    reading: str | None
    stored_format: str
    # None for a file that the edit made.
    seed: Document | None
    resaved: Document | None
    end: Document
    hosts: Sequence[Host]
    # Whether it is one of the application's own files, which holds settings or lies among them.
    is_own: bool
    # For a new file, the seed's documents that it may have been made from.
    sources: Sequence[Document] = ()
    # The values of the reading's `creation_times` in all files of the seed.
    seed_times: frozenset[str] = frozenset()

    @property
    def before(self) -> Document | None:
        return self.resaved or self.seed

    @property
    def is_source_text(self) -> bool:
        """Whether the file is markup that a person types in a text editor, so nothing autocorrects or respells it."""
        hides_source = self.reading is not None and get_readings()[get_reading_name(self.reading)].hides_source
        return hides_source and self.end.traits.is_all_content


class ReadingChoice(NamedTuple):
    # A reading key, or None for the stored view.
    key: str | None
    # Whether the edit changed the file's encoding, so that the seed cannot be read as the end is.
    is_converted: bool = False


def open_version(state: State, file: str, options: Mapping[str, str]) -> OpenFile | None:
    """Return `file` of `state` as a check with `options` reads it, or None if it is absent or cannot be decoded."""
    opened = getattr(state.get(file), "opened", None)
    if not isinstance(opened, OpenFile):
        return None
    try:
        return opened.with_options(options)
    except Unreadable:
        return None


def choose_encoding(case: Case, file: str) -> str | None:
    """Return the encoding that checks on `file` must name, or None if no version is text in another than UTF-8."""
    end, seed = open_version(case.end, file, {}), open_version(case.seed, file, {})
    if end is None or end.stored["format"] not in ENCODED_FORMATS:
        return None
    if not is_utf8_text(end.data):
        return detect_encoding(end.data) if end.kind in TEXT_KINDS else None
    if seed is None or is_utf8_text(seed.data) or (encoding := detect_encoding(seed.data)) is None:
        return None
    # An end in ASCII is valid in the seed's code page too. Any other was converted.
    return encoding if open_version(case.end, file, {"encoding": encoding}) else "utf-8"


def has_fewer_lines(data: bytes, earlier_data: bytes) -> bool:
    """Return whether `data` has fewer blank lines than `earlier_data`, or fewer others, as after joining some."""
    counts, earlier_counts = (Counter(not line.strip() for line in each.splitlines()) for each in (data, earlier_data))
    return bool(earlier_counts - counts)


def shows_the_edit(case: Case, file: str, name: str, options: Mapping[str, str]) -> bool:
    """Return whether the reading `name`, which hides how its source is spelled, shows all of the edit to `file`."""
    end, seed, resaved = (open_version(state, file, options) for state in (case.end, case.seed, case.resaved))
    before = resaved or seed
    if end is None or seed is None or before is None or end.data in (seed.data, before.data):
        return True
    reading = get_readings()[name]
    if seed.data.strip() and not reading.suits(seed) and has_fewer_lines(end.data, seed.data):
        return False
    try:
        if to_plain(before.read_content(name)) == to_plain(end.read_content(name)):
            return False
    except Unreadable:
        return False
    # An application that keeps its own state in a file also respells it with each save.
    return not reading.traits.is_all_content or not has_hidden_markup_edit(before, end, name)


def list_reading_keys(case: Case, file: str, options: Mapping[str, str]) -> Iterator[str | None]:
    """Yield the keys of the readings that suit `file` when it is read with `options`, best first."""
    end, seed = open_version(case.end, file, options), open_version(case.seed, file, options)
    end_names = list_suitable_readings(end) if end else []
    # An edit may take away what a reading is known by, as when it empties a mailbox.
    seed_names = list_suitable_readings(seed) if seed else []
    for name in dict.fromkeys([*end_names, *seed_names]):
        reading = get_readings()[name]
        if not reading.hides_source or (name in end_names and shows_the_edit(case, file, name, options)):
            yield format_reading_key(name, options)
        elif reading.traits.is_all_content:
            has_stored_lines = end is not None and not options and end.stored["format"] == "text"
            yield None if has_stored_lines else format_reading_key(LINES.name, options)
    if options and end and end.stored["format"] == "json":
        yield format_reading_key("data", options)


def is_container(case: Case, file: str) -> bool:
    """Return whether `file` has a reading of its content, and a stored view that only shows how a program wrote it."""
    entry = case.end[file]
    if entry.best_reading is None:
        return False
    reading = get_readings()[entry.best_reading]
    is_office_xml = entry["format"] == "xml" and reading.traits.is_all_content and not reading.hides_source
    return entry["format"] == "zip" or is_office_xml


def list_reading_choices(case: Case, file: str, as_stored: bool) -> Iterator[ReadingChoice]:
    """Yield the ways to read `file`, best first. The encoding is detected only if no reading works without one."""
    if as_stored and not is_container(case, file):
        yield ReadingChoice(None)
    if renumbered_key := choose_renumbered_key(case, file):
        yield ReadingChoice(renumbered_key)
    keys = list(list_reading_keys(case, file, {}))
    yield from map(ReadingChoice, reversed(keys) if as_stored and not is_container(case, file) else keys)
    if encoding := choose_encoding(case, file):
        options = {"encoding": encoding}
        is_converted = open_version(case.seed, file, options) is None
        keys = [*list_reading_keys(case, file, options), format_reading_key(LINES.name, options)]
        if as_stored:
            keys.insert(0, format_reading_key(TEXT.name, options))
        yield from (ReadingChoice(key, is_converted) for key in keys)
    yield ReadingChoice(None)
    yield ReadingChoice(TEXT.name)


def versions_of(case: Case, file: str, as_stored: bool = False) -> Versions | None:
    """Return `file` in the best reading that works on its seed and its end, or None if only bytes can be compared.

    Args:
        as_stored: Whether to prefer the stored view to any reading. A container keeps its reading.
    """
    entry = case.end[file]
    for reading, is_converted in list_reading_choices(case, file, as_stored):
        format_name = (entry.readings[reading] if reading else entry)["format"]
        seed, end = (readable_document(state, file, reading, format_name) for state in (case.seed, case.end))
        if end and (seed or is_converted or file not in case.seed):
            resaved = readable_document(case.resaved, file, reading, format_name) if seed else None
            is_own = case.capture.roles.get(file) == "application_state" or file.startswith(".")
            has_templates = end.traits.new_items
            sources = documents_in(case, reading, format_name) if has_templates and not seed else []
            seed_times = frozenset(list_seed_times(case, reading, end))
            hosts = [case.capture.host]
            return Versions(file, reading, entry["format"], seed, resaved, end, hosts, is_own, sources, seed_times)
    return None


def list_seed_times(case: Case, reading: str | None, end: Document) -> Iterator[str]:
    """Yield the values of `creation_times` in each file of the seed that has the reading of `end`."""
    for file in case.seed if end.traits.creation_times else ():
        if document := readable_document(case.seed, file, reading, end.format):
            for pattern in end.traits.creation_times:
                yield from (value for _, value in locate(document.view, parse_pointer(pattern), {}))


def documents_in(case: Case, reading: str | None, format_name: str) -> list[Document]:
    files = [file for file in case.seed if case.capture.roles.get(file) == "document"][:MAX_SOURCES]
    found = (
        readable_document(state, file, reading, format_name) for state in (case.seed, case.resaved) for file in files
    )
    return list(filter(None, found))
