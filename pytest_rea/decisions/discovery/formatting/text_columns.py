"""The decision whether a document's columns belong to its page or to a section around all of its text."""

from collections.abc import Iterator

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.new_items import list_values
from pytest_rea.decisions.exemptions import Exemption
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect

PARAGRAPHS = "/paragraphs/[words(text)>0]"
PAGE_COLUMNS, SECTION_COLUMNS = "/page/columns", "/paragraphs/*/format/columns"


def discover_text_columns(edit: Edit) -> Iterator[Decision]:
    """Yield a decision if the edit set all the text of a single-column document in columns."""
    before, end = edit.versions.before, edit.versions.end
    if not end.traits.has_formatted_text or list_values(before, PAGE_COLUMNS) or list_values(before, SECTION_COLUMNS):
        return
    page_counts, section_counts = list_values(end, PAGE_COLUMNS), list_values(end, f"{PARAGRAPHS}/format/columns")
    is_whole = len(section_counts) == len(list_values(end, PARAGRAPHS)) and len(set(section_counts)) == 1
    if not (is_whole and not page_counts) and not (page_counts and not section_counts):
        return
    count = (page_counts or section_counts)[0]
    by_page = [
        edit.build_check("page columns", "value_equals", pointer=PAGE_COLUMNS, value=count),
        edit.build_check("no section columns", "count", scope=[SECTION_COLUMNS], equals=0),
    ]
    by_section = [
        edit.build_check("section columns", "every", scope=[PARAGRAPHS], meets=f"[>format/columns#={count}]"),
        edit.build_check("no page columns", "value_absent", pointer=PAGE_COLUMNS),
    ]
    option = Option(
        "any",
        "The columns may be those of the page, or of a section around all the text.",
        [Exemption("value", pattern) for pattern in (PAGE_COLUMNS, SECTION_COLUMNS)],
        checks=[{"id": "columns", "kind": "any_of", "checks": [by_page, by_section]}],
    )
    yield Decision(
        id=edit.build_id("columns", "method"),
        kind="method",
        file=edit.versions.file,
        question=f"Must the {count} columns be set on {'the page' if page_counts else 'a section'}, as recorded?",
        options=[Option("exact", "Only the recorded method passes."), option],
        default="any",
        aspects=[Aspect.STYLE_NAME],
    )
