"""Asks how many empty rows a new table in a document or on a slide must end with."""

from collections.abc import Iterator
from functools import partial

from pytest_rea.changes.selector_generation import matching
from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import Item, NewItemFinder
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option, Parameter
from pytest_rea.grading.query.pointers import spell_pointer

TABLE_PATTERNS = ("/paragraphs/[table*=]", "/slides/*/shapes/[table*=]")
CONTENT_KEYS = ("images", "objects", "paragraphs", "comments", "notes", "fields", "changes")
MIN_EMPTY_ROWS, MAX_ROWS = 2, 100


def build_empty_row_selector(table: Item) -> str:
    """Return a selector for the rows that have as many cells as the last row of `table`, all without content."""
    cell_count = len(table.location.value["rows"][-1].get("cells", ()))
    selector = f"[length(cells)>={cell_count}][length(cells)<={cell_count}]"
    selector += "".join(f"[>cells/{index}/text=]" for index in range(cell_count))
    return selector + "".join(f"[>cells/*/{key}/**!*=]" for key in CONTENT_KEYS)


def build_minimum_option(edit: Edit, table: Item, recorded_count: int, argument: str) -> Option:
    if not argument.isdecimal() or not 1 <= int(argument) <= recorded_count:
        raise ValueError(f"{argument!r} is not a row count from 1 to the recorded {recorded_count}")
    rows = f"{table.pointer}/rows"
    required_count = len(table.location.value["rows"]) - recorded_count + int(argument)
    scope = [f"{rows}/[#{number}]" for number in range(1, required_count + 1)]
    about = f"the first {required_count} rows of the new table"
    return Option(
        f"at-least:{argument}",
        f"At least {argument} empty rows must follow the other rows. Replace the number by the request's minimum.",
        [Exemption("value", rows + spell_pointer([build_empty_row_selector(table)]), in_the_rest=False)],
        checks=[edit.build_check("required rows", "matches_end", scope=scope, about=about)],
        parameter=Parameter("ROW_COUNT", partial(build_minimum_option, edit, table, recorded_count)),
    )


def discover_empty_rows(edit: Edit) -> Iterator[Decision]:
    """Yield a decision for each new table whose empty rows are all at its end."""
    if not edit.versions.end.traits.has_formatted_text:
        return
    finder = NewItemFinder(edit)
    for table in (item for pattern in TABLE_PATTERNS for item in finder.find_new_items(pattern)):
        row_count = len(table.location.value.get("rows", ()))
        if not MIN_EMPTY_ROWS <= row_count <= MAX_ROWS:
            continue
        indexes = matching(build_empty_row_selector(table), table.location.at("rows"), {})
        count = len(indexes)
        if count < MIN_EMPTY_ROWS or indexes[0] != row_count - count:
            continue
        yield Decision(
            id=edit.build_id("new table", "empty rows"),
            kind="amount",
            file=edit.versions.file,
            question=f"Does the request determine the number of the new table's empty rows? The recording has {count}.",
            options=[
                Option("exact", f"Only {count} empty rows pass."),
                build_minimum_option(edit, table, count, str(count)),
            ],
        )
