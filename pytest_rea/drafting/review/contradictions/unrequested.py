"""Required changes to a document's existing text or formats for which the prompt gives no reason.

Whoever records an edit has seen its changes, so only an import reports these. They show that a gold file was made from
another seed than the task's, and an agent that does just what the prompt asks would fail.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from pytest_rea.changes.descriptions import describe_changes
from pytest_rea.changes.location_names import CELL_DEPTH
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import escape_text
from pytest_rea.decisions.literals import split_words
from pytest_rea.decisions.suggestions import Suggester
from pytest_rea.drafting.classification.capture import CaptureClassification
from pytest_rea.drafting.classification.documents import DocumentClassification
from pytest_rea.drafting.review.contradictions.evidence import MAX_CHANGES_SAMPLED
from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.values import OBJECTS

# By a reading's key, the aspects of which a prompt that asks for a change to it has at least one.
ASPECTS_BY_KEY = {
    "bold": {Aspect.BOLD, Aspect.PROMINENCE, Aspect.TITLE},
    "italic": {Aspect.ITALIC, Aspect.PROMINENCE},
    "underline": {Aspect.UNDERLINE, Aspect.PROMINENCE},
    "colour": {Aspect.COLOUR, Aspect.PROMINENCE, Aspect.TITLE},
    "font": {Aspect.FONT, Aspect.TITLE},
    "alignment": {Aspect.ALIGNMENT},
    "tabs": {Aspect.TAB_STOP, Aspect.ALIGNMENT},
    "is_text": {Aspect.VALUE_TYPE},
}
# A style, a copied format or a layout can set any property.
GENERAL_FORMAT_ASPECTS = {Aspect.LOOK, Aspect.STYLE_NAME, Aspect.LAYOUT}
MAX_REPORTED_GROUPS = 3


class UnrequestedChangeFinder:
    """Compares the required changes of one document with its prompt."""

    def __init__(self, document: DocumentClassification, suggester: Suggester) -> None:
        assert document.versions.before
        self.document = document
        self.traits = document.versions.end.traits
        self.roots = Location(document.versions.before.view), Location(document.versions.end.view)
        self.aspects = suggester.list_aspects(None)
        self.has_quotation = any(map(str.strip, suggester.literals.quotations))
        self.prompt_words = set(suggester.literals.words)

    def list_words(self, location: Location | None) -> list[str]:
        """Return the words in the typed texts at or under `location`. Numbers and results may have been computed."""
        text_key = "value" if self.traits.has_cells else "text"
        words: list[str] = []
        for leaf in location.leaves() if location else ():
            is_typed = leaf.key == text_key and leaf.parent and "formula" not in leaf.parent.value
            if is_typed and isinstance(leaf.value, str) and "phrases" not in leaf.trail:
                words += filter(str.isalpha, split_words(leaf.value))
        return words

    @cached_property
    def lost_words(self) -> set[str]:
        """The words that the end has less often than the seed. A move or a sort loses none."""
        seed_counts, end_counts = (Counter(self.list_words(root)) for root in self.roots)
        return set(seed_counts - end_counts)

    @cached_property
    def changed_keys(self) -> set[str | int]:
        """The keys of `ASPECTS_BY_KEY` whose values differ in the document as a whole, and are not merely moved."""
        seed_counts, end_counts = (
            Counter((each.key, str(each.value)) for each in root.walk() if each.key in ASPECTS_BY_KEY)
            for root in self.roots
        )
        return {key for key, _ in (seed_counts - end_counts) + (end_counts - seed_counts)}

    def is_new_formula(self, change: ValueChange) -> bool:
        """Return whether `change` is in a cell that has a formula at the end."""
        cells = change.pairs[CELL_DEPTH - 1 : CELL_DEPTH] if self.traits.has_cells else []
        return any(isinstance(cell.value, OBJECTS) and "formula" in cell.value for _, cell in cells)

    def is_unrequested_format(self, change: ValueChange) -> bool:
        key = change.location.key
        if key not in ASPECTS_BY_KEY or self.aspects & (ASPECTS_BY_KEY[str(key)] | GENERAL_FORMAT_ASPECTS):
            return False
        # A new value has its own type.
        is_new_value = key == "is_text" and self.aspects & {Aspect.REWRITING, Aspect.COPY}
        return not is_new_value and key in self.changed_keys

    def is_unrequested_text(self, change: ValueChange) -> bool:
        """Return whether `change` loses words that the prompt does not state, and writes none that it does."""
        if change.kind == "moved" or self.aspects & {Aspect.REMOVAL, Aspect.REWRITING}:
            return False
        # With no quotation, "replace" says neither what is replaced nor by what.
        is_open_replacement = Aspect.COPY in self.aspects and not self.has_quotation
        if is_open_replacement or self.is_new_formula(change):
            return False
        old_words, new_words = (Counter(self.list_words(side)) for side in (change.before, change.after))
        removed_words, written_words = set(old_words - new_words), set(new_words - old_words)
        if removed_words <= self.prompt_words or (written_words and written_words <= self.prompt_words):
            return False
        may_have_moved = self.traits.has_cells or Aspect.RELOCATION in self.aspects
        return not may_have_moved or bool((removed_words - self.prompt_words) & self.lost_words)

    def group_changes(self) -> Iterable[list[ValueChange]]:
        groups: defaultdict[tuple[object, ...], list[ValueChange]] = defaultdict(list)
        for change in self.document.required_changes[:MAX_CHANGES_SAMPLED]:
            if self.is_unrequested_format(change) or self.is_unrequested_text(change):
                groups[change.kind, *change.location.segments].append(change)
        return groups.values()


def find_unrequested_changes(classification: CaptureClassification) -> list[str]:
    """Return a message for some of the changes that the draft requires and that an English prompt never mentions."""
    messages = []
    for file, document in classification.documents.items():
        suggester, traits = document.chooser.suggester, document.versions.end.traits
        if document.versions.before and suggester.is_english and (traits.has_cells or traits.has_formatted_text):
            groups = list(UnrequestedChangeFinder(document, suggester).group_changes())
            for changes in groups[:MAX_REPORTED_GROUPS]:
                change_text = describe_changes(changes, traits)
                messages.append(f"{escape_text(file)}: the prompt never asks for this change: {change_text}")
    return messages
