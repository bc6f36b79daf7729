"""Checks that might mend a finding, the plainest first."""

import re
from collections.abc import Iterator
from posixpath import basename, commonpath, dirname
from typing import Any

from pytest_rea.audit.findings import Finding
from pytest_rea.changes.locations import Location
from pytest_rea.grading.evaluate import compares_with_the_capture
from pytest_rea.grading.messages.location_text import member_segment
from pytest_rea.grading.query.pointers import spell_pointer
from pytest_rea.grading.reading_keys import get_reading_fields, get_reading_name
from pytest_rea.grading.traits import STORED, Traits
from pytest_rea.grading.verdicts import Check
from pytest_rea.readings import get_readings

NewCheck = dict[str, Any]
MAX_NAMED_ONE_BY_ONE = 20
MAX_ID_LENGTH = 40


def slug(text: Any) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", str(text).lower()))[:MAX_ID_LENGTH].strip("-") or "value"


def pointer_to(location: Location, traits: Traits) -> str:
    return spell_pointer(member_segment(step, traits) for step in location.ancestors)


def patterns_of(locations: list[Location]) -> list[str]:
    return list(dict.fromkeys(location.pattern for location in locations if location.parent))


def pinning_lines(file: str, line: Location) -> Iterator[NewCheck]:
    assert line.parent
    start, lines, position = {"id": slug(line.value), "file": file}, line.parent.value, int(line.key)
    yield start | {"kind": "line_count", "exact": line.value, "equals": lines.count(line.value)}
    yield start | {"kind": "in_order", "lines": lines[max(position - 1, 0) : position + 2], "adjacent": True}


def pinning_values(finding: Finding, file: str) -> Iterator[NewCheck]:
    """Checks that hold the finding's values as the end has them, and then ever more around those."""
    traits = get_readings()[get_reading_name(finding.reading)].traits if finding.reading else STORED
    locations, first = finding.locations, finding.locations[0]
    start = {"id": slug(first.field or basename(file)), "file": file}
    start |= get_reading_fields(finding.reading)
    if len(locations) == 1 and first.is_leaf:
        if first.trail[:-1] == ("lines",) and not finding.reading:
            yield from pinning_lines(file, first)
        yield start | {"kind": "value_equals", "pointer": pointer_to(first, traits), "value": first.value}
    matching: NewCheck = start | {"kind": "matches_end"}
    if traits.unordered:
        matching["unordered"] = list(traits.unordered)
    if traits.near:
        matching["near"] = dict(traits.near)
    while locations := list({each.trail: each for each in locations if each.parent}.values()):
        if len(locations) <= MAX_NAMED_ONE_BY_ONE:
            yield matching | {"scope": [pointer_to(location, traits) for location in locations]}
        yield matching | {"scope": patterns_of(locations)}
        locations = [location.parent for location in locations if location.parent]


def pinning_files(finding: Finding, file: str, reading: str | None) -> Iterator[NewCheck]:
    on_file = {"id": slug(basename(file)), "file": file}
    if finding.is_of_edit:
        yield on_file | {"id": slug(f"no {basename(file)}"), "kind": "file_absent"}
    for kind in ("unchanged", "matches_end"):
        yield on_file | {"kind": kind} | ({"reading": reading} if reading else {})
    paths = [file] if finding.locations else finding.places or [file]
    if directory := commonpath([dirname(path) for path in paths]):
        on_directory = {"id": slug(basename(directory)), "folder": directory, "ignore_leftovers": True}
        yield on_directory | {
            "kind": "matches_end",
            "scope": [spell_pointer(p[len(directory) + 1 :].split("/")) for p in paths],
        }
        yield on_directory | {"kind": "matches_end"}


def loosened(check: Check, finding: Finding) -> Iterator[NewCheck]:
    """The check, made to let a harmless copy through."""
    if "folder" in check:
        yield {**check, "ignore_leftovers": True}
    elif compares_with_the_capture(check) and finding.exemptions:
        exemptions = {name: [*check.get(name, ()), *patterns] for name, patterns in finding.exemptions.items()}
        yield {**check} | {name: list(dict.fromkeys(patterns)) for name, patterns in exemptions.items()}
    elif compares_with_the_capture(check) and finding.locations:
        option = "unordered" if finding.family == "reordered" else "ignore"
        yield {**check, option: [*check.get(option, ()), *patterns_of(finding.locations)]}
