"""Applies the recorded edit of one view to a variant's view, which gives the view that its replay must leave."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from pytest_rea.grading.messages.previews import preview
from pytest_rea.grading.values import fingerprint, is_element
from pytest_rea.variants.errors import ALREADY_SOLVED, RowRejected
from pytest_rea.variants.expectation.members import MemberMatcher
from pytest_rea.variants.expectation.sorting import transfer_sort
from pytest_rea.variants.expectation.text_edits import list_token_edits, transfer_text_edit
from pytest_rea.variants.expectation.views import GAP_KEY, STYLE_KEYS, list_leaves, preview_leaves
from pytest_rea.variants.substitution.tokens import FORMULA_KEYS, Substitution, contains_token

REMOVED: Any = object()
# A shorter list is often in order by chance.
MIN_ORDERED_COUNT = 4

type Trail = tuple[str | int, ...]


class Alignment(NamedTuple):
    # By index in the earlier list: the later version of each member that changed, or `REMOVED`.
    edits: dict[int, Any]
    # By the index before which they were inserted.
    insertions: dict[int, list[Any]]


def measure_similarity(one: Any, other: Any) -> float:
    words, other_words = (" ".join(map(str, list_leaves(each))).split() for each in (one, other))
    return SequenceMatcher(None, words, other_words).ratio()


def align_members(before: list[Any], after: list[Any]) -> Alignment:
    alignment = Alignment({}, defaultdict(list))
    matcher = SequenceMatcher(None, list(map(fingerprint, before)), list(map(fingerprint, after)), autojunk=False)
    for operation, start, end, new_start, new_end in matcher.get_opcodes():
        index, new_index = start, new_start
        while operation != "equal" and (index < end or new_index < new_end):
            surplus = (new_end - new_index) - (end - index)
            is_pair = index < end and new_index < new_end
            if is_pair and surplus:
                rival = (before[index], after[new_index + 1]) if surplus > 0 else (before[index + 1], after[new_index])
                is_pair = measure_similarity(before[index], after[new_index]) >= measure_similarity(*rival)
            if is_pair:
                alignment.edits[index] = after[new_index]
            elif surplus > 0:
                alignment.insertions[index].append(after[new_index])
            else:
                alignment.edits[index] = REMOVED
            index += is_pair or surplus < 0
            new_index += is_pair or surplus > 0
    return alignment


def is_ordered(members: Sequence[Any]) -> bool:
    """Return whether `members`, after any header, ascend by their first text."""
    keys = [str(next(list_leaves(member), "")).casefold() for member in members[1:]]
    return keys == sorted(keys)


@dataclass
class EditTransfer:
    """Transfers the edit of one file.

    Attributes:
        substitution: Maps the recorded values to the row's.
        prompt: The recording's prompt.
        prompt_values: The part of `substitution` whose recorded values are in `prompt`.
        is_derived: Whether the variant's file was made from the recording's by substitution.
        has_data_keys: Whether the keys of the view are the user's text.
        substitutes_style: Whether a parameter is a format, such as a font size.
        is_held_to_sort: Whether a `sorted` check of the task says how the file is to be ordered.
        used_values: The recorded values that identified what was edited.
        sorted_trails: The lists whose order is left to that check.
    """

    substitution: Substitution
    prompt: str
    prompt_values: Mapping[str, str]
    is_derived: bool
    has_data_keys: bool
    substitutes_style: bool
    is_held_to_sort: bool
    used_values: set[str]
    sorted_trails: list[Trail] = field(default_factory=list)

    def substitute_value(self, value: Any, key: str | int = "") -> Any:
        """Return `value`, which is under `key`, with the row's values."""
        skipped_keys = (GAP_KEY,) if self.substitutes_style or self.has_data_keys else (GAP_KEY, *STYLE_KEYS)
        holder = self.substitution.substitute_data({str(key): value}, self.has_data_keys, skipped_keys)
        return next(iter(holder.values()))

    def list_edits(self, before: Any, after: Any, trail: Trail = ()) -> Iterator[Hashable]:
        """Yield what the edit from `before` to `after` writes. Two members with the same edit yield the same."""
        if after is REMOVED:
            yield trail, "removed"
        elif isinstance(before, dict) and isinstance(after, dict):
            for key in before | after:
                if before.get(key) != after.get(key):
                    yield from self.list_edits(before.get(key), after.get(key, REMOVED), (*trail, key))
        elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
            for index, (member, new_member) in enumerate(zip(before, after, strict=True)):
                if member != new_member:
                    yield from self.list_edits(member, new_member, (*trail, index))
        elif isinstance(before, str) and isinstance(after, str):
            yield from ((trail, each.inserted) for each in list_token_edits(before, after, self.prompt_values))
        else:
            yield trail, fingerprint(after)

    def transfer_edit(self, before: Any, after: Any, value: Any, trail: Trail = ()) -> Any:
        """Return the variant's `value` with the edit that turned the recording's `before` into `after`."""
        if fingerprint(before) == fingerprint(after):
            return value
        key = next((key for key in reversed(trail) if key in STYLE_KEYS), trail[-1] if trail else "")
        if all(isinstance(each, dict) for each in (before, after, value)):
            return self.transfer_object(before, after, value, trail)
        if all(isinstance(each, list) for each in (before, after, value)):
            return self.transfer_list(before, after, value, trail)
        if all(isinstance(each, str) for each in (before, after, value)) and key not in (*FORMULA_KEYS, *STYLE_KEYS):
            self.validate_old_values(before, after, value)
            return transfer_text_edit(before, after, value, self.substitution)
        return self.substitute_value(after, key)

    def validate_old_values(self, before: str, after: str, text: str) -> None:
        """Raise `RowRejected` if the prompt's fixed wording has a value that the edit replaces and `text` lacks."""
        for edit in list_token_edits(before, after, self.prompt_values) if self.is_derived and text != before else ():
            old_value = self.substitution.substitute_text(edit.removed).strip()
            is_stated = old_value == edit.removed.strip() and old_value not in self.prompt_values
            if (
                is_stated
                and old_value
                and contains_token(self.prompt, old_value)
                and not contains_token(text, old_value)
            ):
                raise RowRejected(
                    f"the prompt has the old value {old_value!r}, and this row's item is {preview(text, 60)}; "
                    "add a column that gives each row's old value, or remove it from the prompt"
                )

    def transfer_object(self, before: Any, after: Any, value: Any, trail: Trail) -> dict[str, Any]:
        result = dict(value)
        for key in before | after:
            new_key = self.substitution.substitute_text(key) if self.has_data_keys and not is_element(after) else key
            if key in before and new_key not in value:
                new_key = key
            if key not in after:
                result.pop(new_key, None)
            elif key not in before or new_key in value or before[key] != after[key]:
                edited = self.transfer_edit(before.get(key), after[key], value.get(new_key), (*trail, new_key))
                result[new_key] = edited
            if new_key != key and before.get(key) != after.get(key):
                self.used_values.add(key)
        return result

    def build_matcher(self, before: list[Any], members: list[Any]) -> MemberMatcher:
        return MemberMatcher(before, members, self.prompt, self.prompt_values, self.is_derived, self.used_values)

    def transfer_permutation(self, before: list[Any], after: list[Any], members: list[Any], trail: Trail) -> list[Any]:
        if self.is_held_to_sort:
            self.sorted_trails.append(trail)
            return members
        if sorted_members := transfer_sort(after, members, self.prompt, self.prompt_values, self.used_values):
            return sorted_members
        if not self.build_matcher(before, members).is_aligned:
            raise RowRejected("the recording reorders items, and nothing tells the keys; give the task a sorted check")
        indexes = defaultdict(list)
        for index, member in enumerate(before):
            indexes[fingerprint(member)].append(index)
        return [members[indexes[fingerprint(member)].pop(0)] for member in after]

    def transfer_list(self, before: list[Any], after: list[Any], members: list[Any], trail: Trail) -> list[Any]:
        is_permutation = Counter(map(fingerprint, before)) == Counter(map(fingerprint, after))
        if is_permutation:
            result = self.transfer_permutation(before, after, members, trail)
            is_order_computed = not self.is_held_to_sort
        else:
            result, is_order_computed = self.transfer_members(before, after, members, trail)
        if is_order_computed and len(after) >= MIN_ORDERED_COUNT and is_ordered(after) and not is_ordered(result):
            raise RowRejected(
                "the recording leaves its items in sorted order, and its positions do not sort this row's"
            )
        return result

    def transfer_members(
        self, before: list[Any], after: list[Any], members: list[Any], trail: Trail
    ) -> tuple[list[Any], bool]:
        """Return the edited `members`, and whether one is inserted at an inner position that nothing names."""
        edits, insertions = align_members(before, after)
        matcher = self.build_matcher(before, members)
        groups = defaultdict(list)
        for index, edited in edits.items():
            groups[frozenset(self.list_edits(before[index], edited))].append(index)
        result = list(members)
        for group in groups.values():
            targets = matcher.find_targets(group, set(edits))
            for position, target in enumerate(targets):
                index = group[min(position, len(group) - 1)]
                if edits[index] is REMOVED:
                    result[target] = REMOVED
                else:
                    result[target] = self.transfer_edit(before[index], edits[index], result[target], (*trail, target))
        new_members = defaultdict(list)
        has_unnamed_gap = False
        for gap, inserted in insertions.items():
            target_gap = matcher.find_named_gap(gap)
            if target_gap is None:
                target_gap = matcher.find_unnamed_gap(gap)
                has_unnamed_gap |= gap < len(before)
            style_key = next((key for key in trail if key in STYLE_KEYS), "")
            for recorded, member in zip(inserted, self.substitute_value(inserted, style_key), strict=True):
                is_content = any(str(leaf).strip() for leaf in list_leaves(member))
                if is_content and member in result and recorded not in before:
                    raise RowRejected(f"{ALREADY_SOLVED}: it has {preview_leaves(member)}, which the task adds")
                new_members[target_gap].append(member)
        merged = [each for index, member in enumerate([*result, REMOVED]) for each in (*new_members[index], member)]
        return [member for member in merged if member is not REMOVED], has_unnamed_gap
