"""The decision about the order of tied rows in a PDF that was exported from a sheet which the edit sorted."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_rea.changes.file_changes import file_changes
from pytest_rea.changes.locations import Location
from pytest_rea.changes.selector_generation import SelectorGenerator
from pytest_rea.changes.versions import versions_of
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.list_order import OrderDecisionBuilder
from pytest_rea.decisions.discovery.media.pdf_layout import APPEARANCE_PATTERNS
from pytest_rea.decisions.discovery.member_ranges import MemberRange, build_range
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.positions import split_into_runs
from pytest_rea.decisions.questions import Decision
from pytest_rea.readings.media.pdf import PDF_TEXT
from pytest_rea.readings.media.pdf.tied_rows import MAX_TIED_ROWS

MAX_WORKBOOKS = 3


def format_row(row: Location) -> str:
    """Return the text of a sheet's `row` as a PDF has it."""
    texts = (str(cell.get("text", cell.get("value", ""))) for cell in row.value["cells"].values())
    return " ".join(" ".join(texts).split())


def list_exported_ranges(edit: Edit, text: str) -> Iterator[tuple[Edit, MemberRange]]:
    """Yield each table of an edited workbook whose rows are all in `text`, in their order."""
    case = edit.case
    documents = [path for path, role in case.capture.roles.items() if role == "document"]
    paths = [change.path for change in file_changes(case.seed, case.end, documents) if change.kind != "removed"]
    workbooks = [path for path in paths if str(case.end[path].best_reading).startswith("spreadsheet")]
    for versions in filter(None, (versions_of(case, path) for path in workbooks[:MAX_WORKBOOKS])):
        traits = versions.end.traits
        selectors = SelectorGenerator(traits, lambda leaf: True, lambda value: False)
        for sheet in Location(versions.end.view).at("sheets").children() if traits.has_cells else ():
            if not 2 < len(sheet.value["rows"]) <= MAX_TIED_ROWS:
                continue
            run = max(split_into_runs(list(sheet.at("rows").children()), traits), key=len)
            member_range = build_range("/sheets/*/rows", run, has_header=True)
            offsets = [text.find(format_row(row)) for row in member_range.members if "cells" in row.value]
            if len(offsets) == len(member_range.members) > 1 and offsets[0] >= 0 and offsets == sorted(offsets):
                yield Edit(case, versions, [], selectors), member_range


def build_tie_check(edit: Edit, ties: list[list[str]]) -> dict[str, Any]:
    """Return the check that the PDF is as recorded, or has the recorded text with some of `ties` reordered."""
    start = {"file": edit.versions.file, "reading": PDF_TEXT, "reading_options": {"ties": ties}}
    has_same_rows = start | {"kind": "matches_end", "scope": ["/text"]}
    is_reordered = start | {"kind": "value_equals", "pointer": "/is_reordered", "value": True}
    as_recorded = edit.build_check("pages", "matches_end", scope=["/pages"])
    return {"id": "exported-rows", "kind": "any_of", "checks": [as_recorded, [has_same_rows, is_reordered]]}


def discover_exported_ties(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit created a PDF of a sorted table that has ties."""
    versions = edit.versions
    if versions.before or not str(versions.reading).startswith("pdf/"):
        return
    text = " ".join(page["text"] for page in versions.end.view["pages"])
    # Rows in another order look different, so only their text can be compared.
    exemptions = [Exemption("value", each, in_the_rest=False) for each in (*APPEARANCE_PATTERNS, "/pages/*/text")]
    for workbook_edit, member_range in list_exported_ranges(edit, text):
        builder = OrderDecisionBuilder(workbook_edit, member_range)
        options = [builder.build_exact_option()]
        for key_list, option in builder.list_sorted_options():
            ties = [[format_row(member_range.members[index]) for index in run] for run in key_list.ties]
            options.append(replace(option, exemptions=exemptions, checks=[build_tie_check(edit, ties)]))
        if len(options) > 1:
            question = (
                f"{versions.file} shows a sorted table with ties. Which order does the request need for its rows?"
            )
            yield Decision(edit.build_id("rows", "order"), "order", versions.file, question, options)
            return
