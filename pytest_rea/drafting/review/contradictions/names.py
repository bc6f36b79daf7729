"""Cell addresses and file names of a prompt, where the recording edited another cell or wrote another file."""

import re
from collections.abc import Iterator
from posixpath import basename, splitext

from pytest_rea.changes.location_names import CELL_DEPTH, CellAddress, format_cells, get_cell_address
from pytest_rea.changes.value_summaries import escape_text
from pytest_rea.decisions.literals import split_words
from pytest_rea.drafting.review.contradictions.contradiction import Contradiction
from pytest_rea.drafting.review.contradictions.evidence import Evidence
from pytest_rea.drafting.review.contradictions.texts import PLACEHOLDER
from pytest_rea.grading.query.addresses import column_number

CELL_RANGE = re.compile(r"(?<![\w$.-])\$?([A-Z]{1,2})\$?([1-9]\d{0,5})(?::\$?([A-Z]{1,2})\$?([1-9]\d{0,5}))?(?![\w(])")
FILE_NAME = re.compile(r"(?<![\w@*.<>{}\[\]-])[\w-]+(?:\.[\w-]+)*\.[a-z][a-z0-9]{1,4}(?![\w@/])")
# The addresses in a formula are its inputs.
FORMULA = re.compile(r"=\s?[A-Z$]")
PAPER_SIZES = ("A3", "A4", "A5")
# A larger edit or a longer list of addresses is about ranges, of which a prompt names only examples.
MAX_EDITED_CELLS, MAX_STATED_RANGES = 2, 2


def contains_cell(cell_range: re.Match[str], address: CellAddress) -> bool:
    left, right = column_number(cell_range[1]), column_number(cell_range[3] or cell_range[1])
    top, bottom = int(cell_range[2]), int(cell_range[4] or cell_range[2])
    return left <= address.column <= right and top <= address.row <= bottom


def find_cell_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each address that the edit neither wrote nor refers to, if it wrote only a few cells, all elsewhere."""
    ranges = list(CELL_RANGE.finditer(evidence.prompt))
    if not 0 < len({match[0] for match in ranges}) <= MAX_STATED_RANGES or FORMULA.search(evidence.prompt):
        return
    edited: dict[CellAddress, str] = {}
    texts = [str(leaf.value) for leaf in evidence.written]
    for leaf in evidence.written:
        if address := get_cell_address(leaf.location, leaf.traits):
            formula = leaf.location.ancestors[CELL_DEPTH - 1].value.get("formula")
            if not formula or leaf.location.key != "value":
                edited[address] = leaf.file
                texts.append(formula or "")
    if not 0 < len(edited) <= MAX_EDITED_CELLS or any(contains_cell(each, cell) for each in ranges for cell in edited):
        return
    references = [match for text in texts for match in CELL_RANGE.finditer(text)]
    for match in ranges:
        cell = CellAddress("", column_number(match[1]), int(match[2]))
        is_referenced = any(contains_cell(reference, cell) for reference in references)
        labels = (str(leaf.value) for leaf in evidence.end.leaves if leaf.location.key in ("value", "name", "paper"))
        is_a_label = any(match[0].casefold() in split_words(label) for label in labels)
        if not (match[3] or is_referenced or is_a_label or (match[0] in PAPER_SIZES and len(ranges) > 1)):
            found = f"no change there; the edit is at {format_cells(edited)}"
            yield Contradiction("end", "cell", next(iter(edited.values())), match[0], found)


def find_file_contradictions(evidence: Evidence) -> Iterator[Contradiction]:
    """Yield each file name that no state has, if the edit made a like file whose name the prompt does not give."""
    made = [change.path for change in evidence.classification.changes if change.kind in ("added", "moved")]
    unstated = [path for path in made if basename(path) not in evidence.prompt]
    # Where the edit made many files, a name in the prompt is an example of a pattern.
    for name in dict.fromkeys(FILE_NAME.findall(evidence.prompt)) if len(unstated) == 1 else ():
        (stem, suffix), (made_stem, made_suffix) = splitext(name), splitext(basename(unstated[0]))
        is_alike = suffix == made_suffix or stem == made_stem
        if is_alike and not (PLACEHOLDER.search(stem) or evidence.end.has_text(name) or evidence.seed.has_text(name)):
            found = f"no such file; the edit made {escape_text(basename(unstated[0]))}"
            yield Contradiction("end", "file", unstated[0], name, found)
