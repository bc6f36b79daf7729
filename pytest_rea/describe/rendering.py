"""A description as text: for an author at a terminal, and in full for a snapshot."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_rea.describe.description import Description
from pytest_rea.describe.file_description import DescribedFile
from pytest_rea.describe.notes import Note
from pytest_rea.describe.rows import RowChange, changed_columns
from pytest_rea.grading.evaluate import expectation
from pytest_rea.grading.messages.previews import counted, preview, preview_apart
from pytest_rea.grading.verdicts import Check

SIGNS = {"added": "+", "removed": "-", "changed": "~"}
SUMMARIES = {"content": "its content changed", "format": "its format changed", "unreadable": "it cannot be read"}
MAX_ITEMS_SHOWN = 10
MAX_SHOWN_LENGTH = 300
# A file's text must not reach a terminal as an escape sequence, or start a line of its own.
UNPRINTABLE = {code: f"\\u{code:04x}" for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}
UNPRINTABLE |= {ord("\n"): "\\n", ord("\t"): "\\t"}


def value_lines(value: dict[str, Any], is_element: bool) -> Iterator[str]:
    yield f"  {SIGNS[value['kind']]} {value['pointer']}" + (f"  ({value['note']})" if "note" in value else "")
    before, after = value["before"], value["after"]
    if value["kind"] == "changed":
        if not is_element:
            before, after = preview_apart(before, after)
        yield f"      {before} -> {after}"
    else:
        held = after if value["kind"] == "added" else before
        yield f"      {held if is_element else preview(held, MAX_SHOWN_LENGTH)}"
    for reference in value.get("refers_to", ()):
        yield f"      {reference.get('attribute', 'the text')} {preview(reference['value'])} is {reference['element']}"


def item_lines(change: dict[str, Any]) -> Iterator[str]:
    for kind, sign in SIGNS.items():
        for item in change[kind][:MAX_ITEMS_SHOWN]:
            yield f"  {sign} {preview(item, MAX_SHOWN_LENGTH)}"
        if (more := change[f"{kind}_count"] - MAX_ITEMS_SHOWN) > 0:
            yield f"  {sign} and {more} more"
    counts = change.get("line_counts", [])
    for count in counts[:MAX_ITEMS_SHOWN]:
        yield f"  ~ {preview(count['line'])}: {count['baseline']} -> {counted(count['final'], 'time')}"
    if len(counts) > MAX_ITEMS_SHOWN:
        yield "  ~ and other counts"


def row_lines(rows: RowChange) -> Iterator[str]:
    for kind, sign in SIGNS.items():
        changes = rows.list_changes(kind)
        for table, change in changes[:MAX_ITEMS_SHOWN]:
            ends = table.cells(change)
            columns = changed_columns(*ends) if kind == "changed" else [*ends[0], *ends[1]]
            shown = ({column: cells[column] for column in columns if column in cells} for cells in ends)
            yield f"  {sign} {table.item(change)}"
            yield "      " + " -> ".join(preview(cells, MAX_SHOWN_LENGTH) for cells in shown if cells)
        if (more := len(changes) - MAX_ITEMS_SHOWN) > 0:
            yield f"  {sign} and {more} more"


def file_lines(description: Description, file: DescribedFile, with_noise: bool) -> Iterator[str]:
    change = file.change or {}
    kind = change["kind"]
    summary = kind if kind in ("created", "deleted") else SUMMARIES.get(kind, f"{kind} changed")
    yield f"{file.path} ({file.role.replace('_', ' ')}): {summary}"
    if file not in description.drafted:
        return
    if file.format == "text" and file.after:
        yield from item_lines(file.lines.net_change(complete=True))
    if file.format == "sqlite" and file.after:
        yield from row_lines(file.rows)
    folded = (
        Counter() if with_noise or file.is_all_noise else Counter(fact.noise for fact in file.changes if fact.noise)
    )
    values = [value for value in description.values[file] if value.get("note") not in folded]
    for value in values:
        held = str(value["before"] if value["after"] is None else value["after"])
        yield from value_lines(value, is_element=held.startswith(("<", "{", "[")))
    if more := file.change_count - len(values) - folded.total():
        yield f"  and {counted(more, 'more value')}"
    if folded:
        yield "  noise, not shown: " + ", ".join(f"{count} {noise}" for noise, count in sorted(folded.items()))


def check_lines(heading: str, checks: Sequence[Check], as_json: bool) -> Iterator[str]:
    if checks:
        yield from ("", heading)
    for check in checks:
        if as_json:
            yield "  " + json.dumps(check, ensure_ascii=False)
        else:
            yield f"  {check['id']}  {check['file']}: {expectation(check)}"


def note_lines(note: Note) -> Iterator[str]:
    yield f"  {note['code']}: " + (f"{note['file']}: " if "file" in note else "") + note["message"]
    yield from (f"      {item}" for item in (*note.get("elements", ()), *note.get("pointers", ())))
    yield from (f"      {file['file']} ({file['role'].replace('_', ' ')})" for file in note.get("files", ()))
    if note.get("more"):
        yield f"      and {note['more']} more"
    if "error" in note:
        yield f"      {note['error']}"


def description_lines(description: Description, with_noise: bool = False, in_full: bool = False) -> list[str]:
    """`in_full` lists the noise too, and gives each check as its JSON."""
    with_noise |= in_full
    capture = description.capture
    title = f"{capture.application.title}: " if capture.application else ""
    lines = [f"{title}from {capture.seed_checkpoint} to {capture.end_checkpoint}"]
    for file in description.drafted:
        lines += ["", *file_lines(description, file, with_noise)]
    # Many people's git ignores backups, so a snapshot that named them would differ between checkouts.
    others = [file for file in description.files if not (in_full and file.role == "supporting")]
    if others := [file for file in others if file not in description.drafted]:
        lines += ["", "Also changed"]
        lines += [f"  {line}" for file in others for line in file_lines(description, file, with_noise)]
    lines += check_lines("Suggested checks", description.checks, in_full)
    if not description.checks:
        lines += ["", "No suggested checks"]
    lines += check_lines("Guards", description.guards, in_full)
    if description.notes or description.limitations:
        lines += ["", "Notes", *(line for note in description.notes for line in note_lines(note))]
        lines += [f"  {limitation}" for limitation in description.limitations]
    return [line.translate(UNPRINTABLE).encode(errors="backslashreplace").decode() for line in lines]
