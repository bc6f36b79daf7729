"""Which of this package's extras a bundle installs."""

from collections.abc import Collection

from pytest_rea.bundles.sources import format_requirements, get_installed_versions
from pytest_rea.grading.evaluate import end_files_read, simple_checks
from pytest_rea.readings import get_readings
from pytest_rea.readings.data.archive.contents import iterate_member_readings
from pytest_rea.readings.reading import Extra
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case

EXTRAS_FILE = "requirements-extra.txt"


def map_readings_to_extras() -> dict[str, Extra]:
    return {name: reading.extra for name, reading in get_readings().items() if reading.extra}


def find_required_extras(case: Case) -> frozenset[str]:
    """For the readings that checks name, and for the files that the edit made in a directory that is checked.

    A file that was only moved, or that lies untouched beside a document, is known by its bytes.
    """
    checks = [part for check in case.task.checks for part in simple_checks(check)]
    readings = {check.get("reading") for check in checks}
    readings.update(name for check in checks for name in iterate_member_readings(check.get("reading_options", {})))
    end = FileViews(case.capture.end, case.limits)
    compared_files = [file for check in checks if "folder" in check for file in end_files_read(check, end)]
    made = [end[file] for file in compared_files if file not in case.withheld_files]
    in_seed = {entry.sha256 for entry in case.seed.values()} if made else set()
    readings.update(entry.best_reading for entry in made if entry.sha256 not in in_seed)
    return frozenset(extra.name for reading, extra in map_readings_to_extras().items() if reading in readings)


def list_unavailable_readings(extras: Collection[str]) -> set[str]:
    """Return the readings that require an extra outside `extras`."""
    return {reading for reading, extra in map_readings_to_extras().items() if extra.name not in extras}


def list_extra_libraries() -> frozenset[str]:
    return frozenset(library for extra in map_readings_to_extras().values() for library in extra.libraries)


def build_extras_files(extras: Collection[str]) -> dict[str, str]:
    """Pinned apart from the server's own requirements, whose image layer every task shares."""
    needed = {
        library for extra in map_readings_to_extras().values() if extra.name in extras for library in extra.libraries
    }
    return {EXTRAS_FILE: format_requirements(get_installed_versions(needed))} if needed else {}
