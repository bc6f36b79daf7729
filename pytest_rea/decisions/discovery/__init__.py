"""Lists the decisions of an edit. Discovery reads the changes, and never the prompt."""

from collections.abc import Callable, Iterable

from pytest_rea.decisions.discovery.boxes import discover_boxes
from pytest_rea.decisions.discovery.boxes.shape_kinds import discover_shape_kinds
from pytest_rea.decisions.discovery.boxes.stacking import discover_stacking
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.exported_ties import discover_exported_ties
from pytest_rea.decisions.discovery.formatting.capitals import discover_capitals
from pytest_rea.decisions.discovery.formatting.comment_anchors import discover_comment_anchors
from pytest_rea.decisions.discovery.formatting.emphasis import discover_emphasis
from pytest_rea.decisions.discovery.formatting.empty_rows import discover_empty_rows
from pytest_rea.decisions.discovery.formatting.header_alignment import discover_header_alignments
from pytest_rea.decisions.discovery.formatting.page_margins import discover_page_margins
from pytest_rea.decisions.discovery.formatting.replacement_case import discover_replacement_case
from pytest_rea.decisions.discovery.formatting.revision_boundaries import discover_revision_boundaries
from pytest_rea.decisions.discovery.formatting.text_columns import discover_text_columns
from pytest_rea.decisions.discovery.item_properties import discover_item_properties
from pytest_rea.decisions.discovery.list_order import discover_list_orders
from pytest_rea.decisions.discovery.media import discover_media_decisions
from pytest_rea.decisions.discovery.member_index import discover_member_indexes
from pytest_rea.decisions.discovery.stored.disabled_switches import discover_disabled_switches
from pytest_rea.decisions.discovery.stored.duplicate_members import discover_duplicate_members
from pytest_rea.decisions.discovery.stored.line_ends import discover_line_ends
from pytest_rea.decisions.discovery.stored.record_fields import discover_record_fields
from pytest_rea.decisions.discovery.stored.record_order import discover_record_order
from pytest_rea.decisions.discovery.stored.source_lines import discover_quotes, discover_removed_lines
from pytest_rea.decisions.discovery.stored.ssh_syntax import discover_ssh_syntax
from pytest_rea.decisions.discovery.stored.view_state import discover_view_state
from pytest_rea.decisions.discovery.text_spelling import (
    discover_colours,
    discover_completion_dates,
    discover_emphasis_tags,
    discover_typography,
)
from pytest_rea.decisions.discovery.text_wording import discover_range_names, discover_wordings
from pytest_rea.decisions.discovery.workbooks import discover_workbook_decisions
from pytest_rea.decisions.discovery.workbooks.sheet_names import discover_sheet_names
from pytest_rea.decisions.effects import discover_effects, discover_workings
from pytest_rea.decisions.questions import Decision

type Discoverer = Callable[[Edit], Iterable[Decision]]

# These may free a value that identifies a member, such as a name or a text. They are answered first, so that the
# selectors of the others avoid that value.
IDENTITY_DISCOVERERS: list[Discoverer] = [
    discover_sheet_names,
    discover_capitals,
    discover_replacement_case,
    discover_wordings,
    discover_range_names,
    discover_typography,
    discover_completion_dates,
    discover_colours,
    discover_emphasis_tags,
    discover_record_fields,
    discover_shape_kinds,
    discover_quotes,
]
DISCOVERERS: list[Discoverer] = [
    discover_boxes,
    discover_stacking,
    discover_list_orders,
    discover_exported_ties,
    discover_member_indexes,
    discover_workbook_decisions,
    discover_item_properties,
    discover_emphasis,
    discover_comment_anchors,
    discover_revision_boundaries,
    discover_empty_rows,
    discover_header_alignments,
    discover_page_margins,
    discover_text_columns,
    discover_effects,
    discover_workings,
    discover_media_decisions,
    discover_record_order,
    discover_duplicate_members,
    discover_view_state,
    discover_line_ends,
    discover_removed_lines,
    discover_ssh_syntax,
    discover_disabled_switches,
]
