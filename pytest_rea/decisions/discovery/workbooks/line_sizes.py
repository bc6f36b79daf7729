"""Decisions about the column widths and row heights that an edit changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_rea.changes.coverage import Coverage
from pytest_rea.changes.descriptions import describe_changes
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.decisions.arguments import list_tolerances, parse_positive_number
from pytest_rea.decisions.discovery.stored.changed_numbers import (
    NumberOptions,
    SetProperty,
    build_pointer,
    list_properties,
)
from pytest_rea.decisions.discovery.workbooks.cell_patterns import format_examples
from pytest_rea.decisions.discovery.workbooks.workbook_edit import WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.decisions.workbook_tolerances import SIZE_TOLERANCE, list_new_sizes
from pytest_rea.decisions.workbook_writers import WorkbookWriters
from pytest_rea.grading.aspects import Aspect
from pytest_rea.readings.legibility import LEGIBILITY, count_clipped_texts
from pytest_rea.readings.office.spreadsheet.templates import HEIGHTS, WIDTHS

MAX_BOUNDED_COUNT = 40


class SizeKind(NamedTuple):
    noun: str
    patterns: Sequence[str]
    aspects: Sequence[Aspect]


SIZE_KINDS = (
    SizeKind("column widths", WIDTHS, (Aspect.WIDTH,)),
    SizeKind("row heights", HEIGHTS, (Aspect.HEIGHT,)),
)


def build_writers(workbook: WorkbookEdit) -> WorkbookWriters:
    return WorkbookWriters(workbook.versions, workbook.edit.changes)


def has_other_change(workbook: WorkbookEdit, patterns: Sequence[str]) -> bool:
    """Return whether the edit has a change that `patterns` do not cover."""
    if workbook.has_content_edit:
        return True
    coverage = Coverage(patterns)
    leaves = (leaf for change in workbook.edit.changes for leaf in change.location.leaves())
    return not all(map(coverage.covers, leaves))


def build_within_option(patterns: Sequence[str], argument: str) -> Option:
    distance = parse_positive_number(argument)
    return Option(
        f"within:{distance:g}",
        f"Each may be up to {distance:g} from the recorded size, in the same unit.",
        near=dict.fromkeys(patterns, distance),
        parameter=Parameter("DISTANCE", lambda other: build_within_option(patterns, other)),
    )


def build_fitted_option(workbook: WorkbookEdit, kind: SizeKind) -> Option | None:
    """Return the option that requires no more text to be cut off than in the end, if the edit revealed some."""
    versions = workbook.versions
    before_count = count_clipped_texts(str(versions.reading), versions.before.view) if versions.before else 0
    if not before_count or count_clipped_texts(str(versions.reading), versions.end.view) >= before_count:
        return None
    scope = ["/clipped/*", "/items/[cause=overflow]"]
    end_count = count_clipped_texts(str(versions.reading), versions.end.view)
    check = workbook.edit.build_check(f"{kind.noun} fit", "count", reading=LEGIBILITY, scope=scope, at_most=end_count)
    description = f"Any {kind.noun} pass that cut off no more text than the recorded ones."
    return Option("fitted", description, [Exemption("value", pattern) for pattern in kind.patterns], checks=[check])


def list_range_options(workbook: WorkbookEdit, kind: SizeKind, changes: list[ValueChange]) -> list[Option]:
    """Return the option that bounds the sizes in `changes`, if the edit gave a few lines the same size."""
    edit = workbook.edit
    leaves = [
        SetProperty(change, leaf, None) for change in changes[:MAX_BOUNDED_COUNT] for leaf in list_properties(change)
    ]
    members = [each for each in leaves if Coverage(kind.patterns).names(each.location)]
    pointers = [pointer for each in members if (pointer := build_pointer(edit, each))]
    sizes = {each.location.value for each in members}
    if len(sizes) != 1 or len(pointers) != len(changes):
        return []
    size, earlier_sizes = sizes.pop(), [each.change.values[0] or 0 for each in members]
    earlier = min(earlier_sizes, key=lambda each: abs(each - size))
    builder = NumberOptions(edit, kind.noun, pointers, earlier, size, "")
    ranges = [f"{max(size - each, 0):g}..{size + each:g}" for each in list_tolerances(earlier, size)]
    near = dict.fromkeys(kind.patterns, SIZE_TOLERANCE)
    option = builder.build_range_option(ranges[len(ranges) // 2]).transform(lambda each: replace(each, near=near))
    assert option.parameter
    return [replace(option, parameter=option.parameter._replace(candidates=ranges))]


def discover_sizes(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for the column widths, and one for the row heights, if the edit changed them."""
    writers = build_writers(workbook)
    for kind in SIZE_KINDS if workbook.has_formats else ():
        changes, sizes = (
            writers.list_changes(*kind.patterns) if workbook.versions.before else [],
            list_new_sizes(kind.patterns, writers.sheet_changes),
        )
        if not changes and not sizes:
            continue
        # A width in xlsx counts characters, and one of those is several millimetres.
        is_coarse = kind.patterns is WIDTHS and workbook.versions.end.view["file_format"] == "xlsx"
        within = build_within_option(kind.patterns, str(SIZE_TOLERANCE))
        options = [
            Option("exact", f"The {kind.noun} must be as recorded.", cues=(Aspect.LENGTH,) * is_coarse),
            within,
            *list_range_options(workbook, kind, changes),
        ]
        default = within.id
        if fitted := build_fitted_option(workbook, kind) if changes else None:
            options.append(fitted)
            default = fitted.id
        # Programs adjust the heights to other widths.
        if has_other_change(workbook, [*kind.patterns, *HEIGHTS]):
            exemptions = [Exemption("value", pattern) for pattern in kind.patterns]
            options.append(Option("any", f"Any {kind.noun} pass that leave the content legible.", exemptions))
            default = default if fitted else "any"
        like_changes = [change for change in changes if change.kind == changes[0].kind]
        recorded = describe_changes(like_changes, workbook.versions.end.traits) if changes else format_examples(sizes)
        yield Decision(
            id=workbook.edit.build_id(kind.noun, "size"),
            kind="size",
            file=workbook.versions.file,
            question=f"Does the request determine the {kind.noun}? The recording has {recorded}.",
            options=options,
            default=default,
            aspects=kind.aspects,
            when_mentioned=within.id,
            literals=sizes,
        )
