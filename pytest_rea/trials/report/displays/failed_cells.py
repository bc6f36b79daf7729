"""The cells of a trial's workbook that failed checks name, by their findings or by their pointers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pytest_rea.grading.query.patterns import locate
from pytest_rea.grading.query.pointers import parse_pointer
from pytest_rea.grading.verdicts import Check, Failure, Verdict

QUOTED_TEXT = re.compile(r'"(?:[^"\\\n]|\\.)*"')
# `locate_difference` gives the address in another version after that of the trial, or in its place.
NOT_IN_BASELINE = r"(?![^()]* of the (?:seed|recorded end))"
COLUMN_KEY = re.compile(r"cells/([A-Z]{1,3})\b")


class FailedCheck(NamedTuple):
    check: Check
    verdict: Verdict


class FailedRow(NamedTuple):
    sheet: str
    number: int
    # The letters of its failed cells. It is empty if the check concerns the whole row.
    columns: Sequence[str]


def parse_findings(failed: FailedCheck, sheet_names: Sequence[str]) -> Iterator[FailedRow]:
    """Yield the rows and cells whose addresses are in the findings of `failed`, or are its pointer."""
    names = "|".join(map(re.escape, sorted(sheet_names, key=len, reverse=True)))
    address = re.compile(rf"(?<!\w)({names})(?:'?!([A-Z]{{1,3}})| row )(\d+)(?![\d]|:[A-Z\d]){NOT_IN_BASELINE}")
    for line in [*failed.verdict.found.splitlines(), str(failed.check.get("pointer", ""))]:
        text = QUOTED_TEXT.sub("", line)
        tested_columns = COLUMN_KEY.findall(text) or COLUMN_KEY.findall(failed.verdict.expected)
        for sheet, column, number in address.findall(text):
            yield FailedRow(sheet, int(number), [column] if column else tested_columns)


def resolve_pointer(check: Check, view: Any) -> Iterator[FailedRow]:
    """Yield the row of `view` that the pointer of `check` leads through, with the column that it names there."""
    pointer = check.get("pointer", "")
    with suppress(Failure):
        segments = parse_pointer(pointer)
        if segments[:3:2] == ["sheets", "rows"] and len(segments) > 3:
            for trail, row in locate(view, segments[:4], {}):
                yield FailedRow(view["sheets"][trail[1]]["name"], row["row"], COLUMN_KEY.findall(pointer)[-1:])


def find_failed_cells(path: str, view: Any, failed_checks: Sequence[FailedCheck]) -> dict[str, dict[int, set[str]]]:
    """Return the failed columns of the workbook `path`, by sheet and row number, in the order of the findings."""
    failed_cells: defaultdict[str, dict[int, set[str]]] = defaultdict(dict)
    sheet_names = [sheet["name"] for sheet in view["sheets"]]
    for failed in failed_checks if sheet_names else ():
        if failed.verdict.file == path or path in failed.verdict.found:
            for row in (*resolve_pointer(failed.check, view), *parse_findings(failed, sheet_names)):
                failed_cells[row.sheet].setdefault(row.number, set()).update(row.columns)
    return failed_cells
