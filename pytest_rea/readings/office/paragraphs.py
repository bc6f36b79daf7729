"""Builds the reading of a paragraph from its runs and the items anchored in it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from pytest_rea.readings.normalization import Budget, Json, number, present
from pytest_rea.readings.office.autolinks import is_autolink
from pytest_rea.readings.office.blocks import get_drawing_key
from pytest_rea.readings.office.phrases import (
    MAX_SCANNED_CHARACTERS,
    VISIBLE_ON_SPACE,
    Run,
    count_occurrences,
    find_phrases,
)
from pytest_rea.readings.office.text_ranges import RangeTracker

# The scripts for which a style has a separate font and size.
SCRIPTS = re.compile(
    "(?P<asian>[\u1100-\u11ff\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef]+)|(?P<complex>[\u0590-\u0eff\ufb1d-\ufdff]+)"
)
PAGE_BREAK = "\f"
ZERO_WIDTH_SPACE = "\u200b"
MAX_ANCHOR_LENGTH = 30
# In points.
MIN_LETTER_SPACING = 0.075
# These properties belong to particular words, so they stay in a phrase even if it spans the whole paragraph.
PHRASE_ONLY_PROPERTIES = ("link", "field", "inserted", "reformatted")


class Anchor(NamedTuple):
    """An item such as a note or a bookmark, and its character offset in the paragraph."""

    item: Json
    offset: int


class ParagraphBuilder:
    """Collects the text and the attached items of one paragraph, in document order.

    `ranges` tracks the comments and bookmarks of the story that contains the paragraph, if its format has any.
    """

    def __init__(self, ranges: RangeTracker | None = None) -> None:
        self.ranges = ranges or RangeTracker(Budget())
        self.runs: list[Run] = []
        self.length = 0
        self.attachments: dict[str, list[Json]] = {}
        self.anchors: list[Anchor] = []

    def add_text(self, text: str, effective_style: Json) -> None:
        """Append `text`. `effective_style` may have overrides for those scripts under `asian` and `complex`."""
        text = text.replace(ZERO_WIDTH_SPACE, "")
        self.length += len(text)
        self.ranges.add_text(text)
        base_style = {key: value for key, value in effective_style.items() if key not in SCRIPTS.groupindex}
        base_style["link"] = unquote(base_style.get("link") or "")
        for segment, script in split_by_script(text):
            if segment:
                style = base_style | effective_style.get(script, {})
                self.runs.append((segment, present(**style)))

    def add_item(self, key: str, item: Json) -> None:
        """List `item` under `key`, anchored at the end of the text added so far."""
        self.attachments.setdefault(key, []).append(item)
        self.anchors.append(Anchor(item, self.length))

    def add_bookmark(self, name: str | None, range_id: Hashable) -> None:
        """Add the bookmark `name`. Applications hide the ones that they generate, whose names start with `_`."""
        if name is not None and not name.startswith("_"):
            self.start_range("bookmarks", {"name": name}, range_id)

    def start_range(self, key: str, item: Json, range_id: Hashable) -> None:
        """List `item` under `key`. It covers the text from here to the end of the range `range_id`, if it has one."""
        self.add_item(key, item)
        self.ranges.open_range(range_id)
        self.ranges.attach_item(range_id, item)

    def add_drawing(self, drawing: Json) -> None:
        """Attach a picture or shape. A floating one, which has `wrap`, has no position in the text."""
        key = get_drawing_key(drawing)
        if "wrap" in drawing:
            self.attachments.setdefault(key, []).append(drawing)
        else:
            self.add_item(key, drawing)

    def add_deletion(self, text: str) -> None:
        """Record the tracked deletion of `text`, and merge it with a deletion that directly precedes it."""
        if self.anchors and self.anchors[-1].offset == self.length and "deleted" in self.anchors[-1].item:
            self.anchors[-1].item["deleted"] += text
        elif text:
            self.add_item("changes", {"deleted": text})

    def pop_page_break(self, index: int) -> bool:
        """Remove the run at `index` (0 or -1) if it is a page break, and return whether it was one."""
        if not self.runs or self.runs[index][0] != PAGE_BREAK:
            return False
        del self.runs[index]
        return True

    def strip_note_separator(self) -> None:
        """Remove the white space after a note's number, which is a space in Word and a tab in LibreOffice."""
        removed_count = 0
        while self.runs:
            text, style = self.runs[0]
            stripped = text.lstrip(" \t")
            removed_count += len(text) - len(stripped)
            if stripped:
                self.runs[0] = (stripped, style)
                break
            del self.runs[0]
        self.anchors = [Anchor(item, max(offset - removed_count, 0)) for item, offset in self.anchors]

    def strip_trailing_spaces(self) -> None:
        """Remove spaces from the end of the text, unless their style makes them visible."""
        while self.runs:
            text, style = self.runs[-1]
            if not text.endswith(" ") or not VISIBLE_ON_SPACE.isdisjoint(style):
                break
            del self.runs[-1]
            if stripped := text.rstrip(" "):
                self.runs.append((stripped, style))

    def build_block(self, paragraph_format: Json, style_name: str = "") -> Json:
        """Return the reading of the paragraph.

        Args:
            paragraph_format: The effective alignment, indents, spacing and list properties.
            style_name: The name of the paragraph style. Empty outside the body of a text document.
        """
        self.ranges.add_text("\n")
        if not style_name:
            # Applications trim these spaces from the text of a cell or a shape.
            self.strip_trailing_spaces()
        text = "".join(run_text for run_text, _ in self.runs)
        if not style_name and "\t" not in text:
            # A header's style defines tab stops even if the header uses none.
            paragraph_format = {key: value for key, value in paragraph_format.items() if key != "tabs"}
        use_offsets = len(self.anchors) * len(text) > MAX_SCANNED_CHARACTERS
        for item, offset in self.anchors:
            item.update(describe_position(text, min(offset, len(text)), use_offsets))
        common_style = compute_common_style(self.runs)
        phrases = [phrase | present(autolink=is_autolink(phrase)) for phrase in find_phrases(self.runs, common_style)]
        return {"text": text} | present(
            style=style_name,
            format=paragraph_format,
            look=common_style,
            phrases=phrases,
            **self.attachments,
        )


def round_letter_spacing(length: float) -> float:
    """Round `length` to a tenth of a point. One twip, which a style dialog adds or removes, counts as no spacing."""
    return 0 if abs(length) < MIN_LETTER_SPACING else number(round(length, 1))


def compute_common_style(runs: list[Run]) -> Json:
    """Return the properties that every visible character of `runs` has, each with its most frequent value."""
    visible_runs = [("".join(text.split()), style) for text, style in runs if text.strip()]
    if not visible_runs:
        return {}
    common_style = {}
    for key in visible_runs[0][1]:
        if key in PHRASE_ONLY_PROPERTIES or not all(key in style for _, style in visible_runs):
            continue
        character_counts: Counter[object] = Counter()
        for text, style in visible_runs:
            character_counts[style[key]] += len(text)
        common_style[key] = character_counts.most_common(1)[0][0]
    return common_style


def split_by_script(text: str) -> Iterator[tuple[str, str]]:
    """Yield each segment of `text` with its script: `asian`, `complex`, or an empty string for any other."""
    start = 0
    for match in SCRIPTS.finditer(text):
        yield text[start : match.start()], ""
        yield match[0], str(match.lastgroup)
        start = match.end()
    yield text[start:], ""


def describe_position(text: str, offset: int, use_offset: bool) -> Json:
    """Identify `offset` in `text` by the preceding word, which edits to other words do not affect.

    The result is empty if no word precedes `offset`. If `use_offset` is true, it has the numeric offset instead.
    """
    preceding = text[max(offset - MAX_ANCHOR_LENGTH, 0) : offset]
    if not preceding.strip():
        return {}
    if use_offset:
        return {"offset": offset}
    word = preceding.split()[-1]
    word_end = offset - len(preceding) + len(preceding.rstrip())
    position: Json = {"after": word}
    if earlier_count := count_occurrences(text, word, word_end - 1):
        position["occurrence"] = earlier_count + 1
    return position
