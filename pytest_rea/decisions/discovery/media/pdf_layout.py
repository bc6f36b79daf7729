"""The decision whether a PDF is compared by how its pages look, or by its text."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pytest_rea.decisions.discovery.edit import Edit
from pytest_rea.decisions.discovery.media.option_parts import build_exemptions, get_file_name, get_source_view
from pytest_rea.decisions.discovery.media.pdf_margins import list_margin_options
from pytest_rea.decisions.discovery.workbooks.cell_styles import FORMAT_PARTS
from pytest_rea.decisions.questions import Decision, Option
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.messages.previews import counted
from pytest_rea.grading.reading_keys import get_reading_fields
from pytest_rea.readings.media.pdf import PDF_TEXT
from pytest_rea.readings.state import FileEntry

APPEARANCE_PATTERNS = ("/pages/*/likeness", "/pages/*/detail", "/pages/*/regions", "/pages/*/annotations/*/box")
WORKBOOK_READING = "spreadsheet/3"
VISIBLE_SHEET_KEYS = ("print", "conditional_formats", "sparklines", "tables")
# A prompt that mentions one of these may request a format that the exported pages must show.
APPEARANCE_ASPECTS = (
    *(aspect for part in FORMAT_PARTS.values() for aspect in part.aspects if aspect is not Aspect.NUMBER_FORMAT),
    Aspect.LOOK,
    Aspect.COPY,
    Aspect.FILL,
    Aspect.SIZE,
    Aspect.WIDTH,
    Aspect.HEIGHT,
    Aspect.LAYOUT,
)


def list_source_texts(edit: Edit, sources: Sequence[FileEntry]) -> set[str]:
    views = [get_source_view(edit, source) or {} for source in sources]
    return {page["text"] for view in views for page in view.get("pages", ())}


def has_copied_pages(edit: Edit, sources: Sequence[FileEntry]) -> bool:
    """Return whether the edited file is a PDF, and most of its pages have the text of a page of `sources`."""
    pages = edit.versions.end.view.get("pages", ())
    source_texts = list_source_texts(edit, sources) if pages else set()
    return sum(page["text"] in source_texts for page in pages) > len(pages) / 2


def has_overlaid_text(texts: Sequence[str], source_texts: Collection[str]) -> bool:
    """Return whether one of `texts` is one of `source_texts` with more text before or after it, as a watermark is."""
    new_texts = [text for text in texts if text not in source_texts]
    return any(text.startswith(f"{old} ") or text.endswith(f" {old}") for text in new_texts for old in source_texts)


def collect_cell_formats(sheet: dict[str, Any]) -> dict[tuple[int, str], Any]:
    """Return the format of each cell of `sheet`, by row and column."""
    return {(row["row"], key): cell.get("format") for row in sheet["rows"] for key, cell in row["cells"].items()}


def has_only_new_cells(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Return whether the sheet `new` has the cell formats and the `VISIBLE_SHEET_KEYS` of `old`, and no objects."""
    new_formats = collect_cell_formats(new)
    has_same_formats = all(new_formats.get(key, ()) == each for key, each in collect_cell_formats(old).items())
    return has_same_formats and not new.get("objects") and all(old.get(k) == new.get(k) for k in VISIBLE_SHEET_KEYS)


def has_unformatted_cell_edit(edit: Edit) -> bool:
    """Return whether the only other edited document is a workbook that gained cells, whose formats may be free."""
    case = edit.case
    documents = [path for path, role in case.capture.roles.items() if role == "document" and path != edit.versions.file]
    paths = [path for path in documents if path in case.seed and path in case.end]
    paths = [path for path in paths if case.seed[path].sha256 != case.end[path].sha256]
    if len(paths) != 1 or case.end[paths[0]].best_reading != WORKBOOK_READING:
        return False
    states = (case.resaved if case.resaved and paths[0] in case.resaved else case.seed, case.end)
    old, new = ((state[paths[0]].readings[WORKBOOK_READING]["view"] or {}).get("sheets", []) for state in states)
    old_count, new_count = (sum(len(collect_cell_formats(sheet)) for sheet in sheets) for sheets in (old, new))
    return len(old) == len(new) and old_count < new_count and all(map(has_only_new_cells, old, new, strict=True))


def discover_pdf_layout(edit: Edit, sources: Sequence[FileEntry]) -> Iterator[Decision]:
    """Yield the decision for a PDF with text, unless its pages were only copied from `sources`."""
    end, name = edit.versions.end, get_file_name(edit)
    pages = end.view["pages"]
    texts = [page["text"] for page in pages]
    has_overlay = has_overlaid_text(texts, list_source_texts(edit, sources))
    if not has_overlay and (not any(texts) or has_copied_pages(edit, sources)):
        return
    # With the same options, the file is decoded once for both readings.
    text_fields = get_reading_fields(edit.versions.reading) | {"reading": PDF_TEXT}
    options = [
        Option("exact", "Each page must look as recorded: the same fonts, colours, pictures and positions."),
        Option(
            "page-text",
            "Each page must have the recorded text, legibly. Fonts, colours, pictures and positions are not checked.",
            build_exemptions(end, APPEARANCE_PATTERNS),
        ),
    ]
    if has_overlay:
        description = "Each page must look as recorded and have the recorded words. Added text may be over or under it."
        exemptions = build_exemptions(end, ["/pages/*/text"])
        check = edit.build_check(f"{name} words", "matches_end", **text_fields, scope=["/sorted_words"])
        margin_options = list_margin_options(edit, list_source_texts(edit, sources), check)
        options[1:1] = [Option("any-stacking", description, exemptions, checks=[check]), *margin_options]
    annotations = [annotation for page in pages for annotation in page.get("annotations", ())]
    if all(annotation["type"] == "link" for annotation in annotations) and not any("fields" in page for page in pages):
        options.append(
            Option(
                "text",
                "Only the text must be as recorded, legibly and in order. Page breaks and the page count are free too.",
                build_exemptions(end, ("/pages", "/outline/*/page")),
                checks=[edit.build_check(f"{name} text", "matches_end", **text_fields, scope=["/text"])],
            )
        )
    question = (
        f"{name} has {counted(len(pages), 'page')}. Does the request determine how they look, "
        "or may the layout differ, as when it leaves the formatting of the exported document open?"
    )
    decision_id, file = edit.build_id("layout"), edit.versions.file
    if not has_overlay and edit.versions.before is None and has_unformatted_cell_edit(edit):
        yield Decision(decision_id, "style", file, question, options, "page-text", APPEARANCE_ASPECTS)
    else:
        yield Decision(decision_id, "style", file, question, options, "any-stacking" * has_overlay)
