"""Entries for the pages of a PDF: where a new file's pages came from, and where a page looks different."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pytest_rea.changes.entries.entry import DiffEntry, EntryLimits
from pytest_rea.changes.entries.pictures import LIST_LENGTH, format_box
from pytest_rea.changes.entries.tracks import read_with_detail
from pytest_rea.changes.value_summaries import escape_text, join_within, quote_text, summarize_value
from pytest_rea.grading.messages.previews import counted
from pytest_rea.readings.media.regions.picture_edits import find_page_regions
from pytest_rea.readings.state import FileEntry

PAGE_TEXT_KEYS = ("text", "heading", "width", "height", "likeness")


def describe_new_pages(end: FileEntry, originals: Sequence[FileEntry], reading: str, limits: EntryLimits) -> DiffEntry:
    """Return the pages of the new PDF `end`. One that has the text of a page of `originals` is named by that."""
    origins: dict[str, str] = {}
    for original in originals:
        for number, page in enumerate((original.readings[reading]["view"] or {}).get("pages", ()), 1):
            origins.setdefault(page["text"], f"has the text of page {number} of {escape_text(original.path)}")
    pages = end.readings[reading]["view"]["pages"]
    details = []
    for number, page in enumerate(islice(pages, limits.detail_count), 1):
        content = (page["text"] and origins.get(page["text"])) or quote_text(page["text"], limits.value_length)
        others = {key: value for key, value in page.items() if value and key not in PAGE_TEXT_KEYS}
        details.append(f"page {number}: {content}" + (f", {summarize_value(others)}" if others else ""))
    sizes = dict.fromkeys(f"{page['width']} × {page['height']} pt" for page in pages)
    description = f"PDF, {counted(len(pages), 'page')} of {join_within(sizes, len(sizes), 60)}"
    return DiffEntry("", description, details, len(pages))


def describe_page_regions(
    source: FileEntry, end: FileEntry, reading: str, index_pairs: Sequence[tuple[int, int]]
) -> Iterator[DiffEntry]:
    """Yield where each page of `end` looks different from its page of `source`. `index_pairs` pairs the pages."""
    if not index_pairs:
        return
    source_view, view = (read_with_detail(entry, reading) for entry in (source, end))
    for source_index, index in index_pairs if source_view and view else ():
        source_detail, detail = source_view["pages"][source_index]["detail"], view["pages"][index]["detail"]
        regions, _ = find_page_regions(source_detail, detail, index + 1)
        boxes = join_within((format_box(region.box, "pt") for region in regions), len(regions), LIST_LENGTH, "; ")
        yield DiffEntry(f"page {index + 1}", f"looks different in {boxes}" if regions else "looks different")
