"""Tracks the text that comments and bookmarks cover, which may span several paragraphs."""

from collections.abc import Hashable

from pytest_rea.readings.normalization import Budget, Json, present
from pytest_rea.readings.office.phrases import count_occurrences

# A longer range is described by this many words at each end, so that an edit between them does not change it.
BOUNDARY_WORD_COUNT = 4


class RangeTracker:
    """Collects the text of one story in document order, and stores the text of each range in its item."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.segments: list[str] = []
        # By range id: the index in `segments` at which an open range starts, and the description of a closed one.
        self.start_indexes: dict[Hashable, int] = {}
        self.descriptions: dict[Hashable, Json] = {}
        self.items: dict[Hashable, Json] = {}

    def add_text(self, text: str) -> None:
        """Append `text` to every open range."""
        if text and self.start_indexes:
            self.segments.append(text)

    def open_range(self, range_id: Hashable) -> None:
        """Start the range `range_id` at the current position."""
        self.start_indexes[range_id] = len(self.segments)

    def close_range(self, range_id: Hashable) -> None:
        """End the range `range_id` at the current position, if it is open."""
        if range_id not in self.start_indexes:
            return
        text = "".join(self.segments[self.start_indexes.pop(range_id) :])
        self.budget.spend(characters=len(text))
        self.descriptions[range_id] = describe_range(text)
        if range_id in self.items:
            self.items[range_id].update(self.descriptions[range_id])

    def attach_item(self, range_id: Hashable, item: Json) -> None:
        """Store the description of the range `range_id` in `item`, now or when the range ends."""
        self.items[range_id] = item
        item.update(self.descriptions.get(range_id, {}))


def describe_range(text: str) -> Json:
    """Return the `range` key for the covered `text`, without white space at its ends. It is empty for no text.

    A long range is abbreviated to its first and last words. `range_repeats` then counts their other occurrences in
    the range, so that two ranges with one end in common never have the same description.
    """
    words = text.split()
    covered_text = " ".join(words)
    if len(words) <= 2 * BOUNDARY_WORD_COUNT:
        return present(range=covered_text)
    head = " ".join(words[:BOUNDARY_WORD_COUNT])
    tail = " ".join(words[-BOUNDARY_WORD_COUNT:])
    repeat_count = count_occurrences(covered_text, head) + count_occurrences(covered_text, tail) - 2
    return present(range=f"{head} … {tail}", range_repeats=repeat_count)
