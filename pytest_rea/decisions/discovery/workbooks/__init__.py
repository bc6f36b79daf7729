"""The decisions of an edit to a workbook."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.workbooks.block_positions import discover_block_positions
from pytest_rea.decisions.discovery.workbooks.border_lines import discover_border_lines
from pytest_rea.decisions.discovery.workbooks.cell_styles import discover_cell_styles
from pytest_rea.decisions.discovery.workbooks.chart_orientation import discover_chart_orientation
from pytest_rea.decisions.discovery.workbooks.displays import discover_highlighting, discover_number_display
from pytest_rea.decisions.discovery.workbooks.extra_cells import discover_extra_cells
from pytest_rea.decisions.discovery.workbooks.formula_methods import discover_formula_methods, discover_typed_methods
from pytest_rea.decisions.discovery.workbooks.highlight_styles import discover_rule_styles
from pytest_rea.decisions.discovery.workbooks.incidental_settings import discover_incidental_settings
from pytest_rea.decisions.discovery.workbooks.label_positions import discover_label_positions
from pytest_rea.decisions.discovery.workbooks.line_sizes import discover_sizes
from pytest_rea.decisions.discovery.workbooks.object_positions import discover_object_positions
from pytest_rea.decisions.discovery.workbooks.pivot_sheets import discover_pivot_sheet
from pytest_rea.decisions.discovery.workbooks.placeholder_results import discover_placeholders
from pytest_rea.decisions.discovery.workbooks.precision import discover_precision
from pytest_rea.decisions.discovery.workbooks.reformatting import discover_reformatting
from pytest_rea.decisions.discovery.workbooks.sheet_features import (
    discover_counted_fields,
    discover_filters,
    discover_frozen_panes,
    discover_validations,
    discover_value_field_order,
)
from pytest_rea.decisions.discovery.workbooks.workbook_edit import WorkbookEdit
from pytest_rea.decisions.questions import Decision

WORKBOOK_DISCOVERERS = (
    discover_formula_methods,
    discover_typed_methods,
    discover_precision,
    discover_highlighting,
    discover_rule_styles,
    discover_number_display,
    discover_filters,
    discover_frozen_panes,
    discover_validations,
    discover_counted_fields,
    discover_value_field_order,
    discover_pivot_sheet,
    discover_object_positions,
    discover_chart_orientation,
    discover_block_positions,
    discover_label_positions,
    discover_cell_styles,
    discover_reformatting,
    discover_border_lines,
    discover_extra_cells,
    discover_placeholders,
    discover_sizes,
    discover_incidental_settings,
)


def discover_workbook_decisions(edit: Edit) -> Iterator[Decision]:
    """Yield the decisions of `edit` if its file is a workbook or delimited text."""
    if edit.versions.end.traits.has_cells and edit.changes:
        workbook = WorkbookEdit(edit)
        for discover in WORKBOOK_DISCOVERERS:
            yield from discover(workbook)
