"""The numbers of list items. Only a break in the count is stated, so that a new item changes no other."""

from collections.abc import Hashable

from pytest_rea.readings.normalization import Json

# Symbol fonts keep their shapes at private code points, which other programs replace with the real ones.
BULLETS = {"\uf0b7": "•", "·": "•", "●": "•", "\uf06c": "•", "\uf0a7": "▪", "§": "▪", "o": "◦"}


def bullet(character: str) -> str | None:
    """None for the usual dot."""
    shown = BULLETS.get(character, character)
    return None if shown == "•" else shown


class Numbering:
    def __init__(self) -> None:
        self.counts: dict[Hashable, dict[int, int]] = {}
        # What a reader would expect from the items above: one count for headings, one for lists.
        self.expected: dict[bool, dict[int, int]] = {True: {}, False: {}}

    def count(self, list_id: Hashable, level: int, first: int = 1, restart: int | None = None) -> int:
        counts = self.counts.setdefault(list_id, {})
        return advance(counts, level, counts.get(level, first - 1) + 1 if restart is None else restart)

    def start(self, layout: Json, number: int | None) -> Json:
        """Takes each paragraph in turn, with its number if it has one. Returns `start` where that is a surprise."""
        if "list" not in layout:
            self.expected[False].clear()
        if number is None or "list" not in layout:
            return {}
        counts = self.expected["heading" in layout]
        follows = number == counts.get(layout["level"], 0) + 1
        advance(counts, layout["level"], number)
        return {} if follows else {"start": number}


def advance(counts: dict[int, int], level: int, number: int) -> int:
    for deeper in [other for other in counts if other > level]:
        del counts[deeper]
    counts[level] = number
    return number
