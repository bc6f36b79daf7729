"""The registry of readings. The built-in readings register through the same hook as a plugin's."""

from functools import cache

from pytest_rea.hooks import hooks
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.faults import MALFORMED_VALUE_ERRORS, build_reader_error, convert_file_errors
from pytest_rea.views.limits import FILE_BYTES, Unreadable, refuse_past

BUILT_IN = (
    "data.archive",
    "data.bookmarks",
    "data.browser",
    "data.elements",
    "data.ini",
    "data.mail",
    "data.markdown",
    "data.organizer",
    "data.records",
    "data.settings",
    "data.ssh_config",
    "data.structured",
    "data.subtitles",
    "data.text",
    "data.web",
    "geometry",
    "legibility",
    "media.audacity",
    "media.audio_video",
    "media.blender",
    "media.drawing",
    "media.fades",
    "media.image",
    "media.layers",
    "media.measurements",
    "media.pdf",
    "media.storage",
    "office.document",
    "office.slides",
    "office.spreadsheet",
    "office.spreadsheet.behaviour",
)
BUILT_IN_MODULES = tuple(f"{__name__}.{name}" for name in BUILT_IN)


@cache
def get_readings() -> dict[str, Reading]:
    """Return the built-in and plugin readings by name, highest rank first."""
    readings = []
    for plugin_readings in hooks(*BUILT_IN_MODULES).rea_readings():
        readings.extend(plugin_readings)
    readings.sort(key=lambda reading: (-reading.rank, reading.name))
    return {reading.name: reading for reading in readings}


def list_suitable_readings(file: OpenFile) -> list[str]:
    """Return the names of the readings that suit `file`, highest rank first. A damaged zip archive has none.

    Raises:
        ReaderError: A reading's `suits` function failed.
    """
    names = []
    for reading in get_readings().values():
        try:
            if not reading.is_derived and reading.suits(file):
                names.append(reading.name)
        except Unreadable:
            return []
        except Exception as error:
            raise build_reader_error(reading.name, file.path, error) from error
    return names


def read_file(name: str, file: OpenFile) -> object:
    """Return the content of `file` in the reading called `name`.

    Raises:
        Unreadable: The file is damaged, over a limit or in another format, or the reading's extra is not installed.
        ReaderError: The reader or one of its libraries is broken.
    """
    reading = get_readings()[name]
    refuse_past(FILE_BYTES, len(file.data), "its size")
    try:
        require_format(reading, file)
        return call_reader(reading, file)
    except Unreadable:
        raise
    except Exception as error:
        # A missing submodule or transitive dependency is a broken installation, not a missing extra.
        if isinstance(error, ModuleNotFoundError) and reading.extra and error.name in reading.extra.libraries:
            raise Unreadable(reading.extra.missing_message) from None
        raise build_reader_error(name, file.path, error) from error


def require_format(reading: Reading, file: OpenFile) -> None:
    """Raise `Unreadable` unless `file` is in a format that `reading` accepts."""
    can_read = reading.can_read or reading.suits
    if can_read(file):
        return
    if suitable_names := list_suitable_readings(file):
        raise Unreadable(f"it has the {suitable_names[0]} reading, not the {reading.name} reading")
    raise Unreadable(f"it is not in a format that has the {reading.name} reading")


def call_reader(reading: Reading, file: OpenFile) -> object:
    """Call `reading.read`. A failure is attributed to `file` only if the reader passes its self-test."""
    is_built_in = getattr(reading.read, "__module__", "").startswith(f"{__name__}.")
    error_types = MALFORMED_VALUE_ERRORS if is_built_in else (ValueError,)
    try:
        with convert_file_errors(error_types):
            return reading.read(file)
    except Unreadable:
        from pytest_rea.readings.self_tests import run_self_test

        run_self_test(reading.name)
        raise
