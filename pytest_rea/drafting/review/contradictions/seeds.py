"""Signs that the seed already holds the requested edit, or an earlier attempt at it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from pytest_rea.changes.entries.sheet_alignment import find_header_row
from pytest_rea.changes.location_names import CELL_DEPTH
from pytest_rea.changes.value_summaries import escape_text, quote_text
from pytest_rea.decisions.literals import split_words
from pytest_rea.drafting.review.contradictions.contradiction import Contradiction
from pytest_rea.drafting.review.contradictions.evidence import Evidence, Leaf, compact_text
from pytest_rea.drafting.review.contradictions.quantities import report_kept
from pytest_rea.drafting.review.contradictions.texts import TYPED_KEYS, list_quotations
from pytest_rea.grading.messages.previews import counted

MIN_SENTENCE_WORD_COUNT = 3
# Between a setting's name and its value, a prompt has at most this many characters.
MAX_SETTING_GAP = 12


def find_missing_edit(evidence: Evidence) -> Iterator[Contradiction]:
    classification = evidence.classification
    if not classification.has_document_edit and not classification.settings and not classification.browser_edit.checks:
        file = next(iter(classification.documents), "")
        yield Contradiction("seed", "no_edit", file, "", "no visible value differs between the seed and the end")


def select_containing(leaves: list[Leaf], quotation: str) -> list[Leaf]:
    """Return the typed texts among `leaves` that contain `quotation` in any letter case."""
    compact = compact_text(quotation).casefold()
    typed = (leaf for leaf in leaves if leaf.location.key in TYPED_KEYS or leaf.location.trail[:1] == ("lines",))
    typed = (leaf for leaf in typed if "phrases" not in leaf.location.trail)
    return [leaf for leaf in typed if isinstance(leaf.value, str) and compact in compact_text(leaf.value).casefold()]


def find_earlier_copies(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each quoted sentence that the end has once, where the edit deletes several copies or a garbled one."""
    quotations = list_quotations(evidence)
    for quotation in (text for text in quotations if len(split_words(text)) >= MIN_SENTENCE_WORD_COUNT):
        removed, written = (select_containing(leaves, quotation) for leaves in (evidence.replaced, evidence.written))
        surplus_count = len(removed) - len(written)
        is_garbled = any(compact_text(leaf.value) != compact_text(quotation) for leaf in removed)
        if surplus_count < (1 if is_garbled else 2) or len(select_containing(evidence.end.leaves, quotation)) != 1:
            continue
        start = evidence.prompt.index(quotation)
        context = evidence.get_context(start, start + len(quotation)).replace(quotation, "")
        if not any(other in context and select_containing(evidence.written, other) for other in quotations):
            found = f"it {surplus_count + 1} times, and the end has it once"
            leaf = removed[0]
            yield Contradiction("seed", "text", leaf.file, f'"{quotation}"', found, leaf.describe_location())


def find_earlier_results(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield for each file the stated header under which the edit replaces the most formulas with typed values."""
    counts: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for file, traits, change in evidence.changes:
        if not traits.has_cells or change.location.trail[CELL_DEPTH:] != ("relative",) or change.kind != "removed":
            continue
        sheet, cell = change.pairs[1][1].value, change.pairs[CELL_DEPTH - 1][1]
        header_row = find_header_row(sheet)
        header = header_row["cells"].get(cell.key, {}).get("value") if header_row else None
        if "value" in cell.value and evidence.literals.states_verbatim(header):
            counts[file][sheet["name"], str(header)] += 1
    for file, file_counts in counts.items():
        (sheet_name, header), count = file_counts.most_common(1)[0]
        found = f"{counted(count, 'formula')} in that column, which the edit replaces with typed values"
        yield Contradiction("seed", "text", file, f'"{header}"', found, f"sheet {escape_text(sheet_name)}")


def find_earlier_sheets(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each quoted sheet that the seed has beside one that the edit deletes and the prompt does not name."""
    for file, document in evidence.documents.items():
        before, end = document.versions.before, document.versions.end
        if not before or not end.traits.has_cells:
            continue
        old_sheets, sheets = ({sheet["name"]: sheet for sheet in each.view["sheets"]} for each in (before, end))
        removed = [name for name in old_sheets if name not in sheets and not evidence.literals.states(name)]
        kept = [name for name in evidence.literals.quotations if name in old_sheets and name in sheets]
        if removed and kept and len(sheets) < len(old_sheets):
            found = f"that sheet, and the edit deletes {quote_text(removed[0])}, which the prompt does not name"
            yield Contradiction("seed", "text", file, f'"{kept[0]}"', found, f"sheet {escape_text(kept[0])}")


def find_kept_settings(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each setting whose key and value the prompt gives, and that has that value in the seed and the end."""
    documents = [each for _, each in evidence.end.documents]
    if any(each.traits.has_cells or each.traits.has_formatted_text for each in documents):
        return
    changed_keys = {leaf.location.key for leaf in (*evidence.written, *evidence.replaced)}
    for leaf in evidence.end.leaves:
        key, steps = leaf.location.key, leaf.location.ancestors
        if not isinstance(key, str) or key in changed_keys or key not in evidence.prompt or leaf.value in ("", None):
            continue
        # A field of a record, or a name, more likely tells which one the prompt means.
        if any(step.is_member for step in steps) or key in leaf.traits.name_keys or leaf.file not in evidence.case.seed:
            continue
        value = str(leaf.value).lower() if isinstance(leaf.value, bool) else str(leaf.value)
        pattern = rf"(?<![\w.-]){re.escape(key)}\b[^.,;\d]{{1,{MAX_SETTING_GAP}}}(?<!\w){re.escape(value)}(?!\w|\.\d)"
        if match := re.search(pattern, evidence.prompt):
            yield report_kept("text", f'"{match[0]}"', [leaf])


def find_seed_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    for find in (find_earlier_copies, find_earlier_results, find_earlier_sheets, find_kept_settings):
        yield from find(evidence)
