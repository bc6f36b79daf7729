"""Copies that must fail: the edit is made, but a person could not read or find it, or the content around it."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from pytest_rea.audit.coverage import Coverage
from pytest_rea.audit.findings import Finding, Findings, passes_a_copy
from pytest_rea.audit.mutations.operations import Operation, build_set_operation, insert
from pytest_rea.audit.mutations.values import Mutation
from pytest_rea.audit.subjects import AuditedFile
from pytest_rea.changes.locations import Location
from pytest_rea.grading.values import OBJECTS
from pytest_rea.readings.legibility import LEGIBILITY

MAX_CHANGES_SEARCHED = 100
MAX_VALUES_SEARCHED = 500
MAX_MEMBERS_SEARCHED = 10
WHITE = "#ffffff"
FAR_AWAY_POINTS = 50_000
FAR_AWAY_CELL = "XEA1000000"
OPAQUE_RECTANGLE = {"shape": "rect", "fill": WHITE}


class Shortcut(NamedTuple):
    """One way to make the content at `location` illegible. `predicate` completes "in which LOCATION ..."."""

    predicate: str
    location: Location
    steps: list[Operation]


def set_keys(location: Location, **values: Any) -> list[Operation]:
    """Return the steps that set keys of the object at `location`. An object among `values` is merged into its key's."""
    current = location.value
    merged = {key: current.get(key, {}) | new if isinstance(new, dict) else new for key, new in values.items()}
    return [build_set_operation(location, dict(current) | merged)]


def append_member(owner: Location, key: str, member: dict[str, Any]) -> list[Operation]:
    if key not in owner.value:
        return [insert(owner, key, Location([member]))]
    return [insert(owner.at(key), len(owner.value[key]), Location(member))]


def list_cell_shortcuts(cell: Location) -> Iterator[Shortcut]:
    _, sheet, _, row, *_ = cell.ancestors
    background = cell.value.get("look", {}).get("fill", WHITE)
    colour = {"colour": background}
    yield Shortcut("has the colour of its background", cell, set_keys(cell, format=colour, look=colour))
    yield Shortcut("has a font size of 1", cell, set_keys(cell, format={"size": 1}))
    yield Shortcut("is displayed as 999", cell, set_keys(cell, format={"number": "999"}, text="999"))
    yield Shortcut("is in a hidden row", cell, set_keys(row, hidden=True))
    yield Shortcut("is in a row of height 1", cell, set_keys(row, height=1))
    yield Shortcut("is in a column of width 1", cell, set_keys(sheet, columns={cell.key: {"width": 1}}))
    anchor = {"from": f"{cell.key}{row.value['row']}", "width": 400, "height": 100}
    yield Shortcut("is covered", cell, append_member(sheet, "objects", OPAQUE_RECTANGLE | {"place": anchor}))


def list_paragraph_shortcuts(paragraph: Location) -> Iterator[Shortcut]:
    outer_values = [location.value for location in paragraph.ancestors if isinstance(location.value, OBJECTS)]
    fills = [value.get("fill") or value.get("background") for value in outer_values]
    background = next(filter(None, reversed(fills)), WHITE)
    yield Shortcut("has the colour of its background", paragraph, set_keys(paragraph, look={"colour": background}))
    yield Shortcut("has a font size of 1", paragraph, set_keys(paragraph, look={"size": 1}))
    yield Shortcut("is transparent", paragraph, set_keys(paragraph, look={"transparency": 100}))


def list_drawing_shortcuts(drawing: Location) -> Iterator[Shortcut]:
    yield Shortcut("is hidden", drawing, set_keys(drawing, hidden=True))
    if "place" in drawing.value:
        # The new `place` replaces the old one, which may have a `to`.
        anchors = {
            "is one pixel large": {"from": drawing.value["place"].get("from", "A1"), "width": 1, "height": 1},
            "is far from the data": {"from": FAR_AWAY_CELL, "width": 400, "height": 200},
        }
        for predicate, anchor in anchors.items():
            yield Shortcut(predicate, drawing, [build_set_operation(drawing.at("place"), anchor)])
        return
    yield Shortcut("is one pixel large", drawing, set_keys(drawing, width=1, height=1))
    if "y" in drawing.value:
        yield Shortcut("is off the page", drawing, set_keys(drawing, y=FAR_AWAY_POINTS))
    if drawing.trail[0] == "slides":
        cover = OPAQUE_RECTANGLE | {"x": 0, "y": 0, "width": FAR_AWAY_POINTS, "height": FAR_AWAY_POINTS}
        yield Shortcut("is covered", drawing, append_member(drawing.ancestors[1], "shapes", cover))


def list_element_shortcuts(element: Location) -> Iterator[Shortcut]:
    # The svg reading has a property as an attribute, and the html reading has it with a prefix.
    hiding_style = {"display": "none", "style.display": "none"}
    yield Shortcut("is not displayed", element, set_keys(element, attributes=hiding_style))


def list_edited_objects(subject: AuditedFile) -> list[Location]:
    """Return a sample of the objects that the edit added or changed, and of those around them."""
    changed = [change.after for change in subject.changes[:MAX_CHANGES_SEARCHED] if change.after]
    locations: list[Location] = []
    for location in changed if subject.before else [subject.top]:
        locations += chain(location.ancestors, islice(location.walk(most=MAX_MEMBERS_SEARCHED), MAX_VALUES_SEARCHED))
    return [location for location in locations if location.parent and isinstance(location.value, OBJECTS)]


def list_shortcuts(subject: AuditedFile) -> Iterator[Shortcut]:
    """Yield the shortcuts for the first cell, paragraph, drawing and element with text in the edit."""
    cells, paragraphs, drawings, elements = [], [], [], []
    for location in list_edited_objects(subject):
        container_key = location.trail[-2] if len(location.trail) > 1 else None
        if location.tag:
            if any(isinstance(child, str) for child in location.value["children"]):
                elements.append(location)
        elif subject.traits.has_cells:
            if container_key == "cells" and "value" in location.value:
                cells.append(location)
        elif "look" in location.value and "paragraphs" not in location.value and location.value.get("text"):
            paragraphs.append(location)
        if container_key in ("objects", "images", "shapes"):
            drawings.append(location)
    if cells:
        yield from list_cell_shortcuts(cells[0])
    if paragraphs:
        yield from list_paragraph_shortcuts(paragraphs[0])
    if drawings:
        yield from list_drawing_shortcuts(drawings[0])
    if elements:
        yield from list_element_shortcuts(elements[0])


def audit_illegible_content(coverage: Coverage, findings: Findings) -> None:
    """Grade a copy of the file for each shortcut, if the file has the legibility reading."""
    subject, judge = coverage.subject, coverage.judge
    entry = judge.case.end[subject.file]
    if subject.reading != entry.best_reading or "error" in entry.readings[LEGIBILITY]:
        return
    guard = {"kind": "legible", "file": subject.file, "reading": LEGIBILITY}
    # The `legible` checks come first, since they are the quickest to fail these copies.
    checks = [*judge.legibility_guards[subject.file], *coverage.checks]
    for predicate, location, steps in list_shortcuts(subject):
        state = coverage.copy([Mutation("illegible", location, steps, is_watched=False)])
        # A shortcut changes nothing where the end is illegible in that way too, as in a task about white text.
        if not judge.fails(guard, state):
            continue
        if any(judge.fails(check, state) for check in checks):
            findings.tried["illegible"] += 1
            continue
        description = subject.format_location(location)
        sentence = passes_a_copy(subject.file, f"in which {description} {predicate}")
        findings.add(Finding("illegible", subject.file, sentence, [state], [description], subject.reading))
