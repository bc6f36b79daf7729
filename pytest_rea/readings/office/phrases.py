"""Finds the phrases of a text: the ranges whose effective style differs from that of the text as a whole."""

from itertools import groupby
from typing import NamedTuple

from pytest_rea.readings.normalization import Json, departures

# A piece of text and its effective style.
type Run = tuple[str, Json]

# The style properties that are visible on a space.
VISIBLE_ON_SPACE = frozenset({"underline", "strike", "highlight", "link", "hidden", "inserted"})
# Counting occurrences scans the text once for each item. Above this many characters in total, items get an offset.
MAX_SCANNED_CHARACTERS = 10_000_000


class StyledRange(NamedTuple):
    """A range of a text, and the style properties in which it differs from the base style."""

    start: int
    end: int
    overrides: Json


def find_phrases(runs: list[Run], base_style: Json) -> list[Json]:
    """Return each maximal range of `runs` whose style differs from `base_style`.

    The result does not depend on how the text is split into runs. A phrase has its `text`, the properties that
    differ, and an `occurrence` number if the same text appears earlier. Unlike an offset, that number is not affected
    by edits to other words.
    """
    text = "".join(run_text for run_text, _ in runs)
    ranges = find_styled_ranges(text, runs, base_style)
    phrases = []
    for start, end, overrides in ranges:
        phrase = {"text": text[start:end], **overrides}
        if len(ranges) * len(text) > MAX_SCANNED_CHARACTERS:
            phrase["offset"] = start
        elif earlier_count := count_occurrences(text, text[start:end], end - 1):
            phrase["occurrence"] = earlier_count + 1
        phrases.append(phrase)
    return phrases


def count_occurrences(text: str, substring: str, end: int | None = None) -> int:
    """Return how often `substring` occurs in `text[:end]`. Unlike `str.count`, it counts overlapping occurrences."""
    if substring[0] not in substring[1:]:
        return text.count(substring, 0, end)
    count = 0
    index = text.find(substring, 0, end)
    while index >= 0:
        count += 1
        index = text.find(substring, index + 1, end)
    return count


def find_styled_ranges(text: str, runs: list[Run], base_style: Json) -> list[StyledRange]:
    """Return the ranges of `text`, the concatenation of `runs`, whose style differs from `base_style`.

    White space on which a style is invisible does not interrupt a range, and is trimmed from both of its ends.
    """
    ranges: list[StyledRange] = []
    offset = 0
    for style, group in groupby(runs, key=lambda run: run[1]):
        group_text = "".join(run_text for run_text, _ in group)
        start = offset
        end = offset = start + len(group_text)
        overrides = departures(style, base_style)
        ignores_spaces = VISIBLE_ON_SPACE.isdisjoint(overrides)
        if ignores_spaces:
            start += len(group_text) - len(group_text.lstrip())
            end -= len(group_text) - len(group_text.rstrip())
        if start >= end:
            continue
        if ranges and ranges[-1].overrides == overrides and (ignores_spaces or ranges[-1].end == start):
            start = ranges.pop().start
        ranges.append(StyledRange(start, end, overrides))
    return [styled_range for styled_range in ranges if styled_range.overrides]
