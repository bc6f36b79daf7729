"""Migrates checks on delimited text from the releases whose reader fell back to another encoding than UTF-8."""

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.migrations.fields import CheckFields
from pytest_rea.readings.state import FileEntry
from pytest_rea.views.encodings import UTF_16_MARKS, is_utf8_text

DELIMITED_TEXT_SUFFIXES = (".csv", ".tsv")


def add_encoding(check: CheckFields, baseline: Baseline) -> CheckFields:
    """Return `check` with the encoding that those releases assumed for its file, so that its literals stay valid."""
    file: str = check.get("end_file") or check.get("file", "")
    if not file.lower().endswith(DELIMITED_TEXT_SUFFIXES) or "reading_options" in check:
        return check
    entry = baseline.end.get(file) or baseline.state.get(file)
    if not isinstance(entry, FileEntry) or not isinstance(entry.data, bytes) or is_utf8_text(entry.data):
        return check
    encoding = "utf-16" if entry.data.startswith(UTF_16_MARKS) else "windows-1252"
    return check | {"reading_options": {"encoding": encoding}}
