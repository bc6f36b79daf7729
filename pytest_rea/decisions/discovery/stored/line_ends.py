"""Asks whether the line ends and the byte order mark of a text file matter, which its reading does not show."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from posixpath import basename
from typing import Any

from pytest_rea.changes.file_changes import file_changes
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.stored.kept_parts import KeptParts
from pytest_rea.decisions.questions import Decision, Option, Part
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.diff.comparisons import readable_document
from pytest_rea.grading.reading_keys import format_reading_key, get_reading_fields, get_reading_options
from pytest_rea.readings.data.text import TEXT

ASPECT_BY_KEY = {"line_ends": Aspect.LINE_ENDS, "final_line_end": Aspect.LINE_ENDS, "byte_order_mark": Aspect.ENCODING}
# The stored formats of files that people write as text, and those that programs write by their own rules.
TYPED_FORMATS, STRUCTURED_FORMATS = ("text", "keyfile"), ("json", "xml")
# More files than this were unpacked, generated or edited by one rule.
MAX_CHANGED_FILES = 3


def format_property(key: str, value: Any, is_changed: bool) -> str:
    text = ("yes" if value else "no") if isinstance(value, bool) else value
    return f"{key.replace('_', '-')}: {text}" + (" (changed)" if is_changed else "")


def discover_line_ends(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for an edited file that people write as text, and for any file that was only converted."""
    versions, case = edit.versions, edit.case
    encoding = get_reading_options(versions.reading).get("encoding") if versions.reading else None
    is_typed = versions.stored_format in TYPED_FORMATS or encoding is not None
    if versions.is_own or not (is_typed or versions.stored_format in STRUCTURED_FORMATS):
        return
    reading = format_reading_key(TEXT.name, {"encoding": encoding} if encoding else {})
    earlier_state = case.resaved if versions.resaved else case.seed
    before, end = (readable_document(state, versions.file, reading, "json") for state in (earlier_state, case.end))
    if end is None or versions.reading == reading:
        return
    changed_keys = [key for key in ASPECT_BY_KEY if before and before.view[key] != end.view[key]]
    is_converted = bool(changed_keys) and not edit.changes
    documents = [path for path, role in case.capture.roles.items() if role == "document"]
    is_one_of_many = len(file_changes(case.seed, case.end, documents)) > MAX_CHANGED_FILES
    # Mail, calendars and contacts have the line ends that their standards prescribe.
    is_prescribed = versions.end.traits.has_records or bool(versions.end.traits.creation_times)
    is_edited = bool(changed_keys) or (bool(edit.changes) and not is_one_of_many)
    if not (is_converted or (is_typed and is_edited and not is_prescribed)):
        return

    def apply_kept(option: Option, kept_names: Collection[str]) -> Option:
        fields = get_reading_fields(reading)
        checks = [
            edit.build_check(key, "value_equals", **fields, pointer=f"/{key}", value=end.view[key])
            for key in ASPECT_BY_KEY
            if key.replace("_", "-") in kept_names
        ]
        return replace(option, checks=checks)

    parts = []
    for key, aspect in ASPECT_BY_KEY.items():
        # A request for CRLF or LF says nothing about the end of the last line.
        aspects = [aspect] if key != "final_line_end" or key in changed_keys else []
        parts.append(Part(key.replace("_", "-"), aspects, is_default=is_converted and key in changed_keys))
    recorded = "; ".join(format_property(key, end.view[key], key in changed_keys) for key in ASPECT_BY_KEY)
    question = f"Does the request determine how {basename(versions.file)} is stored? The recording has {recorded}."
    options = KeptParts(parts, "PROPERTIES", "must be as in the recording", "may differ", apply_kept)
    yield options.build_decision(edit.build_id("line ends"), "method", versions.file, question)
