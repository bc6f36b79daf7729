"""Two versions of an agent's final response, side by side."""

import json

from pytest_rea.captures.responses import Response
from pytest_rea.changes.value_summaries import truncate_text
from pytest_rea.grading.messages.previews import made_visible
from pytest_rea.readings.state import FileEntry
from pytest_rea.trials.report.displays.sequences import Member, SequenceRow, SequenceTable, Span

MAX_ANSWER_LENGTH = 10_000


def parse_response(entry: FileEntry | None) -> Response | None:
    """Return the response in `entry`, or None if it is absent or invalid."""
    if entry is None or not isinstance(entry.data, bytes):
        return None
    try:
        return Response.model_validate(json.loads(entry.data))
    except ValueError, RecursionError:
        return None


def build_response_table(old_entry: FileEntry | None, new_entry: FileEntry | None) -> SequenceTable | None:
    """Return the status and the whole answer of both versions, or None unless both are valid."""
    old, new = parse_response(old_entry), parse_response(new_entry)
    if old is None or new is None:
        return None
    rows = []
    for name, texts in (("status", (old.status, new.status)), ("answer", (old.answer, new.answer))):
        spans = [Span(made_visible(truncate_text(text, MAX_ANSWER_LENGTH))) for text in texts]
        kind = "changed" if texts[0] != texts[1] else None
        rows.append(SequenceRow(Member(name, spans[:1]), Member(name, spans[1:]), kind, [], follows_gap=False))
    return SequenceTable("response", rows, omitted_row_count=0)
