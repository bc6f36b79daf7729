"""Finds the members of a variant's list that correspond to those which the recording edited."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from pytest_rea.grading.values import as_decimal, is_number
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.expectation.views import list_leaves, list_row_numbers, preview_leaves
from pytest_rea.variants.substitution.tokens import Substitution, contains_token, parse_number

# An edit of every member but this many at either end, such as a header and a total, is an edit of the whole list.
MAX_MARGIN = 4


def has_term(leaves: Sequence[Any], term: str, is_whole: bool) -> bool:
    """Return whether one of `leaves` is `term` or, unless `is_whole`, contains it as a token."""
    number = parse_number(term)
    for leaf in leaves:
        if is_number(leaf):
            if number is not None and as_decimal(leaf) == number:
                return True
        elif leaf == term or (not is_whole and contains_token(leaf, term)):
            return True
    return False


def list_numbers(leaves: Sequence[Any]) -> list[str]:
    """Return the digits of each number in `leaves`, whether it is a typed one or a part of a text."""
    return re.findall("[0-9]+", " ".join(map(str, leaves)))


class MemberMatcher:
    """Maps indexes of the recording's list `recorded` to those of the variant's list `members`.

    Args:
        prompt: The recording's prompt.
        prompt_values: The row's value for each recorded value that `prompt` contains.
        is_aligned: Whether `members` was derived from `recorded`, so that an index means the same in both.
        used_values: Receives each key of `prompt_values` that identified a member.
    """

    def __init__(
        self,
        recorded: list[Any],
        members: list[Any],
        prompt: str,
        prompt_values: Mapping[str, str],
        is_aligned: bool,
        used_values: set[str],
    ) -> None:
        self.recorded = recorded
        self.members = members
        self.prompt = prompt
        self.prompt_values = prompt_values
        self.used_values = used_values
        self.is_aligned = is_aligned and len(recorded) == len(members) and not self.has_other_numbers()

    def has_other_numbers(self) -> bool:
        """Return whether a number that the prompt lacks differs, so that "the largest" may be another member."""
        eraser = Substitution(dict.fromkeys([*self.prompt_values, *self.prompt_values.values()], ""))
        return any(
            list_numbers(eraser.substitute_data(recorded)) != list_numbers(eraser.substitute_data(leaves))
            for recorded, leaves in zip(self.recorded_leaves, self.member_leaves, strict=True)
            if recorded != leaves
        )

    @cached_property
    def recorded_leaves(self) -> list[list[Any]]:
        return [list(list_leaves(member)) for member in self.recorded]

    @cached_property
    def member_leaves(self) -> list[list[Any]]:
        return [list(list_leaves(member)) for member in self.members]

    def list_terms(self, index: int) -> Iterator[tuple[str, str, bool]]:
        """Yield what the prompt says of the recorded member `index`: the text, the row's, and if it is a whole leaf."""
        leaves = self.recorded_leaves[index]
        for value, row_value in self.prompt_values.items():
            if has_term(leaves, value, is_whole=False):
                yield value, row_value, has_term(leaves, value, is_whole=True)
        if not self.is_aligned:
            for leaf in dict.fromkeys(leaves):
                is_text = isinstance(leaf, str) and len(leaf.strip()) > 1 and leaf not in self.prompt_values
                if is_text and contains_token(self.prompt, leaf):
                    yield leaf, leaf, True

    def find_named(self, group: Sequence[int]) -> list[int] | None:
        """Return the members that the row's prompt names as the recording's names `group`, or None if it does not."""
        matches = []
        for term, row_term, is_whole in self.list_terms(group[0]):
            recorded = {index for index, leaves in enumerate(self.recorded_leaves) if has_term(leaves, term, is_whole)}
            found = {index for index, leaves in enumerate(self.member_leaves) if has_term(leaves, row_term, is_whole)}
            # A value that is not substituted in the seed may be in this member by coincidence.
            if recorded >= set(group) and (found or not self.is_aligned):
                matches.append((term, row_term, recorded, found))
        all_matches = matches
        matches = [match for match in matches if match[2] == set(group)] or matches
        if not matches or set.intersection(*(match[2] for match in matches)) != set(group):
            return None
        self.used_values.update(match[0] for match in matches)
        indexes = sorted(set.intersection(*(match[3] for match in matches)))
        if not indexes and self.is_aligned and any(match[3] >= set(group) for match in matches):
            self.used_values.difference_update(match[0] for match in matches if not match[3] >= set(group))
            return list(group)
        if not indexes:
            terms = " and ".join(repr(match[1]) for match in matches)
            raise RowRejected(f"the prompt names {terms}, and no item of the seed has that")
        # A value that identifies nothing, such as the old value of a field, is still verified in the selected members.
        self.used_values.update(match[0] for match in all_matches if match[3] >= set(indexes))
        return indexes

    def find_by_position(self, group: Sequence[int], edited_indexes: set[int]) -> list[int] | None:
        """Return the members for a `group` that is the body of the list, is at one of its ends, or has an address."""
        first, last = group[0], group[-1]
        count, growth = len(self.recorded), len(self.members) - len(self.recorded)
        if len(group) > max(count / 2, 1) and len(group) == last - first + 1:
            return list(range(first, last + growth + 1)) if max(first, count - 1 - last) <= MAX_MARGIN else None
        if len(group) > 1:
            return None
        member = self.recorded[first]
        if isinstance(member, dict) and isinstance(member.get("name"), str):
            names = [each.get("name") if isinstance(each, dict) else None for each in self.members]
            if names.count(member["name"]) == 1:
                return [names.index(member["name"])]
        if isinstance(member, dict) and isinstance(member.get("cells"), dict):
            number = list(list_row_numbers(self.recorded))[first]
            numbers = list(list_row_numbers(self.members))
            if number in numbers and re.search(rf"\b[A-Z]{{1,3}}{number}\b", self.prompt):
                return [numbers.index(number)]
        is_near_top = first * 2 < count
        index = first if is_near_top else first + growth
        if min(first, count - 1 - first) > MAX_MARGIN or not 0 <= index < len(self.members):
            return None
        # A header or a total is known by its first text. A record is there by chance, unless all are edited.
        if self.recorded_leaves[first][:1] == self.member_leaves[index][:1] and not self.is_record(first):
            return [index]
        return [index] if len(edited_indexes) * 2 > count else None

    def is_record(self, index: int) -> bool:
        """Return whether the recorded member `index` is a line with a number, or has a typed number."""
        if isinstance(self.recorded[index], str):
            return bool(list_numbers(self.recorded_leaves[index]))
        return any(map(is_number, self.recorded_leaves[index]))

    def find_targets(self, group: Sequence[int], edited_indexes: set[int]) -> list[int]:
        """Return the members that must get the edit that the recording made to each index of `group`."""
        if len(self.recorded) == len(self.members) == 1:
            return [0]
        indexes = self.find_named(group)
        if indexes is None:
            indexes = list(group) if self.is_aligned else self.find_by_position(group, edited_indexes)
        if indexes is None:
            raise RowRejected(
                f"nothing tells which items of this seed correspond to {preview_leaves(self.recorded[group[0]])}, "
                "which the recording edits; make the text by which the prompt names them a parameter"
            )
        return indexes

    def find_named_gap(self, gap: int) -> int | None:
        """Return the index at which to insert what the recording inserted at `gap`, if the prompt names a neighbour."""
        gaps = set()
        for neighbour, offset in ((gap - 1, 1), (gap, 0)):
            indexes = self.find_named([neighbour]) if 0 <= neighbour < len(self.recorded) else None
            if indexes is not None:
                gaps |= {index + offset for index in indexes}
        if len(gaps) > 1:
            raise RowRejected("the items that the prompt names leave more than one position for the new item")
        return gaps.pop() if gaps else None

    def find_unnamed_gap(self, gap: int) -> int:
        if self.is_aligned:
            return gap
        if gap == len(self.recorded):
            return len(self.members)
        if self.recorded[:gap] == self.members[:gap] and gap <= MAX_MARGIN and gap * 2 < len(self.recorded):
            return gap
        tail_length = len(self.recorded) - gap
        if tail_length <= MAX_MARGIN and self.recorded_leaves[gap][:1] == self.member_leaves[-tail_length:][0][:1]:
            return len(self.members) - tail_length
        raise RowRejected("the recording inserts an item between two that the prompt does not name, in other data")
