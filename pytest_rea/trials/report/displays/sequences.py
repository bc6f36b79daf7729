"""Two versions of a document's slides, paragraphs, lines or other ordered members, side by side."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pytest_rea.changes.entries.entry import DiffEntry
from pytest_rea.changes.entries.joined_members import unpair_joined_members
from pytest_rea.changes.entries.members import MemberEntries
from pytest_rea.changes.location_names import name_location
from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import ValueChange
from pytest_rea.changes.value_summaries import TOKEN, get_label, list_word_edits, summarize_value
from pytest_rea.grading.documents import Document
from pytest_rea.grading.messages.previews import made_visible
from pytest_rea.grading.values import ARRAYS, OBJECTS
from pytest_rea.trials.report.comparison import ENTRY_LIMITS, MAX_LISTED
from pytest_rea.trials.report.displays.pairing import IndexPair, add_context, pair_indexes

# A list is shown whole up to this length, or up to the second if its members have titles.
MAX_WHOLE_LENGTH, MAX_WHOLE_TITLED_LENGTH = 6, 30
MAX_MARKED_LENGTH, MAX_CONTEXT_LENGTH = 1000, 240


class Span(NamedTuple):
    text: str
    is_marked: bool = False


class Member(NamedTuple):
    # Such as "slide 4", in its own version.
    location: str
    spans: list[Span]


class SequenceRow(NamedTuple):
    old: Member | None
    new: Member | None
    # "added", "removed", "moved" or "changed", or None for context.
    kind: str | None
    # The changes inside the member that its text does not show.
    entries: list[DiffEntry]
    follows_gap: bool


class SequenceTable(NamedTuple):
    # Of the list in the view, such as "slides".
    key: str
    rows: list[SequenceRow]
    omitted_row_count: int


def get_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return get_label(value) or (
        "" if isinstance(value, OBJECTS) and value.get("text") == "" else summarize_value(value)
    )


def create_span(text: str, is_marked: bool = False) -> Span:
    half = (MAX_MARKED_LENGTH if is_marked else MAX_CONTEXT_LENGTH) // 2
    return Span(made_visible(text if len(text) <= 2 * half else f"{text[:half]} … {text[-half:]}"), is_marked)


def mark_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """Return the spans of both texts, in which the words that differ are marked."""
    tokens = TOKEN.findall(old), TOKEN.findall(new)
    edits = list_word_edits(*tokens)
    sides: tuple[list[Span], list[Span]] = [], []
    for side, (words, spans) in enumerate(zip(tokens, sides, strict=True)):
        position = 0
        for edit in edits:
            start, stop = edit[2 * side : 2 * side + 2]
            spans += [create_span("".join(words[position:start])), create_span("".join(words[start:stop]), True)]
            position = stop
        spans.append(create_span("".join(words[position:])))
    return sides


def mark_phrases(text: str, old: Any, new: Any) -> list[Span]:
    """Return the spans of `text`, with marks on the phrases that the members `old` and `new` format differently."""
    sides: list[Any] = [member.get("phrases", []) if isinstance(member, OBJECTS) else [] for member in (old, new)]
    phrases = [phrase for side in sides for phrase in side[:MAX_LISTED] if not all(phrase in each for each in sides)]
    texts = sorted(filter(None, {phrase.get("text") for phrase in phrases}), key=lambda each: (-len(each), each))
    parts = re.split(f"({'|'.join(map(re.escape, texts))})", text) if texts else [text]
    return [create_span(part, is_marked=index % 2 == 1) for index, part in enumerate(parts)]


class SequenceBuilder:
    """Builds the table of the list `key` of two documents. `changes` are those in that list."""

    def __init__(self, old: Document, new: Document, key: str, changes: Sequence[ValueChange]) -> None:
        self.traits = new.traits
        self.old_list, self.new_list = Location(old.view).at(key), Location(new.view).at(key)
        self.member_changes: list[ValueChange] = []
        self.inner_changes: defaultdict[int | str, list[ValueChange]] = defaultdict(list)
        for change in changes:
            if len(change.location.trail) == 2 and change.kind != "changed":
                self.member_changes.append(change)
            else:
                self.inner_changes[change.pairs[1][1].key].append(change)
        moves = [change for change in self.member_changes if change.kind == "moved"]
        self.moved_pairs = {IndexPair(int(change.before.key), None) for change in moves if change.before}
        self.moved_pairs |= {IndexPair(None, int(change.location.key)) for change in moves}

    def get_kind(self, pair: IndexPair) -> str | None:
        if pair in self.moved_pairs:
            return "moved"
        if pair.old is None or pair.new is None:
            return "added" if pair.old is None else "removed"
        return "changed" if pair.new in self.inner_changes else None

    def build_row(self, pair: IndexPair, follows_gap: bool) -> SequenceRow:
        kind = self.get_kind(pair)
        old = None if pair.old is None else self.old_list.at(pair.old)
        new = None if pair.new is None else self.new_list.at(pair.new)
        old_text, new_text = (get_text(member.value) if member else "" for member in (old, new))
        is_rewritten = kind == "changed" and old_text != new_text
        if is_rewritten:
            spans = mark_words(old_text, new_text)
        elif old and new and kind == "changed":
            marked = mark_phrases(old_text, old.value, new.value)
            spans = marked, marked
        else:
            spans = [create_span(old_text, kind == "removed")], [create_span(new_text, kind == "added")]
        old_member, new_member = (
            Member(name_location(member, self.traits).subject, member_spans) if member else None
            for member, member_spans in zip((old, new), spans, strict=True)
        )
        changes = self.inner_changes.get(new.key, []) if new else []
        if is_rewritten:
            changes = [change for change in changes if change.values != (old_text, new_text)]
        entries = list(MemberEntries(self.traits, ENTRY_LIMITS).list_entries(changes))
        return SequenceRow(old_member, new_member, kind, entries, follows_gap)

    def build_table(self) -> SequenceTable:
        members = self.new_list.value
        pairs = list(pair_indexes(len(self.old_list.value), len(members), self.member_changes))
        marked = [index for index, pair in enumerate(pairs) if self.get_kind(pair)]
        shown = add_context(marked[:MAX_LISTED], len(pairs))
        has_titles = any(isinstance(member, OBJECTS) and "title" in member for member in members[:MAX_WHOLE_LENGTH])
        if len(pairs) <= (MAX_WHOLE_TITLED_LENGTH if has_titles else MAX_WHOLE_LENGTH):
            shown = set(range(len(pairs)))
        rows = [self.build_row(pairs[index], index > 0 and index - 1 not in shown) for index in sorted(shown)]
        return SequenceTable(str(self.new_list.key), rows, len(set(marked) - shown))


def build_sequences(old: Document, new: Document, changes: Sequence[ValueChange]) -> Iterator[SequenceTable]:
    """Yield a table for each ordered top-level list in which `changes` are, if its reading names its members."""
    changes_by_key: defaultdict[str, list[ValueChange]] = defaultdict(list)
    for change in unpair_joined_members(changes):
        if len(change.location.trail) > 1:
            changes_by_key[str(change.location.trail[0])].append(change)
    for key, list_changes in changes_by_key.items():
        is_named = key == "lines" or f"/{key}/*" in new.traits.places
        if is_named and f"/{key}/*" not in new.traits.unordered and isinstance(new.view[key], ARRAYS):
            yield SequenceBuilder(old, new, key, list_changes).build_table()
