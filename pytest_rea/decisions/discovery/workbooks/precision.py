"""The decision on how far the calculated numbers of a workbook may be from the recorded ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_rea.decisions.arguments import parse_positive_number
from pytest_rea.decisions.discovery.workbooks.cell_patterns import build_cell_patterns, describe_cells, format_examples
from pytest_rea.decisions.discovery.workbooks.cell_styles import get_format
from pytest_rea.decisions.discovery.workbooks.workbook_edit import EditedCell, Json, WorkbookEdit, group_by_column
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter

DEFAULT_DECIMALS, MAX_DECIMALS = 2, 12
MIN_TYPED_CELL_COUNT = 2
# A number that is exactly halfway may round either way, and its distance has a floating-point error.
HALF_UNIT = 0.500001


def parse_decimal_count(argument: str) -> int:
    if not argument.isdecimal() or int(argument) > MAX_DECIMALS:
        raise ValueError(f"DECIMALS must be a whole number from 0 to {MAX_DECIMALS}, not {argument!r}")
    return int(argument)


def has_fraction(cell: EditedCell) -> bool:
    value = cell.new.get("value")
    return type(value) is float and not value.is_integer()


@dataclass
class PrecisionOptions:
    # The patterns of the cells.
    patterns: list[str]
    # They replace the comparison of the cells' `text`. If there are none, that is compared.
    text_checks: list[Json]

    def build_option(self, option_id: str, description: str, distance: float, parameter: Parameter) -> Option:
        # The exemption makes the checks compare these cells, and not quote their values.
        exemptions = [Exemption("value", f"{pattern}/formula", in_the_rest=False) for pattern in self.patterns]
        near = {f"{pattern}/value": distance for pattern in self.patterns}
        if self.text_checks:
            exemptions += [Exemption("value", f"{pattern}/text", in_the_rest=False) for pattern in self.patterns]
        return Option(option_id, description, exemptions, near, checks=self.text_checks, parameter=parameter)

    def build_rounded_option(self, argument: str) -> Option:
        decimal_count = parse_decimal_count(argument)
        description = f"A number passes if it agrees to {decimal_count} decimals, rounded or not. Ties go either way."
        distance = float(f"{HALF_UNIT}e-{decimal_count}")
        return self.build_option(
            f"rounded:{decimal_count}", description, distance, Parameter("DECIMALS", self.build_rounded_option)
        )

    def build_within_option(self, argument: str) -> Option:
        distance = parse_positive_number(argument)
        description = f"A number passes if it is at most {distance:g} from the recorded one."
        return self.build_option(
            f"within:{distance:g}", description, distance, Parameter("DISTANCE", self.build_within_option)
        )


def build_text_checks(workbook: WorkbookEdit, patterns: list[str], cells: list[EditedCell]) -> list[Json]:
    """Return a check that `cells` have the recorded `text` or number format. A rounded value may have no `text`."""
    codes = {get_format(cell.new).get("number") for cell in cells}
    if len(codes) != 1 or not (code := codes.pop()) or "][" in code:
        return []
    scope = [f"{pattern}/text" for pattern in patterns]
    matching = f"[>format/number={code}]"
    alternatives = [
        workbook.edit.build_check("same text", "matches_end", about="the displayed numbers", scope=scope),
        workbook.edit.build_check("same format", "count", scope=patterns, matching=matching, at_least=len(cells)),
    ]
    return [{"id": "displayed-numbers", "kind": "any_of", "checks": alternatives}]


def discover_precision(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield one decision for the columns in which the edit wrote numbers with decimals."""
    patterns, addresses, all_cells = [], [], []
    for sheet in workbook.sheets:
        columns = group_by_column(cell for cell in sheet.written_cells if type(cell.new.get("value")) in (int, float))
        cells = [cell for column in columns.values() if any(map(has_fraction, column)) for cell in column]
        if len(cells) >= MIN_TYPED_CELL_COUNT or any("formula" in cell.new for cell in cells):
            patterns += build_cell_patterns(sheet, cells, lambda _, __, cell: type(cell.get("value")) is not str)
            addresses.append(describe_cells(sheet, cells))
            all_cells += cells
    if not patterns:
        return
    builder = PrecisionOptions(patterns, build_text_checks(workbook, patterns, all_cells))
    fractions = [cell.new["value"] for cell in all_cells if has_fraction(cell)]
    is_short = all(round(number, 1) == number for number in fractions)
    examples = format_examples(sorted(fractions[:100], key=lambda number: -len(repr(number))))
    yield Decision(
        id=workbook.edit.build_id("numbers", "tolerance"),
        kind="tolerance",
        file=workbook.versions.file,
        question=f"How exact must the numbers in {'; '.join(addresses)} be? The recording stores {examples}.",
        options=[
            Option("exact", "The stored numbers must be the recorded ones. Other rounding fails."),
            builder.build_rounded_option(str(1 if is_short else DEFAULT_DECIMALS)),
            builder.build_within_option("0.1" if is_short else "0.01"),
        ],
    )
