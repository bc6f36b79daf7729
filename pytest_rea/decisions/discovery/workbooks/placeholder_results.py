"""The decision about the placeholder, such as a dash, that formulas give where they have no number."""

from collections.abc import Iterator
from functools import partial

from pytest_rea.decisions.discovery.workbooks.cell_patterns import build_tight_patterns, describe_cells
from pytest_rea.decisions.discovery.workbooks.workbook_edit import EditedCell, WorkbookEdit
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter

PLACEHOLDER_OPTION = "placeholder"
# How an argument spells the empty text.
BLANK = "blank"
DASHES = ("-", "\u2013", "\u2014")
USUAL_PLACEHOLDERS = ("", *DASHES, "n/a", "N/A")


def parse_placeholders(argument: str) -> list[str]:
    """Return the texts in `argument`, which separates them with `|`. A hyphen stands for any dash."""
    texts = ["" if text == BLANK else text.replace("_", " ") for text in argument.split("|")]
    if "[" in argument or "]" in argument:
        raise ValueError(f"{argument!r} has a bracket")
    return list(dict.fromkeys([*texts, *DASHES * ("-" in texts)]))


def build_placeholder_option(workbook: WorkbookEdit, patterns: list[str], cell_count: int, argument: str) -> Option:
    texts, scope = parse_placeholders(argument), [f"{pattern}/value" for pattern in patterns]
    is_other = "".join(f"[.!={text}]" for text in texts)
    checks = [workbook.edit.build_check("placeholder", "count", scope=scope, matching=is_other, equals=0)]
    if "" not in texts:
        checks.append(workbook.edit.build_check("has placeholder", "count", scope=scope, equals=cell_count))
    return Option(
        f"{PLACEHOLDER_OPTION}:{argument}",
        f"Each listed text passes there. Separate texts with |, and write an empty one as {BLANK}.",
        [Exemption("value", pattern) for pattern in scope],
        checks=checks,
        parameter=Parameter("TEXT|TEXT...", partial(build_placeholder_option, workbook, patterns, cell_count)),
    )


def is_placeholder(cell: EditedCell) -> bool:
    text = cell.new.get("value", "")
    return text in USUAL_PLACEHOLDERS and f'"{text}"' in cell.new["formula"]


def discover_placeholders(workbook: WorkbookEdit) -> Iterator[Decision]:
    """Yield a decision for each sheet whose new formulas give numbers, and in some cells one placeholder."""
    for sheet in workbook.sheets:
        formula_cells = [cell for cell in sheet.content_cells.values() if "formula" in cell.new]
        cells = list(filter(is_placeholder, formula_cells))
        texts = {cell.new.get("value", "") for cell in cells}
        has_numbers = any(type(cell.new.get("value")) in (int, float) for cell in formula_cells)
        if len(texts) != 1 or not has_numbers or not (patterns := build_tight_patterns(sheet, cells)):
            continue
        recorded = texts.pop()
        argument = "|".join(dict.fromkeys([recorded or BLANK, BLANK, "-"]))
        yield Decision(
            id=workbook.edit.build_id(sheet.name, "placeholder", "wording"),
            kind="text",
            file=workbook.versions.file,
            question=f"What may the formulas show in {describe_cells(sheet, cells)}, where they have no number? "
            f"The recording shows {repr(recorded) if recorded else 'nothing'}.",
            options=[
                Option("exact", "Only the recorded result passes."),
                build_placeholder_option(workbook, patterns, len(cells), argument),
            ],
        )
