"""Migrates checks from the releases in which XML that opens with a processing instruction was viewed as text.

The view of XML omits such instructions, so a check that compared the file would no longer see PHP code, for example.
"""

import re

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.migrations.fields import COMPARISON_KINDS, CheckFields
from pytest_rea.readings.state import FileEntry
from pytest_rea.views.formats import XML_SUFFIXES

LINE_KINDS = ("lines_present", "lines_absent", "line_count")
# What the `text` reading shows and the view of a text does not.
TEXT_READING_DETAILS = ("/line_ends", "/final_line_end", "/byte_order_mark")
PROCESSING_INSTRUCTION = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?(?!xml)")


def read_lines_as_text(check: CheckFields, baseline: Baseline) -> CheckFields:
    """Return `check` on the `text` reading if it addresses the lines of a file that is now viewed as XML."""
    if "reading" in check or "file" not in check or not addresses_lines(check):
        return check
    if not is_newly_xml(check.get("end_file") or check["file"], baseline):
        return check
    migrated = check | {"reading": "text"}
    if check["kind"] in COMPARISON_KINDS:
        migrated["ignore"] = [*check.get("ignore", ()), *TEXT_READING_DETAILS]
    return migrated


def split_other_documents(guard: CheckFields, baseline: Baseline) -> tuple[CheckFields, list[CheckFields]]:
    """Return `guard` without the files in `also` that are now viewed as XML, and a guard for each of those.

    The files in `also` have no reading of their own. The new guards have no id yet.
    """
    files = [file for file in guard.get("also", ()) if guard["kind"] == "unchanged" and is_newly_xml(file, baseline)]
    if not files:
        return guard, []
    remaining = guard | {"also": [file for file in guard["also"] if file not in files]}
    ignored = [*guard.get("ignore", ()), *TEXT_READING_DETAILS]
    return remaining, [{"kind": "unchanged", "file": file, "reading": "text", "ignore": ignored} for file in files]


def addresses_lines(check: CheckFields) -> bool:
    """Whether `check` was written for the view of a text. A comparison was, unless it names an XML element."""
    if check["kind"] in LINE_KINDS or "lines" in check:
        return True
    patterns = [check.get("pointer", "")]
    for field in ("scope", "except", "ignore", "unordered"):
        patterns += check.get(field, ())
    if check["kind"] in COMPARISON_KINDS:
        return not any(pattern.startswith("/root") for pattern in patterns)
    return any(pattern.startswith("/lines") for pattern in patterns)


def is_newly_xml(file: str, baseline: Baseline) -> bool:
    """Whether `file` opens with a processing instruction and only for that reason is viewed as XML."""
    if file.lower().endswith(XML_SUFFIXES):
        return False
    for state in (baseline.end, baseline.state):
        entry = state.get(file)
        if not isinstance(entry, FileEntry) or not isinstance(entry.data, bytes):
            continue
        if PROCESSING_INSTRUCTION.match(entry.data) and entry["format"] == "xml":
            return True
    return False
